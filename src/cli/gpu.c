// quern gpu
#include "base/time_units.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "query/time_choice.h"
#include "query/track_rows.h"
#include "record/sensors/gpus.h"
#include "record/sensors/system_files.h"
#include "terminal/sensor_text.h"

enum { USUAL_INTERVAL_NS = NS_PER_S, FIRST_INTERVAL_NS = 250 * NS_PER_MS };
enum { SHORTEST_INTERVAL_NS = 10 * NS_PER_MS };

static Str name_of(Arena *arena, const GpuUser *user) {
  const char *folder = system_path(arena, str_format(arena, "/proc/%d", user->process).data);
  return str_from(user->is_foreign ? "" : system_text(arena, folder, "comm"));
}

static void write_user(Json *json, Arena *arena, const GpuUser *user) {
  json_begin_object(json);
  json_integer(json_key(json, "pid"), user->process);
  json_bool(json_key(json, "foreign_pid"), user->is_foreign);
  Str name = name_of(arena, user);
  if (name.size)
    json_string(json_key(json, "name"), name);
  else
    json_null(json_key(json, "name"));
  for (int metric = 0; metric < GPU_USER_METRIC_COUNT; metric++)
    track_write_level(json_key(json, GPU_METRICS[metric].key), user->values[metric]);
  json_end_object(json);
}

static void write_json(const Gpus *gpus) {
  AUTO_ARENA Arena arena = {0};
  Json *json = &(Json){.stream = stdout};
  json_begin_object(json);
  json_begin_array(json_key(json, "devices"));
  VEC_EACH (gpu, &gpus->all) {
    json_begin_object(json);
    json_string(json_key(json, "name"), str_from(gpu->name));
    json_string(json_key(json, "driver"), str_from(gpu->driver));
    json_string(json_key(json, "bus"), str_from(gpu->bus));
    for (GpuMetric metric = 0; metric < GPU_METRIC_COUNT; metric++)
      track_write_level(json_key(json, GPU_METRICS[metric].key), gpu->values[metric]);
    json_bool(json_key(json, "utilisation_is_partial"), gpu->is_busy_partial);
    json_begin_array(json_key(json, "processes"));
    VEC_EACH (user, &gpu->users)
      write_user(json, &arena, user);
    json_end_array(json);
    json_end_object(json);
  }
  json_end_array(json);
  json_end_object(json);
}

// On a terminal, each reading takes the place of the last.
static void print(const Gpus *gpus, bool is_live) {
  AUTO_TERMINAL Terminal terminal = terminal_of(stdout);
  if (is_live && terminal.is_interactive)
    fputs("\x1b[H\x1b[J", stdout);
  sensor_print_gpus(&terminal, gpus->all.items, gpus->all.count, name_of);
  if (is_live)
    terminal_skip_line(&terminal);
}

int gpu_main(int argc, char **argv) {
  gboolean is_once = false, wants_json = false;
  g_autofree char *interval = NULL;
  const GOptionEntry entries[] = {
      {"once", 0, 0, G_OPTION_ARG_NONE, &is_once, "Print one reading, and end", NULL},
      {"json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print JSON, an object for each reading",
       NULL},
      {"interval", 'i', 0, G_OPTION_ARG_FILENAME, &interval, "Between readings (default: 1s)",
       "TIME"},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "gpu",
      .operands = "",
      .description =
          "Shows each GPU's load, memory, clocks, temperature and power, and the processes\n"
          "that use it, until Ctrl-C. 'quern sample --gpu' records the same.\n",
      .examples = "  quern gpu\n  quern gpu --once --json\n",
      .options = entries,
  };
  g_auto(GStrv) operands = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &operands, &status))
    return status;
  int64_t interval_ns = USUAL_INTERVAL_NS;
  if (interval &&
      (!time_choice_parse(interval, &interval_ns) || interval_ns < SHORTEST_INTERVAL_NS))
    return options_fail(&usage, "--interval takes a time from 10ms, such as 2 or 200ms, not '%s'",
                        interval);
  AUTO_GPUS Gpus gpus;
  Error error;
  if (!gpus_open(&gpus, &error))
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  if (gpus.trouble)
    cli_note("warning: %s", gpus.trouble);
  for (int64_t wait_ns = interval ? interval_ns : FIRST_INTERVAL_NS;; wait_ns = interval_ns) {
    g_usleep((gulong)(wait_ns / NS_PER_US));
    gpus_read(&gpus);
    if (wants_json)
      write_json(&gpus);
    else
      print(&gpus, !is_once);
    if (fflush(stdout) != 0 || is_once)
      return STATUS_OK;
  }
}
