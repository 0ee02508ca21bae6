// What a recording notes for the findings, against figures worked out from the program.
#include "support/profile_files.h"
#include "support/shell.h"

enum { RUNS = 3000 };

// Call n, from 1, makes n rounds of four instructions, and two more. Its data begins `step` bytes
// after that of the call before. Flags are kept if a round begins with an access.
static const char PROGRAM[] = "function _start\n"
                              "  lea data(%%rip), %%r12\n"
                              "  mov $1, %%ebx\n"
                              "  jmp 1f\n" // So that the call is translated only once.
                              "1: mov %%ebx, %%ecx\n"
                              "  call scan\n"
                              "  add $%d, %%r12\n"
                              "  inc %%ebx\n"
                              "  cmp $3000, %%ebx\n"
                              "  jbe 1b\n"
                              "  mov $100, %%ebx\n"
                              "2: mov $1, %%eax\n" // write(1, data, rbx * 2)
                              "  mov $1, %%edi\n"
                              "  lea data(%%rip), %%rsi\n"
                              "  lea (%%rbx,%%rbx), %%edx\n"
                              "  syscall\n"
                              "  dec %%ebx\n"
                              "  jnz 2b\n"
                              "  exit\n"
                              "function scan\n"
                              "  mov %%r12, %%rsi\n"
                              "1: %s\n"
                              "  inc %%rsi\n"
                              "  dec %%ecx\n"
                              "  jnz 1b\n"
                              "  ret\n"
                              "end_function\n"
                              ".lcomm data, 3000 * 3001\n";

static Profile *count(int step, const char *first_instruction, const char *options) {
  g_autofree char *source = g_strdup_printf(PROGRAM, step, first_instruction);
  g_assert_true(g_file_set_contents("program.s", source, -1, NULL));
  SHELL_RUN("cat \"$QUERN_SOURCE_DIR/tests/programs/prelude.s\" program.s |"
            " gcc -x assembler - -static -nostdlib -o program &&"
            " \"$QUERN\" count -q -o profile.quern %s -- ./program >/dev/null",
            options);
  g_autofree char *content = NULL;
  size_t size = 0;
  g_assert_true(g_file_get_contents("profile.quern", &content, &size, NULL));
  return profile_files_read((Str){content, size});
}

static int64_t rounds_up_to(int64_t runs) {
  return runs * (runs + 1) / 2;
}

// Returns the flags of all its phases together.
static uint32_t assert_series(const Profile *profile, bool is_of_call) {
  int64_t times = 0, amount = 0, count = 0;
  uint32_t flags = 0;
  VEC_EACH (phase, &profile->phases) {
    if ((phase->callee != FUNCTION_UNKNOWN) != is_of_call)
      continue;
    g_assert_cmpint(!!(phase->flags & PHASE_IS_FIRST), ==, count++ == 0);
    times += phase->times;
    amount += phase->amount;
    flags |= phase->flags;
    if (is_of_call) {
      g_assert_cmpint(amount, ==, 4 * rounds_up_to(times) + 2 * times);
    } else {
      // A note is taken within the next run.
      g_assert_cmpint(amount, >=, rounds_up_to(times));
      g_assert_cmpint(amount, <, rounds_up_to(times + 1));
    }
  }
  g_assert_cmpint(count, >, 30);
  g_assert_cmpint(times, ==, RUNS);
  g_assert_cmpint(amount, ==, is_of_call ? 4 * 4501500 + 2 * RUNS : 4501500);
  return flags;
}

static void assert_both_series(const Profile *profile, uint32_t flags) {
  g_assert_cmphex(assert_series(profile, true), ==, flags | PHASE_IS_FIRST);
  g_assert_cmphex(assert_series(profile, false), ==, flags | PHASE_IS_FIRST);
}

static void test_same_data(void) {
  AUTO_PROFILE Profile *profile = count(0, "add (%rsi), %al", "");
  assert_both_series(profile, PHASE_HAS_SAME_DATA | SCAN_READS);
}

static void test_other_data(void) {
  AUTO_PROFILE Profile *profile = count(RUNS, "mov %al, (%rsi)", "--cache");
  assert_both_series(profile, PHASE_HAS_OTHER_DATA | SCAN_WRITES);
}

static void test_no_data(void) {
  AUTO_PROFILE Profile *profile = count(0, "add %esi, %eax", "");
  assert_both_series(profile, 0);
}

static void test_transfers(void) {
  AUTO_PROFILE Profile *profile = count(0, "nop", "");
  g_assert_cmpint(profile->transfers.count, ==, 1);
  Transfer transfer = profile->transfers.items[0];
  g_assert_cmpint(transfer.count, ==, 100);
  g_assert_cmpint(transfer.bytes, ==, 10100); // 2 + 4 + ... + 200
  g_assert_cmpint(transfer.small_count, ==, 64);
  g_assert_cmpint(transfer.flags, ==, TRANSFER_IS_WRITE);
  g_assert_cmpint(profile->locations.items[transfer.site].instruction_class, ==,
                  INSTRUCTION_SYSTEM_CALL);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  shell_set_up();
  g_test_add_func("/evidence/runs over the same data", test_same_data);
  g_test_add_func("/evidence/runs over other data, under simulation", test_other_data);
  g_test_add_func("/evidence/runs over no data", test_no_data);
  g_test_add_func("/evidence/writes and their bytes", test_transfers);
  return g_test_run();
}
