#include "model/lookups.h"

#include "base/map.h"

const Source *profile_find_source(const Profile *profile, StringId file) {
  VEC_EACH (source, &profile->sources)
    if (source->file == file)
      return source;
  return NULL;
}

size_t profile_count_processes(const Profile *profile) {
  AUTO_MAP Map seen = {0};
  VEC_EACH (part, &profile->parts)
    map_slot(&seen, (MapKey){part->process_id, 0});
  return seen.count;
}
