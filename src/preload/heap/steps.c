#include "preload/heap/steps.h"

#include "preload/common/system.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/user.h>

enum {
  ENTRY_BITS = 17,
  ENTRY_COUNT = 1 << ENTRY_BITS,
  PROBES = 8,
  STEP_BITS = 14,
  STEP_COUNT = 1 << STEP_BITS,
  MOST_RANGES = 4096,
  HEXADECIMAL_BITS = 4,
  LINE_ROOM = 2048,
  ENTRY_CODE_SIZE = 128,
};

#define MIXER UINT64_C(0x9e3779b97f4a7c15)

typedef struct {
  uintptr_t start, end;
} Range;

// An entry is one word, an address above the number of its step, so a reader sees all of it or
// none.
static _Alignas(PAGE_SIZE) _Atomic uint64_t entries[ENTRY_COUNT];
static _Atomic uint64_t distinct_steps[STEP_COUNT];

static Range told_ranges[MOST_RANGES];
static _Atomic size_t told_count;

static uintptr_t read_hexadecimal(const char **text) {
  static const char DIGITS[] = "0123456789abcdef";
  uintptr_t value = 0;
  for (const char *digit; **text && (digit = strchr(DIGITS, **text)); ++*text)
    value = value << HEXADECIMAL_BITS | (uintptr_t)(digit - DIGITS);
  ++*text;
  return value;
}

// "START-END PERMISSIONS ...". Returns whether it is the code that holds the address.
static bool tell_if_it_holds(Channel *channel, const char *line, uintptr_t address) {
  const char *rest = line;
  Range range = {.start = read_hexadecimal(&rest)};
  range.end = read_hexadecimal(&rest);
  if (address < range.start || address >= range.end || rest[strlen("rw")] != 'x')
    return false;
  channel_send_text(channel, HEAP_MAPPING, 0, line, strlen(line));
  told_ranges[told_count++ % MOST_RANGES] = range;
  return true;
}

static bool tell_of_mapping(Channel *channel, uintptr_t address) {
  for (size_t i = told_count < MOST_RANGES ? told_count : MOST_RANGES; i--;)
    if (address >= told_ranges[i].start && address < told_ranges[i].end)
      return true;
  long fd = SYSTEM_CALL(SYS_open, WORD("/proc/thread-self/maps"), O_RDONLY | O_CLOEXEC);
  char text[LINE_ROOM];
  bool is_found = false;
  for (long held = 0, size; !is_found && (size = SYSTEM_CALL(SYS_read, fd, WORD(text + held),
                                                             sizeof text - held)) > 0;) {
    char *line = text;
    for (char *end; !is_found && (end = memchr(line, '\n', text + held + size - line));
         line = end + 1) {
      *end = '\0';
      is_found = tell_if_it_holds(channel, line, address);
    }
    held = (text + held + size - line) % LINE_ROOM;
    memmove(text, line, held);
  }
  SYSTEM_CALL(SYS_close, fd);
  return is_found;
}

// The dynamic loader's entry has no unwind data.
static bool is_in_loader_entry(uintptr_t address) {
  const Elf64_Ehdr *loader = (const Elf64_Ehdr *)getauxval(AT_BASE);
  return loader && address - (WORD(loader) + loader->e_entry) < ENTRY_CODE_SIZE;
}

static Step work_out(Channel *channel, uintptr_t address) {
  struct dl_find_object object;
  bool is_in_object = _dl_find_object((void *)address, &object) == 0;
  if (!tell_of_mapping(channel, address) && !is_in_object)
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

static __attribute__((noinline)) Step learn(Channel *channel, uintptr_t return_address,
                                            _Atomic uint64_t *entry) {
  Step step = work_out(channel, return_address - 1);
  size_t number = number_step(step);
  if (number < STEP_COUNT)
    *entry = return_address << STEP_BITS | number;
  return step;
}

// The addresses of one stretch of code have their entries close together.
Step steps_find(Channel *channel, uintptr_t return_address) {
  enum { NEAR_BITS = 7, GRAIN_BITS = 4 };
  size_t first = ((return_address >> NEAR_BITS) * MIXER >> (CHAR_BIT * sizeof first - ENTRY_BITS)) +
                 (return_address % (1 << NEAR_BITS) >> GRAIN_BITS);
  for (size_t probe = 0;; probe++) {
    _Atomic uint64_t *place = &entries[(first + probe) % ENTRY_COUNT];
    uint64_t entry = atomic_load_explicit(place, memory_order_acquire);
    if (!entry || (probe == PROBES && entry >> STEP_BITS != return_address))
      return learn(channel, return_address, place);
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
  told_count = 0;
  SYSTEM_CALL(SYS_madvise, WORD(entries), sizeof entries, MADV_DONTNEED);
}
