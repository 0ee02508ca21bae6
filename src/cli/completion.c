#include "cli/completion.h"

#include <stdio.h>
#include <string.h>

static const GOptionEntry *find_in(const GOptionEntry *options, const char *word) {
  for (const GOptionEntry *option = options; option && option->long_name; option++)
    if (word[1] == '-' ? !strcmp(word + 2, option->long_name)
                       : word[1] == option->short_name && !word[2])
      return option;
  return NULL;
}

// Returns the option if the next word is its value.
static const GOptionEntry *find_awaiting(const Usage *usage, const char *word) {
  const GOptionEntry *option =
      find_in(usage->options, word) ?: find_in(usage->shared_options, word);
  return option && option->arg != G_OPTION_ARG_NONE ? option : NULL;
}

static void print_options(const GOptionEntry *options) {
  for (const GOptionEntry *option = options; option && option->long_name; option++)
    if (!(option->flags & G_OPTION_FLAG_HIDDEN))
      printf("--%s\t%s\n", option->long_name, option->description);
}

static void print_values(const Usage *usage, const GOptionEntry *option) {
  for (const OptionValues *values = usage->values; values && values->option; values++)
    if (!strcmp(values->option, option->long_name)) {
      for (size_t i = 0; i < values->count; i++)
        puts(values->names[i]);
      return;
    }
  puts(COMPLETE_FILES);
}

void completion_print(const Usage *usage, char **words) {
  const GOptionEntry *awaiting = NULL;
  bool has_options = true;
  for (; words[1]; words++) {
    if (awaiting)
      awaiting = NULL;
    else if (has_options && !strcmp(*words, "--"))
      has_options = false;
    else if (has_options && **words == '-' && (*words)[1])
      awaiting = find_awaiting(usage, *words);
    else if (usage->runs_program)
      break;
  }
  if (awaiting) {
    print_values(usage, awaiting);
  } else if (has_options && !words[1] && **words == '-') {
    print_options(usage->options);
    print_options(usage->shared_options);
  } else if (usage->runs_program) {
    printf(":program %u\n", g_strv_length(words));
  } else {
    puts(COMPLETE_FILES);
  }
}
