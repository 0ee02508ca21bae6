// quern control
#include "base/memory.h"
#include "base/radix.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "record/count/control_send.h"

static const char *const COMMANDS[] = {
    [CONTROL_DUMP] = "dump", [CONTROL_ZERO] = "zero", [CONTROL_ON] = "on", [CONTROL_OFF] = "off"};

int control_main(int argc, char **argv) {
  const GOptionEntry entries[] = {G_OPTION_ENTRY_NULL};
  const Usage usage = {
      .command = "control",
      .operands = "PID dump [NAME]|zero|on|off",
      .description =
          "Steers a program that runs under `quern count`, and returns when that is done.\n"
          "PID is one process, or `quern count` itself for all the processes of its run.\n\n"
          "  dump   Make a part of the profile of what was counted since the last dump\n"
          "  zero   Forget what was counted since the last dump\n"
          "  on     Start counting in every thread\n"
          "  off    Stop counting in every thread\n",
      .examples = "  quern count --start-off -- ./server &\n"
                  "  quern control $! on\n"
                  "  quern control $! dump login\n",
      .options = entries,
      .most_operands = 3,
  };
  g_auto(GStrv) operands = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &operands, &status))
    return status;
  if (g_strv_length(operands) < 2)
    return options_fail(&usage, "give a process id, and one of dump, zero, on and off");
  guint64 process_id;
  if (!g_ascii_string_to_unsigned(operands[0], DECIMAL, 1, INT32_MAX, &process_id, NULL))
    return options_fail(&usage, "'%s' is not a process id", operands[0]);
  size_t command;
  if (!options_choose("control", operands[1], COMMANDS, COUNT_OF(COMMANDS), &command))
    return STATUS_BAD_USE;
  if (operands[2] && command != CONTROL_DUMP)
    return options_fail(&usage, "only dump takes a name");
  Error error;
  if (!control_send((pid_t)process_id, (ControlCommand)command, operands[2], &error))
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  return STATUS_OK;
}
