#include "query/places.h"

#include "base/hash.h"

PlaceId place_within(PlaceId parent, uint64_t step) {
  enum { PLACE_BITS = 40, HALF_BITS = 32 }; // Few enough for a path of them to fit in an address.
  uint64_t mixed = ((parent + 1) * GOLDEN_RATIO ^ step) * GOLDEN_RATIO;
  return (mixed ^ mixed >> HALF_BITS) * GOLDEN_RATIO >> (2 * HALF_BITS - PLACE_BITS);
}

PlaceId place_of_line(PlaceId parent, StringId file, uint32_t line) {
  return place_within(parent, line ? map_pack(file, line) : 0);
}

PlaceId place_of_inlined(PlaceId line, const Inline *call) {
  return place_of_line(place_within(line, call->name), call->file, call->line);
}

void places_frames(const Profile *profile, Frame own, Frame innermost, Frames *frames) {
  frames->count = 0;
  do
    VEC_PUSH(frames, innermost);
  while (innermost.inlined != own.inlined && frame_step_out(profile, &innermost));
  for (Frame *low = frames->items, *high = low + frames->count - 1; low < high; low++, high--) {
    Frame inner = *low;
    *low = *high;
    *high = inner;
  }
}

void places_path(const Profile *profile, const Frames *frames, PlaceIds *path) {
  path->count = 0;
  PlaceId place = PLACE_ROOT;
  VEC_EACH (frame, frames) {
    if (frame != frames->items) {
      place = place_of_inlined(place, &profile->inlines.items[frame->inlined]);
      VEC_PUSH(path, place);
    }
    place = place_of_line(place, frame->file, frame->line);
    VEC_PUSH(path, place);
  }
}

void places_find_line(const Scope *scope, const Measure *measure, Str file, size_t line,
                      PlaceIds *path) {
  const Profile *profile = scope->graph->profile;
  AUTO_VEC Frames frames = {0};
  size_t best_depth = SIZE_MAX;
  int64_t best_cost = 0;
  EACH_ROW_OF (row, &graph_index(scope->graph)->costs, scope->hosts) {
    const Location *location = &profile->locations.items[profile->costs.items[*row].location];
    Placement placement;
    if (!scope_place(scope, location, &placement))
      continue;
    places_frames(profile, placement.frame, frame_innermost(profile, location), &frames);
    for (size_t depth = 0; depth < frames.count && depth <= best_depth; depth++) {
      Frame frame = frames.items[depth];
      if (frame.line != line || !str_equal(profile_string(profile, frame.file), file))
        continue;
      int64_t cost = measure_value(measure, profile_cost_values(profile, *row));
      if (depth < best_depth || cost > best_cost) {
        best_depth = depth;
        best_cost = cost;
        frames.count = depth + 1;
        places_path(profile, &frames, path);
      }
    }
  }
}
