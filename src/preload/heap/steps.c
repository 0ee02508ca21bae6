#include "preload/heap/steps.h"

#include "base/processor.h"
#include "preload/common/system.h"
#include "preload/heap/told_code.h"

#include <dlfcn.h>
#include <elf.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum {
  ENTRY_BITS = 17,
  ENTRY_COUNT = 1 << ENTRY_BITS,
  PROBES = 8,
  STEP_BITS = 14,
  STEP_COUNT = 1 << STEP_BITS,
  ENTRY_CODE_SIZE = 128,
};

#define MIXER UINT64_C(0x9e3779b97f4a7c15)

// An entry is one word, an address above the number of its step, so a reader sees all of it or
// none.
static _Alignas(LARGEST_PAGE) _Atomic uint64_t entries[ENTRY_COUNT];
static _Atomic uint64_t distinct_steps[STEP_COUNT];

// The dynamic loader's entry has no unwind data.
static bool is_in_loader_entry(uintptr_t address) {
  const Elf64_Ehdr *loader = (const Elf64_Ehdr *)getauxval(AT_BASE);
  return loader && address - (WORD(loader) + loader->e_entry) < ENTRY_CODE_SIZE;
}

static Step work_out(Outlet *outlet, uintptr_t address) {
  struct dl_find_object object;
  bool is_in_object = _dl_find_object((void *)address, &object) == 0;
  if (!told_code_tell(outlet, address) && !is_in_object)
    return (Step){.kind = STEP_UNKNOWN};
  Step step = frame_rules_find(is_in_object ? object.dlfo_eh_frame : NULL, address);
  return step.kind == STEP_BY_GUESS && is_in_loader_entry(address) ? (Step){.kind = STEP_NONE}
                                                                   : step;
}

// No step is all zeroes. Returns STEP_COUNT if there is no room.
static size_t number_step(Step step) {
  uint64_t word;
  memcpy(&word, &step, sizeof word);
  for (size_t probe = 0; probe < STEP_COUNT; probe++) {
    size_t number = ((word * MIXER >> (CHAR_BIT * sizeof word - STEP_BITS)) + probe) % STEP_COUNT;
    uint64_t known = 0;
    if (atomic_compare_exchange_strong(&distinct_steps[number], &known, word) || known == word)
      return number;
  }
  return STEP_COUNT;
}

static __attribute__((noinline)) Step learn(Outlet *outlet, uintptr_t return_address,
                                            _Atomic uint64_t *entry) {
  Step step = work_out(outlet, return_address - 1);
  size_t number = number_step(step);
  if (number < STEP_COUNT)
    *entry = return_address << STEP_BITS | number;
  return step;
}

// The addresses of one stretch of code have their entries close together.
Step steps_find(Outlet *outlet, uintptr_t return_address) {
  enum { NEAR_BITS = 7, GRAIN_BITS = 4 };
  size_t first = ((return_address >> NEAR_BITS) * MIXER >> (CHAR_BIT * sizeof first - ENTRY_BITS)) +
                 (return_address % (1 << NEAR_BITS) >> GRAIN_BITS);
  for (size_t probe = 0;; probe++) {
    _Atomic uint64_t *place = &entries[(first + probe) % ENTRY_COUNT];
    uint64_t entry = atomic_load_explicit(place, memory_order_acquire);
    if (!entry || (probe == PROBES && entry >> STEP_BITS != return_address))
      return learn(outlet, return_address, place);
    if (entry >> STEP_BITS == return_address) {
      uint64_t word =
          atomic_load_explicit(&distinct_steps[entry % STEP_COUNT], memory_order_relaxed);
      Step step;
      memcpy(&step, &word, sizeof step);
      return step;
    }
  }
}

void steps_forget(void) {
  told_code_forget();
  SYSTEM_CALL(SYS_madvise, WORD(entries), sizeof entries, MADV_DONTNEED);
}
