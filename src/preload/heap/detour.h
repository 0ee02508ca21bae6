// Starts the programs that the agent cannot follow under the translator.
#pragma once
#include "preload/heap/protocol.h"

// Installs the hook that also preloads the agent into all others.
void detour_install(HeapSession *shared);
