// Single-steps a program, and unwinds it at every instruction. The expected stack comes from
// watching its calls and returns.
#include "support/binaries.h"

#include "record/code_files.h"
#include "record/traced.h"
#include "symbols/process/symbolizer.h"

#include <inttypes.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_CALL = 8, STACK_SIZE = 256 };

typedef struct {
  uint64_t address, stack_pointer; // With which it goes on.
} Waiting;

typedef struct {
  pid_t id;
  Profile *profile;
  Symbolizer *symbolizer;
  CodeFiles *files;
  Registers registers;
  VEC(Waiting) callers;
  LocationIds frames;
} Subject;

static bool peek(void *context, uint64_t address, void *word, size_t size) {
  long value = ptrace(PTRACE_PEEKDATA, ((Subject *)context)->id, address, NULL);
  memcpy(word, &value, size);
  return true;
}

static uint64_t stack_pointer(const Registers *registers) {
  return registers->values[registers->machine->stack_pointer];
}

// Returns the signal that stopped it.
static int await_stop(Subject *subject) {
  int status;
  g_assert_cmpint(waitpid(subject->id, &status, 0), ==, subject->id);
  g_assert_true(WIFSTOPPED(status));
  struct user_regs_struct saved;
  g_assert_true(traced_read(subject->id, &saved));
  subject->registers = traced_registers(&saved);
  return WSTOPSIG(status);
}

static Subject start(const char *command) {
  SHELL_RUN("%s -w $SRC/frames.c -o subject", command);
  Subject subject = {.id = fork(), .profile = profile_new(), .files = code_files_new()};
  if (!subject.id) {
    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
    execl("./subject", "subject", "traced", NULL);
    _exit(1);
  }
  await_stop(&subject);
  ptrace(PTRACE_CONT, subject.id, NULL, NULL);
  await_stop(&subject);
  subject.symbolizer = symbolizer_new(subject.profile, NULL);
  g_autofree char *release = shell_output("uname -r");
  symbolizer_expect_kernel(subject.symbolizer, str_from(g_strchomp(release)));
  AUTO_VEC Mappings mappings = code_files_list_live(subject.files, (uint32_t)subject.id);
  VEC_EACH (mapping, &mappings)
    symbolizer_map(subject.symbolizer, 1, mapping);
  return subject;
}

static void stop(Subject *subject) {
  kill(subject->id, SIGKILL);
  waitpid(subject->id, NULL, 0);
  symbolizer_free(subject->symbolizer);
  code_files_free(subject->files);
  profile_free(subject->profile);
  VEC_FREE(&subject->callers);
  VEC_FREE(&subject->frames);
}

static uint64_t word_at(Subject *subject, uint64_t address) {
  uint64_t word = 0;
  peek(subject, address, &word, subject->registers.machine->word_size);
  return word;
}

static void step(Subject *subject) {
  Registers before = subject->registers, *now = &subject->registers;
  size_t word_size = before.machine->word_size;
  ptrace(PTRACE_SINGLESTEP, subject->id, NULL, NULL);
  int signal = await_stop(subject);
  if (signal != SIGTRAP) {
    VEC_PUSH(&subject->callers, (Waiting){now->pc, stack_pointer(now)});
    ptrace(PTRACE_SINGLESTEP, subject->id, NULL, (long)signal);
    await_stop(subject);
  }
  uint64_t top = word_at(subject, stack_pointer(now));
  const Waiting *last =
      subject->callers.count ? &subject->callers.items[subject->callers.count - 1] : NULL;
  if (signal != SIGTRAP || (stack_pointer(now) == stack_pointer(&before) - word_size &&
                            top - before.pc <= LONGEST_CALL && top != now->pc))
    VEC_PUSH(&subject->callers, (Waiting){top, stack_pointer(now) + word_size});
  else if (last && now->pc == last->address && stack_pointer(now) == last->stack_pointer)
    subject->callers.count--;
}

static UnwindEnd unwind(Subject *subject, StackMemory stack) {
  subject->frames.count = 0;
  return symbolizer_unwind(subject->symbolizer, 1, &subject->registers, &stack, &subject->frames);
}

