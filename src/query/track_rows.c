#include "query/track_rows.h"

#include "base/time_units.h"

#include <math.h>

typedef struct {
  const TrackPoint *latest;
  double area, known_ns, highest;
} Sum;

static void hold_until(Sum *sum, double time_ns) {
  if (!sum->latest || isnan(sum->latest->value))
    return;
  double length_ns = fmax(0, time_ns - (double)sum->latest->time_ns);
  sum->area += sum->latest->value * length_ns;
  sum->known_ns += length_ns;
}

static int compare_points(const void *left, const void *right) {
  const TrackPoint *a = left, *b = right;
  return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

// A range leaves out the point that follows it, so there the last level holds to its end.
TrackRows track_rows(const View *view) {
  const Profile *profile = &view->profile;
  AUTO_ARENA Arena arena = {0};
  AUTO_VEC VEC(TrackPoint) points = {0};
  VEC_EACH (point, &profile->track_points)
    VEC_PUSH(&points, *point);
  VEC_SORT(&points, compare_points);
  Sum *sums = arena_new(&arena, profile->tracks.count, sizeof *sums);
  VEC_EACH (point, &points) {
    Sum *sum = &sums[point->track];
    hold_until(sum, (double)point->time_ns);
    sum->highest = sum->latest ? fmax(sum->highest, point->value) : point->value;
    sum->latest = point;
  }
  TrackRows rows = {0};
  double view_end_ns = points.count && view->range.end_ns
                           ? (double)time_range_of_profile(profile).end_ns
                           : -INFINITY;
  for (TrackId id = 0; id < profile->tracks.count; id++) {
    Sum *sum = &sums[id];
    if (!sum->latest || isnan(sum->highest))
      continue;
    const Track *track = &profile->tracks.items[id];
    hold_until(sum, view_end_ns);
    Str unit = profile_string(profile, track->unit);
    VEC_PUSH(&rows,
             (TrackRow){profile_string(profile, track->name),
                        profile_string(profile, track->series), unit,
                        sum->known_ns > 0 ? sum->area / sum->known_ns : sum->highest, sum->highest,
                        str_equal(unit, STR("W")) ? sum->area / NS_PER_S : NAN});
  }
  return rows;
}

void track_write_level(Json *json, double level) {
  enum { DECIMALS = 3, SCALE = 1000 };
  const double greatest = 0x1p52;
  if (!(fabs(level) < greatest))
    json_null(json);
  else if (level == floor(level))
    json_integer(json, (int64_t)level);
  else
    json_decimal(json, llround(level * SCALE), DECIMALS);
}

void track_rows_write(Json *json, const View *view) {
  AUTO_VEC TrackRows rows = track_rows(view);
  if (!rows.count)
    return;
  json_begin_array(json_key(json, "tracks"));
  VEC_EACH (row, &rows) {
    json_begin_object(json);
    json_string(json_key(json, "name"), row->name);
    json_string(json_key(json, "series"), row->series);
    json_string(json_key(json, "unit"), row->unit);
    track_write_level(json_key(json, "mean"), row->mean);
    track_write_level(json_key(json, "highest"), row->highest);
    if (!isnan(row->joules))
      track_write_level(json_key(json, "joules"), row->joules);
    json_end_object(json);
  }
  json_end_array(json);
}
