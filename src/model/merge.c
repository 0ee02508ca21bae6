#include "model/merge.h"

#include "base/hash.h"
#include "base/memory.h"
#include "model/merge_dumps.h"
#include "model/merge_events.h"

#include <assert.h>
#include <string.h>

// How rows of a table are matched with those of earlier profiles. Other tables' rows are appended.
typedef struct {
  bool is_shared;
  // Two equal rows of one profile stay two.
  bool keeps_twins;
  // Columns that are no part of a row's identity. A row takes them over where it has none.
  const char *details[3];
} Sharing;

static const Sharing SHARING[TABLE_COUNT] = {
    [TABLE_OBJECTS] = {.is_shared = true, .details = {"debug_advice", "flags"}},
    [TABLE_FUNCTIONS] = {.is_shared = true, .keeps_twins = true},
    [TABLE_INLINES] = {.is_shared = true},
    [TABLE_PARTS] = {.is_shared = true, .keeps_twins = true, .details = {"description", "flags"}},
    [TABLE_THREADS] = {.is_shared = true, .keeps_twins = true},
    [TABLE_LOCATIONS] = {.is_shared = true, .details = {"instruction_class"}},
    [TABLE_SOURCES] = {.is_shared = true, .details = {"text", "modified_s"}},
    [TABLE_CODE] = {.is_shared = true, .details = {"bytes"}},
    [TABLE_DATA] = {.is_shared = true, .keeps_twins = true, .details = {"size", "blocks"}},
    [TABLE_STACKS] = {.is_shared = true},
    [TABLE_FORMS] = {.is_shared = true, .details = {"base", "flags"}},
    [TABLE_LABELS] = {.is_shared = true},
};

// An imported graph only lets us guess where a function starts, and each file guesses otherwise.
static const Sharing FUNCTIONS_BY_NAME = {
    .is_shared = true, .keeps_twins = true, .details = {"address", "line"}};

typedef struct {
  uint32_t columns; // A bit for each that is part of the key.
  Map rows;
} Index;

typedef struct {
  size_t first, end;
} Range;

struct Merger {
  Profile *into;
  Index indexes[TABLE_COUNT], functions_by_name;
  VEC(uint32_t) last_claims[TABLE_COUNT]; // For each row, the last profile that had it.
  uint32_t profile_count;
  uint32_t lacking_flags;
  bool events_differ;
  VEC(Range) pathless_costs;
};

// One profile on its way in.
typedef struct {
  Merger *merger;
  const Profile *from;
  StringId *strings;
  uint32_t *ids[TABLE_COUNT];
  Arena arena;
} Addition;

static Index index_new(const Table *table, const Sharing *sharing) {
  Index index = {0};
  for (size_t i = 0; i < table->column_count; i++) {
    bool is_detail = false;
    for (size_t j = 0; j < COUNT_OF(sharing->details) && sharing->details[j]; j++)
      is_detail |= strcmp(sharing->details[j], table->columns[i].name) == 0;
    index.columns |= (uint32_t)!is_detail << i;
  }
  return index;
}

static char *row_at(const Table *table, const Profile *profile, size_t id) {
  return table_rows(table, profile).first + id * table->row_size;
}

static bool has_same_key(const Table *table, const Index *index, const char *a, const char *b) {
  for (size_t i = 0; i < table->column_count; i++)
    if (index->columns >> i & 1 &&
        column_get(&table->columns[i], a) != column_get(&table->columns[i], b))
      return false;
  return true;
}

// The slot of the first row with the key of row `id`. It holds MAP_ABSENT if there is none yet.
static uint32_t *index_slot(Index *index, const Table *table, const Profile *profile, uint32_t id) {
  const char *row = row_at(table, profile, id);
  MapKey key = {0};
  for (size_t i = 0; i < table->column_count; i++)
    if (index->columns >> i & 1)
      key.first = hash_word(key.first ^ column_get(&table->columns[i], row)) + i;
  for (;; key.second++) {
    uint32_t *slot = map_slot(&index->rows, key);
    if (*slot == MAP_ABSENT || has_same_key(table, index, row, row_at(table, profile, *slot)))
      return slot;
  }
}

Merger *merger_new(void) {
  Merger *merger = memory_new(1, sizeof *merger);
  merger->into = profile_new();
  for (TableId id = 0; id < TABLE_COUNT; id++)
    merger->indexes[id] = index_new(&TABLES[id], &SHARING[id]);
  merger->functions_by_name = index_new(&TABLES[TABLE_FUNCTIONS], &FUNCTIONS_BY_NAME);
  return merger;
}

