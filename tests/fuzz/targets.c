#include "base/memory.h"
#include "harness.h"
#include "parsers.h"
#include "profiles.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static const Target OTHER_TARGETS[] = {
    {.name = "input", .run = fuzz_input},     {.name = "formula", .run = fuzz_formula},
    {.name = "names", .run = fuzz_names},     {.name = "perf-map", .run = fuzz_perf_map},
    {.name = "jitdump", .run = fuzz_jitdump},
};

static bool has_own_reader(const Format *format) {
  for (const Format *earlier = FORMATS; earlier < format; earlier++)
    if (earlier->read == format->read)
      return false;
  return format->read;
}

Targets targets_list(void) {
  Targets targets = {0};
  assert(FORMAT_COUNT + COUNT_OF(OTHER_TARGETS) <= COUNT_OF(targets.items));
  for (const Format *format = FORMATS; format < FORMATS + FORMAT_COUNT; format++)
    if (has_own_reader(format))
      targets.items[targets.count++] =
          (Target){.name = format->name, .run = fuzz_profile, .format = format};
  for (size_t i = 0; i < COUNT_OF(OTHER_TARGETS); i++)
    targets.items[targets.count++] = OTHER_TARGETS[i];
  return targets;
}

Target targets_find(const char *name) {
  Targets targets = targets_list();
  for (size_t i = 0; i < targets.count; i++)
    if (!strcmp(name, targets.items[i].name))
      return targets.items[i];
  fprintf(stderr, "There is no fuzz target '%s'.\n", name);
  exit(2);
}
