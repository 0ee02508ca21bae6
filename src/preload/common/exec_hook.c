// The exec family, posix_spawn, system and popen all end in the C library's execve, by calls that
// no symbol can intercept. So its first instruction becomes a jump.
#include "preload/common/exec_hook.h"

#include "preload/common/system.h"

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/user.h>

enum { X86_MOVE_TO_EAX = 0xb8, X86_JUMP = 0xe9, JUMP_SIZE = 5, ENDBR_SIZE = 4 };

static const Preloading *chosen;
static ExecDetour *chosen_detour;

static int execute(const char *path, char *const *arguments, char *const *environment) {
  PreloadVariable room;
  size_t count = preloading_count_variables(environment);
  if (chosen && chosen_detour)
    chosen_detour(path, arguments, environment);
  if (chosen && count <= EXEC_MOST_VARIABLES && preloading_suits(chosen, path)) {
    char **longer = alloca((count + PRELOAD_ADDED_VARIABLES + 1) * sizeof *longer);
    if (preloading_add(chosen, environment, longer, &room))
      SYSTEM_CALL(SYS_execve, WORD(path), WORD(arguments), WORD(longer));
  }
  // Also after a failure, which the longer environment may have caused.
  errno = (int)-SYSTEM_CALL(SYS_execve, WORD(path), WORD(arguments), WORD(environment));
  return -1;
}

void exec_hook_install(const Preloading *preloading, ExecDetour *detour) {
  static const uint8_t FIRST[JUMP_SIZE] = {X86_MOVE_TO_EAX, SYS_execve};
  uint8_t *entry = dlsym(RTLD_NEXT, "execve");
  uint8_t *site = entry ? memmem(entry, ENDBR_SIZE + JUMP_SIZE, FIRST, JUMP_SIZE) : NULL;
  intptr_t distance = (intptr_t)execute - ((intptr_t)site + JUMP_SIZE);
  uintptr_t page = WORD(site) & PAGE_MASK;
  size_t size = WORD(site) + JUMP_SIZE - page;
  if (!site || distance != (int32_t)distance ||
      SYSTEM_CALL(SYS_mprotect, page, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    return;
  chosen = preloading;
  chosen_detour = detour;
  site[0] = X86_JUMP;
  memcpy(site + 1, &(int32_t){(int32_t)distance}, sizeof(int32_t));
  SYSTEM_CALL(SYS_mprotect, page, size, PROT_READ | PROT_EXEC);
}

void exec_hook_retire(void) {
  chosen = NULL;
}
