#include "profile_compare.h"

#include <glib.h>
#include <inttypes.h>

static void add_bytes(GString *out, Str bytes) {
  for (size_t i = 0; i < bytes.size; i++) {
    if (g_ascii_isprint(bytes.data[i]))
      g_string_append_c(out, bytes.data[i]);
    else
      g_string_append_printf(out, "{%02x}", (unsigned char)bytes.data[i]);
  }
}

// In `format`, %s takes a StringId, %u a uint32_t, %d an int64_t and %x a uint64_t.
static void add(GString *out, const Profile *profile, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (const char *at = format; *at; at++) {
    if (*at != '%')
      g_string_append_c(out, *at);
    else if (*++at == 's')
      add_bytes(out, profile_string(profile, va_arg(arguments, StringId)));
    else if (*at == 'u')
      g_string_append_printf(out, "%" PRIu32, va_arg(arguments, uint32_t));
    else
      g_string_append_printf(out, *at == 'd' ? "%" PRId64 : "%" PRIx64,
                             va_arg(arguments, uint64_t));
  }
  va_end(arguments);
}

char *profile_describe_tables(const Profile *p) {
  GString *out = g_string_new("");
  add(out, p, "profile %s|%s|%d|%u\n", p->creator, p->architecture, p->recorded_s, p->flags);
  VEC_EACH (row, &p->events)
    add(out, p, "event %s|%s|%s|%u|%s\n", row->name, row->unit, row->description, row->decimals,
        row->formula);
  VEC_EACH (row, &p->objects)
    add(out, p, "object %s|%s|%s|%u\n", row->path, row->build_id, row->debug_advice, row->flags);
  VEC_EACH (row, &p->functions)
    add(out, p, "function %s|%s|%u|%s:%u@%x\n", row->name, row->full_name, row->object, row->file,
        row->line, row->address);
  VEC_EACH (row, &p->inlines)
    add(out, p, "inline %u|%s|%s|%s:%u|%s:%u\n", row->parent, row->name, row->full_name, row->file,
        row->line, row->call_file, row->call_line);
  VEC_EACH (row, &p->parts)
    add(out, p, "part %u|%u|%u|%s|%s|%u\n", row->process_id, row->parent_process_id, row->dump,
        row->command, row->description, row->flags);
  VEC_EACH (row, &p->threads)
    add(out, p, "thread %u|%u|%s\n", row->part, row->number, row->name);
  VEC_EACH (warning, &p->warnings)
    add(out, p, "warning %s\n", *warning);
  return g_string_free(out, false);
}

static char *describe_rows(const Profile *p) {
  GString *out = g_string_new("");
  VEC_EACH (row, &p->locations)
    add(out, p, "location %x %u %s %u %u %u\n", row->address, row->function, row->file, row->line,
        row->inlined, row->instruction_class);
  VEC_EACH (row, &p->costs)
    add(out, p, "cost %u %u\n", row->thread, row->location);
  VEC_EACH (row, &p->calls)
    add(out, p, "call %d %d %u %u %u\n", row->count, row->recursive_count, row->thread, row->site,
        row->callee);
  VEC_EACH (row, &p->jumps)
    add(out, p, "jump %d %d %u %u %u\n", row->taken, row->executed, row->thread, row->from,
        row->to);
  VEC_EACH (row, &p->sources) {
    add(out, p, "\nsource %s %d ", row->file, row->modified_s);
    add_bytes(out, row->text);
  }
  VEC_EACH (row, &p->code) {
    add(out, p, "\ncode %x %u ", row->address, row->function);
    add_bytes(out, row->bytes);
  }
  return g_string_free(out, false);
}

static void assert_same_values(const Values *a, const Values *b) {
  g_assert_cmpmem(a->items, a->count * sizeof *a->items, b->items, b->count * sizeof *b->items);
}

void profile_assert_identical(const Profile *a, const Profile *b) {
  g_autofree char *a_tables = profile_describe_tables(a);
  g_autofree char *b_tables = profile_describe_tables(b);
  g_assert_cmpstr(a_tables, ==, b_tables);
  g_autofree char *a_rows = describe_rows(a);
  g_autofree char *b_rows = describe_rows(b);
  g_assert_cmpstr(a_rows, ==, b_rows);
  assert_same_values(&a->cost_values, &b->cost_values);
  assert_same_values(&a->call_values, &b->call_values);
}

static void add_function(GString *out, const Profile *p, FunctionId id) {
  const Function *function = &p->functions.items[id];
  add(out, p, "%s|%s|%s", p->objects.items[function->object].path, function->file,
      function->full_name);
}

static void add_place(GString *out, const Profile *p, LocationId id) {
  const Location *location = &p->locations.items[id];
  add_function(out, p, location->function);
  add(out, p, location->address ? " %s:%u@%x" : " %s:%u", location->file, location->line,
      location->address);
  if (location->inlined)
    add(out, p, " inline %u", location->inlined);
}

static GString *start_key(const Profile *p, const char *kind, ThreadId thread, LocationId place) {
  GString *key = g_string_new(kind);
  add(key, p, " T%u ", thread);
  add_place(key, p, place);
  return key;
}

// Adds the figures to those of `key`, from the place `start` on.
static void sum(GTree *sums, GString *key, size_t start, const int64_t *figures, size_t count) {
  GArray *known = g_tree_lookup(sums, key->str);
  if (!known) {
    known = g_array_new(false, true, sizeof(int64_t));
    g_tree_insert(sums, g_strdup(key->str), known);
  }
  g_array_set_size(known, MAX(known->len, start + count));
  for (size_t i = 0; i < count; i++)
    g_array_index(known, int64_t, start + i) += figures[i];
}

static int compare_keys(const void *a, const void *b, void *unused) {
  (void)unused;
  return strcmp(a, b);
}

static gboolean add_line(void *key, void *value, void *out) {
  GArray *figures = value;
  g_string_append_printf(out, "%s =", (char *)key);
  for (size_t i = 0; i < figures->len; i++)
    g_string_append_printf(out, " %" PRId64, g_array_index(figures, int64_t, i));
  g_string_append_c(out, '\n');
  return false;
}

char *profile_describe_graph(const Profile *p) {
  g_autoptr(GTree) sums =
      g_tree_new_full(compare_keys, NULL, g_free, (GDestroyNotify)g_array_unref);
  VEC_EACH (cost, &p->costs) {
    g_autoptr(GString) key = start_key(p, "cost", cost->thread, cost->location);
    if (p->locations.items[cost->location].instruction_class)
      add(key, p, " class %u", p->locations.items[cost->location].instruction_class);
    sum(sums, key, 0, profile_cost_values(p, cost - p->costs.items), p->events.count);
  }
  VEC_EACH (call, &p->calls) {
    g_autoptr(GString) key = start_key(p, "call", call->thread, call->site);
    add_function(g_string_append(key, " > "), p, call->callee);
    sum(sums, key, 0, (int64_t[]){call->count, call->recursive_count}, 2);
    sum(sums, key, 2, profile_call_values(p, call - p->calls.items), p->events.count);
  }
  VEC_EACH (jump, &p->jumps) {
    g_autoptr(GString) key = start_key(p, "jump", jump->thread, jump->from);
    add_place(g_string_append(key, " > "), p, jump->to);
    sum(sums, key, 0, (int64_t[]){jump->taken, jump->executed}, 2);
  }
  GString *out = g_string_new("");
  g_tree_foreach(sums, add_line, out);
  return g_string_free(out, false);
}
