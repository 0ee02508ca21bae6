// The system calls that tell the time, or what the machine and the process have been doing.
#pragma once
#include "translator/repeatable/repeatable.h"

int64_t clock_calls_run(Thread *thread, const SystemCall *call, CallRunner *run);
