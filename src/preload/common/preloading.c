#include "preload/common/preloading.h"

#include "base/processor.h"
#include "base/radix.h"
#include "preload/common/system.h"
#include "translator/protocol/launch.h"

#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRELOAD_VARIABLE "LD_PRELOAD="

enum { HEAD_SIZE = 256, MOST_INTERPRETERS = 5 };

typedef union {
  Elf64_Ehdr elf;
  char text[HEAD_SIZE];
} Head;

static bool has_prefix(const char *text, const char *prefix) {
  return !strncmp(text, prefix, strlen(prefix));
}

static bool has_our_loader(const Preloading *preloading, long fd, const Elf64_Ehdr *header) {
  Elf64_Phdr segment = {0};
  for (size_t i = 0; i < header->e_phnum && segment.p_type != PT_INTERP; i++)
    SYSTEM_CALL(SYS_pread64, fd, WORD(&segment), sizeof segment,
                header->e_phoff + i * sizeof segment);
  char path[HEAD_SIZE] = "";
  struct stat loader = {0};
  return segment.p_type == PT_INTERP &&
         SYSTEM_CALL(SYS_pread64, fd, WORD(path), sizeof path - 1, segment.p_offset) > 0 &&
         SYSTEM_STAT(path, &loader) == 0 && loader.st_dev == preloading->loader_device &&
         loader.st_ino == preloading->loader_inode;
}

static long open_plain_file(const char *path) {
  struct stat status = {0};
  if (SYSTEM_STAT(path, &status) != 0 || !S_ISREG(status.st_mode) || SYSTEM_ACCESS(path, X_OK) != 0)
    return PROGRAM_CANNOT_RUN;
  long fd = status.st_mode & (S_ISUID | S_ISGID) ? -1 : SYSTEM_OPEN(path);
  return fd < 0 ? PROGRAM_IS_CLOSED : fd;
}

long preloading_open_program(const char *path, Elf64_Ehdr *header) {
  Head head;
  for (int depth = 0; depth < MOST_INTERPRETERS; depth++) {
    long fd = open_plain_file(path);
    if (fd < 0)
      return fd;
    memset(&head, 0, sizeof head);
    SYSTEM_CALL(SYS_read, fd, WORD(&head), sizeof head - 1);
    *header = head.elf;
    bool is_elf = has_prefix(head.text, ELFMAG);
    if (is_elf && header->e_ident[EI_CLASS] == ELFCLASS64 &&
        header->e_machine == PROCESSOR_ELF_MACHINE)
      return fd;
    SYSTEM_CALL(SYS_close, fd);
    if (!has_prefix(head.text, "#!"))
      return is_elf ? PROGRAM_IS_CLOSED : PROGRAM_CANNOT_RUN;
    char *interpreter = head.text + strlen("#!");
    interpreter += strspn(interpreter, " \t");
    interpreter[strcspn(interpreter, " \t\n")] = '\0';
    path = interpreter;
  }
  return PROGRAM_CANNOT_RUN;
}

static bool is_plain_dynamic_program(const Preloading *preloading, const char *path) {
  Elf64_Ehdr header;
  long fd = preloading_open_program(path, &header);
  bool suits = fd >= 0 && has_our_loader(preloading, fd, &header);
  if (fd >= 0)
    SYSTEM_CALL(SYS_close, fd);
  return suits;
}

bool preloading_has_one_identity(void) {
  return SYSTEM_CALL(SYS_getuid, 0) == SYSTEM_CALL(SYS_geteuid, 0) &&
         SYSTEM_CALL(SYS_getgid, 0) == SYSTEM_CALL(SYS_getegid, 0);
}

bool preloading_suits(const Preloading *preloading, const char *program) {
  struct rlimit space = {0};
  SYSTEM_CALL(SYS_getrlimit, RLIMIT_AS, WORD(&space));
  return space.rlim_cur >= PRELOAD_LEAST_ADDRESS_SPACE && preloading_has_one_identity() &&
         is_plain_dynamic_program(preloading, program) &&
         SYSTEM_ACCESS(preloading->library, R_OK) == 0;
}

size_t preloading_count_variables(char *const *environment) {
  size_t count = 0;
  while (environment && environment[count])
    count++;
  return count;
}

bool preloading_is_for_recorder(const char *variable) {
  return has_prefix(variable, PRELOAD_SESSION_VARIABLE) ||
         has_prefix(variable, LAUNCH_VARIABLE "=");
}

// Of two variables of one name the loader takes the last, so the user's own stays where it is.
bool preloading_add(const Preloading *preloading, char *const *environment, char **result,
                    PreloadVariable *room) {
  size_t count = preloading_count_variables(environment);
  const char *others = "";
  for (size_t i = 0; i < count; i++) {
    // The translator would take the library's signal handler for its program's.
    if (preloading_is_for_recorder(environment[i]))
      return false;
    if (has_prefix(environment[i], PRELOAD_VARIABLE))
      others = environment[i] + strlen(PRELOAD_VARIABLE);
    result[i] = environment[i];
  }
  if (sizeof PRELOAD_VARIABLE ":" + strlen(others) + strlen(preloading->library) > sizeof *room)
    return false;
  char *end = stpcpy(room->text, PRELOAD_VARIABLE);
  end = stpcpy(end, preloading->goes_first ? preloading->library : others);
  stpcpy(stpcpy(end, ":"), preloading->goes_first ? others : preloading->library);
  result[count] = room->text;
  result[count + 1] = (char *)preloading->session_variable;
  result[count + PRELOAD_ADDED_VARIABLES] = NULL;
  return true;
}

int preloading_remove(char **environment) {
  size_t count = preloading_count_variables(environment);
  if (count < PRELOAD_ADDED_VARIABLES ||
      !has_prefix(environment[count - 1], PRELOAD_SESSION_VARIABLE))
    return -1;
  // The C library's conversions need a locale, which it has not set up yet.
  unsigned id = 0;
  for (const char *digit = environment[count - 1] + strlen(PRELOAD_SESSION_VARIABLE); *digit;)
    id = id * DECIMAL + (unsigned)(*digit++ - '0');
  // Some runtimes look for the auxiliary vector after the null. The two spare words join it.
  environment[count - PRELOAD_ADDED_VARIABLES] = NULL;
  environment[count - 1] = (char *)AT_IGNORE;
  return (int)id;
}
