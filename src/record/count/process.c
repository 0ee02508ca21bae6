#include "record/count/process.h"

#include "record/count/generated_naming.h"
#include "record/count/harvest.h"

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

// Returns 0 if the process is gone.
static pid_t parent_of(pid_t process_id) {
  enum { DECIMAL = 10 };
  g_autofree char *path = g_strdup_printf("/proc/%d/stat", process_id);
  g_autofree char *text = NULL;
  // "PID (NAME) STATE PARENT ...", where the name may hold anything.
  const char *name_end = g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;
  return name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, DECIMAL) : 0;
}

// A journal that arrives with functions in it was copied by a fork.
static const Generated *inherited_code(const Process *process, const Processes *running) {
  pid_t parent = process->journal->counts.functions > 1 ? parent_of(process->process_id) : 0;
  const Generated *latest = NULL;
  VEC_EACH (other, running)
    if (other->process_id == parent)
      latest = &other->generated;
  return latest;
}

bool process_attach(Process *process, int segment, const Processes *running, Recording *recording) {
  size_t size = 0;
  Journal *journal = attach(segment, &size, recording);
  if (!journal)
    return false;
  if (size != sizeof *journal) {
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
  return true;
}

void process_attach_areas(Process *process, int segment, Recording *recording) {
  size_t size = 0;
  char *start = attach(segment, &size, recording);
  if (start)
    VEC_PUSH(&process->areas, (Areas){start, size / AREA_SIZE});
}

void process_note_mapping(Process *process, const Request *request) {
  struct stat status;
  int fd = jitdump_is_named(request->text) ? objects_open_file(request, &status) : -1;
  if (fd >= 0)
    jit_logs_add_dump(&process->generated.logs, fd);
}

bool process_has_ended(const Process *process) {
  struct shmid_ds status;
  return shmctl(process->segment, IPC_STAT, &status) == 0 && status.shm_nattch == 1;
}

typedef enum { THEN_FREE, THEN_KEEP, CUT_SHORT } Harvesting;

static void harvest_areas(Process *process, AreaState wanted, Harvesting how,
                          Recording *recording) {
  VEC_EACH (areas, &process->areas) {
    for (size_t i = 0; i < areas->count; i++) {
      ThreadArea *area = (ThreadArea *)(areas->start + i * AREA_SIZE);
      if (area->state != wanted)
        continue;
      harvest_thread(process, area, how == CUT_SHORT, recording);
      // This zeroes it, which also marks it free.
      if (how == THEN_FREE)
        madvise(area, AREA_SIZE, MADV_REMOVE);
    }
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
  if (!waiting->entries.count && !waiting->calls.count)
    return;
  Profile *profile = recording->tally.profile;
  recording->generated_rows.object = objects_row(recording->objects, OBJECT_GENERATED, profile);
  generated_name(&process->generated, &recording->generated_rows, &recording->tally);
  if (generated_is_over(&recording->generated_budget))
    profile_warn(profile, "there was too much generated code to keep in detail; the cheap parts "
                          "of the later code are counted in full, but added together");
}

void process_finish(Process *process, bool has_ended, Recording *recording) {
  harvest_areas(process, AREA_RUNNING, has_ended ? THEN_FREE : CUT_SHORT, recording);
  harvest_areas(process, AREA_FINISHED, has_ended ? THEN_FREE : CUT_SHORT, recording);
  VEC_EACH (areas, &process->areas)
    shmdt(areas->start);
  VEC_FREE(&process->areas);
  VEC_FREE(&process->functions);
  name_generated_code(process, recording);
  generated_free(&process->generated);
}
