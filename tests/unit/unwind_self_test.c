// Unwinds this test's own stack, on whatever processor it runs, and expects what the C library's
// backtrace() finds. It needs no ptrace, so it also runs under qemu-user.
#include "preload/common/interrupted.h"
#include "record/code_files.h"
#include "record/traced.h"
#include "symbols/process/symbolizer.h"

#include <execinfo.h>
#include <glib.h>
#include <signal.h>
#include <unistd.h>

enum { MOST_FRAMES = 128, LONGEST_CALL = 8, DEPTH = 5 };

static size_t checked_count;

static __attribute__((no_sanitize("address"))) bool read_word(void *context, uint64_t address,
                                                              void *word, size_t size) {
  (void)context;
  (void)size;
  *(uint64_t *)word = *(const volatile uint64_t *)address;
  return true;
}

static void compare_stacks(int number, siginfo_t *details, void *context) {
  (void)number;
  (void)details;
  Registers registers = {traced_machine(false), .pc = interrupted_pc(context)};
  for (unsigned i = 0; i < PROCESSOR_REGISTER_COUNT; i++)
    registers_set(&registers, i, interrupted_register(context, i));
  void *expected[MOST_FRAMES];
  size_t count = (size_t)backtrace(expected, MOST_FRAMES), first = 0;
  while (first < count && (uintptr_t)expected[first] != registers.pc)
    first++;
  AUTO_PROFILE Profile *profile = profile_new();
  Symbolizer *symbolizer = symbolizer_new(profile, NULL);
  CodeFiles *files = code_files_new();
  AUTO_VEC Mappings mappings = code_files_list_live(files, (uint32_t)getpid());
  VEC_EACH (mapping, &mappings)
    symbolizer_map(symbolizer, 1, mapping);
  AUTO_VEC LocationIds frames = {0};
  g_assert_cmpint(
      symbolizer_unwind(symbolizer, 1, &registers, &(StackMemory){.read = read_word}, &frames), ==,
      UNWIND_WHOLE);
  g_assert_cmpuint(frames.count, ==, count - first);
  g_assert_cmpuint(frames.count, >, DEPTH);
  for (size_t i = 0; i < frames.count; i++) // Files are loaded at the start of a page.
    g_assert_cmpuint(
        ((uintptr_t)expected[first + i] - profile->locations.items[frames.items[i]].address) %
            SMALLEST_PAGE,
        <=, LONGEST_CALL);
  symbolizer_free(symbolizer);
  code_files_free(files);
  checked_count++;
}

static int compare_and_stop(const void *left, const void *right) {
  raise(SIGUSR1);
  return *(const int *)left - *(const int *)right;
}

static __attribute__((noinline)) int descend(int depth) {
  volatile char *grown = g_alloca(100 * (size_t)depth + 1);
  _Alignas(64) volatile char large[70000];
  grown[0] = large[0] = (char)depth;
  if (depth)
    return descend(depth - 1) + grown[0] + large[0];
  int pair[] = {2, 1};
  qsort(pair, 2, sizeof *pair, compare_and_stop);
  return pair[0];
}

static void test_through_library(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = compare_stacks, .sa_flags = SA_SIGINFO},
            NULL);
  descend(DEPTH);
  g_assert_cmpuint(checked_count, >, 0);
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  g_test_add_func("/unwind-self/grown-and-aligned-frames", test_through_library);
  return g_test_run();
}
