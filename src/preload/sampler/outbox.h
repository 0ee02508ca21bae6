// The agent's link to the recorder. All of it is safe in a signal handler.
#pragma once
#include "preload/sampler/protocol.h"

#include <time.h>

// Null where the agent is idle: it then only passes calls on.
extern AgentSession *session;
extern uint32_t own_process_id;

// Whether the caller is a child of vfork or of a bare clone, whose agent is still its parent's.
bool outbox_is_borrowed(void);

typedef struct {
  Slot slot; // Its message is null if no slot was free.
  size_t index;
} Draft;

// The message has its kind, sender and time, and room for at least `size` bytes.
Draft outbox_claim(MessageKind kind, uint32_t thread_id, size_t size);
void outbox_send(Draft draft);

// Without perf events, tells the recorder what is mapped. Mappings that came since the last time
// count from then on, since samples may have lain in them.
void outbox_send_maps(uint32_t flags);

int64_t outbox_read_clock(clockid_t clock);
