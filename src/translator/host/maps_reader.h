// Reads /proc/PID/maps or smaps a line at a time, with no memory but its own.
#pragma once
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  int fd;
  size_t next, end;
  char buffer[2 * PATH_MAX];
} MapsReader;

typedef struct {
  const char *text;    // Without its line end.
  uint64_t start, end; // Both 0 on a line that heads no mapping.
  uint64_t inode;
  const char *name;
} MapsLine;

// The line lasts until the next is read.
bool maps_reader_next(MapsReader *reader, MapsLine *line);
