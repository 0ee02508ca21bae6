// How a translator is started, and how it gives up.
#pragma once
#include <stdint.h>
#include <string.h>

// The last variable of the translator's environment: "=SESSION[:STATE],FD,LIMITS,PATH".
// STATE is what an exec passes on: the switches, then a Continuation, all joined by colons. FD is
// the open program, or -1 on the first launch, when PATH may be a script. LIMITS are the soft and
// hard limits that the program has set on its data and on its address space.
#define LAUNCH_VARIABLE "QUERN_LAUNCH"
#define LAUNCH_NO_LIMITS "-1,-1,-1,-1"

// Replaces the first letter of variables that are meant for the program's
// dynamic loader, so that the translator's own loader ignores them.
#define HIDDEN_VARIABLE_MARK '\1'

// Returns the true first letter of such a variable, whether it is hidden or not, and otherwise 0.
static inline char loader_variable_initial(const char *variable) {
  static const char *const PREFIXES[] = {"LD_", "GLIBC_TUNABLES=", NULL};
  for (const char *const *prefix = PREFIXES; *prefix; prefix++)
    if ((*variable == **prefix || *variable == HIDDEN_VARIABLE_MARK) &&
        strncmp(variable + 1, *prefix + 1, strlen(*prefix) - 1) == 0)
      return **prefix;
  return 0;
}

enum { MEBIBYTE = 1 << 20, PAGE_BYTES = 4096, TEXT_SIZE = 4096 };

// The exit statuses with which a translator gives up.
enum { FAILURE_INTERNAL = 125, FAILURE_CANNOT_RUN = 126, FAILURE_NOT_FOUND = 127 };

// A segment has this key until it is marked for removal, a moment after it is made. So one
// whose maker was killed in that moment can be told from other programs' segments.
static inline int32_t segment_key(int32_t maker_process_id) {
  enum { KEY_BASE = 0x71c00000 };
  return KEY_BASE + maker_process_id;
}
