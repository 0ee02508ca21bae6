#include "record/count/addresses.h"

Addresses addresses_new(Arena *arena, const Profile *profile) {
  Addresses addresses = {profile, arena_new(arena, profile->functions.count, sizeof(LocationId)),
                         arena_new(arena, profile->functions.count, sizeof(LocationId))};
  const Location *locations = profile->locations.items;
  for (LocationId id = 1; id < profile->locations.count; id++) {
    FunctionId function = locations[id].function;
    if (!addresses.starts[function])
      addresses.starts[function] = id;
    else if (addresses.ends[function] != id || locations[id].address < locations[id - 1].address)
      continue;
    addresses.ends[function] = id + 1;
  }
  return addresses;
}

LocationId addresses_find(const Addresses *addresses, FunctionId function, uint64_t address) {
  const Location *locations = addresses->profile->locations.items;
  for (LocationId low = addresses->starts[function], high = addresses->ends[function];
       low < high;) {
    LocationId middle = low + (high - low) / 2;
    if (locations[middle].address == address)
      return middle;
    if (locations[middle].address < address)
      low = middle + 1;
    else
      high = middle;
  }
  return LOCATION_UNKNOWN;
}
