#include "formats/oprofile/read.h"

#include "base/memory.h"
#include "base/radix.h"
#include "base/str_ends.h"
#include "formats/oprofile/report.h"
#include "formats/xml_stream.h"

#include <glib.h>
#include <string.h>

// What a <count> within an element counts.
typedef enum {
  COUNTS_NOTHING,
  COUNTS_OBJECT, // A sum of what follows.
  COUNTS_SYMBOL,
  COUNTS_CALLER,
  COUNTS_CALLEE,
  COUNTS_DETAIL,
} Counted;

// An element starts with its parent's.
typedef struct {
  Counted counted, lists; // `lists` is set within <callers> and <callees>.
  PartId part;
  ThreadId thread;
  ObjectId object;
  SymbolRow symbol, other;
  uint32_t mention;
  ClassRow class;
  bool is_count, is_object, has_part, has_thread, has_symbol, names_other_object;
  size_t mentions_before;
} Scope;

typedef struct {
  Opreport report;
  Error *error;
  Scope scopes[XML_DEPTH_LIMIT + 1], *scope;
  Map symbol_rows, class_rows, event_ids, arc_rows;
  VEC(OwnCount) object_counts;
  Detail detail;
  int64_t sum;
} Reader;

bool oprofile_recognize(Str head) {
  return str_starts_with(str_trim_start(head), STR("<")) &&
         memmem(head.data, head.size, "<profile", strlen("<profile")) &&
         memmem(head.data, head.size, "schemaversion", strlen("schemaversion"));
}

static StringId intern(Reader *reader, XmlAttributes attributes, const char *name) {
  return profile_intern(reader->report.profile, xml_attribute(attributes, name));
}

// One that is absent is 0.
static bool read_number(Reader *reader, XmlAttributes attributes, const char *name, unsigned base,
                        uint64_t most, uint64_t *number) {
  Str text = xml_attribute(attributes, name);
  if (base == HEXADECIMAL)
    str_take_prefix(&text, STR("0x"));
  *number = 0;
  return !text.size || g_ascii_string_to_unsigned(text.data, base, 0, most, number, NULL) ||
         error_set(reader->error, "%s is '%.40s', not a number in its range", name, text.data);
}

static bool read_small(Reader *reader, XmlAttributes attributes, const char *name,
                       uint32_t *number) {
  uint64_t wide;
  bool is_read = read_number(reader, attributes, name, DECIMAL, UINT32_MAX, &wide);
  *number = (uint32_t)wide;
  return is_read;
}

static bool find_symbol(Reader *reader, XmlAttributes attributes, const char *name,
                        SymbolRow *row) {
  uint32_t id;
  if (!read_small(reader, attributes, name, &id))
    return false;
  uint32_t *known = map_slot(&reader->symbol_rows, (MapKey){id, 0});
  if (*known == MAP_ABSENT)
    *known = (SymbolRow)VEC_PUSH(&reader->report.symbols, (OpreportSymbol){.id = id});
  *row = *known;
  return true;
}

static bool open_event(Reader *reader, XmlAttributes attributes) {
  AUTO_ARENA Arena arena = {0};
  Opreport *report = &reader->report;
  Str name = xml_attribute(attributes, "eventname");
  EventId event, known = (EventId)report->profile->events.count;
  if (!stack_rows_event(report->rows, name.size ? name : STR("event"), STR(""), &event,
                        reader->error))
    return false;
  name = str_format(&arena, "%s:%s", name.data, xml_attribute(attributes, "unitmask").data);
  if (event < known && !stack_rows_event(report->rows, name, STR(""), &event, reader->error))
    return false;
  *map_slot(&reader->event_ids, (MapKey){intern(reader, attributes, "id"), 0}) = event;
  return true;
}

