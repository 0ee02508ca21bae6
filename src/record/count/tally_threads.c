#include "record/count/tally_threads.h"

#include "base/memory.h"
#include "record/count/tally_evidence.h"
#include "record/count/tally_stacks.h"

#include <string.h>

// A short process takes some 15,000 instructions of the tally, a compiler half a million, and a
// short thread some hundreds.
enum { FEW_THREADS = 64, FEW_THREADS_INSTRUCTIONS = 12 * 1000 * 1000 };
enum { MANY_THREADS = 1000, MANY_THREADS_INSTRUCTIONS = 1000 * 1000 };

static uint64_t stretch_key(const TallyThread *thread) {
  return map_pack(thread->stretch, thread->serial);
}

static PartId own_part(Tally *tally, const TallyThread *thread) {
  Profile *profile = tally->profile;
  uint32_t *id = map_slot(&tally->parts, (MapKey){stretch_key(thread), thread->process_id});
  if (*id == MAP_ABSENT) {
    Part part = {.process_id = thread->process_id,
                 .parent_process_id = thread->parent_process_id,
                 .command = profile_intern(profile, thread->command)};
    *id = (PartId)VEC_PUSH(&profile->parts, part);
    VEC_PUSH(&tally->part_origins, (PartOrigin){thread->serial, thread->is_guest, false});
  }
  return *id;
}

// The first process is what the profile is of, and it usually ends last.
static bool is_kept_apart(const Tally *tally, const TallyThread *thread) {
  return (thread->process_id == tally->first_process_id && thread->serial <= FEW_THREADS) ||
         (thread->is_split && !thread->is_guest);
}

static PartId merged_part(Tally *tally, const TallyThread *thread) {
  Profile *profile = tally->profile;
  PartId known = map_get(&tally->parts, (MapKey){stretch_key(thread), thread->process_id});
  if (known != MAP_ABSENT || is_kept_apart(tally, thread))
    return own_part(tally, thread);
  const char *space = memchr(thread->command.data, ' ', thread->command.size);
  Str program = {thread->command.data,
                 space ? (size_t)(space - thread->command.data) : thread->command.size};
  StringId command = profile_intern(profile, program);
  uint32_t *id = map_slot(&tally->parts, (MapKey){0, command});
  if (*id == MAP_ABSENT) {
    Part part = {.command = command,
                 .description = profile_intern(profile, STR("Several processes, added together"))};
    *id = (PartId)VEC_PUSH(&profile->parts, part);
    VEC_PUSH(&tally->part_origins, (PartOrigin){.serial = UINT32_MAX});
  }
  return *id;
}

static ThreadId merged_thread(Tally *tally, PartId part) {
  Profile *profile = tally->profile;
  uint32_t *id = map_slot(&tally->threads, (MapKey){0, part});
  if (*id == MAP_ABSENT) {
    Thread thread = {.part = part, .name = profile_intern(profile, STR("(several threads)"))};
    *id = (ThreadId)VEC_PUSH(&profile->threads, thread);
    profile_warn(profile, "there were too many threads and processes to keep apart; the later "
                          "ones are counted in full, but added together by program");
  }
  return *id;
}

static bool has_room(const Tally *tally, const TallyThread *thread) {
  size_t threads = tally->profile->threads.count, instructions = tally->instructions.count;
  return (thread->number == 1 && is_kept_apart(tally, thread)) ||
         (threads < FEW_THREADS && instructions < FEW_THREADS_INSTRUCTIONS) ||
         (threads < MANY_THREADS && instructions < MANY_THREADS_INSTRUCTIONS);
}

ThreadId tally_thread(Tally *tally, const TallyThread *thread) {
  Profile *profile = tally->profile;
  MapKey key = {stretch_key(thread), map_pack(thread->process_id, thread->number)};
  ThreadId id = map_get(&tally->threads, key);
  if (id == MAP_ABSENT && has_room(tally, thread)) {
    Thread row = {.part = own_part(tally, thread), .number = thread->number};
    id = *map_slot(&tally->threads, key) = (ThreadId)VEC_PUSH(&profile->threads, row);
  }
  tally->is_merging = id == MAP_ABSENT || thread->is_repeated;
  if (id == MAP_ABSENT)
    id = merged_thread(tally, merged_part(tally, thread));
  else
    profile->threads.items[id].name = profile_intern(profile, thread->name);
  if (thread->is_cut_short) {
    profile->parts.items[profile->threads.items[id].part].flags |= PART_IS_CUT_SHORT;
    profile_warn(profile, "some processes were still running when the first one ended; their "
                          "counts are cut short there");
  }
  return id;
}

void tally_resume_thread(Tally *tally, ThreadId thread) {
  tally->is_merging = !tally->profile->threads.items[thread].number;
}

