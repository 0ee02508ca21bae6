#include "record/count/tally_evidence.h"

#include "analysis/findings/own_place.h"
#include "record/count/phases.h"

void tally_evidence_renumber(TallyEvidence *evidence, const ThreadId *threads) {
  if (!evidence)
    return;
  VEC_EACH (scan, &evidence->scans)
    scan->thread = threads[scan->thread];
  VEC_EACH (transfer, &evidence->transfers)
    transfer->row.thread = threads[transfer->row.thread];
}

// The innermost place that is the user's, or else the system call.
static LocationId transfer_site(const Addresses *addresses, const OwnPlaces *own,
                                const TallyTransfer *transfer) {
  for (size_t i = 0; i <= TRANSFER_DEPTH; i++) {
    LocationId site =
        addresses_find(addresses, transfer->chain[i].function, transfer->chain[i].address);
    OwnPlace place;
    if (site && own_place_at(own, site, &place))
      return site;
  }
  return addresses_find(addresses, transfer->chain[0].function, transfer->chain[0].address);
}

static void write_transfers(const TallyEvidence *evidence, const Addresses *addresses, Arena *arena,
                            Profile *profile) {
  OwnPlaces own = own_places_new(arena, profile);
  VEC_EACH (transfer, &evidence->transfers) {
    Transfer row = transfer->row;
    row.site = transfer_site(addresses, &own, transfer);
    // A zero discards threads.
    if (row.thread < profile->threads.count)
      VEC_PUSH(&profile->transfers, row);
  }
}

void tally_evidence_write(const TallyEvidence *evidence, Profile *profile) {
  if (!evidence || (!evidence->scans.count && !evidence->transfers.count))
    return;
  Arena arena = {0};
  Addresses addresses = addresses_new(&arena, profile);
  phases_write(evidence, &addresses, profile);
  if (evidence->transfers.count)
    write_transfers(evidence, &addresses, &arena, profile);
  arena_free(&arena);
}

void tally_evidence_free(TallyEvidence *evidence) {
  if (!evidence)
    return;
  VEC_EACH (scan, &evidence->scans) {
    VEC_FREE(&scan->moments);
    VEC_FREE(&scan->passages);
    VEC_FREE(&scan->calls);
  }
  VEC_FREE(&evidence->scans);
  VEC_FREE(&evidence->transfers);
  free(evidence);
}
