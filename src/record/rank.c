#include "record/rank.h"

#include "base/memory.h"
#include "base/radix.h"
#include "record/clock.h"

#include <glib.h>

typedef struct {
  const char *rank, *size;
  const char *launch, *step; // What tells one launch from the next, alike in all its ranks.
  bool needs_size;
} Launcher;

// MPI's own come first, since mpirun may be started under Slurm. A batch script has a rank of
// Slurm's too, but no step.
static const Launcher LAUNCHERS[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE", "", false},
    {"PMI_RANK", "PMI_SIZE", "PMI_JOBID", "", false},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_JOB_ID", "SLURM_STEP_ID", true},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", "FLUX_JOB_ID", "", false},
    {"PMIX_RANK", "", "PMIX_NAMESPACE", "", false},
};

static bool read_number(const char *variable, guint64 *number) {
  const char *text = g_getenv(variable);
  return text && g_ascii_string_to_unsigned(text, DECIMAL, 0, INT32_MAX, number, NULL);
}

Rank rank_find(void) {
  for (const Launcher *launcher = LAUNCHERS; launcher < LAUNCHERS + COUNT_OF(LAUNCHERS);
       launcher++) {
    guint64 number, size = 0;
    if (!read_number(launcher->rank, &number) ||
        (!read_number(launcher->size, &size) && launcher->needs_size))
      continue;
    const char *scheduled = g_getenv("SLURM_JOB_ID") ?: g_getenv("FLUX_JOB_ID");
    return (Rank){.exists = true,
                  .has_peers = size != 1,
                  .number = (uint32_t)number,
                  .size = (uint32_t)size,
                  .launch = g_getenv(launcher->launch),
                  .step = g_getenv(launcher->step),
                  .job = scheduled ?: g_getenv("PMIX_NAMESPACE")};
  }
  return (Rank){0};
}

void rank_stamp(Profile *profile, Rank rank) {
  if (!rank.exists)
    return;
  StringId host = profile_intern(profile, str_from(g_get_host_name()));
  g_autofree char *launch = g_strjoin(".", rank.launch, rank.step, NULL);
  StringId job = profile_intern(profile, str_from(launch));
  VEC_EACH (part, &profile->parts) {
    part->job = job;
    part->job_size = rank.size;
    part->rank = rank.number + 1;
    part->host = host;
  }
  int64_t offset_ns = g_get_real_time() * NS_PER_US - clock_now_ns();
  VEC_EACH (sample, &profile->samples)
    sample->time_ns += offset_ns;
  VEC_EACH (span, &profile->spans)
    span->start_ns += offset_ns;
  VEC_EACH (wait, &profile->lock_waits)
    wait->start_ns += offset_ns;
  VEC_EACH (point, &profile->track_points)
    point->time_ns += offset_ns;
  VEC_EACH (frame, &profile->screen_frames)
    frame->start_ns += offset_ns;
}
