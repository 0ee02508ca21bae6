#include "record/count/harvest_evidence.h"

#include "base/memory.h"
#include "record/count/tally_evidence.h"

enum { FEWEST_TRANSFERS = 64, MOST_BYTES = 32 * MEBIBYTE };

typedef struct {
  Harvest *harvest;
  Counters *counters;
  const Journal *journal;
  const Evidence *noted;
  uint32_t note_count;
  int64_t *returns; // By call: how many of its returns went on along an edge.
} Reader;

static const JournalBlock *block_of(const Reader *reader, uint32_t id) {
  return &reader->journal
              ->blocks[counters_check(reader->counters, id, reader->counters->block_count)];
}

// Generated code gets no function, as its names come too late.
static CodePlace place_of(const Reader *reader, uint32_t function, uint64_t address) {
  function = counters_check(reader->counters, function, reader->counters->function_count);
  const JournalFunction *described = &reader->journal->functions[function];
  CodePlace place = {FUNCTION_UNKNOWN, address - described->bias};
  if (described->object != OBJECT_GENERATED)
    place.function = harvest_function(reader->harvest, function);
  return place;
}

static void add_passage(const Reader *reader, TallyScan *scan, uint32_t id, int64_t count) {
  const JournalExit *exit =
      &reader->journal->exits[counters_check(reader->counters, id, reader->counters->exit_count)];
  const JournalBlock *from = block_of(reader, exit->block), *to = block_of(reader, exit->to_block);
  if (!exit->executed)
    return;
  uint64_t start = place_of(reader, from->function, from->address).address;
  uint64_t bias = from->address - start;
  Passage passage = {start, start, exit->to_block && !to->charged_to ? to->address - bias : 0,
                     count};
  uint32_t first =
      counters_check(reader->counters, from->first_instruction, INSTRUCTION_LIMIT - UINT8_MAX);
  for (uint32_t i = 0; i + 1 < exit->executed; i++)
    passage.last += reader->journal->instructions[first + i] & INSTRUCTION_LENGTH_MASK;
  if (from->charged_to)
    passage = (Passage){0, from->charged_to - bias, passage.next, count};
  VEC_PUSH(&scan->passages, passage);
}

static void add_call(const Reader *reader, TallyScan *scan, NotedCall noted) {
  noted.call = counters_check(reader->counters, noted.call, reader->counters->call_count);
  const JournalCall *call = &reader->journal->calls[noted.call];
  VEC_PUSH(&scan->calls, (MomentCall){noted, (uint32_t)scan->moments.count,
                                      place_of(reader, call->caller, call->site),
                                      place_of(reader, call->callee, 0).function});
}

static void add_note(const Reader *reader, TallyScan *scan, const Note *note) {
  const Evidence *noted = reader->noted;
  Note before = note == noted->notes ? (Note){0} : note[-1];
  uint32_t calls_end = counters_check(reader->counters, note->calls_end, NOTED_CALL_LIMIT + 1);
  uint32_t exits_end = counters_check(reader->counters, note->exits_end, NOTED_EXIT_LIMIT + 1);
  for (uint32_t i = before.calls_end; i < calls_end; i++)
    add_call(reader, scan, noted->calls[i]);
  for (uint32_t i = before.exits_end; i < exits_end; i++)
    add_passage(reader, scan, noted->exits[i].exit, (int64_t)noted->exits[i].count);
  ScanMoment moment = {.count = note->count, .passages_end = scan->passages.count};
  memcpy(moment.sightings, note->sightings, sizeof moment.sightings);
  VEC_PUSH(&scan->moments, moment);
}

static NotedCall call_at_end(Reader *reader, uint32_t id) {
  Counters *counters = reader->counters;
  if (!reader->returns) {
    reader->returns = memory_new(counters->call_count, sizeof *reader->returns);
    for (uint32_t exit = 1; exit < counters->exit_count; exit++)
      reader->returns[counters_check(counters, reader->journal->exits[exit].call,
                                     counters->call_count)] += counters->exit_counts[exit];
  }
  Slot slot = reader->journal->calls[id].slot;
  return (NotedCall){counters_get(counters, slot + CALL_COUNT) + reader->returns[id] -
                         counters_get(counters, slot + CALL_RECURSIVE),
                     counters_get(counters, slot + CALL_INCLUSIVE), id};
}

