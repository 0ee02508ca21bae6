#include "record/count/count.h"

#include "record/count/events.h"
#include "record/count/server.h"
#include "record/count/tally_rows.h"
#include "record/launch.h"
#include "symbols/sources.h"

#include <glib.h>
#include <time.h>

static char *find_translator(Error *error) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  if (!self) {
    error_set(error, "cannot find the translator, because /proc is not mounted");
    return NULL;
  }
  g_autofree char *folder = g_path_get_dirname(self);
  return g_canonicalize_filename("../libexec/quern/translator", folder);
}

static char **translator_environment(int session_id, const char *path) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (char **variable = environ; *variable; variable++) {
    g_autofree char *copy = g_strdup(*variable);
    if (loader_variable_initial(copy))
      copy[0] = HIDDEN_VARIABLE_MARK;
    g_strv_builder_add(builder, copy);
  }
  g_autofree char *launch =
      g_strdup_printf(LAUNCH_VARIABLE "=%d,-1," LAUNCH_NO_LIMITS ",%s", session_id, path);
  g_strv_builder_add(builder, launch);
  return g_strv_builder_end(builder);
}

static Profile *new_profile(const Settings *settings) {
  Profile *profile = profile_new();
  profile->creator = profile_intern(profile, STR("quern count"));
  profile->recorded_s = time(NULL);
  profile->flags = PROFILE_HAS_EXACT_INCLUSIVE | PROFILE_HAS_CALL_COUNTS | PROFILE_HAS_JUMPS;
  events_add(profile, settings);
  return profile;
}

static bool run_program(const CountOptions *options, Recording *recording, CountOutcome *outcome,
                        Error *error) {
  g_autofree char *translator = find_translator(error);
  Launch launch = {0};
  launch_prepare(&launch);
  Server *server = translator ? server_start(translator, recording, error) : NULL;
  if (!server)
    return false;
  g_auto(GStrv) environment = translator_environment(server_session_id(server), options->path);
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
  AUTO_PROFILE Profile *profile = new_profile(&options->settings);
  Recording recording = {.settings = &options->settings,
                         .tally = {.profile = profile, .width = profile->events.count},
                         .objects = objects_new(),
                         .generated_rows.profile = profile};
  bool has_run = run_program(options, &recording, outcome, error);
  if (has_run)
    tally_write_rows(&recording.tally);
  tally_free(&recording.tally);
  if (has_run)
    generated_rows_add_lines(&recording.generated_rows);
  generated_rows_free(&recording.generated_rows);
  if (has_run)
    objects_symbolize(recording.objects, profile);
  objects_free(recording.objects);
  if (!has_run)
    return NULL;
  events_describe_parts(profile, &options->settings);
  sources_embed(profile);
  return g_steal_pointer(&profile);
}
