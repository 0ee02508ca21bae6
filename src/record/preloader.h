// The recorder's part in preloading an agent.
#pragma once
#include "base/error.h"
#include "preload/common/preloading.h"

// Returns zeroed shared memory of that size, for shmdt(), but for the Preloading at its start.
// `agent` is as for installation_path.
void *preloader_open(const char *agent, size_t size, Error *error);

// The environment in which `program` gets the agent, for g_strfreev(); or null if it cannot.
char **preloader_environment(const Preloading *preloading, const char *program);
