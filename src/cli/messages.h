// Exit statuses, and the lines that go to standard error. Each starts with "quern: ", and
// has its control characters spelled out.
#pragma once
#include "terminal/terminal.h"

enum {
  STATUS_OK = 0,
  STATUS_LIMIT_EXCEEDED = 1,
  STATUS_BAD_USE = 2, // Also for input that cannot be read and output that cannot be written.
  STATUS_RECORDER_FAILED = 125,
  STATUS_CANNOT_RUN = 126,
  STATUS_NOT_FOUND = 127,
};

// Returns `status`.
int cli_fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

void cli_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Warnings about what was printed to `terminal`. Markdown carries them along.
void cli_warn_after(Terminal *terminal, const Str *warnings, size_t count);
