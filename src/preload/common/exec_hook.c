// The exec family, posix_spawn, system and popen all end in the C library's execve, by calls that
// no symbol can intercept. So its first instruction becomes a jump.
#include "preload/common/exec_hook.h"

#include "base/processor.h"
#include "preload/common/system.h"

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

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

#ifdef __aarch64__
static const uint32_t FIRST_INSTRUCTION = 0xd2800008 | SYS_execve << 5; // mov x8, SYS_execve

typedef struct __attribute__((packed)) {
  uint32_t load, branch;
  uintptr_t target;
} Jump;

static bool make_jump(const uint8_t *site, Jump *jump) {
  (void)site;
  *jump = (Jump){0x58000050, 0xd61f0200, WORD(execute)}; // ldr x16, target; br x16
  return true;
}
#else
static const uint8_t FIRST_INSTRUCTION[5] = {0xb8, SYS_execve}; // mov $SYS_execve, %eax

typedef struct __attribute__((packed)) {
  uint8_t operation;
  int32_t distance;
} Jump;

static bool make_jump(const uint8_t *site, Jump *jump) {
  enum { X86_JUMP = 0xe9 };
  intptr_t distance = (intptr_t)execute - (intptr_t)(site + sizeof *jump);
  *jump = (Jump){X86_JUMP, (int32_t)distance};
  return jump->distance == distance;
}
#endif

void exec_hook_install(const Preloading *preloading, ExecDetour *detour) {
  enum { LANDING_PAD_SIZE = 4 };
  uint8_t *entry = dlsym(RTLD_NEXT, "execve");
  uint8_t *site = entry ? memmem(entry, LANDING_PAD_SIZE + sizeof FIRST_INSTRUCTION,
                                 &FIRST_INSTRUCTION, sizeof FIRST_INSTRUCTION)
                        : NULL;
  Jump jump;
  uintptr_t page = page_start(WORD(site));
  size_t size = WORD(site) + sizeof jump - page;
  if (!site || !make_jump(site, &jump) ||
      SYSTEM_CALL(SYS_mprotect, page, size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
    return;
  chosen = preloading;
  chosen_detour = detour;
  memcpy(site, &jump, sizeof jump);
  __builtin___clear_cache((char *)site, (char *)site + sizeof jump);
  SYSTEM_CALL(SYS_mprotect, page, size, PROT_READ | PROT_EXEC);
}

void exec_hook_retire(void) {
  chosen = NULL;
}
