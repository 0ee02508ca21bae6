// Hides profiles from listings of the folder that this run's will go to. Each run leaves one more
// there, and Python, for one, lists its script's folder.
#pragma once
#include "translator/repeatable/repeatable.h"

// Runs getdents64.
int64_t listings_run(Thread *thread, const SystemCall *call, CallRunner *run);
