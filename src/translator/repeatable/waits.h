// System calls that wait, in a repeatable run. They really wait. One that times out moves the
// clock by its time-out. One that ends sooner does not move it, as long as that can be kept up.
#pragma once
#include "translator/repeatable/repeatable.h"

// Takes any call, and just runs one that does not wait.
int64_t waits_run(Thread *thread, const SystemCall *call, CallRunner *run);
