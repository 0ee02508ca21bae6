// Runs the tools that tests take their inputs and expected values from.
#pragma once
#include <glib.h>

// Moves into a new folder, which is removed at exit.
void shell_set_up(void);

// Runs a shell command that must succeed, and returns its output.
char *shell_output(const char *format, ...) G_GNUC_PRINTF(1, 2);
#define SHELL_RUN(...) g_free(shell_output(__VA_ARGS__))
