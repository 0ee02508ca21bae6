#include "cli/options.h"

#include "cli/completion.h"
#include "cli/messages.h"
#include "query/suggest.h"

#include <stdio.h>
#include <string.h>

enum { OPTION_COLUMN_WIDTH = 22, DESCRIPTION_WIDTH = 56 };

// help2man knows a description by the two spaces before it.
static void print_option(const char *form, const char *description) {
  if (strlen(form) > OPTION_COLUMN_WIDTH - 2) {
    printf("  %s\n", form);
    form = "";
  }
  do {
    size_t size = strlen(description);
    const char *space =
        size > DESCRIPTION_WIDTH ? memrchr(description, ' ', DESCRIPTION_WIDTH + 1) : NULL;
    size = space ? (size_t)(space - description) : size;
    printf("  %-*s %.*s\n", OPTION_COLUMN_WIDTH - 1, form, (int)size, description);
    description += size + (space != NULL);
    form = "";
  } while (*description);
}

static void print_options(const GOptionEntry *options) {
  for (const GOptionEntry *option = options; option && option->long_name; option++) {
    if (option->flags & G_OPTION_FLAG_HIDDEN)
      continue;
    g_autoptr(GString) form = g_string_new(NULL);
    if (option->short_name)
      g_string_append_printf(form, "-%c, ", option->short_name);
    g_string_append_printf(form, "--%s", option->long_name);
    if (option->arg_description)
      g_string_append_printf(form, " %s", option->arg_description);
    print_option(form->str, option->description);
  }
}

static void print_help(const Usage *usage, const GOptionEntry *own_options) {
  printf("Usage: quern %s [OPTION...] %s\n\n%s\nOptions:\n", usage->command, usage->operands,
         usage->description);
  print_options(usage->options);
  print_options(usage->shared_options);
  print_options(own_options);
  if (usage->examples)
    printf("\nExamples:\n%s", usage->examples);
}

static void offer_options(Suggestions *suggestions, Arena *arena, const GOptionEntry *options) {
  for (const GOptionEntry *option = options; option && option->long_name; option++)
    if (!(option->flags & G_OPTION_FLAG_HIDDEN))
      suggest_offer(suggestions, str_format(arena, "--%s", option->long_name),
                    str_from(option->long_name));
}

static int fail_to_parse(const Usage *usage, const GError *error) {
  // GLib's message ends with the argument at fault.
  const char *argument = strstr(error->message, " -");
  if (error->code != G_OPTION_ERROR_UNKNOWN_OPTION || !argument)
    return options_fail(usage, "%s", error->message);
  const char *name = argument + strspn(argument, " -");
  Suggestions suggestions = {.wanted = {name, strcspn(name, "=")}};
  AUTO_ARENA Arena arena = {0};
  offer_options(&suggestions, &arena, usage->options);
  offer_options(&suggestions, &arena, usage->shared_options);
  if (!suggestions.count)
    return options_fail(usage, "unknown option%s", argument);
  return cli_fail(STATUS_BAD_USE, "unknown option%s; %s", argument,
                  suggest_text(&arena, &suggestions, ""));
}

bool options_parse(const Usage *usage, int argc, char **argv, char ***operands, int *status) {
  gboolean wants_help = false;
  *operands = NULL;
  *status = STATUS_OK;
  if (argc > 2 && !strcmp(argv[1], COMPLETE_OPTION)) {
    completion_print(usage, argv + 2);
    return false;
  }
  const GOptionEntry own_options[] = {
      {"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "Show this help", NULL},
      {G_OPTION_REMAINING, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME_ARRAY, operands, NULL,
       NULL},
      G_OPTION_ENTRY_NULL,
  };
  g_autoptr(GOptionContext) context = g_option_context_new(NULL);
  g_option_context_set_help_enabled(context, false);
  g_option_context_set_strict_posix(context, usage->runs_program);
  g_option_context_add_main_entries(context, usage->options, NULL);
  if (usage->shared_options)
    g_option_context_add_main_entries(context, usage->shared_options, NULL);
  g_option_context_add_main_entries(context, own_options, NULL);

  g_autoptr(GError) error = NULL;
  bool is_parsed = g_option_context_parse(context, &argc, &argv, &error);
  if (!*operands)
    *operands = g_new0(char *, 1);
  if (!is_parsed)
    *status = fail_to_parse(usage, error);
  else if (wants_help)
    print_help(usage, own_options);
  else if ((usage->most_operands || !*usage->operands) &&
           g_strv_length(*operands) > usage->most_operands)
    *status =
        options_fail(usage, "'%s' is one operand too many", (*operands)[usage->most_operands]);
  return *status == STATUS_OK && !wants_help;
}

int options_fail(const Usage *usage, const char *format, ...) {
  AUTO_ARENA Arena arena = {0};
  va_list arguments;
  va_start(arguments, format);
  Str cause = str_format_list(&arena, format, arguments);
  va_end(arguments);
  return cli_fail(STATUS_BAD_USE, "%s; see 'quern %s --help'", cause.data, usage->command);
}

bool options_choose(const char *option, const char *value, const char *const *names, size_t count,
                    size_t *index) {
  g_autoptr(GString) list = g_string_new(NULL);
  for (*index = 0; *index < count; ++*index) {
    if (!value || !strcmp(value, names[*index]))
      return true;
    const char *joint = *index + 1 < count ? ", " : " or ";
    g_string_append_printf(list, "%s%s", *index ? joint : "", names[*index]);
  }
  cli_fail(STATUS_BAD_USE, "%s takes %s, not '%s'", option, list->str, value);
  return false;
}
