#include "cli/bench_shelf.h"

#include "bench/results_json.h"
#include "bench/suite.h"
#include "cli/messages.h"
#include "formats/output.h"
#include "serve/history.h"
#include "terminal/bench_text.h"

#include <errno.h>

#define AUTO_BASELINES __attribute__((cleanup(shelf_free_all)))

int bench_init(const char *path) {
  FILE *file = fopen(path, "wxe");
  if (!file || (fputs(SUITE_TEMPLATE, file) < 0) + (fclose(file) != 0))
    return cli_fail(STATUS_BAD_USE, "cannot write %s: %s", path, strerror(errno));
  cli_note("wrote %s; put your own command in it, and run 'quern bench --save NAME'", path);
  return STATUS_OK;
}

int bench_list(const char *root, bool wants_json) {
  AUTO_BASELINES Baselines baselines = {0};
  Error error;
  if (!shelf_read_all(root, &baselines, &error))
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  if (wants_json) {
    Json json = {.stream = stdout};
    json_begin_object(&json);
    json_begin_array(json_key(&json, "baselines"));
    VEC_EACH (results, &baselines) {
      json_begin_object(&json);
      results_write_json(&json, results);
      json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
  } else if (baselines.count) {
    AUTO_TERMINAL Terminal terminal = terminal_of(stdout);
    bench_print_list(&terminal, &baselines);
  } else {
    cli_note("there are no baselines yet; 'quern bench --save NAME' makes one");
  }
  return STATUS_OK;
}

int bench_history(const char *root, const char *path) {
  AUTO_BASELINES Baselines baselines = {0};
  Error error;
  bool has_any = shelf_read_all(root, &baselines, &error) &&
                 (baselines.count ||
                  error_set(&error, "there are no baselines to draw; --save NAME makes one"));
  Output *output = has_any ? output_open(path, &error) : NULL;
  if (output)
    history_write(&baselines, output_stream(output));
  return output && output_commit(output, &error) ? STATUS_OK
                                                 : cli_fail(STATUS_BAD_USE, "%s", error.message);
}
