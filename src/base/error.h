// Why an operation failed, as one sentence for the user: the file, the
// position, the cause and the way out. Only the command line prints it.
#pragma once
#include <stdbool.h>

enum { ERROR_MESSAGE_SIZE = 2048 };

typedef struct {
  char message[ERROR_MESSAGE_SIZE];
} Error;

// Both return false, so that a failing function can end with `return error_set(...)`.
bool error_set(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Puts context, such as "FILE: ", before the message that is already there.
bool error_prefix(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
