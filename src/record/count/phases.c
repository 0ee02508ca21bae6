#include "record/count/phases.h"

#include "base/map.h"
#include "record/count/scan_traits.h"

// A mean needs some runs to rest on.
enum { FEWEST_IN_PHASE = 8, FEWEST_IN_SERIES = 64 };

// A loop's exits and iterations, or a call's returns and instructions, up to a moment.
typedef struct {
  int64_t times, amount;
  const ScanMoment *moment;
} Point;

typedef struct {
  Profile *profile;
  const Addresses *addresses;
  const Graph *graph;
  LoopFinder *loops;
  const Loop *loop;
  Map members;        // The loop's instructions, by address.
  VEC(uint64_t) ends; // Those of them that the next instruction does not follow into the loop.
  Phase model;        // What the series' rows have in common.
  VEC(Point) points;
} Writer;

static bool is_inside(const Writer *writer, uint64_t address) {
  return map_get(&writer->members, (MapKey){address, 0}) != MAP_ABSENT;
}

static void follow_passage(const Writer *writer, const Passage *passage, Point *point) {
  if (passage->next && is_inside(writer, passage->last) && !is_inside(writer, passage->next))
    point->times += passage->count;
  if (!passage->first)
    return;
  uint64_t header = writer->profile->locations.items[writer->loop->header].address;
  if (passage->first <= header && header <= passage->last)
    point->amount += passage->count;
  VEC_EACH (end, &writer->ends)
    if (passage->first <= *end && *end < passage->last)
      point->times += passage->count;
}

// Two walks down a matrix that are not a whole number of rows apart are in different columns. A
// stride may hold several unrolled rounds.
static bool is_other_column(Sighting early, Sighting late, uint64_t distance) {
  enum { SHORTEST_STRIDE = 2048, MOST_ROUNDS = 16 };
  uint64_t rounds = (late.stride | MOST_ROUNDS) & -(late.stride | MOST_ROUNDS);
  return early.stride == late.stride && late.stride >= SHORTEST_STRIDE &&
         distance % (late.stride / rounds);
}

// Runs over fresh data move on by a whole length each, and a phase has several. Runs over the same
// data stay within one length.
static uint32_t compare_data(Point from, Point to) {
  enum { LENGTHS = 2 };
  if (!from.moment || to.times - from.times < FEWEST_IN_PHASE)
    return 0;
  double length = (double)(to.moment->count - from.moment->count) / (double)(to.times - from.times);
  uint32_t verdict = 0;
  for (size_t i = 0; i < MOST_SIGHTINGS; i++) {
    Sighting early = from.moment->sightings[i], late = to.moment->sightings[i];
    if (!early.stride || !late.stride || early.access != late.access)
      continue;
    uint64_t distance =
        late.address > early.address ? late.address - early.address : early.address - late.address;
    if ((double)distance > LENGTHS * length * (double)late.stride ||
        is_other_column(early, late, distance))
      return PHASE_HAS_OTHER_DATA;
    verdict = PHASE_HAS_SAME_DATA;
  }
  return verdict;
}

static void write_series(Writer *writer) {
  Point from = {0}, sighted = {0}, end = writer->points.items[writer->points.count - 1];
  uint32_t verdict = 0;
  VEC_EACH (to, &writer->points) {
    if (to->times && to->moment->sightings[0].stride) {
      uint32_t latest = compare_data(sighted, *to);
      verdict = latest ? latest : verdict;
      sighted = !sighted.moment || to->times - sighted.times >= FEWEST_IN_PHASE ? *to : sighted;
    }
    bool is_last = to == &writer->points.items[writer->points.count - 1];
    if (end.times < FEWEST_IN_SERIES || to->times - from.times < FEWEST_IN_PHASE ||
        to->amount <= from.amount || (!is_last && end.times - to->times < FEWEST_IN_PHASE))
      continue;
    Phase phase = writer->model;
    phase.times = to->times - from.times;
    phase.amount = to->amount - from.amount;
    phase.flags |= verdict | (from.moment ? 0 : PHASE_IS_FIRST);
    VEC_PUSH(&writer->profile->phases, phase);
    from = *to;
    verdict = 0;
  }
  writer->points.count = 0;
}

