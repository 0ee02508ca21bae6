#include "record/count/count.h"

#include "record/count/by_callgrind.h"
#include "record/count/repeatable.h"
#include "record/count/server.h"
#include "record/count/skip.h"
#include "record/count/translator.h"
#include "record/launch.h"
#include "symbols/sources.h"

#include <glib.h>

static bool run_program(const CountOptions *options, Recording *recording, CountOutcome *outcome,
                        Error *error) {
  g_autofree char *translator = translator_find(error);
  Launch launch = {0};
  launch_prepare(&launch);
  Server *server = translator ? server_start(translator, recording, error) : NULL;
  if (!server)
    return false;
  g_auto(GStrv) variables =
      options->settings.is_repeatable ? repeatable_environment(options->path) : g_get_environ();
  g_auto(GStrv) environment =
      translator_environment(variables, server_session_id(server), options->path);
  bool has_run = launch_start(&launch, translator, options->arguments, environment, error);
  if (has_run)
    outcome->wait_status = launch_wait(&launch);
  options->program_ended(options->context);

  int failure = server_finish(server, launch.process, error);
  bool has_counts = recording->tally.profile->threads.count > 0;
  if (has_run && !failure && !has_counts)
    return error_set(error, "the translator, %s, ended before the program began", translator);
  if (has_run)
    outcome->failure_status = failure;
  return has_counts && !recording->has_failed;
}

Profile *count_run(const CountOptions *options, CountOutcome *outcome, Error *error) {
  *outcome = (CountOutcome){.failure_status = FAILURE_INTERNAL};
  if (options->wants_callgrind)
    return by_callgrind_run(options, outcome, error);
  Watches *watches = watches_new(&options->patterns);
  Objects *objects = objects_new(watches);
  Recording recording = recording_new(&options->settings, objects);
  bool has_run = run_program(options, &recording, outcome, error);
  if (has_run)
    objects_check_watches(objects, recording.tally.profile);
  Profile *profile = has_run ? recording_finish(&recording, true) : NULL;
  objects_free(objects);
  watches_free(watches);
  if (!profile) {
    recording_abandon(&recording);
    return NULL;
  }
  skip_functions(profile, options->patterns.skipped);
  sources_embed(profile);
  return profile;
}
