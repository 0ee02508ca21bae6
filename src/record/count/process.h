// One program image in one process, as the recorder sees it: a journal and the
// areas of its threads.
#pragma once
#include "record/count/recording.h"

#include <sys/types.h>

typedef struct {
  char *start;
  size_t count;
} Areas;

typedef struct {
  Journal *journal;
  int segment;
  pid_t process_id;
  uint32_t serial;
  VEC(Areas) areas;
  VEC(FunctionId) functions; // The profile's, for each of the journal's that has been needed.
  Generated generated;
  Recording *recording;         // The server's, or its own if that has a listener.
  uint32_t stretch, dump_count; // A stretch ends with each dump or zero.
  PartId first_part;            // That this stretch may have.
  bool is_split;
  bool is_mixed_in; // Some of this stretch lies in a part that it shares with other processes.
  bool has_restarted, has_announced_end;
} Process;

typedef VEC(Process) Processes;

// Returns null past the last.
ThreadArea *process_area(const Process *process, size_t index);

// Returns null with errno set. `size` may be null.
void *process_attach_segment(int segment, size_t *size);

// Returns false if the process is gone already, or cannot be attached.
bool process_attach(Process *process, int segment, const Processes *running, Recording *recording);

void process_attach_areas(Process *process, int segment, Recording *recording);

// Keeps the file that a REQUEST_OBJECT is about, if it is a jitdump.
void process_note_mapping(Process *process, const Request *request);

// True once the process has exited, was killed, or has executed another program.
bool process_has_ended(const Process *process);

// Reads the threads that have exited, and frees their areas for new ones.
void process_harvest_finished(Process *process, Recording *recording);

// Reads every thread, and leaves the areas as they are. The journal then starts afresh.
void process_restart(Process *process, Recording *recording);

// Reads every thread of a process that is about to end, and tells the listener.
void process_announce_end(Process *process);

// For a listener: returns what was read since the last time, or null if counts were lost.
Profile *process_take_profile(Process *process, Error *error);

// Reads every thread, and lets go of the process.
void process_finish(Process *process, bool has_ended, Recording *recording);
