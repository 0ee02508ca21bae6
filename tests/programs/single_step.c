// Counts a static program's instructions by stepping through it: the slow and obvious way, against
// which the translator is judged. Writes "ADDRESS COUNT" lines, with the file's addresses.
// An instruction that faults has not run, and a rep instruction counts once.
//
// Usage: single_step OUTPUT PROGRAM
#include <elf.h>
#include <err.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ADDRESS_LIMIT = 8 << 20, OWN_FAILURE = 125 };
enum { PREFIX_OPERAND = 0x66, PREFIX_ADDRESS = 0x67, PREFIX_REPNE = 0xf2, PREFIX_REP = 0xf3 };

static uint64_t counts[ADDRESS_LIMIT];

static uint64_t entry_in_file(const char *path) {
  Elf64_Ehdr header;
  FILE *file = fopen(path, "rb");
  if (!file || fread(&header, sizeof header, 1, file) != 1)
    err(OWN_FAILURE, "%s", path);
  fclose(file);
  return header.e_entry;
}

static uint64_t next_address(pid_t child) {
  return ptrace(PTRACE_PEEKUSER, child, offsetof(struct user, regs.rip), NULL);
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

static void count(uint64_t address) {
  if (address >= ADDRESS_LIMIT)
    errx(OWN_FAILURE, "code ran outside the program, at %#lx", address);
  counts[address]++;
}

// Returns the wait status with which the child ended.
static int step_to_end(pid_t child, uint64_t entry) {
  uint64_t address = next_address(child), bias = address - entry;
  for (long delivered = 0;;) {
    int status;
    if (ptrace(PTRACE_SINGLESTEP, child, NULL, delivered) || waitpid(child, &status, 0) < 0)
      err(OWN_FAILURE, "cannot step");
    if (WIFEXITED(status))
      count(address - bias);
    if (!WIFSTOPPED(status))
      return status;

    // A step that delivers a signal only goes to the start of its handler.
    bool trapped = WSTOPSIG(status) == SIGTRAP, ran = trapped && !delivered;
    uint64_t next = next_address(child);
    if (ran && !(next == address && is_repeated(child, address)))
      count(address - bias);
    delivered = !trapped || (ran && stopped_at_int3(child)) ? WSTOPSIG(status) : 0;
    address = next;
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
  status = step_to_end(child, entry_in_file(argv[2]));

  FILE *output = fopen(argv[1], "w");
  if (!output)
    err(OWN_FAILURE, "%s", argv[1]);
  for (size_t address = 0; address < ADDRESS_LIMIT; address++)
    if (counts[address])
      fprintf(output, "%#zx %lu\n", address, counts[address]);
  if (fclose(output))
    err(OWN_FAILURE, "%s", argv[1]);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