static void write_loop(Writer *writer, const TallyScan *scan) {
  size_t at = 0;
  VEC_EACH (moment, &scan->moments) {
    Point point = {.moment = moment};
    for (; at < moment->passages_end; at++)
      follow_passage(writer, &scan->passages.items[at], &point);
    VEC_PUSH(&writer->points, point);
  }
  writer->model.location = writer->loop->header;
  write_series(writer);
}

// Each call has a row at the last moment.
static void write_calls(Writer *writer, const TallyScan *scan) {
  VEC_EACH (end, &scan->calls) {
    if (end->moment + 1 != scan->moments.count)
      continue;
    writer->model.location =
        addresses_find(writer->addresses, end->site.function, end->site.address);
    writer->model.callee = end->callee;
    if (!writer->model.location || !end->callee)
      continue;
    writer->model.flags &= ~(uint32_t)PHASE_IS_OF_CONDITION;
    if (writer->model.flags & SCAN_SEEKS_END &&
        scan_has_call_in_condition(writer->graph, writer->loops, writer->model.location))
      writer->model.flags |= PHASE_IS_OF_CONDITION;
    VEC_EACH (call, &scan->calls)
      if (call->noted.call == end->noted.call)
        VEC_PUSH(&writer->points, (Point){call->noted.count, call->noted.inclusive,
                                          &scan->moments.items[call->moment]});
    write_series(writer);
  }
}

static bool is_wanted(const TallyEvidence *evidence, const Profile *profile,
                      const TallyScan *scan) {
  // A zero discards threads.
  return scan->thread < profile->threads.count &&
         scan->cost >= evidence->total / LEAST_PART_OF_SCAN;
}

// Returns false for a loop too short or too large to be a scan.
static bool take_up_loop(Writer *writer, const Loop *loop) {
  enum { FEWEST_ITERATIONS = 4, MOST_INSTRUCTIONS = 400 };
  if (!loop || loop->iterations / FEWEST_ITERATIONS < loop->entries)
    return false;
  writer->loop = loop;
  map_free(&writer->members);
  writer->ends.count = 0;
  const Loops *loops = loops_of(writer->loops, loop->function);
  for (const LoopMember *at = loops->members; at < loops->members + loops->member_count; at++) {
    if (!loop_holds(loop, at->loop))
      continue;
    uint64_t address = writer->profile->locations.items[at->location].address;
    *map_slot(&writer->members, (MapKey){address, 0}) = at->location;
    if (at + 1 == loops->members + loops->member_count || at[1].location != at->location + 1 ||
        !loop_holds(loop, at[1].loop))
      VEC_PUSH(&writer->ends, address);
  }
  return writer->members.count <= MOST_INSTRUCTIONS;
}

void phases_write(const TallyEvidence *evidence, const Addresses *addresses, Profile *profile) {
  bool is_any_wanted = false;
  VEC_EACH (scan, &evidence->scans)
    is_any_wanted |= is_wanted(evidence, profile, scan);
  if (!is_any_wanted)
    return;
  AUTO_VIEW View view = view_of(profile);
  AUTO_GRAPH Graph graph = graph_new(&view);
  Writer writer = {profile, addresses, &graph, .loops = loop_finder_new(&graph.arena, &graph)};
  VEC_EACH (scan, &evidence->scans) {
    LocationId head = addresses_find(addresses, scan->head.function, scan->head.address);
    if (!head || !is_wanted(evidence, profile, scan) ||
        !take_up_loop(&writer, loop_at(writer.loops, head)))
      continue;
    writer.model = (Phase){.thread = scan->thread,
                           .scan = writer.loop->header,
                           .flags = scan_traits(&graph, writer.loops, writer.loop)};
    write_loop(&writer, scan);
    write_calls(&writer, scan);
  }
  VEC_FREE(&writer.points);
  VEC_FREE(&writer.ends);
  map_free(&writer.members);
}
