// Where loop statements stand in a profile's source, judged by keywords and by
// indentation. The lines of machine code are only near to that: `while (1)` has no instruction.
#pragma once
#include "model/profile.h"

typedef enum {
  LINE_IS_IDLE = 1 << 0,      // Blank, or for the preprocessor.
  LINE_HAS_LOOP = 1 << 1,     // for, while, do, loop and the like.
  LINE_HAS_MACRO = 1 << 2,    // It heads a block as "FOR_EACH (item, list) {" does.
  LINE_OPENS_BLOCK = 1 << 3,  // It begins with "{".
  LINE_CLOSES_BLOCK = 1 << 4, // It begins with "}" or "end".
  LINE_HAS_MORE_LOOPS = 1 << 5,
  LINE_HAS_LONE_DO = 1 << 6,
  LINE_IS_CONDITION = 1 << 7, // It has "if (" or " ? ", and no call that could hide a loop.
  LINE_HAS_GOTO = 1 << 8,
  LINE_IS_KNOWN = 1 << 9,
} LineFlag;

typedef struct {
  uint16_t indentation;
  uint16_t flags;
} LineShape;

typedef struct {
  const Str *texts; // From line 1.
  LineShape *lines; // Beside those, and worked out when they are first wanted.
  uint32_t count;
} FileShape;

// Set the first two and zero the rest.
typedef struct {
  Arena *arena;
  const Profile *profile;
  const FileShape **files; // By string id.
} SourceShapes;

// Empty for a file that is not to be had.
FileShape source_shape_of(SourceShapes *shapes, StringId file);

// A line that the file lacks has no flags.
LineShape source_shape_line(FileShape file, uint32_t line);

static inline bool source_shape_has(FileShape file, uint32_t line, unsigned flags) {
  return source_shape_line(file, line).flags & flags;
}

// The nearest line above that is indented less, or 0.
uint32_t source_shape_enclosing(FileShape file, uint32_t line);

// The last line of the statement that begins at `line`.
uint32_t source_shape_end(FileShape file, uint32_t line);
