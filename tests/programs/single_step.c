// Steps through a static program: the slow and obvious way to count, against which the translator
// is judged. For each instruction that runs, writes its address in the file and the stack pointer.
// An instruction that faults has not run, and a rep instruction counts once.
//
// Usage: single_step OUTPUT PROGRAM
#include <elf.h>
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define STEP_FORMAT "%#llx %#llx\n"

enum { OWN_FAILURE = 125 };
enum { PREFIX_OPERAND = 0x66, PREFIX_ADDRESS = 0x67, PREFIX_REPNE = 0xf2, PREFIX_REP = 0xf3 };

static uint64_t entry_in_file(const char *path) {
  Elf64_Ehdr header;
  FILE *file = fopen(path, "rb");
  if (!file || fread(&header, sizeof header, 1, file) != 1)
    err(OWN_FAILURE, "%s", path);
  fclose(file);
  return header.e_entry;
}

static struct user_regs_struct registers_of(pid_t child) {
  struct user_regs_struct registers;
  if (ptrace(PTRACE_GETREGS, child, NULL, &registers))
    err(OWN_FAILURE, "cannot read the registers");
  return registers;
}

// For an instruction that stayed where it was: a rep, rather than a jump to itself.
static bool is_repeated(pid_t child, uint64_t address) {
  uint64_t bytes = ptrace(PTRACE_PEEKTEXT, child, address, NULL);
  while ((uint8_t)bytes == PREFIX_OPERAND || (uint8_t)bytes == PREFIX_ADDRESS)
    bytes >>= 8;
  return (uint8_t)bytes == PREFIX_REP || (uint8_t)bytes == PREFIX_REPNE;
}

static bool stopped_at_int3(pid_t child) {
  siginfo_t info;
  return ptrace(PTRACE_GETSIGINFO, child, NULL, &info) == 0 && info.si_code == SI_KERNEL;
}

// Returns the wait status with which the child ended.
static int step_to_end(pid_t child, uint64_t entry, FILE *output) {
  struct user_regs_struct before = registers_of(child);
  uint64_t bias = before.rip - entry;
  for (long delivered = 0;;) {
    int status;
    if (ptrace(PTRACE_SINGLESTEP, child, NULL, delivered) || waitpid(child, &status, 0) < 0)
      err(OWN_FAILURE, "cannot step");
    if (WIFEXITED(status))
      fprintf(output, STEP_FORMAT, before.rip - bias, before.rsp);
    if (!WIFSTOPPED(status))
      return status;

    // A step that delivers a signal only goes to the start of its handler.
    bool trapped = WSTOPSIG(status) == SIGTRAP, ran = trapped && !delivered;
    struct user_regs_struct after = registers_of(child);
    if (ran && !(after.rip == before.rip && is_repeated(child, before.rip)))
      fprintf(output, STEP_FORMAT, before.rip - bias, before.rsp);
    delivered = !trapped || (ran && stopped_at_int3(child)) ? WSTOPSIG(status) : 0;
    before = after;
  }
}

int main(int argc, char **argv) {
  if (argc != 3)
    errx(OWN_FAILURE, "usage: single_step OUTPUT PROGRAM");
  pid_t child = fork();
  if (child == 0) {
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0)
      execv(argv[2], argv + 2);
    err(OWN_FAILURE, "cannot trace %s", argv[2]);
  }
  int status;
  if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status))
    errx(OWN_FAILURE, "%s did not start", argv[2]);
  ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_EXITKILL);

  FILE *output = fopen(argv[1], "w");
  if (!output)
    err(OWN_FAILURE, "%s", argv[1]);
  status = step_to_end(child, entry_in_file(argv[2]), output);
  if (fclose(output))
    err(OWN_FAILURE, "%s", argv[1]);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