void merger_free(Merger *merger) {
  if (!merger)
    return;
  profile_free(merger->into);
  for (TableId id = 0; id < TABLE_COUNT; id++) {
    map_free(&merger->indexes[id].rows);
    VEC_FREE(&merger->last_claims[id]);
  }
  map_free(&merger->functions_by_name.rows);
  VEC_FREE(&merger->pathless_costs);
  free(merger);
}

static void translate_row(const Addition *addition, const Table *table, char *row) {
  for (const Column *column = table->columns; column < table->columns + table->column_count;
       column++) {
    if (column->kind == COLUMN_STRING) {
      column_set(column, row, addition->strings[column_get(column, row)]);
    } else if (column->kind == COLUMN_ID) {
      assert(addition->ids[column->target]); // A table follows those that it refers to.
      column_set(column, row, addition->ids[column->target][column_get(column, row)]);
    }
  }
}

static void copy_bytes(Profile *into, const Table *table, char *row) {
  for (size_t i = 0; i < table->column_count; i++) {
    if (table->columns[i].kind == COLUMN_BYTES) {
      Str *bytes = column_bytes(&table->columns[i], row);
      *bytes = str_copy(&into->arena, *bytes);
    }
  }
}

static void take_details(const Table *table, char *known, const char *row) {
  for (const Column *column = table->columns; column < table->columns + table->column_count;
       column++)
    if (column->kind != COLUMN_BYTES && !column_get(column, known))
      column_set(column, known, column_get(column, row));
}

static void add_sizes(Datum *known, const Datum *datum) {
  if (datum->kind == DATUM_HEAP &&
      (__builtin_add_overflow(known->size, datum->size, &known->size) ||
       __builtin_add_overflow(known->blocks, datum->blocks, &known->blocks)))
    known->size = known->blocks = 0;
}

// Only a process id shows that two files are of one process, and two histories cannot be one.
static bool may_share_part(const Profile *from, const Part *part) {
  return part->process_id && !from->moments.count && !from->samples.count && !from->spans.count &&
         !from->tracks.count;
}

static bool is_available(const Merger *merger, TableId table, uint32_t known, uint32_t id) {
  return known < id && (!SHARING[table].keeps_twins ||
                        merger->last_claims[table].items[known] != merger->profile_count);
}

// Returns the earlier row that the newest, `id`, stands for, or else `id`.
static uint32_t match_row(const Addition *addition, TableId table, uint32_t id) {
  Merger *merger = addition->merger;
  Profile *into = merger->into;
  if (!SHARING[table].is_shared ||
      (table == TABLE_PARTS && !may_share_part(addition->from, &into->parts.items[id])))
    return id;
  uint32_t *slot = index_slot(&merger->indexes[table], &TABLES[table], into, id);
  if (is_available(merger, table, *slot, id))
    return *slot;
  if (table == TABLE_FUNCTIONS) {
    uint32_t *named = index_slot(&merger->functions_by_name, &TABLES[table], into, id);
    if (merger->lacking_flags & PROFILE_HAS_EXACT_INCLUSIVE &&
        is_available(merger, table, *named, id))
      return *named;
    *named = *named < id ? *named : id;
  }
  *slot = *slot < id ? *slot : id;
  return id;
}

static void add_rows(Addition *addition, TableId table_id) {
  const Table *table = &TABLES[table_id];
  Merger *merger = addition->merger;
  Profile *into = merger->into;
  Rows given = table_rows(table, addition->from);
  uint32_t *ids = addition->ids[table_id] = arena_new(&addition->arena, given.count, sizeof *ids);
  uint32_t count = (uint32_t)table_rows(table, into).count;
  table_grow(table, into, count + given.count);
  if (SHARING[table_id].keeps_twins)
    VEC_RESIZE(&merger->last_claims[table_id], count + given.count);
  for (size_t i = table->has_unknown_row; i < given.count; i++) {
    char *row = row_at(table, into, count);
    memcpy(row, given.first + i * table->row_size, table->row_size);
    translate_row(addition, table, row);
    ids[i] = match_row(addition, table_id, count);
    if (SHARING[table_id].keeps_twins)
      merger->last_claims[table_id].items[ids[i]] = merger->profile_count;
    if (ids[i] == count) {
      copy_bytes(into, table, row);
      count++;
      continue;
    }
    if (table_id == TABLE_DATA)
      add_sizes(&into->data.items[ids[i]], &into->data.items[count]);
    take_details(table, row_at(table, into, ids[i]), row);
  }
  table_truncate(table, into, count);
}

