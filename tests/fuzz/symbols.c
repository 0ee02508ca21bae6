#include "symbols.h"

#include "base/memory.h"
#include "model/validate.h"
#include "symbols/jitdump.h"
#include "symbols/perf_map.h"
#include "symbols/process/kallsyms.h"
#include "symbols/process/symbolizer.h"

enum { QUERY_COUNT = 8, FIRST_ADDRESS = 0x1000, ADDRESS_STEP = 0x38, TIME_STEP = 3 };

// Symbols, lines, inlined calls, and the rules and expressions that unwind a stack.
void fuzz_elf(const Target *target, Str data) {
  (void)target;
  enum { PROCESS = 1, MAPPED_SIZE = 0x1000, PLACE_STEP = 13, STACK = 0x7000, STACK_WORDS = 32 };
  AUTO_MEMORY_FILE MemoryFile file = memory_file_of(data);
  AUTO_PROFILE Profile *profile = profile_new();
  VEC_PUSH(&profile->events, (Event){.name = profile_intern(profile, STR("samples"))});
  Symbolizer *symbolizer = symbolizer_new(profile, NULL);
  symbolizer_map(symbolizer, PROCESS,
                 &(Mapping){FIRST_ADDRESS, MAPPED_SIZE, .path = str_from(file.path)});

  uint64_t words[STACK_WORDS];
  for (size_t i = 0; i < STACK_WORDS; i++)
    words[i] = i % 2 ? FIRST_ADDRESS + i * ADDRESS_STEP : STACK + (i + 2) * sizeof *words;
  const StackMemory stack = {.start = STACK, .bytes = (uint8_t *)words, .size = sizeof words};
  Registers registers = {.machine = &MACHINE_X86_64};
  for (unsigned number = 0; number < MACHINE_X86_64.register_count; number++)
    registers_set(&registers, number, STACK);
  AUTO_VEC LocationIds frames = {0};
  for (size_t offset = 0; offset < MAPPED_SIZE / 2; offset += PLACE_STEP) {
    registers.pc = FIRST_ADDRESS + offset;
    symbolizer_unwind(symbolizer, PROCESS, &registers, &stack, &frames);
  }
  symbolizer_finish(symbolizer);
  symbolizer_free(symbolizer);
  Error error;
  if (!profile_validate(profile, &error))
    harness_fault("the symbolizer made an invalid profile: %s", error.message);
}

void fuzz_kallsyms(const Target *target, Str data) {
  (void)target;
  AUTO_MEMORY_FILE MemoryFile file = memory_file_of(data);
  Kallsyms table = {0};
  kallsyms_read(&table, file.path);
  VEC_EACH (symbol, &table.symbols) {
    const KernelSymbol *found = kallsyms_find(&table, symbol->module, symbol->address);
    if (found && found->address != symbol->address)
      harness_fault("a kernel symbol is not found at its own address");
  }
  kallsyms_free(&table);
}

static void make_queries(JitQuery queries[QUERY_COUNT]) {
  for (uint64_t i = 0; i < QUERY_COUNT; i++)
    queries[i] = (JitQuery){.address = FIRST_ADDRESS + i * ADDRESS_STEP,
                            .time_ns = i * TIME_STEP,
                            .time_ticks = (QUERY_COUNT - i) * TIME_STEP};
}

static bool is_answered(const JitQuery *query) {
  if (query->range.size && query->address - query->range.start >= query->range.size)
    harness_fault("an address lies outside the code that was found for it");
  return query->range.size;
}

void fuzz_perf_map(const Target *target, Str data) {
  (void)target;
  AUTO_MEMORY_FILE MemoryFile file = memory_file_of(data);
  AUTO_ARENA Arena arena = {0};
  JitQuery queries[QUERY_COUNT];
  make_queries(queries);
  FILE *map = fopen(file.path, "re");
  perf_map_find(map, 0, queries, QUERY_COUNT);
  for (size_t i = 0; i < QUERY_COUNT; i++)
    if (is_answered(&queries[i]))
      perf_map_name(map, &queries[i].range, &arena);
  fclose(map);
}

void fuzz_jitdump(const Target *target, Str data) {
  (void)target;
  AUTO_MEMORY_FILE MemoryFile file = memory_file_of(data);
  AUTO_ARENA Arena arena = {0};
  JitQuery queries[QUERY_COUNT];
  make_queries(queries);
  const uint64_t fork_time = 20;
  Jitdump dump = {file.descriptor, .process_id = 1, .until_ns = fork_time,
                  .until_ticks = fork_time};
  jitdump_find(&dump, 0, queries, QUERY_COUNT);
  for (size_t i = 0; i < QUERY_COUNT; i++) {
    if (!is_answered(&queries[i]))
      continue;
    jitdump_code(&dump, &queries[i].range, &arena);
    JitLines lines = jitdump_lines(&dump, &queries[i].range, &arena);
    VEC_FREE(&lines);
  }
}
