#include "record/sample/sample.h"

#include "record/attachment.h"
#include "record/clock.h"
#include "record/launch.h"
#include "record/sample/build/presentations.h"
#include "record/sample/method.h"
#include "record/sample/permissions.h"
#include "record/truncation.h"
#include "symbols/elf_file.h"

#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <sys/sysinfo.h>
#include <unistd.h>

typedef struct {
  SampleOptions *options;
  SampleSettings *settings;
  NoteQueue queue;
  Collector collector;
  Detours detours;
  Builder *builder;
} Sampler;

static void begin(Sampler *sampler) {
  truncation_tolerate();
  collector_start(&sampler->collector);
  sampler->builder =
      builder_start(sampler->settings, &sampler->queue, sampler->collector.roster.files);
  sensor_watch_start(sampler->options->sensors);
  sampler->options->began(sampler->options->context);
}

static bool start(Sampler *sampler, Launch *launch, const char *path, char **arguments,
                  Error *error) {
  g_auto(GStrv) environment = agent_link_environment(sampler->collector.agent, path);
  int64_t start_ns = clock_now_ns();
  if (!launch_start(launch, path, arguments, environment, error))
    return false;
  collector_follow_child(&sampler->collector, launch->process, start_ns);
  return true;
}

static bool start_program(Sampler *sampler, Launch *launch, Error *error) {
  const SampleOptions *options = sampler->options;
  if (start(sampler, launch, options->path, options->arguments, error))
    return true;
  g_auto(GStrv) script = launch_as_script(launch, options->path, options->arguments);
  return script && start(sampler, launch, *script, script, error);
}

static bool run_program(Sampler *sampler, SampleOutcome *outcome, Error *error) {
  Collector *collector = &sampler->collector;
  Launch launch = {0};
  launch_prepare(&launch);
  elf_file_allow_many();
  if (!route_open(sampler->settings, PERF_OWN_CHILDREN, collector, &sampler->detours, error) ||
      !start_program(sampler, &launch, error)) {
    outcome->start_failure = launch.failure;
    witness_stop(&launch.witness);
    return false;
  }
  begin(sampler);
  launch_await_end(&launch);
  collector_stop(collector);
  sensor_watch_stop(sampler->options->sensors);
  outcome->wait_status = launch_wait(&launch);
  return true;
}

static bool check_process(SampleSettings *settings, pid_t *thread, Error *error) {
  if (!attachment_find(&settings->process, thread, error))
    return false;
  if (permissions_may_inspect(*thread) ||
      (settings->route <= ROUTE_PERF && perf_events_try_clock(*thread, false) == 0))
    return true;
  AUTO_ARENA Arena arena = {0};
  return error_set(
      error, "cannot attach to process %d: %s", settings->process,
      obstacle_text(&arena, permissions_explain_inspecting(&arena, "sample", settings->process)));
}

static bool run_attached(Sampler *sampler, Error *error) {
  SampleSettings *settings = sampler->settings;
  attachment_prepare();
  elf_file_allow_many();
  pid_t thread = PERF_ALL_THREADS;
  if ((settings->process && !check_process(settings, &thread, error)) ||
      !route_open(settings, thread, &sampler->collector, &sampler->detours, error) ||
      (settings->process && !collector_attach(&sampler->collector, thread, error)))
    return false;
  begin(sampler);
  attachment_await_end(settings->process, sampler->options->duration_ns);
  collector_stop(&sampler->collector);
  sensor_watch_stop(sampler->options->sensors);
  return true;
}

static uint32_t count_processors(const SampleSettings *settings) {
  cpu_set_t allowed;
  bool is_known = settings->target != TARGET_SYSTEM &&
                  sched_getaffinity(settings->process, sizeof allowed, &allowed) == 0;
  return (uint32_t)(is_known ? CPU_COUNT(&allowed) : get_nprocs());
}

static Profile *finish(Sampler *sampler) {
  sampler->options->ended(sampler->options->context);
  EventTotal totals[MOST_SAMPLED_EVENTS] = {0};
  if (sampler->collector.perf)
    perf_events_stop(sampler->collector.perf, totals);
  perf_events_close(g_steal_pointer(&sampler->collector.perf));
  Yield yield;
  Profile *profile = builder_finish(sampler->builder, totals, &yield);
  method_describe(profile, sampler->settings, &sampler->detours,
                  &sampler->collector.roster.troubles, &yield);
  if (sampler->settings->wants_frames)
    presentations_add(profile, agent_link_frames(sampler->collector.agent), yield.has_agent);
  return profile;
}

Profile *sample_run(SampleOptions *options, SampleOutcome *outcome, Error *error) {
  *outcome = (SampleOutcome){0};
  Sampler sampler = {options, &options->settings, .queue.batches = g_async_queue_new()};
  CodeFiles *files = code_files_new();
  sampler.collector.roster = (Roster){sampler.settings, &sampler.queue, .files = files};
  collector_prepare(&sampler.collector);
  uint32_t processor_count = count_processors(sampler.settings);
  bool has_run = sampler.settings->target == TARGET_PROGRAM ? run_program(&sampler, outcome, error)
                                                            : run_attached(&sampler, error);
  Profile *profile = has_run ? finish(&sampler) : NULL;
  if (profile)
    profile->processor_count = processor_count;
  VEC_EACH (note, &sampler.queue.unsent)
    notes_release(&sampler.queue, note);
  VEC_FREE(&sampler.queue.unsent);
  collector_free(&sampler.collector);
  code_files_free(files);
  g_async_queue_unref(sampler.queue.batches);
  return profile;
}
