// What the collector observes, on its way to the builder. The collector must never be late, so all
// that can be slow, from reading symbols to unwinding, is the builder's, on another thread.
#pragma once
#include "model/profile.h"
#include "preload/sampler/protocol.h"
#include "record/proc.h"
#include "symbols/unwind/registers.h"

#include <glib.h>

enum { SYSTEM_CALL_ARGUMENTS = 6 };

// A thread's place at one instant.
typedef struct {
  Registers registers; // Without a machine, the user's frames are unknown.
  uint32_t kernel_frame_count;
  size_t stack_size;
  uint64_t words[]; // The kernel's frames, innermost first, and then the copy of the stack.
} Snapshot;

typedef struct {
  WaitCause cause;
  bool is_futex;
  uint32_t operation, expected; // Of the futex.
  uint64_t address;
  uint32_t holder; // A thread that is followed, if the futex seems to be a mutex; else 0.
  uint64_t turns;
} Blockage;

typedef enum {
  SOURCE_PERF,
  SOURCE_AGENT,
  SOURCE_PTRACE,
} SampleSource;

typedef enum {
  NOTE_THREAD,   // `thread`. The first of a process announces that too.
  NOTE_EXEC,     // `thread`; and `data` is the new name.
  NOTE_EXIT,     // Nothing.
  NOTE_NAME,     // `data` is text.
  NOTE_COMMAND,  // Likewise.
  NOTE_MAPPINGS, // `mappings`; `data` is an array of Mapping.
  NOTE_AGENT,    // `agent`; `data` may be the Snapshot of the thread's entry.
  NOTE_SWITCH,   // `state`.
  NOTE_WOKEN,    // `delay_ns`: for how long the thread has been runnable.
  NOTE_CLOCKS,   // `poll`.
  NOTE_LOOK,     // `blockage`; `data` may be a Snapshot. Without perf, NOTE_CLOCKS follows.
  NOTE_HOLDER,   // `holder`: the wait goes on, and this thread has the mutex now.
  NOTE_SAMPLE,   // `sample`; `data` is a Snapshot.
} NoteKind;

typedef struct {
  int64_t time_ns; // CLOCK_MONOTONIC.
  uint64_t arrival;
  NoteKind kind;
  uint32_t process_id, thread_id;
  void *data; // The note's own, for free().
  size_t data_size;
  union {
    struct {
      uint32_t parent_process_id, parent_thread_id;
      uint32_t inner_id; // In its own namespace; 0 if unknown.
      SpanKind state;
      ThreadClocks clocks;
    } thread;
    struct {
      bool replaces_all;
    } mappings;
    struct {
      bool is_active, withdraws;
      StackBounds bounds, signal_stack;
    } agent;
    SpanKind state;
    int64_t delay_ns;
    struct {
      ThreadClocks clocks;
      bool is_blocked;
      int64_t previous_ns; // When the thread was last seen as it had been.
    } poll;
    Blockage blockage;
    uint32_t holder;
    struct {
      SampleSource source;
      uint32_t event;            // Of those of -e, counted from 1; 0 for CPU time.
      int64_t weight, system_ns; // The second is time in the kernel that has no frames.
      uint64_t held_lock;
    } sample;
  };
} Note;

typedef VEC(Note) Notes;

typedef struct {
  Notes notes;
  int64_t horizon_ns; // Later batches should hold nothing older.
  bool is_last, has_spare_processor;
} Batch;

// Zeroed, with `batches` set, it is ready.
typedef struct {
  GAsyncQueue *batches;
  Notes unsent;
  uint64_t arrivals;
  _Atomic size_t held_bytes;
} NoteQueue;

Snapshot *snapshot_new(uint32_t kernel_frame_count, size_t stack_size);

static inline uint8_t *snapshot_stack(const Snapshot *snapshot) {
  return (uint8_t *)(snapshot->words + snapshot->kernel_frame_count);
}

void notes_add(NoteQueue *queue, Note note);
void notes_add_text(NoteQueue *queue, Note note, Str text);
void notes_add_snapshot(NoteQueue *queue, Note note, Snapshot *snapshot);

// Whether the builder is so far behind that samples must be dropped.
bool notes_are_piling_up(const NoteQueue *queue);

// Whether it is so far behind that it must be waited for.
bool notes_overflow(const NoteQueue *queue);

// With the notes added since the last one.
void notes_send(NoteQueue *queue, Batch batch);

void notes_release(NoteQueue *queue, Note *note);

// By time, and then by arrival.
void notes_sort(Note *notes, size_t count);
