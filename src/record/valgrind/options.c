#include "record/valgrind/options.h"

#include "base/radix.h"
#include "query/suggest.h"
#include "record/valgrind/option_table.h"

#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void add_words(GPtrArray *words, const char *text) {
  g_auto(GStrv) pieces = g_strsplit_set(text, " \t\n\r\f\v", 0);
  for (char **piece = pieces; *piece; piece++)
    if (**piece)
      g_ptr_array_add(words, g_strdup(*piece));
}

static void add_file(GPtrArray *words, const char *path) {
  g_autofree char *text = NULL;
  if (g_file_get_contents(path, &text, NULL, NULL))
    add_words(words,
              text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
}

// Someone else's file could send our output anywhere.
static bool is_own_file(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_uid == geteuid() &&
         !(file.st_mode & S_IWOTH);
}

static void add_defaults(GPtrArray *words) {
  const char *home = g_getenv("HOME"), *variable = g_getenv("VALGRIND_OPTS");
  g_autofree char *home_file = home ? g_build_filename(home, ".valgrindrc", NULL) : NULL;
  g_autofree char *folder = g_get_current_dir();
  if (home_file)
    add_file(words, home_file);
  if (variable)
    add_words(words, variable);
  if (g_strcmp0(home, folder) && is_own_file(".valgrindrc"))
    add_file(words, ".valgrindrc");
}

static void gather_words(ValgrindOptions *options, char **arguments) {
  char **end = arguments;
  bool is_alone = false;
  for (; *end && **end == '-' && strcmp(*end, "--"); end++)
    if (g_str_has_prefix(*end, "--command-line-only="))
      is_alone = g_str_has_suffix(*end, "=yes");
  if (!is_alone)
    add_defaults(options->words);
  for (char **argument = arguments; argument < end; argument++)
    g_ptr_array_add(options->words, g_strdup(*argument));
  options->command = end + !g_strcmp0(*end, "--");
}

static const char *named_tool(const GPtrArray *words) {
  const char *name = "memcheck";
  for (guint i = 0; i < words->len; i++)
    if (g_str_has_prefix(words->pdata[i], "--tool="))
      name = (const char *)words->pdata[i] + strlen("--tool=");
  return name;
}

static const Option *find_exactly(const char *name) {
  for (size_t i = 0; i < VALGRIND_OPTION_COUNT; i++)
    if (g_str_equal(VALGRIND_OPTIONS[i].name, name))
      return &VALGRIND_OPTIONS[i];
  return NULL;
}

static const Option *find_option(const char *name) {
  size_t size = strlen(name);
  while (size && g_ascii_isdigit(name[size - 1]))
    size--;
  g_autofree char *numbered = g_strdup_printf("%.*sN", (int)size, name);
  const Option *option = find_exactly(name);
  return option || !name[size] ? option : find_exactly(numbered);
}

static bool fail_unknown(const char *name, Tool tool, Error *error) {
  Suggestions suggestions = {.wanted = str_from(name)};
  for (const Option *option = VALGRIND_OPTIONS; option < VALGRIND_OPTIONS + VALGRIND_OPTION_COUNT;
       option++)
    if (option->tools & tool)
      suggest_offer(&suggestions, str_from(option->name), str_from(option->name));
  AUTO_ARENA Arena arena = {0};
  return error_set(error, "%s has no option %s; %s", tool_name(tool), name,
                   suggest_text(&arena, &suggestions, "--help lists the options"));
}

static bool is_among(const char *value, const char *choices) {
  g_auto(GStrv) list = g_strsplit(choices ? choices : "", "|", 0);
  return value && g_strv_contains((const char *const *)list, value);
}

static bool store(const Option *option, char *value, void *field, Error *error) {
  if (option->kind > VALUE_NONE && !value)
    return error_set(error, "it needs a value, after '='");
  const char *choices = option->kind == VALUE_YES_NO ? "no|yes" : option->choices;
  if (choices && !is_among(value, choices))
    return error_set(error, "it takes %s", choices);
  if (option->kind == VALUE_NONE || option->kind == VALUE_YES_NO)
    *(bool *)field = g_strcmp0(value, "no") != 0;
  else if (option->kind == VALUE_TEXT)
    *(char **)field = value;
  else if (option->kind == VALUE_PATTERN)
    g_ptr_array_add(*(GPtrArray **)field, value);
  else if (option->kind == VALUE_NUMBER &&
           !g_ascii_string_to_signed(value, DECIMAL, -1, INT64_MAX, field, NULL))
    return error_set(error, "it takes a whole number");
  return true;
}

// "--TOOL:name=value" is for that tool alone. Returns null if it is for another.
static char *name_for_tool(const char *word, Tool tool) {
  size_t size = strcspn(word, "=");
  const char *colon = g_str_has_prefix(word, "--") ? memchr(word, ':', size) : NULL;
  if (!colon)
    return g_strndup(word, size);
  g_autofree char *prefix = g_strdup_printf("--%s:", tool_name(tool));
  return g_str_has_prefix(word, prefix)
             ? g_strdup_printf("--%.*s", (int)(size - strlen(prefix)), colon + 1)
             : NULL;
}

static bool apply(ValgrindOptions *options, char *word, Error *error) {
  g_autofree char *name = name_for_tool(word, options->tool);
  if (!name)
    return true;
  const Option *option = find_option(name);
  if (!option || !(option->tools & options->tool))
    return fail_unknown(name, options->tool, error);
  char *value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
  if (option->treatment == OPTION_REFUSED)
    return is_among(value, option->choices) ||
           error_set(error, "%s is not supported: %s", word, option->reason);
  if (!store(option, value, (char *)options + option->field, error))
    return error_prefix(error, "%s: ", word);
  if (option->side_effect)
    option->side_effect(options);
  return true;
}

static GPtrArray *new_patterns(void) {
  return g_ptr_array_new_null_terminated(1, NULL, true);
}

// Massif's own, but for the unit of time: counting instructions would take the translator.
static MassifOptions massif_defaults(void) {
  enum { ADMIN_BYTES = 8, ALIGNMENT = 16, DEPTH = 30, DETAIL_INTERVAL = 10, SNAPSHOTS = 100 };
  return (MassifOptions){"B",
                         "1.0",
                         ADMIN_BYTES,
                         ALIGNMENT,
                         DEPTH,
                         DETAIL_INTERVAL,
                         SNAPSHOTS,
                         .allocators = new_patterns(),
                         .ignored = new_patterns()};
}

static bool check_range(const char *name, int64_t value, int64_t least, int64_t most,
                        Error *error) {
  return (value >= least && value <= most) ||
         error_set(error, "%s takes a number from %ld to %ld", name, least, most);
}

// The ranges are Massif's.
static bool check_massif(MassifOptions *options, Error *error) {
  enum { MOST_ADMIN = 1024, DEEPEST = 200, LONGEST_INTERVAL = 1000000 };
  enum {
    FEWEST_SNAPSHOTS = 10,
    MOST_SNAPSHOTS = 1000,
    LEAST_ALIGNMENT = 16,
    MOST_ALIGNMENT = 4096
  };
  char *end;
  options->threshold_percent = g_ascii_strtod(options->threshold, &end);
  options->clock = *options->time_unit == 'B'   ? HEAP_CLOCK_BYTES
                   : *options->time_unit == 'i' ? HEAP_CLOCK_INSTRUCTIONS
                                                : HEAP_CLOCK_NS;
  if (*end || end == options->threshold ||
      !(options->threshold_percent >= 0 && options->threshold_percent <= 100))
    return error_set(error, "--threshold takes a percentage from 0 to 100");
  if (options->alignment & (options->alignment - 1))
    return error_set(error, "--alignment takes a power of two");
  return check_range("--heap-admin", options->admin_bytes, 0, MOST_ADMIN, error) &&
         check_range("--alignment", options->alignment, LEAST_ALIGNMENT, MOST_ALIGNMENT, error) &&
         check_range("--depth", options->depth, 1, DEEPEST, error) &&
         check_range("--detailed-freq", options->detail_interval, 1, LONGEST_INTERVAL, error) &&
         check_range("--max-snapshots", options->most_snapshots, FEWEST_SNAPSHOTS, MOST_SNAPSHOTS,
                     error);
}

bool valgrind_options_read(ValgrindOptions *options, char **arguments, Error *error) {
  *options = (ValgrindOptions){.words = g_ptr_array_new_with_free_func(g_free),
                               .verbosity = 1,
                               .log_fd = STDERR_FILENO,
                               .system_time = "no",
                               .instruments_at_start = true,
                               .collects_at_start = true,
                               .toggled = new_patterns(),
                               .skipped = new_patterns(),
                               .dumped_before = new_patterns(),
                               .dumped_after = new_patterns(),
                               .zeroed_before = new_patterns(),
                               .dumps_lines = true,
                               .compresses_names = true,
                               .compresses_positions = true,
                               .massif = massif_defaults()};
  gather_words(options, arguments);
  const char *tool = named_tool(options->words);
  options->tool = g_str_equal(tool, tool_name(TOOL_CACHEGRIND)) ? TOOL_CACHEGRIND
                  : g_str_equal(tool, tool_name(TOOL_MASSIF))   ? TOOL_MASSIF
                                                                : TOOL_CALLGRIND;
  options->simulates_caches = options->tool == TOOL_CACHEGRIND;
  options->out_file = options->tool == TOOL_CACHEGRIND ? "cachegrind.out.%p"
                      : options->tool == TOOL_MASSIF   ? "massif.out.%p"
                                                       : "callgrind.out.%p";
  bool is_sound = true;
  for (guint i = 0; i < options->words->len; i++)
    is_sound = apply(options, options->words->pdata[i], is_sound ? error : &(Error){0}) && is_sound;
  if (options->wants_help || options->wants_version)
    return true;
  if (!options->command[0])
    return error_set(error, "no program specified; --help says how to give one");
  if (!g_str_equal(tool, tool_name(options->tool)))
    return error_set(error,
                     "the tool %s is not supported: this is quern's stand-in for Valgrind, which "
                     "takes --tool=callgrind, cachegrind or massif",
                     tool);
  return is_sound && (options->tool != TOOL_MASSIF || check_massif(&options->massif, error));
}

void valgrind_options_free(ValgrindOptions *options) {
  GPtrArray *lists[] = {options->words,
                        options->toggled,
                        options->skipped,
                        options->dumped_before,
                        options->dumped_after,
                        options->zeroed_before,
                        options->massif.allocators,
                        options->massif.ignored};
  for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
    g_ptr_array_unref(lists[i]);
}
