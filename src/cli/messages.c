#include "cli/messages.h"

#include "terminal/terminal.h"

__attribute__((format(printf, 1, 0))) static void print(const char *format, va_list arguments) {
  AUTO_ARENA Arena arena = {0};
  Str text = terminal_clean(&arena, str_format_list(&arena, format, arguments));
  fflush(stdout); // Keeps the order where both streams go to one place.
  fprintf(stderr, "quern: %.*s\n", STR_ARGS(text));
}

int cli_fail(int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print(format, arguments);
  va_end(arguments);
  return status;
}

void cli_note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print(format, arguments);
  va_end(arguments);
}

void cli_warn_after(Terminal *terminal, const Str *warnings, size_t count) {
  fflush(terminal->stream);
  for (size_t i = 0; i < count; i++)
    if (terminal->is_markdown)
      terminal_say(terminal, STYLE_PLAIN, "Warning: %.*s", STR_ARGS(warnings[i]));
    else
      cli_note("warning: %.*s", STR_ARGS(warnings[i]));
}
