#include "query/lane_columns.h"

#include <math.h>

// The outermost call is this high, so that it shows beside a deep one.
static const double LEAST_CALL_HEIGHT = 0.25;

// What rounding leaves of sums that cancel.
static const double NOISE = 1e-9;

typedef struct {
  TimeRange window;
  size_t width;
  double columns_per_ns;
  // By state and column: the change in height from the column before. A stretch changes at most
  // four, so its length costs nothing.
  double *steps[STATE_COUNT];
  Arena arena;
} Painter;

static Painter painter_new(TimeRange window, size_t width) {
  return (Painter){window, width,
                   .columns_per_ns = (double)width / (double)time_range_length_ns(window)};
}

// In columns, for a time within the window.
static double place_of(const Painter *painter, int64_t time_ns) {
  double after_ns = (double)time_range_length_ns((TimeRange){painter->window.start_ns, time_ns});
  return fmin(after_ns * painter->columns_per_ns, (double)painter->width);
}

static size_t column_of(const Painter *painter, int64_t time_ns) {
  size_t column = (size_t)place_of(painter, time_ns);
  return column < painter->width ? column : painter->width - 1;
}

static void step_at(double *steps, double place, double height) {
  size_t column = (size_t)place;
  double missed = place - (double)column;
  steps[column] += height * (1 - missed);
  steps[column + 1] += height * missed;
}

static void paint(Painter *painter, ThreadState state, double left, double right, double height) {
  if (!painter->steps[state])
    painter->steps[state] = arena_new(&painter->arena, painter->width + 2, sizeof(double));
  step_at(painter->steps[state], left, height);
  step_at(painter->steps[state], right, -height);
}

// An instant fills its column.
static void paint_lane(Painter *painter, const Lane *lane, bool is_summed) {
  Stretches near = lanes_near(lane->states, painter->window);
  size_t filled = SIZE_MAX;
  for (size_t i = 0; i < near.count; i++) {
    const Stretch *stretch = &near.items[i];
    if ((is_summed && stretch->state > STATE_RUNNABLE) ||
        !time_range_meets(painter->window, stretch->time))
      continue;
    TimeRange part = time_range_clip(painter->window, stretch->time);
    double height = 1;
    if (stretch->depth && !is_summed)
      height = LEAST_CALL_HEIGHT + (1 - LEAST_CALL_HEIGHT) * stretch->depth / lane->most_depth;
    if (part.start_ns < part.end_ns) {
      paint(painter, stretch->state, place_of(painter, part.start_ns),
            place_of(painter, part.end_ns), height);
    } else if (column_of(painter, part.start_ns) != filled) {
      filled = column_of(painter, part.start_ns);
      paint(painter, stretch->state, (double)filled, (double)filled + 1, height);
    }
  }
}

// Turns the steps into heights, and returns their sum in each column.
static const double *add_up(Painter *painter) {
  double *sums = arena_new(&painter->arena, painter->width, sizeof *sums);
  for (ThreadState state = 0; state < STATE_COUNT; state++) {
    double *heights = painter->steps[state], height = 0;
    for (size_t column = 0; heights && column < painter->width; column++) {
      height += heights[column];
      heights[column] = height > NOISE ? height : 0;
      sums[column] += heights[column];
    }
  }
  return sums;
}

// Rounded up, so that a short burst shows however long the column is.
static uint8_t level_of(double share) {
  return (uint8_t)fmax(0, fmin(ceil(share * COLUMN_LEVELS - NOISE), COLUMN_LEVELS));
}

Columns lane_columns_of_states(Arena *arena, const LaneRow *row, TimeRange window, size_t width) {
  Painter painter = painter_new(window, width);
  bool is_summed = row->kind != LANE_ROW_THREAD;
  for (size_t i = 0; i < row->lane_count; i++)
    paint_lane(&painter, &row->lanes[i], is_summed);
  const double *sums = add_up(&painter);
  Columns columns = {.peak = 1};
  for (size_t column = 0; column < width; column++)
    columns.peak = fmax(columns.peak, fmin(ceil(sums[column] - NOISE), (double)row->lane_count));

  double *below = arena_new(&painter.arena, width, sizeof *below);
  for (ThreadState state = 0; state < STATE_COUNT; state++) {
    if (!painter.steps[state])
      continue;
    columns.levels[state] = arena_new(arena, width, sizeof(uint8_t));
    for (size_t column = 0; column < width; column++) {
      double above =
          below[column] + painter.steps[state][column] / fmax(columns.peak, sums[column]);
      columns.levels[state][column] = level_of(above) - level_of(below[column]);
      below[column] = above;
    }
  }
  arena_free(&painter.arena);
  return columns;
}

uint8_t *lane_columns_of_curve(Arena *arena, const Curve *curve, TimeRange window, size_t width) {
  Painter painter = painter_new(window, width);
  uint8_t *levels = arena_new(arena, width, sizeof *levels);
  size_t first = lanes_points_until(curve, window.start_ns);
  // Halves, since the whole scale may be too large for a double.
  double scale = curve->highest / 2 - curve->lowest / 2;
  for (size_t i = first ? first - 1 : 0;
       i < curve->count && curve->points[i].time_ns < window.end_ns; i++) {
    const TrackPoint *point = &curve->points[i];
    if (isnan(point->value))
      continue;
    int64_t end_ns = i + 1 < curve->count ? point[1].time_ns : window.end_ns;
    TimeRange part = time_range_clip(window, (TimeRange){point->time_ns, end_ns});
    uint8_t level = scale > 0 ? level_of((point->value / 2 - curve->lowest / 2) / scale) : 0;
    size_t column = column_of(&painter, part.start_ns);
    size_t end = (size_t)ceil(place_of(&painter, part.end_ns) - NOISE);
    do
      levels[column] = level > levels[column] ? level : levels[column];
    while (++column < end);
  }
  return levels;
}

FrameColumns lane_columns_of_frames(Arena *arena, const Screen *screen, int64_t budget_ns,
                                    TimeRange window, size_t width) {
  enum { MEDIAN = 50, LEAST_WIDTH_FOR_GAP = 4 };
  Painter painter = painter_new(window, width);
  int64_t scale_ns = value_max(budget_ns, screen_percentile_ns(screen, MEDIAN));
  FrameColumns columns = {
      arena_new(arena, width, 1), arena_new(arena, width, 1),
      value_max(1, value_min(screen->slowest[0]->duration_ns, value_sum(scale_ns, scale_ns)))};
  for (size_t i = lanes_frames_until(screen, window.start_ns);
       i < screen->count && screen->frames[i].start_ns < window.end_ns; i++) {
    const ScreenFrame *frame = &screen->frames[i];
    TimeRange part =
        time_range_clip(window, time_range_lasting(frame->start_ns, frame->duration_ns));
    uint8_t level = level_of(fmin(1, (double)frame->duration_ns / (double)columns.highest_ns));
    uint8_t *levels = frame->duration_ns > budget_ns ? columns.late : columns.timely;
    size_t column = column_of(&painter, part.start_ns), end = column_of(&painter, part.end_ns);
    end -= end >= column + LEAST_WIDTH_FOR_GAP;
    do
      levels[column] = level > levels[column] ? level : levels[column];
    while (++column < end);
  }
  for (size_t column = 0; column < width; column++)
    columns.timely[column] = columns.late[column] ? 0 : columns.timely[column];
  return columns;
}
