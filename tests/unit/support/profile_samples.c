#include "profile_samples.h"

#include "base/memory.h"

#include <glib.h>

static StringId text(Profile *profile, const char *string) {
  return profile_intern(profile, str_from(string));
}

static void set_two(int64_t *values, int64_t first, int64_t second) {
  values[0] = first;
  values[1] = second;
}

static void add_version_1_names(Profile *p) {
  VEC_PUSH(&p->events, (Event){text(p, "Ir"), text(p, "instructions"), text(p, "Executed"), 0, 0});
  VEC_PUSH(&p->events, (Event){text(p, "wait"), text(p, "ms"), 0, 3, text(p, "2 Ir")});
  VEC_PUSH(&p->objects, (Object){text(p, "/opt/demo"), text(p, "0123abcd"), 0, OBJECT_IS_PROGRAM});
  VEC_PUSH(&p->objects, (Object){text(p, "/lib/libc.so.6"), 0, text(p, "install libc6-dbg"),
                                 OBJECT_IS_SYSTEM | OBJECT_LACKS_LINES});
  StringId source = text(p, "demo.cpp"), header = text(p, "demo.h");
  VEC_PUSH(&p->functions, (Function){0x1000, text(p, "main"), text(p, "main"), 1, source, 2});
  VEC_PUSH(&p->functions,
           (Function){0x1100, text(p, "Tree::walk"), text(p, "Tree::walk(int)"), 1, source, 1});
  VEC_PUSH(&p->functions,
           (Function){0xffffffffff600000, text(p, "time"), text(p, "time"), 2, 0, 0});
  VEC_PUSH(&p->inlines, (Inline){0, text(p, "twice"), text(p, "twice(int)"), header, 7, source, 3});
  VEC_PUSH(&p->inlines,
           (Inline){1, text(p, "add"), text(p, "add(int, int)"), header, 4, header, 8});
  VEC_PUSH(&p->locations, (Location){0x1000, 1, source, 2, 0, INSTRUCTION_CALL});
  VEC_PUSH(&p->locations, (Location){0x1005, 1, header, 5, 2, INSTRUCTION_CONDITIONAL_JUMP});
  VEC_PUSH(&p->locations, (Location){0x1100, 2, source, 1, 0, INSTRUCTION_INDIRECT_CALL});
  VEC_PUSH(&p->locations, (Location){0xffffffffff600000, 3, 0, 0, 0, INSTRUCTION_RETURN});
  VEC_PUSH(&p->parts, (Part){4321, 1, 0, text(p, "./demo 5"), text(p, "Exit: 0"), .flags = 0});
  VEC_PUSH(&p->parts, (Part){4322, 4321, 2, text(p, "./demo 5"), 0, .flags = PART_IS_CUT_SHORT});
  VEC_PUSH(&p->threads, (Thread){0, 1, text(p, "demo"), 0});
  VEC_PUSH(&p->threads, (Thread){1, 1, 0, 0});
}

Profile *profile_samples_version_1(void) {
  Profile *p = profile_new();
  p->creator = text(p, "quern count");
  p->architecture = text(p, "x86-64");
  p->recorded_s = 1700000000;
  p->flags = PROFILE_HAS_EXACT_INCLUSIVE | PROFILE_HAS_CALL_COUNTS | PROFILE_HAS_JUMPS;
  add_version_1_names(p);
  set_two(profile_add_cost(p, (Cost){0, 1}), 10, 20);
  set_two(profile_add_cost(p, (Cost){0, 2}), 30, -5);
  set_two(profile_add_cost(p, (Cost){0, 3}), 5000000000, 0);
  set_two(profile_add_cost(p, (Cost){1, 4}), 7, 1);
  set_two(profile_add_call(p, (Call){0, 0, 0, LOCATION_UNKNOWN, 1}), 5000000040, 15);
  set_two(profile_add_call(p, (Call){10, 0, 0, 1, 2}), 5000000000, 0);
  set_two(profile_add_call(p, (Call){90, 90, 0, 3, 2}), 0, 0);
  set_two(profile_add_call(p, (Call){0, 0, 1, LOCATION_UNKNOWN, 1}), 7, 1);
  set_two(profile_add_call(p, (Call){0, 0, 1, 1, 3}), 7, 1);
  VEC_PUSH(&p->jumps, (Jump){9, 30, 0, 2, 1});
  // Long and repetitive enough to be stored compressed.
  Str source =
      str_format(&p->arena, "void Tree::walk(int) {}\nint main() {\n%200s\n}\n", "twice(1);");
  VEC_PUSH(&p->sources, (Source){source, 1690000000, text(p, "demo.cpp")});
  VEC_PUSH(&p->code, (Code){STR("\xe8\xfb\x00\x00\x00\x75\xf9"), 0x1000, 1});
  profile_warn(p, "process 4322 was still running");
  return p;
}

static uint32_t below(GRand *random, size_t limit) {
  return (uint32_t)g_rand_int_range(random, 0, (int)limit);
}

