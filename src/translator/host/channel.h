// Speaking to the recorder. If it has gone, the program goes on: requests return
// unanswered, and what is counted is read by no one.
#pragma once
#include "translator/protocol.h"

#include <stdbool.h>
#include <stddef.h>

// Returns false if the session is over.
bool channel_open(int session_id);

int channel_session_id(void);
const Session *channel_session(void);
bool channel_is_heard(void);

// Says whether a new translator in this process could open the session too.
bool channel_can_be_opened(void);

// Before root becomes another user: lets that user open the session, in place of any earlier one.
void channel_admit_user(uint32_t user);

// Attaches the recorder's other shared memory, or returns null.
void *channel_attach(int id, size_t size);

// Returns new shared memory, which lasts until its last user detaches it.
void *channel_new_segment(size_t size, int *id);

// In a forked child, once it has detached its parent's segments.
void channel_forget_segments(void);

bool channel_owns_segment(int id);

// Sends the journal's request, which the caller has filled in, and waits for the
// reply. Needs the lock.
bool channel_request(RequestKind kind);

// Needs the lock.
void channel_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Both end the process, and the recorder reports the reason. Its counts so far are kept.
_Noreturn void channel_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void channel_refuse(int status, const char *reason);
