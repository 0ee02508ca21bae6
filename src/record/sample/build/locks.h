// The profile's locks and the waits for them. Until the end, a row's `stack` is a PathId.
#pragma once
#include "record/sample/build/paths.h"
#include "record/sample/notes.h"

#define NO_LOCK UINT32_MAX

// Set the first two and zero the rest.
typedef struct {
  Symbolizer *symbolizer;
  Paths *paths;
  Map kinds_by_path, by_address, latest_rows;
  VEC(VariableQuery) variables; // One for each lock.
} Locks;

// What a futex is, going by the functions that wait on it. It may prove to be the end of a thread.
LockId locks_identify(Locks *locks, PartId part, uint32_t process_id, PathId place,
                      Blockage *blockage);

void locks_add_wait(Locks *locks, LockWait wait);

// Names the locks, while their files are open. Holders' time is an estimate, so it is also cut down
// to what was waited.
void locks_finish(Locks *locks);

void locks_free(Locks *locks);