// Of any magnitude below 2 to the power `bits`.
static uint64_t any_number(GRand *random, int bits) {
  uint64_t word = (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
  return below(random, 5) ? word >> (63 - below(random, bits)) : 0;
}

static StringId any_text(GRand *random, Profile *profile) {
  const Str pieces[] = {STR("main"), STR("(1)"),     STR("(2) "), STR("\n"),    STR("\r"),
                        STR(" "),    STR("\t"),      STR("???"),  STR("\\x0a"), STR("\0"),
                        STR("#"),    STR("a/"),      STR("\xff"), STR("é"),     STR(":"),
                        STR("fn=f"), STR("<int>()"), STR(" ~2")};
  g_autoptr(GString) string = g_string_new("");
  for (uint32_t count = below(random, 4); count; count--) {
    Str piece = pieces[below(random, COUNT_OF(pieces))];
    g_string_append_len(string, piece.data, (gssize)piece.size);
  }
  return profile_intern(profile, (Str){string->str, string->len});
}

static Str any_bytes(GRand *random, Profile *profile) {
  size_t size = below(random, 60);
  char *bytes = arena_new(&profile->arena, size, 1);
  for (size_t i = 0; i < size; i++)
    bytes[i] = (char)g_rand_int(random);
  return (Str){bytes, size};
}

static void add_random_names(GRand *r, Profile *p) {
  VEC_PUSH(&p->objects, (Object){any_text(r, p), any_text(r, p), any_text(r, p), below(r, 16)});
  Function function = {any_number(r, 64),          any_text(r, p), any_text(r, p),
                       below(r, p->objects.count), any_text(r, p), any_number(r, 32)};
  VEC_PUSH(&p->functions, function);
  Inline inlined = {below(r, p->inlines.count), any_text(r, p), any_text(r, p),   any_text(r, p),
                    any_number(r, 32),          any_text(r, p), any_number(r, 32)};
  VEC_PUSH(&p->inlines, inlined);
  VEC_PUSH(&p->parts, (Part){any_number(r, 32), any_number(r, 32), below(r, 3), any_text(r, p),
                             any_text(r, p), below(r, 2), below(r, 3), below(r, 3), any_text(r, p),
                             any_text(r, p), below(r, 3)});
  VEC_PUSH(&p->threads, (Thread){below(r, p->parts.count), below(r, 3), any_text(r, p), 0});
  VEC_PUSH(&p->warnings, any_text(r, p));
  VEC_PUSH(&p->sources, (Source){any_bytes(r, p), (int64_t)any_number(r, 64), any_text(r, p)});
  VEC_PUSH(&p->code, (Code){any_bytes(r, p), any_number(r, 63), below(r, p->functions.count)});
}

static void add_random_location(GRand *r, Profile *p) {
  Location location = {any_number(r, 64), below(r, p->functions.count), any_text(r, p),
                       any_number(r, 32), below(r, p->inlines.count),   0};
  // One place has one class, and the unknown place is row 0 alone.
  location.instruction_class = location.line % INSTRUCTION_CLASS_COUNT;
  if (location.function || location.address)
    VEC_PUSH(&p->locations, location);
}

static void set_random_values(GRand *random, const Profile *profile, int64_t *values) {
  for (size_t event = 0; event < profile->events.count; event++)
    values[event] = (int64_t)any_number(random, 44) * (below(random, 10) ? 1 : -1);
}

static void add_random_rows(GRand *r, Profile *p) {
  size_t threads = p->threads.count, locations = p->locations.count;
  set_random_values(r, p, profile_add_cost(p, (Cost){below(r, threads), below(r, locations)}));
  int64_t count = (int64_t)any_number(r, 40);
  Call call = {count, below(r, 3) ? 0 : count / 2, below(r, threads), below(r, locations),
               below(r, p->functions.count)};
  set_random_values(r, p, profile_add_call(p, call));
  int64_t executed = below(r, 2) ? count + below(r, 9) : 0;
  VEC_PUSH(&p->jumps,
           (Jump){count, executed, below(r, threads), below(r, locations), below(r, locations)});
}

Profile *profile_samples_random(uint32_t seed, int size) {
  g_autoptr(GRand) r = g_rand_new_with_seed(seed);
  Profile *p = profile_new();
  p->creator = any_text(r, p);
  p->architecture = any_text(r, p);
  p->recorded_s = (int64_t)any_number(r, 64);
  p->flags = below(r, 8);
  for (uint32_t count = 1 + below(r, 5); count; count--) {
    Str name = str_format(&p->arena, "%s%u", profile_string(p, any_text(r, p)).data, count);
    VEC_PUSH(&p->events, (Event){profile_intern(p, name), any_text(r, p), any_text(r, p),
                                 below(r, 4), any_text(r, p)});
  }
  for (uint32_t count = 1 + below(r, 1 + size / 4); count; count--)
    add_random_names(r, p);
  for (uint32_t count = size / 2 + below(r, 1 + size); count; count--)
    add_random_location(r, p);
  for (uint32_t count = size / 2 + below(r, 1 + size); count; count--)
    add_random_rows(r, p);
  return p;
}
