#include "record/count/process.h"

#include "base/memory.h"
#include "record/count/dumps.h"
#include "record/count/generated_naming.h"
#include "record/count/harvest.h"
#include "record/count/listener.h"
#include "record/process_status.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

void *process_attach_segment(int segment, size_t *size) {
  struct shmid_ds status;
  if (shmctl(segment, IPC_STAT, &status) != 0)
    return NULL;
  void *memory = shmat(segment, NULL, 0);
  if ((intptr_t)memory == -1)
    return NULL;
  madvise(memory, status.shm_segsz, MADV_DONTDUMP);
  if (size)
    *size = status.shm_segsz;
  return memory;
}

static void *attach(int segment, size_t *size, Recording *recording) {
  void *memory = process_attach_segment(segment, size);
  // A segment is gone if its process was killed while it waited for us.
  if (!memory && errno != EINVAL && errno != EIDRM) {
    recording->has_failed = true;
    error_set(&recording->failure, "cannot attach a process's counters: %s; see `ulimit -v`",
              strerror(errno));
  }
  return memory;
}

// A journal that arrives with functions in it was copied by a fork.
static const Generated *inherited_code(const Process *process, const Processes *running) {
  pid_t parent =
      process->journal->counts.functions > 1 ? process_status(process->process_id).parent : 0;
  const Generated *latest = NULL;
  VEC_EACH (other, running)
    if (other->process_id == parent)
      latest = &other->generated;
  return latest;
}

static void start_own_recording(Process *process, const Recording *model) {
  Recording fresh = recording_new(model->settings, model->objects);
  fresh.listener = model->listener;
  fresh.tally.first_process_id = (uint32_t)process->process_id;
  *process->recording = fresh;
  process->first_part = 0;
  VEC_FREE(&process->functions);
}

bool process_attach(Process *process, int segment, const Processes *running, Recording *recording) {
  size_t size = 0;
  Journal *journal = attach(segment, &size, recording);
  if (!journal)
    return false;
  if (size != sizeof *journal + area_size(recording->settings)) {
    shmdt(journal);
    recording->has_failed = true;
    return error_set(&recording->failure, "the translator is from another version of quern");
  }
  *process = (Process){.journal = journal,
                       .segment = segment,
                       .process_id = (pid_t)journal->request.process_id,
                       .serial = ++recording->tally.process_count};
  if (process->serial == 1)
    recording->tally.first_process_id = (uint32_t)process->process_id;
  process->generated =
      generated_new((uint32_t)process->process_id, inherited_code(process, running));
  process->generated.tally.width = recording->tally.width;
  VEC_PUSH(&process->areas, (Areas){journal->first_area, 1});
  const Listener *listener = recording->listener;
  process->recording = listener ? memory_new(1, sizeof *recording) : recording;
  if (listener) {
    start_own_recording(process, recording);
    listener->began(listener->context, process, journal->counts.functions > 1);
  }
  return true;
}

void process_attach_areas(Process *process, int segment, Recording *recording) {
  size_t size = 0;
  char *start = attach(segment, &size, recording);
  if (start)
    VEC_PUSH(&process->areas, (Areas){start, size / area_size(recording->settings)});
}

void process_note_mapping(Process *process, const Request *request) {
  struct stat status;
  int fd = jitdump_is_named(request->text) ? objects_open_file(request, &status) : -1;
  if (fd >= 0)
    jit_logs_add_dump(&process->generated.logs, fd);
}

ThreadArea *process_area(const Process *process, size_t index) {
  VEC_EACH (areas, &process->areas) {
    if (index < areas->count)
      return (ThreadArea *)(areas->start + index * area_size(process->recording->settings));
    index -= areas->count;
  }
  return NULL;
}

bool process_has_ended(const Process *process) {
  struct shmid_ds status;
  return shmctl(process->segment, IPC_STAT, &status) == 0 && status.shm_nattch == 1;
}

typedef enum { THEN_FREE, THEN_KEEP, CUT_SHORT } Harvesting;

static void harvest_areas(Process *process, AreaState wanted, Harvesting how,
                          Recording *recording) {
  ThreadArea *area;
  for (size_t i = 0; (area = process_area(process, i)); i++) {
    if (area->state != wanted)
      continue;
    if (!recording->settings->tells_heap) // Which wants no counts.
      harvest_thread(process, area, how == CUT_SHORT, recording);
    // This zeroes it, which also marks it free.
    if (how == THEN_FREE)
      madvise(area, area_size(recording->settings), MADV_REMOVE);
  }
}

void process_harvest_finished(Process *process, Recording *recording) {
  harvest_areas(process, AREA_FINISHED, THEN_FREE, recording);
}

void process_restart(Process *process, Recording *recording) {
  process->has_restarted = true;
  harvest_areas(process, AREA_FINISHED, THEN_KEEP, recording);
  harvest_areas(process, AREA_RUNNING, THEN_KEEP, recording);
  VEC_FREE(&process->functions);
}

static void name_generated_code(Process *process, Recording *recording) {
  const Tally *waiting = &process->generated.tally;
  if (!waiting->entries.count && !waiting->calls.count && !process->generated.stacks.count)
    return;
  Profile *profile = recording->tally.profile;
  recording->generated_rows.object =
      objects_row(recording->objects, OBJECT_GENERATED, &recording->object_ids, profile);
  generated_name(&process->generated, &recording->generated_rows, &recording->tally);
  if (generated_is_over(&recording->generated_budget))
    profile_warn(profile, "there was too much generated code to keep in detail; the cheap parts "
                          "of the later code are counted in full, but added together");
}

void process_announce_end(Process *process) {
  if (process->has_announced_end)
    return;
  process->has_announced_end = true;
  const Listener *listener = process->recording->listener;
  harvest_areas(process, AREA_FINISHED, THEN_KEEP, process->recording);
  harvest_areas(process, AREA_RUNNING, THEN_KEEP, process->recording);
  dumps_name_last(process);
  listener->ended(listener->context, process, false);
}

Profile *process_take_profile(Process *process, Error *error) {
  Recording *recording = process->recording;
  name_generated_code(process, recording);
  generated_forget_counts(&process->generated);
  Profile *profile = recording->has_failed ? NULL : recording_finish(recording, false);
  if (!profile) {
    *error = recording->failure;
    recording_abandon(recording);
  }
  start_own_recording(process, recording);
  return profile;
}

void process_finish(Process *process, bool has_ended, Recording *recording) {
  const Listener *listener = recording->listener;
  if (!process->has_announced_end) {
    harvest_areas(process, AREA_RUNNING, has_ended ? THEN_FREE : CUT_SHORT, recording);
    harvest_areas(process, AREA_FINISHED, has_ended ? THEN_FREE : CUT_SHORT, recording);
    dumps_name_last(process);
  }
  if (listener && !process->has_announced_end)
    listener->ended(listener->context, process, true);
  shmdt(process->journal); // The first area lies within it.
  for (size_t i = 1; i < process->areas.count; i++)
    shmdt(process->areas.items[i].start);
  VEC_FREE(&process->areas);
  VEC_FREE(&process->functions);
  name_generated_code(process, recording);
  generated_free(&process->generated);
  if (listener) {
    recording_abandon(recording);
    free(recording);
  }
}
