// What each thread was doing over time, in order, so that any window of it can be found quickly.
#pragma once
#include "analysis/screen_figures.h"
#include "analysis/time_range.h"

// In the order in which they are stacked. Those up to STATE_RUNNABLE are busy.
typedef enum {
  STATE_RUNNING,
  STATE_SAMPLED, // These two are for profiles that do not tell running from waiting.
  STATE_CALL,
  STATE_RUNNABLE,
  STATE_LOCK,
  STATE_IO,
  STATE_CHILD,
  STATE_SLEEP,
  STATE_WAITING,
  STATE_COUNT,
} ThreadState;

extern const char *const STATE_NAMES[STATE_COUNT];

// STATE_COUNT for a function that is no cause of waiting.
ThreadState lanes_state_of_cause(const Profile *profile, FunctionId function);

typedef struct {
  TimeRange time;
  int64_t reach_ns; // The latest end of it and those before, since merged samples may overlap.
  int64_t call_ns;  // For STATE_CALL, the length of the call whose own time this is.
  StackId stack;
  LocationId location;
  uint32_t depth; // For STATE_CALL, how many calls are open.
  ThreadState state;
} Stretch;

// In the order of their starts.
typedef struct {
  const Stretch *items;
  size_t count;
} Stretches;

typedef struct {
  ThreadId thread;
  uint32_t number; // The thread's.
  TimeRange life;
  Stretches states;
  Stretches places; // Those that best know its stacks. They may be the same as `states`.
  uint32_t most_depth;
} Lane;

// A counter's points, in order, and the limits of its scale, which holds zero.
typedef struct {
  const TrackPoint *points;
  size_t count;
  double lowest, highest;
} Curve;

typedef enum {
  LANE_ROW_ALL,
  LANE_ROW_PROCESS,
  LANE_ROW_THREAD,
  LANE_ROW_COUNTER,
  LANE_ROW_FRAMES
} LaneRowKind;

typedef struct {
  LaneRowKind kind;
  PartId part;
  const Lane *lanes; // Those that it adds up.
  size_t lane_count;
  TrackId track;
  const Screen *screen;
  bool is_alone; // A thread that is its process's only one.
} LaneRow;

typedef struct {
  TimeRange whole;
  // The first is of all threads. Then come frames and the machine's counters. Then each part has
  // its sum, unless that says nothing new, its threads and its counters.
  LaneRow *rows;
  size_t row_count;
  const Curve *curves; // By track.
  bool has_state[STATE_COUNT];
} Lanes;

const Lanes *lanes_new(Arena *arena, const Profile *profile);

// Those that may meet the window. All others do not.
Stretches lanes_near(Stretches stretches, TimeRange window);

// How many of the points come no later than this.
size_t lanes_points_until(const Curve *curve, int64_t time_ns);

// The index of the first of the frames that ends later than this.
size_t lanes_frames_until(const Screen *screen, int64_t time_ns);