static void add_end(Reader *reader, TallyScan *scan, const Note *note) {
  Counters *counters = reader->counters;
  AUTO_MAP Map seen = {0};
  for (size_t i = 0, count = scan->calls.count; i < count; i++) {
    uint32_t id = scan->calls.items[i].noted.call, *is_seen = map_slot(&seen, (MapKey){id, 0});
    if (*is_seen == MAP_ABSENT)
      add_call(reader, scan, call_at_end(reader, id));
    *is_seen = true;
  }
  uint32_t function = block_of(reader, note->block)->function;
  for (uint32_t id = 1; id < counters->exit_count; id++)
    if (counters->exit_counts[id] &&
        block_of(reader, reader->journal->exits[id].block)->function == function)
      add_passage(reader, scan, id, counters->exit_counts[id]);
  VEC_PUSH(&scan->moments, (ScanMoment){.count = (uint64_t)counters_get(counters, note->slot),
                                        .passages_end = scan->passages.count});
}

// `last` is the edge's last note, which knows best what a round costs.
static void add_scan(Reader *reader, TallyEvidence *evidence, const Note *last) {
  const JournalBlock *block = block_of(reader, last->block);
  TallyScan scan = {
      .thread = reader->harvest->thread,
      .head = place_of(reader, block->function, block->address),
      .cost = (int64_t)((uint64_t)counters_get(reader->counters, last->slot) * last->round_cost)};
  if (!scan.head.function || scan.cost < reader->harvest->total / LEAST_PART_OF_SCAN)
    return;
  for (const Note *note = reader->noted->notes; note <= last; note++)
    if (note->slot == last->slot)
      add_note(reader, &scan, note);
  add_end(reader, &scan, last);
  evidence->size += scan.moments.count * sizeof(ScanMoment) +
                    scan.passages.count * sizeof(Passage) + scan.calls.count * sizeof(MomentCall);
  VEC_PUSH(&evidence->scans, scan);
}

static void add_scans(Reader *reader, TallyEvidence *evidence) {
  AUTO_MAP Map seen = {0};
  for (uint32_t i = reader->note_count; i-- && evidence->size < MOST_BYTES;) {
    uint32_t *is_seen = map_slot(&seen, (MapKey){reader->noted->notes[i].slot, 0});
    if (*is_seen == MAP_ABSENT)
      add_scan(reader, evidence, &reader->noted->notes[i]);
    *is_seen = true;
  }
}

static void add_transfer(const Reader *reader, TallyEvidence *evidence,
                         const NotedTransfer *noted) {
  TallyTransfer transfer = {.row = {.count = noted->count,
                                    .small_count = noted->small_count,
                                    .bytes = noted->bytes,
                                    .thread = reader->harvest->thread,
                                    .flags = noted->is_write ? TRANSFER_IS_WRITE : 0},
                            .chain = {place_of(reader, noted->function, noted->address)}};
  for (size_t i = 0; i < TRANSFER_DEPTH; i++) {
    const JournalCall *call = &reader->journal->calls[counters_check(
        reader->counters, noted->calls[i], reader->counters->call_count)];
    transfer.chain[i + 1] = place_of(reader, call->caller, call->site);
  }
  evidence->size += sizeof transfer;
  VEC_PUSH(&evidence->transfers, transfer);
}

static void add_transfers(const Reader *reader, TallyEvidence *evidence) {
  const NotedTransfer *rows = reader->noted->transfers;
  uint32_t count =
      counters_check(reader->counters, reader->noted->transfer_count, NOTED_TRANSFER_LIMIT + 1);
  uint64_t calls = 0;
  for (uint32_t i = 0; i < count; i++)
    calls += (uint64_t)rows[i].count;
  for (uint32_t i = 0; i < count && calls >= FEWEST_TRANSFERS && evidence->size < MOST_BYTES; i++)
    if (rows[i].count > 0)
      add_transfer(reader, evidence, &rows[i]);
}

void harvest_evidence(Harvest *harvest) {
  Counters *counters = harvest->counters;
  Tally *tally = &harvest->recording->tally;
  if (!tally->evidence)
    tally->evidence = memory_new(1, sizeof *tally->evidence);
  tally->evidence->total += harvest->total;
  const Evidence *noted = AREA_EVIDENCE(counters->area);
  Reader reader = {harvest,
                   counters,
                   harvest->journal,
                   noted,
                   counters_check(counters, noted->note_count, NOTE_LIMIT + 1),
                   NULL};
  add_scans(&reader, tally->evidence);
  add_transfers(&reader, tally->evidence);
  free(reader.returns);
}
