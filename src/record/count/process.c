#include "record/count/process.h"

#include "record/count/harvest.h"

#include <errno.h>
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

bool process_attach(Process *process, int segment, Recording *recording) {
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
  VEC_PUSH(&process->areas, (Areas){journal->first_area, 1});
  return true;
}

void process_attach_areas(Process *process, int segment, Recording *recording) {
  size_t size = 0;
  char *start = attach(segment, &size, recording);
  if (start)
    VEC_PUSH(&process->areas, (Areas){start, size / AREA_SIZE});
}

bool process_has_ended(const Process *process) {
  struct shmid_ds status;
  return shmctl(process->segment, IPC_STAT, &status) == 0 && status.shm_nattch == 1;
}

static void harvest_areas(Process *process, AreaState wanted, bool is_cut_short,
                          Recording *recording) {
  VEC_EACH (areas, &process->areas) {
    for (size_t i = 0; i < areas->count; i++) {
      ThreadArea *area = (ThreadArea *)(areas->start + i * AREA_SIZE);
      if (area->state != wanted)
        continue;
      harvest_thread(process, area, is_cut_short, recording);
      // This zeroes it, which also marks it free.
      if (!is_cut_short)
        madvise(area, AREA_SIZE, MADV_REMOVE);
    }
  }
}

void process_harvest_finished(Process *process, Recording *recording) {
  harvest_areas(process, AREA_FINISHED, false, recording);
}

void process_finish(Process *process, bool has_ended, Recording *recording) {
  harvest_areas(process, AREA_RUNNING, !has_ended, recording);
  harvest_areas(process, AREA_FINISHED, !has_ended, recording);
  VEC_EACH (areas, &process->areas)
    shmdt(areas->start);
  VEC_FREE(&process->areas);
  VEC_FREE(&process->functions);
}
