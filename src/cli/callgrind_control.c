// quern under the name callgrind_control
#include "base/arena.h"
#include "base/radix.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "record/count/control_send.h"
#include "record/proc.h"
#include "record/valgrind/options.h"
#include "terminal/terminal.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

enum { STATUS_FAILED = 1 };

typedef enum { ACTION_LIST, ACTION_SEND, ACTION_KILL, ACTION_HELP, ACTION_VERSION } Action;

typedef struct {
  Action action;
  ControlCommand command;
  const char *dump_name;
  GPtrArray *targets; // Process ids and programs' names. None stands for all.
} Order;

static bool is_either(const char *word, const char *letter, const char *name) {
  return g_str_equal(word, letter) || g_str_equal(word, name);
}

static bool choose_command(Order *order, ControlCommand command) {
  order->action = ACTION_SEND;
  order->command = command;
  return true;
}

static bool choose_switch(Order *order, const char *state, Error *error) {
  if (!state || !is_either(state, "on", "off"))
    return error_set(error, "--instr takes on or off");
  return choose_command(order, g_str_equal(state, "on") ? CONTROL_ON : CONTROL_OFF);
}

// Leaves `*at` on the last word that it has used.
static bool read_word(Order *order, char ***at, Error *error) {
  char *word = **at;
  const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
  g_autofree char *name = g_strndup(word, strcspn(word, "="));
  if (is_either(name, "-d", "--dump")) {
    order->dump_name = value;
    return choose_command(order, CONTROL_DUMP);
  }
  if (is_either(name, "-z", "--zero"))
    return choose_command(order, CONTROL_ZERO);
  if (is_either(name, "-i", "--instr"))
    return choose_switch(order, value ? value : *++*at, error);
  if (is_either(name, "-k", "--kill"))
    order->action = ACTION_KILL;
  else if (is_either(name, "-h", "--help"))
    order->action = ACTION_HELP;
  else if (g_str_equal(name, "--version"))
    order->action = ACTION_VERSION;
  else if (word[0] != '-')
    g_ptr_array_add(order->targets, word);
  else if (!g_str_equal(name, "--vgdb-prefix"))
    return error_set(error, "%s is not supported; --help lists the options", word);
  return true;
}

static bool is_meant(const char *target, uint32_t process_id) {
  guint64 wanted = process_id;
  if (!target || g_ascii_string_to_unsigned(target, DECIMAL, 0, INT32_MAX, &wanted, NULL))
    return wanted == process_id;
  g_autofree char *program = proc_read_whole(process_id, "cmdline", NULL);
  return program && (g_str_equal(target, program) || g_str_equal(target, basename(program)));
}

// Returns how many it added. A null target stands for all.
static size_t find_runs(const char *target, Ids *runs) {
  size_t before = runs->count;
  AUTO_VEC Ids processes = proc_list(0);
  VEC_EACH (id, &processes)
    if (is_meant(target, *id) && control_is_callgrind_run((pid_t)*id))
      VEC_PUSH(runs, *id);
  return runs->count - before;
}

static bool carry_out(const Order *order, pid_t process_id, Error *error) {
  g_autofree char *command = proc_read_command((uint32_t)process_id);
  AUTO_ARENA Arena arena = {0};
  printf("PID %d: %.*s\n", process_id, STR_ARGS(terminal_clean(&arena, str_from(command))));
  if (order->action == ACTION_LIST)
    return true;
  if (order->action == ACTION_KILL && kill(process_id, SIGKILL) != 0)
    return error_set(error, "cannot kill process %d: %s", process_id, strerror(errno));
  if (order->action == ACTION_SEND &&
      !control_send(process_id, order->command, order->dump_name, error))
    return false;
  puts("  OK.");
  return true;
}

static int run(const Order *order) {
  AUTO_VEC Ids runs = {0};
  for (guint i = 0; i < order->targets->len; i++)
    if (!find_runs(order->targets->pdata[i], &runs))
      return cli_fail(STATUS_FAILED,
                      "'%s' is no program that runs under `quern valgrind --tool=callgrind`",
                      (char *)order->targets->pdata[i]);
  if (!order->targets->len && !find_runs(NULL, &runs))
    puts("No program runs under `quern valgrind --tool=callgrind`.");
  int status = STATUS_OK;
  Error error;
  VEC_EACH (id, &runs)
    if (!carry_out(order, (pid_t)*id, &error))
      status = cli_fail(STATUS_FAILED, "%s", error.message);
  return status;
}

int callgrind_control_main(int argc, char **argv) {
  (void)argc;
  g_autoptr(GPtrArray) targets = g_ptr_array_new();
  Order order = {.targets = targets};
  Error error;
  for (char **at = argv + 1; *at; at++)
    if (!read_word(&order, &at, &error))
      return cli_fail(STATUS_FAILED, "%s", error.message);
  if (order.action == ACTION_VERSION)
    puts("callgrind_control-" VALGRIND_RELEASE);
  else if (order.action == ACTION_HELP)
    fputs("Usage: callgrind_control [OPTION] [PID|PROGRAM...]\n\n"
          "Steers programs that run under `quern valgrind --tool=callgrind`: those named,\n"
          "or all of yours. With no option it lists them.\n\n"
          "  -d, --dump[=NAME]    Write what was counted since the last dump\n"
          "  -z, --zero           Forget it\n"
          "  -i, --instr=on|off   Start or stop counting\n"
          "  -k, --kill           Kill the program\n",
          stdout);
  else
    return run(&order);
  return STATUS_OK;
}