static void assert_callers(const Subject *subject) {
  size_t count = subject->callers.count;
  g_assert_cmpuint(subject->frames.count, >, count);
  for (size_t i = 0; i < count; i++) {
    uint64_t found = subject->profile->locations.items[subject->frames.items[count - i]].address;
    // Files are loaded at the start of a page.
    g_assert_cmpuint((subject->callers.items[i].address - found) % getpagesize(), <=, LONGEST_CALL);
  }
}

static bool is_at_breakpoint(Subject *subject) {
  return (word_at(subject, subject->registers.pc) & 0xff) == 0xcc;
}

static void test_every_instruction(const void *command) {
  Subject subject = start(command);
  StackMemory live = {.read = peek, .context = &subject};
  g_assert_cmpint(unwind(&subject, live), ==, UNWIND_WHOLE);
  size_t outer_count = subject.frames.count, deepest = 0;
  g_assert_cmpuint(outer_count, ==, 4); // main, two of the C library's, and _start.
  for (; !is_at_breakpoint(&subject); step(&subject)) {
    UnwindEnd end = unwind(&subject, live);
    if (end != UNWIND_WHOLE || subject.frames.count != outer_count + subject.callers.count)
      g_error("at %#" PRIx64 ": %zu frames, not %zu; %s",
              subject.profile->locations.items[subject.frames.items[0]].address,
              subject.frames.count, outer_count + subject.callers.count, unwind_end_reason(end));
    assert_callers(&subject);
    deepest = MAX(deepest, subject.callers.count);
  }
  g_assert_cmpuint(deepest, >=, 6); // Three of recursive, then realigned, grown and visit.
  stop(&subject);
}

static void test_short_copy(void) {
  Subject subject = start("gcc -O2");
  while (subject.callers.count < 3)
    step(&subject);
  uint64_t copy[STACK_SIZE], top = stack_pointer(&subject.registers);
  size_t size = subject.callers.items[1].stack_pointer - top;
  g_assert_cmpuint(size, <=, sizeof copy);
  for (size_t i = 0; i < size / sizeof *copy; i++)
    copy[i] = word_at(&subject, top + i * sizeof *copy);
  StackMemory stack = {.start = top, .bytes = (const uint8_t *)copy, .size = size};
  g_assert_cmpint(unwind(&subject, stack), ==, UNWIND_PAST_COPY);
  g_assert_cmpuint(subject.frames.count, ==, 3);
  stack.size--;
  g_assert_cmpint(unwind(&subject, stack), ==, UNWIND_PAST_COPY);
  g_assert_cmpuint(subject.frames.count, ==, 2);
  copy[0] = 1;
  g_assert_cmpint(unwind(&subject, stack), ==, UNWIND_ASTRAY);
  symbolizer_finish(subject.symbolizer);
  g_assert_true(binaries_warns(subject.profile,
                               "2 of 3 stacks lack their outer frames: the stack was deeper"));
  stop(&subject);
}

int main(int count, char **arguments) {
  static const char *const BUILDS[][2] = {
      {"/unwind/optimised", "gcc -O2"},
      {"/unwind/32-bit", "gcc -O2 -m32 -no-pie -fno-pie -Wl,-z,now"},
      {"/unwind/clang-static", "clang -O1 -static -DOWN_CODE_ONLY"},
      {"/unwind/debug-frame", "gcc -O2 -g -gz -fno-asynchronous-unwind-tables -DOWN_CODE_ONLY"},
      {"/unwind/frame-pointers",
       "clang -O1 -fno-omit-frame-pointer -fno-asynchronous-unwind-tables -DOWN_CODE_ONLY"},
  };
  g_test_init(&count, &arguments, NULL);
  binaries_set_up();
  for (size_t i = 0; i < G_N_ELEMENTS(BUILDS); i++)
    g_test_add_data_func(BUILDS[i][0], BUILDS[i][1], test_every_instruction);
  g_test_add_func("/unwind/short-copy", test_short_copy);
  return g_test_run();
}
