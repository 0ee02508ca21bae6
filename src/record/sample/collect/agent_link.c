#include "record/sample/collect/agent_link.h"

#include "base/memory.h"
#include "record/preloader.h"
#include "record/sample/collect/polling.h"
#include "record/traced.h"

#include <errno.h>
#include <sys/shm.h>
#include <unistd.h>

enum { ROUNDS_BETWEEN_SWEEPS = 256 };

struct AgentLink {
  AgentSession *session;
  size_t next_watched;
  unsigned rounds;
};

typedef struct {
  size_t index;
  Message head; // A copy, since the program can write to the slot.
} Delivery;

AgentLink *agent_link_open(const SampleSettings *settings, Error *error) {
  AgentSession *session =
      settings->wants_frames
          ? preloader_open(FRAMES_AGENT_FILE, sizeof *session + sizeof(FrameLog), error)
          : preloader_open(AGENT_FILE, sizeof *session, error);
  if (!session)
    return NULL;
  session->recorder_id = getpid();
  session->period_ns = settings_period_ns(settings);
  session->perf_copy_size = settings->perf_copy_size;
  session->perf_sees_kernel = settings->sees_kernel;
  AgentLink *link = memory_new(1, sizeof *link);
  link->session = session;
  return link;
}

void agent_link_close(AgentLink *link) {
  if (link)
    shmdt(link->session);
  free(link);
}

char **agent_link_environment(const AgentLink *link, const char *program) {
  return (link ? preloader_environment(&link->session->preloading, program) : NULL)
             ?: g_get_environ();
}

static Snapshot *take_snapshot(const Message *message, Str bytes) {
  Snapshot *snapshot = snapshot_new(0, bytes.size);
  snapshot->registers =
      (Registers){traced_machine(false), message->pc, .known = message->known_registers};
  memcpy(snapshot->registers.values, message->registers, sizeof message->registers);
  memcpy(snapshot_stack(snapshot), bytes.data, bytes.size);
  return snapshot;
}

static void note_sample(Roster *roster, Note note, const Message *message, Str bytes) {
  if (notes_are_piling_up(roster->queue)) {
    roster->troubles.lost_samples++;
    return;
  }
  Followed *thread = roster_thread(roster, note.thread_id);
  if (thread)
    thread->sampled_clocks = thread->clocks;
  note.kind = NOTE_SAMPLE;
  note.sample.source = SOURCE_AGENT;
  note.sample.weight = CLAMP(message->user_ns, 0, NS_PER_S * INT64_C(1000));
  note.sample.system_ns = CLAMP(message->system_ns, 0, NS_PER_S * INT64_C(1000));
  note.sample.held_lock = message->held_lock;
  notes_add_snapshot(roster->queue, note, take_snapshot(message, bytes));
}

static void note_presence(Roster *roster, Note note, const Message *message, Str bytes) {
  Followed *thread = roster->settings->route == ROUTE_PERF ? roster_thread(roster, note.thread_id)
                                                           : polling_hear(roster, message, bytes);
  if (thread && note.time_ns >= thread->start_ns && message->kind != MESSAGE_FAREWELL)
    thread->bounds = message->bounds;
  if (message->kind == MESSAGE_PROGRAM)
    roster_note_command(roster, note.process_id, bytes, note.time_ns);
  note.kind = NOTE_AGENT;
  note.agent.is_active = message->kind != MESSAGE_FAREWELL;
  note.agent.withdraws = message->flags & MESSAGE_WITHDRAWS;
  note.agent.bounds = message->bounds;
  note.agent.signal_stack = message->signal_stack;
  notes_add_snapshot(roster->queue, note,
                     message->kind == MESSAGE_THREAD ? take_snapshot(message, bytes) : NULL);
}

static void deliver(Roster *roster, const Message *message, Slot slot) {
  Str bytes = {slot.message->bytes, MIN(message->size, slot.room)};
  Note note = {message->time_ns, .process_id = message->process_id,
               .thread_id = message->thread_id};
  if (message->kind == MESSAGE_SAMPLE) {
    note_sample(roster, note, message, bytes);
  } else if (message->kind == MESSAGE_MAPS) {
    note.mappings.replaces_all = message->flags & MESSAGE_REPLACES_MAPS;
    roster_note_mappings(roster, note, code_files_list(roster->files, note.process_id, bytes));
  } else {
    note_presence(roster, note, message, bytes);
  }
}

static int compare_deliveries(const void *left, const void *right) {
  int64_t a = ((const Delivery *)left)->head.time_ns, b = ((const Delivery *)right)->head.time_ns;
  return (a > b) - (a < b);
}

void agent_link_drain(AgentLink *link, Roster *roster, int64_t until_ns) {
  AgentSession *session = link->session;
  AUTO_VEC VEC(Delivery) ready = {0};
  bool sweeps = ++link->rounds % ROUNDS_BETWEEN_SWEEPS == 0;
  for (size_t index = 0; index < SLOT_COUNT; index++) {
    int32_t state = session->states[index];
    if (state == SLOT_READY) {
      Delivery delivery = {index, *agent_slot(session, index).message};
      if (delivery.head.time_ns <= until_ns)
        VEC_PUSH(&ready, delivery);
    } else if (sweeps && state > 0 && kill(state, 0) != 0 && errno == ESRCH) {
      atomic_compare_exchange_strong(&session->states[index], &state, SLOT_FREE);
    }
  }
  VEC_SORT(&ready, compare_deliveries);
  VEC_EACH (delivery, &ready) {
    deliver(roster, &delivery->head, agent_slot(session, delivery->index));
    session->states[delivery->index] = SLOT_FREE;
  }
}

void agent_link_watch(AgentLink *link, uint32_t process_id, uint64_t address) {
  WatchedLock *locks = link->session->watched;
  for (size_t i = 0; i < AGENT_WATCHED_LOCKS; i++)
    if (locks[i].address == address && locks[i].process_id == process_id)
      return;
  WatchedLock *oldest = &locks[link->next_watched++ % AGENT_WATCHED_LOCKS];
  oldest->address = address;
  oldest->process_id = process_id;
}

const FrameLog *agent_link_frames(const AgentLink *link) {
  return frame_log_of(link->session);
}

void agent_link_end(AgentLink *link, Troubles *troubles) {
  link->session->is_over = true;
  troubles->lost_samples += link->session->lost_count;
}
