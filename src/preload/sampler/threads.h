// Gives each thread a ticker and a stack for our handler, and announces its start and its end.
#pragma once
#include "preload/sampler/outbox.h"

// For the first thread of a program, and the only one after a fork. They return the message that
// announces it, for the caller to complete and send.
Draft threads_adopt_first(size_t message_size);
Draft threads_adopt_forked(void);

// The calling thread takes no more samples.
void threads_take_leave(uint32_t flags);
