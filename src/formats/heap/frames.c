#include "formats/heap/frames.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>

void heap_frames_free(HeapFrames *frames) {
  map_free(&frames->home_ids);
  VEC_FREE(&frames->homes);
}

static bool is_source_file(Str path) {
  static const char *const endings[] = {".c", ".cc", ".cpp", ".cxx", ".C"};
  for (size_t i = 0; i < COUNT_OF(endings); i++)
    if (str_ends_with(path, str_from(endings[i])))
      return true;
  return false;
}

static FunctionHome *find_home(HeapFrames *frames, const NamedFrame *frame, StringId file) {
  MapKey key = {profile_intern(frames->profile, frame->name), frame->object};
  uint32_t *id = map_slot(&frames->home_ids, key);
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&frames->homes, (FunctionHome){.first_file = file});
  return &frames->homes.items[*id];
}

LocationId heap_frames_locate(HeapFrames *frames, LocationId outer, NamedFrame frame,
                              uint64_t address) {
  Profile *profile = frames->profile;
  char spelled[sizeof "0xffffffffffffffff"];
  if (!frame.name.size) {
    snprintf(spelled, sizeof spelled, "0x%" PRIx64, address);
    frame.name = str_from(spelled);
  }
  frame.defined_file = frame.file;
  if (frame.is_inlined)
    return stack_rows_locate(frames->rows, outer, &frame);

  StringId file = frame.file.size ? profile_intern(profile, frame.file) : STRING_EMPTY;
  FunctionHome *home = find_home(frames, &frame, file);
  bool is_source = is_source_file(frame.file);
  if (is_source && !home->source_file)
    home->source_file = file;
  if (!is_source || file == home->source_file)
    frame.defined_file = profile_string(profile, home->first_file);
  LocationId location = stack_rows_locate(frames->rows, outer, &frame);
  Function *function = &profile->functions.items[profile->locations.items[location].function];
  if (is_source || !function->file)
    function->file = file;
  return location;
}
