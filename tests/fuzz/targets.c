#include "base/memory.h"
#include "harness.h"
#include "parsers.h"
#include "profiles.h"
#include "symbols.h"

#include <stdlib.h>
#include <string.h>

static const Target OTHER_TARGETS[] = {
    {.name = "input", .run = fuzz_input},
    {.name = "formula", .run = fuzz_formula},
    {.name = "names", .run = fuzz_names},
    {.name = "perf-map", .run = fuzz_perf_map},
    {.name = "jitdump", .run = fuzz_jitdump},
    {.name = "kallsyms", .run = fuzz_kallsyms},
    {.name = "elf", .run = fuzz_elf},
    {.name = "suppressions", .run = fuzz_suppressions},
    {.name = "bench", .run = fuzz_bench},
    {.name = "fdinfo", .run = fuzz_fdinfo},
    {.name = "qml-protocol", .run = fuzz_qml_protocol},
};

static bool has_own_reader(const Format *format) {
  for (const Format *earlier = FORMATS; earlier < format; earlier++)
    if (earlier->read == format->read)
      return false;
  return format->read;
}

void targets_print(void) {
  for (const Format *format = FORMATS; format < FORMATS + FORMAT_COUNT; format++)
    if (has_own_reader(format))
      puts(format->name);
  for (size_t i = 0; i < COUNT_OF(OTHER_TARGETS); i++)
    puts(OTHER_TARGETS[i].name);
}

Target targets_find(const char *name) {
  for (const Format *format = FORMATS; format < FORMATS + FORMAT_COUNT; format++)
    if (has_own_reader(format) && !strcmp(name, format->name))
      return (Target){.name = format->name, .run = fuzz_profile, .format = format};
  for (size_t i = 0; i < COUNT_OF(OTHER_TARGETS); i++)
    if (!strcmp(name, OTHER_TARGETS[i].name))
      return OTHER_TARGETS[i];
  fprintf(stderr, "There is no fuzz target '%s'.\n", name);
  exit(2);
}