static bool open_class(Reader *reader, XmlAttributes attributes) {
  uint32_t event = map_get(&reader->event_ids, (MapKey){intern(reader, attributes, "event"), 0});
  CountClass class = {event == MAP_ABSENT ? 0 : event, intern(reader, attributes, "cpu")};
  ClassRow row = (ClassRow)VEC_PUSH(&reader->report.classes, class);
  *map_slot(&reader->class_rows, (MapKey){intern(reader, attributes, "name"), 0}) = row;
  return true;
}

static bool open_process(Reader *reader, XmlAttributes attributes) {
  Part part = {.command = intern(reader, attributes, "name")};
  if (!str_equal(xml_attribute(attributes, "pid"), STR("all")) &&
      !read_small(reader, attributes, "pid", &part.process_id))
    return false;
  reader->scope->part = (PartId)VEC_PUSH(&reader->report.profile->parts, part);
  reader->scope->has_part = true;
  return true;
}

static void ensure_part(Reader *reader) {
  if (!reader->scope->has_part)
    reader->scope->part = stack_rows_part(reader->report.rows, 0, STR(""));
}

static bool open_thread(Reader *reader, XmlAttributes attributes) {
  uint32_t id;
  if (!read_small(reader, attributes, "tid", &id))
    return false;
  ensure_part(reader);
  Scope *scope = reader->scope;
  scope->thread = stack_rows_thread(reader->report.rows, scope->part, map_pack(1, id), STR(""));
  scope->has_thread = true;
  reader->report.profile->threads.items[scope->thread].system_id = id;
  return true;
}

static bool open_module(Reader *reader, XmlAttributes attributes) {
  Scope *scope = reader->scope;
  scope->object =
      stack_rows_object(reader->report.rows, xml_attribute(attributes, "name"), STR(""));
  scope->names_other_object = scope->lists;
  scope->is_object = !scope->lists;
  scope->counted = scope->is_object ? COUNTS_OBJECT : COUNTS_NOTHING;
  scope->mentions_before = reader->report.mentions.count;
  reader->object_counts.count = 0;
  return true;
}

static bool open_binary(Reader *reader, XmlAttributes attributes) {
  return open_process(reader, attributes) && open_module(reader, attributes);
}

static bool open_callers(Reader *reader, XmlAttributes attributes) {
  (void)attributes;
  reader->scope->lists = reader->scope->has_symbol ? COUNTS_CALLER : COUNTS_NOTHING;
  return true;
}

static bool open_callees(Reader *reader, XmlAttributes attributes) {
  (void)attributes;
  reader->scope->lists = reader->scope->has_symbol ? COUNTS_CALLEE : COUNTS_NOTHING;
  return true;
}

static bool open_symbol(Reader *reader, XmlAttributes attributes) {
  Scope *scope = reader->scope;
  SymbolRow row;
  if (!find_symbol(reader, attributes, "idref", &row))
    return false;
  OpreportSymbol *symbol = &reader->report.symbols.items[row];
  if (!symbol->has_own_object) {
    symbol->object = scope->object;
    symbol->has_own_object = !scope->lists || scope->names_other_object;
  }
  if (scope->lists) {
    scope->other = row;
    bool is_own_cost = str_equal(xml_attribute(attributes, "self"), STR("true"));
    scope->counted = is_own_cost ? COUNTS_NOTHING : scope->lists;
    return true;
  }
  Mention mention = {.symbol = row, .has_details = xml_attribute(attributes, "detailhi").size};
  if (!read_number(reader, attributes, "detaillo", DECIMAL, UINT64_MAX, &mention.first_detail) ||
      !read_number(reader, attributes, "detailhi", DECIMAL, UINT64_MAX, &mention.last_detail))
    return false;
  scope->symbol = row;
  scope->has_symbol = true;
  scope->mention = (uint32_t)VEC_PUSH(&reader->report.mentions, mention);
  scope->counted = COUNTS_SYMBOL;
  return true;
}

