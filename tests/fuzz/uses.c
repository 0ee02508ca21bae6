#include "uses.h"

#include "api/session.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/comparing.h"
#include "formats/input.h"
#include "harness.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

// FUNCTION stands for the name of the profile's last function, and FILE for its file once more.
static const char *const COMMANDS[] = {
    "report",
    "report FILE",
    "report --json --by line",
    "report --by inline --sort inclusive",
    "report --by file --hide-system",
    "report --by object --hide FUNCTION",
    "report --by class --sort name",
    "report --by thread",
    "report --by data",
    "report --by loop",
    "report --event CEst --thread 1",
    "report --callers FUNCTION --callees FUNCTION",
    "report --tree",
    "report --json --tree --hide FUNCTION",
    "report --bottom-up",
    "report --from 2us --hide-system",
    "report --frame slowest",
    "report --json --by frame --from 2us",
    "annotate FUNCTION",
    "annotate --asm FUNCTION",
    "annotate --json --asm FUNCTION",
    "diff FILE --all",
    "diff FILE --json --hide FUNCTION",
};

// Each is a route and its arguments.
static const char *const REQUESTS[] = {
    "profile",
    "subject cycles=1",
    "rows sort=per_call relative=1",
    "rows cycles=1 hide_system=1",
    "callers thread=0",
    "callees",
    "all_callers",
    "all_callees",
    "graph",
    "graph cycles=1",
    "tree",
    "tree direction=callers root=selection",
    "tree_rows",
    "source calls=all",
    "code",
    "loops",
    "findings",
    "tree from=1us until=2ms",
    "timeline start=1us",
    "activity row=1",
    "locks thread=0",
    "frames start=1us",
    "ranks",
    "growth",
};

// These are of the profile compared with itself.
static const char *const COMPARING_REQUESTS[] = {"sources", "rows hide_system=1", "tree", "graph"};

// `words` ends with a null.
static int run_unheard(int (*command)(int, char **), char **words) {
  AUTO_VEC VEC(char *) arguments = {0};
  for (char **word = words; *word; word++)
    VEC_PUSH(&arguments, *word);
  if (harness_executable()) {
    VEC_PUSH(&arguments, "--exe");
    VEC_PUSH(&arguments, (char *)harness_executable());
  }
  int count = (int)VEC_PUSH(&arguments, NULL);
  static FILE *nowhere;
  nowhere = nowhere ? nowhere : fopen("/dev/null", "we");
  FILE *output = stdout, *errors = stderr;
  stdout = stderr = nowhere;
  int status = command(count, arguments.items);
  stdout = output;
  stderr = errors;
  return status;
}

static void run_command(const char *command, const Profile *profile, const char *path) {
  g_auto(GStrv) pattern = g_strsplit(command, " ", 0);
  const Function *last = &profile->functions.items[profile->functions.count - 1];
  const char *name = profile_string(profile, last->name).data;
  AUTO_VEC VEC(char *) words = {0};
  for (char **word = pattern; *word; word++) {
    const char *meant = g_str_equal(*word, "FILE") ? path : *word;
    if (g_str_equal(*word, "FUNCTION"))
      meant = name[0] == '-' ? "main" : name;
    VEC_PUSH(&words, (char *)meant);
    if (word == pattern)
      VEC_PUSH(&words, (char *)path);
  }
  VEC_PUSH(&words, NULL);
  run_unheard(g_str_has_prefix(command, "report") ? report_main
              : g_str_has_prefix(command, "diff") ? diff_main
                                                  : annotate_main,
              words.items);
}

static bool decode_nothing(void *context, FunctionId function, uint64_t address, Decoded *decoded) {
  (void)context, (void)function, (void)address, (void)decoded;
  return false;
}

static void answer_request(const char *request, const Profile *profile, const Base *base) {
  g_auto(GStrv) words = g_strsplit_set(request, " =", 0);
  AUTO_VEC Arguments arguments = {0};
  for (char **word = words + 1; *word; word += 2)
    VEC_PUSH(&arguments, (Argument){word[0], word[1]});
  AUTO_SOURCE_TEXT SourceText source = {.profile = profile};
  Host host = {.title = STR("fuzz"), .source = &source, .decode = decode_nothing, .base = base};
  Session *session = session_new(profile, &host);
  Answer answer = session_answer(session, words[0], &arguments);
  if (answer.status == ANSWER_NO_ROUTE || !g_utf8_validate_len(answer.json, answer.size, NULL))
    harness_fault("'%s' is answered with %s", request, answer.json);
  free(answer.json);
  session_free(session);
}

static void answer_comparing(const char *request, const char *path) {
  AUTO_READING Reading reading = {0};
  if (comparing_join(&reading, (char *)path, (char *[]){(char *)path, NULL}))
    answer_request(request, reading.profile, reading.base);
}

static int64_t first_total(const Profile *profile) {
  int64_t total = 0;
  for (size_t row = 0; row < profile->costs.count; row++)
    total += profile_cost_values(profile, row)[0];
  return total;
}

static void export_and_read_back(const Format *format, const Profile *profile, const char *path) {
  AUTO_MEMORY_FILE MemoryFile file = memory_file_of(STR(""));
  const char *words[] = {"convert", path, "--to", format->name, "-o", file.path, NULL};
  struct stat written;
  if (!format->write || run_unheard(convert_main, (char **)words) != 0 || !format->read ||
      fstat(file.descriptor, &written) != 0 || !written.st_size)
    return;
  Error error;
  // Folded stacks have no signature, so their names can make them pass for another format.
  const Format *known = g_str_equal(format->name, "folded") ? format : NULL;
  AUTO_INPUT Input *input = input_open(file.path, NULL, &error);
  AUTO_PROFILE Profile *again = input ? formats_read_input(input, known, &error) : NULL;
  if (!again && strstr(error.message, "overflows 64 bits")) // Calls repeat the cost of a stack.
    return;
  if (!again)
    harness_fault("our %s export is refused: %s", format->name, error.message);
  bool is_lossless = g_str_equal(format->name, "quern") || g_str_equal(format->name, "callgrind");
  if (is_lossless && first_total(again) != first_total(profile))
    harness_fault("our %s export turns a total of %" PRId64 " into %" PRId64, format->name,
                  first_total(profile), first_total(again));
}

size_t uses_count(void) {
  return COUNT_OF(COMMANDS) + COUNT_OF(REQUESTS) + COUNT_OF(COMPARING_REQUESTS) + FORMAT_COUNT;
}

void uses_run(size_t use, const Profile *profile, const char *path) {
  const size_t first_request = COUNT_OF(COMMANDS),
               first_comparing = first_request + COUNT_OF(REQUESTS),
               first_export = first_comparing + COUNT_OF(COMPARING_REQUESTS);
  if (use < first_request)
    run_command(COMMANDS[use], profile, path);
  else if (use < first_comparing)
    answer_request(REQUESTS[use - first_request], profile, NULL);
  else if (use < first_export)
    answer_comparing(COMPARING_REQUESTS[use - first_comparing], path);
  else
    export_and_read_back(&FORMATS[use - first_export], profile, path);
}