typedef struct {
  uint64_t rank;
  uint32_t id;
} Ranked;

static int compare_ranks(const void *left, const void *right) {
  const Ranked *a = left, *b = right;
  if (a->rank != b->rank)
    return a->rank < b->rank ? -1 : 1;
  return (a->id > b->id) - (a->id < b->id);
}

// Sorts the rows by rank, and returns each one's new id.
static uint32_t *reorder(void *rows, size_t row_size, Ranked *ranks, size_t count) {
  qsort(ranks, count, sizeof *ranks, compare_ranks);
  AUTO_FREE char *old = memcpy(memory_new(count, row_size), rows, count * row_size);
  uint32_t *new_ids = memory_new(count, sizeof *new_ids);
  for (uint32_t id = 0; id < count; id++) {
    memcpy((char *)rows + id * row_size, old + ranks[id].id * row_size, row_size);
    new_ids[ranks[id].id] = id;
  }
  return new_ids;
}

// A vfork child goes just before the program that it executed, or else just after its parent.
static uint64_t part_rank(const Tally *tally, PartId id) {
  const PartOrigin *origins = tally->part_origins.items;
  const Part *parts = tally->profile->parts.items;
  if (origins[id].is_discarded)
    return UINT64_MAX;
  if (!origins[id].is_guest)
    return map_pack(origins[id].serial, 1);
  uint32_t next = UINT32_MAX;
  for (PartId other = 0; other < tally->part_origins.count; other++)
    if (parts[other].process_id == parts[id].process_id &&
        origins[other].serial > origins[id].serial && origins[other].serial < next)
      next = origins[other].serial;
  return next == UINT32_MAX ? map_pack(origins[id].serial, 2) : map_pack(next, 0);
}

static void drop_discarded_data(Profile *profile) {
  size_t kept = 0, width = profile->events.count;
  for (size_t row = 0; row < profile->data_costs.count; row++) {
    if (profile->data_costs.items[row].thread >= profile->threads.count)
      continue;
    memmove(profile_data_values(profile, kept), profile_data_values(profile, row),
            width * sizeof(int64_t));
    profile->data_costs.items[kept++] = profile->data_costs.items[row];
  }
  profile->data_costs.count = kept;
  profile->data_values.count = kept * width;
}

// They are the last by now.
static void drop_discarded(Tally *tally) {
  Profile *profile = tally->profile;
  VEC_EACH (origin, &tally->part_origins)
    profile->parts.count -= origin->is_discarded;
  if (profile->parts.count == tally->part_origins.count)
    return;
  while (profile->threads.count &&
         profile->threads.items[profile->threads.count - 1].part >= profile->parts.count)
    profile->threads.count--;
  size_t kept = 0;
  VEC_EACH (entry, &tally->entries)
    if (entry->place.thread < profile->threads.count)
      tally->entries.items[kept++] = *entry;
  tally->entries.count = kept;
  drop_discarded_data(profile);
  for (size_t i = 0; i < tally->calls.count; i++) {
    if (tally->calls.items[i].site.thread < profile->threads.count)
      continue;
    tally->calls.items[i].count = 0;
    memset(&tally->call_values.items[i * tally->width], 0, tally->width * sizeof(int64_t));
    tally->calls.items[i].site.function = FUNCTION_UNKNOWN;
  }
}

void tally_order_threads(Tally *tally) {
  Profile *profile = tally->profile;
  if (profile->threads.count < 2)
    return;
  // Every part has a thread.
  AUTO_FREE Ranked *ranks = memory_new(profile->threads.count, sizeof *ranks);
  for (PartId id = 0; id < profile->parts.count; id++)
    ranks[id] = (Ranked){part_rank(tally, id), id};
  AUTO_FREE PartId *parts =
      reorder(profile->parts.items, sizeof(Part), ranks, profile->parts.count);
  for (ThreadId id = 0; id < profile->threads.count; id++) {
    Thread *thread = &profile->threads.items[id];
    thread->part = parts[thread->part];
    ranks[id] = (Ranked){map_pack(thread->part, thread->number ? thread->number : UINT32_MAX), id};
  }
  AUTO_FREE ThreadId *threads =
      reorder(profile->threads.items, sizeof(Thread), ranks, profile->threads.count);
  VEC_EACH (entry, &tally->entries)
    entry->place.thread = threads[entry->place.thread];
  VEC_EACH (cost, &profile->data_costs)
    cost->thread = threads[cost->thread];
  VEC_EACH (call, &tally->calls)
    call->site.thread = threads[call->site.thread];
  tally_evidence_renumber(tally->evidence, threads);
  drop_discarded(tally);
  tally_stacks_move_threads(profile, threads);
}