static bool open_symbol_data(Reader *reader, XmlAttributes attributes) {
  SymbolRow row;
  if (!find_symbol(reader, attributes, "id", &row))
    return false;
  OpreportSymbol *symbol = &reader->report.symbols.items[row];
  symbol->is_listed = true;
  symbol->name = intern(reader, attributes, "name");
  symbol->file = intern(reader, attributes, "file");
  return read_small(reader, attributes, "line", &symbol->line) &&
         read_number(reader, attributes, "startingaddr", HEXADECIMAL, UINT64_MAX, &symbol->address);
}

static bool open_symbol_details(Reader *reader, XmlAttributes attributes) {
  reader->scope->has_symbol = true;
  return find_symbol(reader, attributes, "id", &reader->scope->symbol);
}

static bool open_detail(Reader *reader, XmlAttributes attributes) {
  Detail *detail = &reader->detail;
  *detail = (Detail){.symbol = reader->scope->symbol, .file = intern(reader, attributes, "file")};
  reader->scope->counted = reader->scope->has_symbol ? COUNTS_DETAIL : COUNTS_NOTHING;
  return read_number(reader, attributes, "id", DECIMAL, UINT64_MAX, &detail->id) &&
         read_number(reader, attributes, "vmaoffset", HEXADECIMAL, UINT64_MAX, &detail->address) &&
         read_small(reader, attributes, "line", &detail->line);
}

// A detail names a class even where there are none, such as "tid:7".
static bool open_count(Reader *reader, XmlAttributes attributes) {
  uint32_t row = map_get(&reader->class_rows, (MapKey){intern(reader, attributes, "class"), 0});
  reader->scope->class = row == MAP_ABSENT ? 0 : row;
  reader->scope->is_count = true;
  return true;
}

static const struct {
  const char *name;
  bool (*open)(Reader *reader, XmlAttributes attributes);
} ELEMENTS[] = {
    {"count", open_count},
    {"detaildata", open_detail},
    {"symbol", open_symbol},
    {"module", open_module},
    {"callers", open_callers},
    {"callees", open_callees},
    {"symboldata", open_symbol_data},
    {"symboldetails", open_symbol_details},
    {"binary", open_binary},
    {"process", open_process},
    {"thread", open_thread},
    {"class", open_class},
    {"eventsetup", open_event},
};

static bool on_open(void *context, const char *name, XmlAttributes attributes) {
  Reader *reader = context;
  Scope *scope = ++reader->scope;
  *scope = scope[-1];
  scope->counted = COUNTS_NOTHING;
  scope->is_count = scope->is_object = false;
  for (size_t i = 0; i < COUNT_OF(ELEMENTS); i++)
    if (strcmp(name, ELEMENTS[i].name) == 0)
      return ELEMENTS[i].open(reader, attributes);
  return true;
}

// Where threads are not separated, processors take their place.
static ThreadId find_thread(Reader *reader, ClassRow class) {
  if (reader->scope->has_thread)
    return reader->scope->thread;
  ensure_part(reader);
  Opreport *report = &reader->report;
  StringId cpu = report->classes.items[class].cpu;
  size_t known = report->profile->threads.count;
  ThreadId id = stack_rows_thread(report->rows, reader->scope->part, cpu, STR(""));
  if (id >= known && cpu) {
    AUTO_ARENA Arena arena = {0};
    Str name = str_format(&arena, "CPU %.20s", profile_string(report->profile, cpu).data);
    report->profile->threads.items[id].name = profile_intern(report->profile, name);
  } else if (id >= known) {
    report->profile->threads.items[id].number = 0;
  }
  return id;
}

