// What the translator does each time a thread leaves translated code.
#pragma once
#include "translator/guest/thread.h"

// Called from switch.S. Returns where in translated code the thread goes on.
const uint8_t *dispatch(Thread *thread);
