#include "translator/guest/functions.h"

#include "base/time_units.h"
#include "translator/data/storage.h"
#include "translator/host/system.h"
#include "translator/host/table.h"

#include <time.h>

typedef struct {
  JournalFunction described;
  Function function;
} Kept;

Function *functions;

static Kept *kept;
static uint32_t kept_count;
static Table by_entry;

void functions_init(void) {
  functions = system_reserve(FUNCTION_LIMIT * sizeof *functions);
}

static void stamp(JournalFunction *function) {
  struct timespec now = {0};
  SYSTEM_CALL(SYS_clock_gettime, CLOCK_MONOTONIC, WORD(&now));
  function->first_run_ns = now.tv_sec * NS_PER_S + now.tv_nsec;
  function->first_run_ticks = __builtin_ia32_rdtsc();
}

static FunctionId add(JournalFunction described, Function function) {
  function.depth = journal_new_slots(1);
  described.events_at_entry = journal_new_slots(journal_event_count());
  FunctionId id = journal_add_function(described);
  functions[id] = function;
  table_set(&by_entry, described.entry, function.image, id);
  return id;
}

static FunctionId add_new(uint64_t entry, ImageId image_id) {
  const Image *image = image_get(image_id);
  JournalFunction described = {.entry = entry, .bias = image->bias, .object = image->object};
  if (image_id == IMAGE_GENERATED)
    stamp(&described);
  return add(described, (Function){.image = image_id, .role = storage_role(image_id, entry)});
}

static FunctionId intern(uint64_t entry, ImageId image_id) {
  FunctionId id = table_get(&by_entry, entry, image_id);
  return id ? id : add_new(entry, image_id);
}

FunctionId functions_replace(FunctionId old) {
  return add_new(journal->functions[old].entry, functions[old].image);
}

FunctionId functions_keep(FunctionId id) {
  if (id != NO_FUNCTION && !functions[id].kept_as) {
    kept = kept_count ? kept : system_reserve(FUNCTION_LIMIT * sizeof *kept);
    kept[kept_count++] = (Kept){journal->functions[id], functions[id]};
    functions[id].kept_as = kept_count;
  }
  return functions[id].kept_as;
}

void functions_restart(void) {
  table_clear(&by_entry);
  for (uint32_t i = 0; i < kept_count; i++)
    add(kept[i].described, kept[i].function);
  if (kept_count)
    system_release(kept, FUNCTION_LIMIT * sizeof *kept);
  kept_count = 0;
}

static const Bounds *first_ending_after(const Image *image, uint64_t address) {
  // Most questions are about the function of the one before.
  static const Bounds *recent;
  const Bounds *low = image->bounds;
  const Bounds *end = low + image->bounds_count;
  if (recent && recent >= low && recent < end && recent->start <= address && address < recent->end)
    return recent;
  for (const Bounds *high = end; low < high;) {
    const Bounds *middle = low + (high - low) / 2;
    if (middle->end > address)
      high = middle;
    else
      low = middle + 1;
  }
  return recent = low < end ? low : NULL;
}

Place place_of(uint64_t address, FunctionId from) {
  Place place = {.region = regions_find(address), .function = from};
  ImageId image_id = place.region ? place.region->image : IMAGE_GENERATED;
  const Image *image = image_get(image_id);
  place.end = place.region ? place.region->end : address;

  const Bounds *bounds = first_ending_after(image, address - image->bias);
  if (bounds) {
    place.is_bounded = bounds->start + image->bias <= address;
    place.is_stubs = place.is_bounded && bounds->is_stubs;
    uint64_t end = (place.is_bounded ? bounds->end : bounds->start) + image->bias;
    if (end < place.end)
      place.end = end;
    if (place.is_bounded && !place.is_stubs) {
      place.function = intern(bounds->entry + image->bias, image_id);
      functions[place.function].watches = (uint8_t)(bounds->watches & ~BOUNDS_SKIPPED);
      functions[place.function].is_skipped = bounds->watches & BOUNDS_SKIPPED;
    }
  }
  bool is_foreign = place.region && functions[from].image != image_id;
  bool is_generated_entry = image_id == IMAGE_GENERATED &&
                            address != journal->functions[from].entry &&
                            table_get(&by_entry, address, image_id);
  if (!place.is_bounded && (from == NO_FUNCTION || is_foreign || is_generated_entry))
    place.function = intern(address, image_id);
  return place;
}

FunctionId function_at(uint64_t address, FunctionId from) {
  Place place = place_of(address, from);
  return place.function ? place.function : intern(address, place.region->image);
}
