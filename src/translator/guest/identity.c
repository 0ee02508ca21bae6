#include "translator/guest/identity.h"

#include "translator/host/system.h"

#include <string.h>
#include <sys/prctl.h>

// From the linker. The kernel wants some range of data, and does not read it.
extern const char edata[];

// The strings of a list lie one after another.
static uint64_t end_of_strings(char **list, uint64_t start) {
  for (; *list; list++)
    start = WORD(*list) + strlen(*list) + 1;
  return start;
}

void identity_assume(const char *path, const LoadedProgram *program, char **arguments,
                     char **environment, Elf64_auxv_t *auxiliary_vector) {
  const char *slash = strrchr(path, '/');
  SYSTEM_CALL(SYS_prctl, PR_SET_NAME, WORD(slash ? slash + 1 : path));

  size_t entries = 1;
  while (auxiliary_vector[entries - 1].a_type != AT_NULL)
    entries++;
  uint64_t heap = (uint64_t)SYSTEM_CALL(SYS_brk, 0);
  uint64_t arguments_end = end_of_strings(arguments, WORD(arguments[0]));
  struct prctl_mm_map map = {
      .start_code = program->code_start,
      .end_code = program->code_end,
      .start_data = WORD(edata),
      .end_data = WORD(edata),
      .start_brk = heap,
      .brk = heap,
      .start_stack = WORD(arguments - 1),
      .arg_start = WORD(arguments[0]),
      .arg_end = arguments_end,
      .env_start = arguments_end,
      .env_end = end_of_strings(environment, arguments_end),
      .auxv = (__u64 *)auxiliary_vector,
      .auxv_size = (uint32_t)(entries * sizeof *auxiliary_vector),
      .exe_fd = UINT32_MAX,
  };
  SYSTEM_CALL(SYS_prctl, PR_SET_MM, PR_SET_MM_MAP, WORD(&map), sizeof map);
}
