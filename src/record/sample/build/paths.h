// Call stacks as a tree of locations, which is how they are kept while recording: generated code
// has no functions until the end, and the profile's stacks need them.
#pragma once
#include "formats/stack_rows.h"
#include "symbols/process/symbolizer.h"

typedef uint32_t PathId;
enum { PATH_EMPTY = 0 };

// Frames that stand for no code. The causes of waiting come first.
typedef enum {
  MARK_KERNEL = WAIT_CAUSE_COUNT,
  MARK_NOT_SAMPLED,
  MARK_CUT_SHORT,
  MARK_UNVERIFIED,
  MARK_COUNT,
} Mark;

typedef struct {
  PathId parent;
  LocationId location;
} PathNode;

// Set `profile` and zero the rest.
typedef struct {
  Profile *profile;
  VEC(PathNode) nodes; // The first has the id 1.
  Map children;
  ObjectId states;
  LocationId marks[MARK_COUNT];
} Paths;

// A thread's latest stack, outermost first. Most of the next is the same.
typedef VEC(PathId) Trail;

void paths_free(Paths *paths);

PathId paths_enter(Paths *paths, PathId parent, LocationId location);

// `mark` is a Mark or a WaitCause.
LocationId paths_mark_location(Paths *paths, unsigned mark);
PathId paths_mark(Paths *paths, PathId parent, unsigned mark);

// The frames are innermost first.
PathId paths_follow(Paths *paths, Trail *trail, const LocationIds *frames);

static inline PathNode paths_node(const Paths *paths, PathId path) {
  return paths->nodes.items[path - 1];
}

// Adds the profile's stacks, and returns the place of each path, for free().
StackPlace *paths_convert(const Paths *paths, StackRows *rows);
