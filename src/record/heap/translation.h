// Stands ready to serve the translator, for the programs that the agent cannot follow. It is the
// server of `quern count`, which then reads no counts.
#pragma once
#include "base/error.h"
#include "model/profile.h"
#include "preload/heap/protocol.h"

#include <sys/types.h>

typedef struct Translation Translation;

// Tells the session of the translator. Returns null if there can be none.
Translation *translation_start(HeapSession *session, Error *error);

// Whether the translator would see the allocations of a static program.
bool translation_can_see(const char *program);

// Frees it, and adds its warnings to the profile. Returns 0, or a status with its reason if the
// first process was given up on.
int translation_finish(Translation *translation, pid_t first_process, Profile *profile,
                       Error *error);