static void add_arc(Reader *reader, const Scope *owner, ClassRow class, int64_t count) {
  bool is_caller = owner->counted == COUNTS_CALLER;
  Arc arc = {.caller = is_caller ? owner->other : owner->symbol,
             .callee = is_caller ? owner->symbol : owner->other,
             .class = class,
             .thread = find_thread(reader, class)};
  MapKey key = {map_pack(arc.caller, arc.callee), map_pack(class, arc.thread)};
  uint32_t *row = map_slot(&reader->arc_rows, key);
  if (*row == MAP_ABSENT)
    *row = (uint32_t)VEC_PUSH(&reader->report.arcs, arc);
  Arc *known = &reader->report.arcs.items[*row];
  *(is_caller ? &known->by_callee : &known->by_caller) += count;
}

static bool close_count(Reader *reader, Str text) {
  const Scope *owner = reader->scope - 1;
  ClassRow class = reader->scope->class;
  g_autofree char *digits = g_strndup(text.data, text.size);
  gint64 count;
  if (!g_ascii_string_to_signed(digits, DECIMAL, 0, INT64_MAX, &count, NULL))
    return error_set(reader->error, "'%s' is not a count of samples", digits);
  if (__builtin_add_overflow(reader->sum, count, &reader->sum))
    return error_set(reader->error, "the counts overflow 64 bits");
  if (owner->counted == COUNTS_DETAIL) {
    reader->detail.count = count;
    reader->detail.class = class;
    VEC_PUSH(&reader->report.details, reader->detail);
  } else if (owner->counted == COUNTS_CALLER || owner->counted == COUNTS_CALLEE) {
    add_arc(reader, owner, class, count);
  } else if (owner->counted != COUNTS_NOTHING) {
    OwnCount own = {count, owner->mention, class, find_thread(reader, class)};
    if (owner->counted == COUNTS_SYMBOL)
      VEC_PUSH(&reader->report.counts, own);
    else
      VEC_PUSH(&reader->object_counts, own);
  }
  return true;
}

// An object that lists no symbols keeps its count, in a function without a name.
static void close_object(Reader *reader) {
  Opreport *report = &reader->report;
  if (report->mentions.count > reader->scope->mentions_before || !reader->object_counts.count)
    return;
  OpreportSymbol symbol = {.object = reader->scope->object, .is_listed = true};
  Mention mention = {.symbol = (SymbolRow)VEC_PUSH(&report->symbols, symbol)};
  uint32_t row = (uint32_t)VEC_PUSH(&report->mentions, mention);
  VEC_EACH (own, &reader->object_counts) {
    own->mention = row;
    VEC_PUSH(&report->counts, *own);
  }
}

static bool on_close(void *context, Str text) {
  Reader *reader = context;
  bool is_read = !reader->scope->is_count || close_count(reader, text);
  if (reader->scope->is_object)
    close_object(reader);
  reader->scope--;
  return is_read;
}

// With one event, `samples` says all.
static void drop_only_event(Opreport *report) {
  Profile *profile = report->profile;
  if (profile->events.count != 2)
    return;
  profile->events.items[0].description = profile->events.items[--profile->events.count].name;
  VEC_EACH (class, &report->classes)
    class->event = 0;
}

bool oprofile_read(Input *input, Profile *profile, Error *error) {
  static const XmlVisitor VISITOR = {on_open, .close = on_close};
  AUTO_STACK_ROWS StackRows *rows = stack_rows_new(profile);
  Reader reader = {.report = {.profile = profile, .rows = rows}, .error = error};
  reader.scope = reader.scopes;
  VEC_RESIZE(&reader.report.classes, 1);
  profile->creator = profile_intern(profile, STR("OProfile"));
  EventId samples;
  bool is_read = stack_rows_event(rows, STR("samples"), STR(""), &samples, error) &&
                 xml_stream_read(input, &VISITOR, &reader, error);
  if (is_read) {
    drop_only_event(&reader.report);
    opreport_build_profile(&reader.report);
  }
  opreport_free(&reader.report);
  map_free(&reader.symbol_rows);
  map_free(&reader.class_rows);
  map_free(&reader.event_ids);
  map_free(&reader.arc_rows);
  VEC_FREE(&reader.object_counts);
  return is_read;
}
