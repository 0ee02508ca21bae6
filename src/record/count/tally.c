#include "record/count/tally.h"

#include "base/hash.h"
#include "record/count/tally_evidence.h"

#include <string.h>

FunctionId tally_function(Tally *tally, ObjectId object, uint64_t entry) {
  uint32_t *id = map_slot(&tally->functions, (MapKey){entry, object});
  if (*id == MAP_ABSENT)
    *id = (FunctionId)VEC_PUSH(&tally->profile->functions,
                               (Function){.address = entry, .object = object});
  return *id;
}

// Returns false if the entry went into an earlier one. `content` stands for its detail.
static bool add_entry(Tally *tally, TallyEntry entry, uint64_t content) {
  if (tally->is_merging) {
    MapKey key = {hash_word(hash_word(entry.place.address) + entry.kind) ^ content,
                  map_pack(entry.place.thread, entry.place.function)};
    uint32_t *id = map_slot(&tally->merged_entries, key);
    if (*id != MAP_ABSENT) {
      tally->entries.items[*id].count += entry.count;
      return false;
    }
    *id = (uint32_t)tally->entries.count;
  }
  VEC_PUSH(&tally->entries, entry);
  return true;
}

void tally_add_run(Tally *tally, TallyPlace start, const uint8_t *instructions, size_t length,
                   int64_t count) {
  size_t kept_at = tally->instructions.count;
  uint64_t content = tally->is_merging ? hash_str((Str){(const char *)instructions, length}) : 0;
  if (add_entry(tally, (TallyEntry){start, count, kept_at, length, TALLY_RUN}, content)) {
    VEC_RESERVE(&tally->instructions, kept_at + length);
    memcpy(tally->instructions.items + kept_at, instructions, length);
    tally->instructions.count += length;
  }
}

void tally_add_charge(Tally *tally, TallyPlace place, EventId event, int64_t count) {
  if (count)
    add_entry(tally, (TallyEntry){place, count, event, 0, TALLY_CHARGE}, hash_word(event));
}

void tally_add_jump(Tally *tally, TallyPlace from, uint64_t to, int64_t count) {
  add_entry(tally, (TallyEntry){from, count, to, 0, TALLY_JUMP}, to);
}

void tally_add_copy(Tally *tally, TallyPlace place, int64_t bytes) {
  add_entry(tally, (TallyEntry){place, bytes, 0, 0, TALLY_COPY}, 0);
}

void tally_add_call(Tally *tally, TallyPlace site, FunctionId callee, const CallCounts *counts) {
  MapKey key = {site.address ^ hash_word(site.thread), map_pack(site.function, callee)};
  uint32_t *id = map_slot(&tally->call_ids, key);
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&tally->calls, (TallyCall){.site = site, .callee = callee});
  VEC_RESIZE(&tally->call_values, tally->calls.count * tally->width);
  tally->calls.items[*id].count += counts->count;
  tally->calls.items[*id].recursive_count += counts->recursive_count;
  for (EventId event = 0; event < tally->width; event++)
    tally->call_values.items[*id * tally->width + event] += counts->inclusive[event];
}

CallCounts tally_call_counts(const Tally *tally, const TallyCall *call) {
  CallCounts counts = {.count = call->count, .recursive_count = call->recursive_count};
  memcpy(counts.inclusive, &tally->call_values.items[(call - tally->calls.items) * tally->width],
         tally->width * sizeof *counts.inclusive);
  return counts;
}

void tally_free(Tally *tally) {
  tally_evidence_free(tally->evidence);
  tally->evidence = NULL;
  VEC_FREE(&tally->entries);
  VEC_FREE(&tally->instructions);
  VEC_FREE(&tally->calls);
  VEC_FREE(&tally->call_values);
  map_free(&tally->functions);
  map_free(&tally->parts);
  map_free(&tally->threads);
  VEC_FREE(&tally->part_origins);
  map_free(&tally->merged_entries);
  map_free(&tally->call_ids);
  map_free(&tally->stack_ids);
  VEC_FREE(&tally->data);
  map_free(&tally->data_ids);
  map_free(&tally->data_costs);
}
