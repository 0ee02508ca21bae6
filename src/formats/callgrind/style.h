// What a Callgrind file's body holds, and how it is spelled.
#pragma once
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  // An export has quern's notes, keeps rows and functions apart, and has no call without a count.
  // Anything else is as Callgrind would write it.
  bool is_export;
  bool has_addresses, has_lines; // At least one of them.
  bool compresses_names, compresses_positions;
  uint32_t first_id; // Keeps the names of a file's parts from sharing ids.
} CallgrindStyle;
