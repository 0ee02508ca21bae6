// The one segment that all processes of a run share.
#pragma once
#include "translator/protocol/data.h"
#include "translator/protocol/launch.h"
#include "translator/protocol/settings.h"

#include <stdatomic.h>

// What entering or leaving a function does.
typedef enum {
  WATCH_COLLECT,
  WATCH_DUMP_BEFORE,
  WATCH_DUMP_AFTER,
  WATCH_ZERO_BEFORE,
  WATCH_KIND_COUNT,
} WatchKind;

enum { BOUNDS_SKIPPED = 1 << WATCH_KIND_COUNT };

typedef struct {
  uint64_t start, end, entry; // As in the object's file.
  uint32_t is_stubs;
  uint32_t watches; // A bit for each WatchKind, and BOUNDS_SKIPPED.
} Bounds;

// Why a process's counts stop, left where even one without a journal can write it.
typedef struct {
  uint32_t process_id;
  uint32_t status; // With which the translator ended the process, or 0 if it goes on.
  char text[TEXT_SIZE];
} Notice;

typedef enum { CONTROL_DUMP, CONTROL_ZERO, CONTROL_ON, CONTROL_OFF } ControlCommand;
typedef enum { CONTROL_IDLE, CONTROL_ASKED, CONTROL_DONE, CONTROL_FAILED } ControlState;

// Where `quern control` speaks to the recorder. Translators leave it alone.
typedef struct {
  _Atomic uint32_t sender; // A process id, or 0 while it is free.
  _Atomic uint32_t state;
  uint32_t command, process_id;
  char text[TEXT_SIZE]; // A dump's name, and then why it failed.
} Control;

// What the processes of a repeatable run know of each other: see translator/repeatable/clock.h.
typedef struct {
  _Atomic uint64_t latest_ns;
  _Atomic uint32_t latest_caller; // The process that last began a system call.
} SharedTime;

enum { VDSO_SIZE = PAGE_BYTES };

#define SESSION_MARK UINT64_C(0x2e6e726575712e31)

enum { INBOX_SIZE = 64, NOTICE_LIMIT = 64, BOUNDS_LIMIT = 32 << 20 };

typedef struct {
  uint64_t mark;
  // A robust futex that the recorder holds: the kernel marks it if the recorder dies.
  _Atomic uint32_t recorder;
  _Atomic uint32_t doorbell;
  _Atomic uint32_t inbox[INBOX_SIZE]; // One more than the id of a journal with a request.
  _Atomic uint32_t notice_count;
  Notice notices[NOTICE_LIMIT]; // A ring, which keeps the latest.
  char translator_path[TEXT_SIZE];
  Settings settings;
  Control control;
  SharedTime time;
  char vdso[VDSO_SIZE]; // For a repeatable run.
  Bounds bounds[BOUNDS_LIMIT];
  _Atomic uint64_t owner_count;
  DataOwner owners[OWNER_LIMIT];
} Session;

// Returns the first, or 0 if there is no room.
static inline OwnerId session_new_owners(Session *session, uint32_t count) {
  uint64_t first = FIRST_NAMED_OWNER + atomic_fetch_add(&session->owner_count, count);
  return first + count <= OWNER_LIMIT ? (OwnerId)first : 0;
}
