// Names for the places in a scope's source: its lines, the calls inlined at them, the lines of
// those, and so on. A name depends only on the way to the place, so it holds whatever the choice
// of threads or events, and the same in every copy of an inlined function.
#pragma once
#include "analysis/measure.h"
#include "query/scope.h"

// A hash. Costs are never summed by it, so a collision could only misplace a cursor.
typedef uint64_t PlaceId;
enum { PLACE_ROOT = 0 };

typedef VEC(PlaceId) PlaceIds;
typedef VEC(Frame) Frames;

PlaceId place_within(PlaceId parent, uint64_t step);
PlaceId place_of_line(PlaceId parent, StringId file, uint32_t line);
PlaceId place_of_inlined(PlaceId line, const Inline *call);

// Sets `frames` to those from `own`, a frame of the scope, in to `innermost`.
void places_frames(const Profile *profile, Frame own, Frame innermost, Frames *frames);

// Sets `path` to the places on the way through `frames`: lines and inlined calls by turns.
void places_path(const Profile *profile, const Frames *frames, PlaceIds *path);

// Sets `path` to the shortest way to a line that has cost, and of those to a costly one.
// It is left alone if there is none.
void places_find_line(const Scope *scope, const Measure *measure, Str file, size_t line,
                      PlaceIds *path);
