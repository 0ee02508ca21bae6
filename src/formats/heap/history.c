#include "formats/heap/history.h"

void heap_history_free(HeapHistory *history) {
  VEC_EACH (kept, &history->kept)
    VEC_FREE(&kept->holdings);
  VEC_FREE(&history->kept);
}

static void halve(HeapHistory *history) {
  KeptMoment *kept = history->kept.items;
  for (size_t i = 0; i < history->kept.count; i += 2) {
    VEC_FREE(&kept[i + 1].holdings);
    kept[i / 2] = kept[i];
  }
  history->kept.count /= 2;
  history->halvings++;
}

void heap_history_add(HeapHistory *history, Moment moment, Holdings holdings) {
  if (history->kept.count == history->most)
    halve(history);
  VEC_PUSH(&history->kept, (KeptMoment){moment, holdings, history->offered});
}

static void store(Profile *profile, const KeptMoment *kept) {
  MomentId id = (MomentId)VEC_PUSH(&profile->moments, kept->moment);
  VEC_EACH (holding, &kept->holdings) {
    holding->moment = id;
    VEC_PUSH(&profile->holdings, *holding);
  }
}

void heap_history_store(HeapHistory *history, KeptMoment peak, bool is_offered, Profile *profile) {
  const KeptMoment *kept = history->kept.items;
  size_t at = 0;
  for (; at < history->kept.count && kept[at].order <= peak.order; at++)
    if (!is_offered || kept[at].order != peak.order)
      store(profile, &kept[at]);
  peak.moment.flags |= MOMENT_IS_PEAK;
  store(profile, &peak);
  for (; at < history->kept.count; at++)
    store(profile, &kept[at]);
  heap_history_free(history);
}
