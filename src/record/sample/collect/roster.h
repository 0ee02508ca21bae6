// The living threads that the collector follows. Each change here is also a note for the builder.
#pragma once
#include "record/code_files.h"
#include "record/sample/notes.h"
#include "record/sample/settings.h"

typedef struct {
  uint32_t id, thread_count;
  uint64_t program_inode; // 0 until it has been described.
  bool has_agent;
  const Machine *machine; // Null until it matters.
} FollowedProcess;

typedef enum {
  SIGHT_RUNNING, // Or runnable.
  SIGHT_DUE,     // It has begun to wait, and has not been looked at.
  SIGHT_BLOCKED,
  SIGHT_GONE,
} Sight;

typedef struct {
  uint32_t id;
  uint32_t inner_id; // 0 until it matters.
  FollowedProcess *process;
  size_t index;           // In the roster.
  int clocks_fd, call_fd; // Opened when first needed.
  int64_t start_ns;       // In this program.
  int64_t seen_ns;        // When it was last known to be as `sight` says.
  int64_t active_ns;      // When it was last known to have run.
  int64_t checked_ns;     // When its name and its program were last read.
  Sight sight;
  ThreadClocks clocks;
  int64_t earlier_running_ns;  // At the poll before the last.
  ThreadClocks sampled_clocks; // At the latest sample by the agent, or the latest wait.
  Blockage blockage;
  StackBounds bounds; // From the agent.
  bool has_said_farewell, is_seized;
} Followed;

// What went wrong, for the warnings.
typedef struct {
  uint64_t lost_samples, lost_records, throttles;
  bool lost_uncounted_samples, lost_uncounted_records;
  bool was_denied_looks, was_denied_stops;
  uint32_t escaped_process; // One that perf events may not follow, if there is any.
} Troubles;

typedef struct {
  uint32_t process_id;
  int64_t time_ns;
} Departure;

enum { DEPARTURES_KEPT = 256 };

// Set the first three, and zero the rest.
typedef struct {
  const SampleSettings *settings;
  NoteQueue *queue;
  CodeFiles *files;
  GHashTable *threads_by_id, *processes_by_id;
  VEC(Followed *) threads;
  int64_t last_wait_ns; // When a thread was last known to begin a wait, or was born.
  Departure departures[DEPARTURES_KEPT]; // The latest end of a thread, by its process's id.
  Troubles troubles;
} Roster;

void roster_start(Roster *roster);
void roster_free(Roster *roster);

// Both return null if there is none.
Followed *roster_thread(const Roster *roster, uint32_t id);
FollowedProcess *roster_process(const Roster *roster, uint32_t id);

// Up to when any thread of the process, living or lately ended, is accounted for; or 0.
int64_t roster_last_seen_ns(const Roster *roster, uint32_t process_id);

static inline Note roster_note(const Followed *thread, NoteKind kind, int64_t time_ns) {
  return (Note){time_ns, .kind = kind, .process_id = thread->process->id, .thread_id = thread->id};
}

// These two take the note of that kind, and send it. An exec ends the process's other threads.
Followed *roster_begin_thread(Roster *roster, Note note);
Followed *roster_exec(Roster *roster, Note note, Str name);

// For a thread that began unseen. From /proc come its state and name, and if its process is new
// too, the command and the mappings. Returns null if it is gone.
Followed *roster_adopt(Roster *roster, uint32_t thread_id, int64_t time_ns);

// Sends the command and the mappings that the process has now.
void roster_describe_process(Roster *roster, const Followed *thread, int64_t time_ns);

// `arguments` each end in a NUL.
void roster_note_command(Roster *roster, uint32_t process_id, Str arguments, int64_t time_ns);

// Takes over the mappings.
void roster_note_mappings(Roster *roster, Note note, Mappings mappings);

// Frees the thread. The roster's last one takes its place.
void roster_end_thread(Roster *roster, Followed *thread, int64_t time_ns);

// Returns false if the thread is gone.
bool roster_read_clocks(Followed *thread, ThreadClocks *clocks);

// Null for a process that is gone.
const Machine *roster_machine(FollowedProcess *process, uint64_t pc, uint64_t stack_pointer);