static int64_t larger(int64_t a, int64_t b) {
  return a > b ? a : b;
}

// A flag holds if it does for every profile of which it says something.
static void add_facts(const Addition *addition) {
  Merger *merger = addition->merger;
  Profile *into = merger->into;
  const Profile *from = addition->from;
  uint32_t moot = PROFILE_HAS_JUMPS | PROFILE_HAS_ESTIMATED_CALLS |
                  (from->calls.count ? 0 : PROFILE_HAS_CALL_COUNTS);
  if (from->costs.count || from->calls.count)
    merger->lacking_flags |= ~(from->flags | moot);
  into->flags |= from->flags;
  into->creator = into->creator ? into->creator : addition->strings[from->creator];
  if (!into->architecture)
    into->architecture = addition->strings[from->architecture];
  into->method = into->method ? into->method : addition->strings[from->method];
  into->processor_count = (uint32_t)larger(into->processor_count, from->processor_count);
  into->recorded_s = into->recorded_s ? into->recorded_s : from->recorded_s;
  into->sample_step_ns = larger(into->sample_step_ns, from->sample_step_ns);
  into->track_step_ns = larger(into->track_step_ns, from->track_step_ns);
  into->shortest_span_ns = larger(into->shortest_span_ns, from->shortest_span_ns);
  if (!from->stack_costs.count && from->costs.count)
    VEC_PUSH(&merger->pathless_costs,
             (Range){into->costs.count, into->costs.count + from->costs.count});
}

static bool add_tables(Addition *addition, const EventMatch *matches, Error *error) {
  for (TableId id = 0; id < TABLE_COUNT; id++) {
    // Base costs are in the first event.
    if (id == TABLE_PROFILE || id == TABLE_EVENTS || id == TABLE_WARNINGS ||
        (id == TABLE_BASE_COSTS && matches[0].event != 0))
      continue;
    add_rows(addition, id);
    if (TABLES[id].values_offset &&
        !merge_values(&TABLES[id], addition->merger->into, addition->from, matches, error))
      return false;
  }
  return true;
}

bool merger_add(Merger *merger, const Profile *from, Error *error) {
  Profile *into = merger->into;
  size_t old_event_count = into->events.count;
  AUTO_FREE EventMatch *matches = memory_new(from->events.count, sizeof *matches);
  if (!merge_events(into, from, matches, error))
    return false;
  merger->events_differ |= merger->profile_count++ && (into->events.count != old_event_count ||
                                                       into->events.count != from->events.count);
  Addition addition = {merger, .from = from};
  addition.strings = arena_new(&addition.arena, from->strings.by_id.count, sizeof(StringId));
  for (StringId id = 0; id < from->strings.by_id.count; id++)
    addition.strings[id] = profile_intern(into, profile_string(from, id));
  add_facts(&addition);
  bool is_added = add_tables(&addition, matches, error);
  arena_free(&addition.arena);
  return is_added;
}

void merger_warn(Merger *merger, Str text) {
  profile_warn(merger->into, "%.*s", STR_ARGS(text));
}

// Where some profiles have stacks, the others' cost has no known path.
static void complete_stacks(Merger *merger) {
  Profile *into = merger->into;
  if (!profile_has_stacks(into) || !merger->pathless_costs.count)
    return;
  VEC_EACH (range, &merger->pathless_costs) {
    for (size_t row = range->first; row < range->end; row++) {
      StackCost cost = {.thread = into->costs.items[row].thread};
      memcpy(profile_add_stack_cost(into, cost), profile_cost_values(into, row),
             into->events.count * sizeof(int64_t));
    }
  }
  profile_warn(into, "only some of the files have stacks, so the others' cost has no call path");
}

static int compare_forms(const void *a, const void *b) {
  LocationId first = ((const Form *)a)->location, second = ((const Form *)b)->location;
  return (first > second) - (first < second);
}

Profile *merger_finish(Merger *merger) {
  Profile *profile = merger->into;
  profile->flags &= ~merger->lacking_flags;
  if (merger->profile_count > 1 && profile->parts.count && profile->parts.items->rank)
    profile->processor_count = 0; // Each rank had its own.
  complete_stacks(merger);
  merge_order_dumps(profile);
  VEC_SORT(&profile->forms, compare_forms);
  if (merger->events_differ)
    profile_warn(profile, "the files do not all have the same events; one that a file lacks "
                          "counts as 0 there");
  merger->into = NULL;
  merger_free(merger);
  return profile;
}
