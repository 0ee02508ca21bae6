// The table of commands, and what is common to all of them.
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/messages.h"
#include "query/suggest.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  const char *name;
  const char *summary;
  int (*run)(int argc, char **argv);
} Command;

static const Command COMMANDS[] = {
    {"count", "Run a program and count its instructions and calls exactly", count_main},
    {"sample", "Find where real time goes, on and off the CPU", sample_main},
    {"heap", "Record every allocation: the peak, leaks and temporaries", heap_main},
    {"qml", "Time the JavaScript, bindings and frames of a Qt Quick program", qml_main},
    {"gpu", "Watch the GPUs, and the processes that use them", gpu_main},
    {"report", "Show where the cost is: by function, line, file and more", report_main},
    {"annotate", "Show a function's source or machine code with its costs", annotate_main},
    {"view", "Explore a profile in the browser", view_main},
    {"diff", "Compare two profiles: did a change help, and where?", diff_main},
    {"bench", "Measure benchmarks, and compare them with a saved baseline", bench_main},
    {"scale", "Find how each function's cost grows with the size of the input", scale_main},
    {"merge", "Add up profiles, such as those of the ranks of an MPI job", merge_main},
    {"convert", "Write a profile in another format", convert_main},
    {"control", "Dump, zero or switch the counting of a running program", control_main},
    {"valgrind", "Stand in for Callgrind, Cachegrind or Massif", valgrind_main},
    {"doctor", "Say what this machine allows, and how to allow more", doctor_main},
};

static void print_help(FILE *stream) {
  fputs("Quern shows where a program spends its time.\n\n"
        "Usage: quern COMMAND [OPTION...] [OPERAND...]\n\nCommands:\n",
        stream);
  for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
    fprintf(stream, "  %-10s%s\n", COMMANDS[i].name, COMMANDS[i].summary);
  fputs("\nExamples:\n"
        "  quern count -- ./program arguments\n"
        "  quern report\n"
        "  quern annotate main\n\n"
        "'quern COMMAND --help' describes a command, and 'quern --version' gives the version.\n",
        stream);
}

static int run_command(int argc, char **argv) {
  Suggestions suggestions = {.wanted = str_from(argv[0])};
  for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
    if (!strcmp(argv[0], COMMANDS[i].name))
      return COMMANDS[i].run(argc, argv);
    suggest_offer(&suggestions, str_from(COMMANDS[i].name), str_from(COMMANDS[i].name));
  }
  AUTO_ARENA Arena arena = {0};
  return cli_fail(STATUS_BAD_USE, "unknown %s '%s'; %s", argv[0][0] == '-' ? "option" : "command",
                  argv[0], suggest_text(&arena, &suggestions, "'quern --help' lists the commands"));
}

// `words` are as in completion.h, after COMPLETE_OPTION.
static int complete(int count, char **words) {
  for (size_t i = 0; i < COUNT_OF(COMMANDS); i++) {
    const Command *command = &COMMANDS[i];
    if (count <= 2) {
      printf("%s\t%s\n", command->name, command->summary);
    } else if (!strcmp(words[1], command->name) && command->run != valgrind_main) {
      words[0] = words[1];
      words[1] = COMPLETE_OPTION;
      return command->run(count, words);
    }
  }
  if (count > 2)
    puts(COMPLETE_FILES);
  return STATUS_OK;
}

static int dispatch(int argc, char **argv) {
  if (argc && !strcmp(basename(argv[0]), "valgrind"))
    return valgrind_main(argc, argv);
  if (argc && !strcmp(basename(argv[0]), "callgrind_control"))
    return callgrind_control_main(argc, argv);
  if (argc < 2) {
    print_help(stderr);
    return STATUS_BAD_USE;
  }
  if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "-V")) {
    puts("quern " QUERN_VERSION);
    return STATUS_OK;
  }
  if (!strcmp(argv[1], COMPLETE_OPTION))
    return complete(argc - 1, argv + 1);
  if (strcmp(argv[1], "--help") && strcmp(argv[1], "-h") && strcmp(argv[1], "help"))
    return run_command(argc - 1, argv + 1);
  if (argc > 2)
    return run_command(2, (char *[]){argv[2], "--help", NULL});
  print_help(stdout);
  return STATUS_OK;
}

int main(int argc, char **argv) {
  setlocale(LC_CTYPE, ""); // Numbers are written one way everywhere.
  int status = dispatch(argc, argv);
  if (fflush(stdout) != 0 || ferror(stdout))
    return cli_fail(STATUS_BAD_USE, "cannot write to standard output: %s", strerror(errno));
  return status;
}
