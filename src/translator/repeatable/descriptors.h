// What the program's descriptors lead to. The kernel is asked at the first read, so it does not
// matter whether one was opened, duplicated, inherited or received.
#pragma once
#include "translator/repeatable/repeatable.h"

typedef enum {
  DESCRIPTOR_UNKNOWN,
  DESCRIPTOR_FILE,   // Reading it waits for no one.
  DESCRIPTOR_RANDOM, // /dev/random or /dev/urandom, open for reading.
  DESCRIPTOR_STREAM, // A pipe, a socket or a terminal.
  DESCRIPTOR_OTHER,
} DescriptorKind;

DescriptorKind descriptor_kind(const Thread *thread, int fd);

// Runs close, close_range, dup2 or dup3.
int64_t descriptors_close(Thread *thread, const SystemCall *call, CallRunner *run);

// From now on they may be closed unseen, so the kernel is asked every time.
void descriptors_distrust(void);
