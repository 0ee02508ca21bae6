// quern doctor
#include "base/json.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "record/sample/checkup.h"
#include "terminal/terminal.h"

static void print_json(Checks checks) {
  Json json = {.stream = stdout};
  json_begin_object(&json);
  json_begin_array(json_key(&json, "checks"));
  VEC_EACH (check, &checks) {
    json_begin_object(&json);
    json_string(json_key(&json, "name"), str_from(check->name));
    json_bool(json_key(&json, "allowed"), check->is_allowed);
    json_string(json_key(&json, "text"), check->remark.cause);
    json_string(json_key(&json, "command"), check->remark.command);
    json_end_object(&json);
  }
  json_end_array(&json);
  json_end_object(&json);
}

// Commands are never broken to fit, so that they can be copied.
static void print_text(Checks checks) {
  AUTO_TERMINAL Terminal terminal = terminal_of(stdout);
  VEC_EACH (check, &checks) {
    terminal_write(&terminal, check->is_allowed ? STYLE_PLAIN : STYLE_WARM,
                   check->is_allowed ? STR("yes  ") : STR("no   "));
    terminal_write(&terminal, STYLE_BOLD, str_from(check->name));
    terminal_write(&terminal, STYLE_PLAIN,
                   str_format(&terminal.arena, "%s%.*s", check->remark.cause.size ? ": " : "",
                              STR_ARGS(check->remark.cause)));
    if (check->remark.command.size) {
      fputs("\n     To allow it: ", stdout);
      terminal_write(&terminal, STYLE_ACCENT, check->remark.command);
    }
    fputc('\n', stdout);
  }
}

int doctor_main(int argc, char **argv) {
  gboolean wants_json = false;
  const GOptionEntry entries[] = {
      {"json", 0, 0, G_OPTION_ARG_NONE, &wants_json, "Print JSON", NULL},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "doctor",
      .operands = "",
      .description = "Says what this machine lets this user record, and gives the command that\n"
                     "would allow more. It changes nothing.\n",
      .options = entries,
  };
  g_auto(GStrv) operands = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &operands, &status))
    return status;
  AUTO_ARENA Arena arena = {0};
  AUTO_VEC Checks checks = checkup_run(&arena);
  (wants_json ? print_json : print_text)(checks);
  return STATUS_OK;
}
