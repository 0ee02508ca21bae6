#include "model/schema.h"

#include "base/memory.h"

#include <assert.h>
#include <string.h>

#define FIELD(Row, field)                                                                          \
  .name = #field, .offset = offsetof(Row, field), .size = sizeof(((Row *)0)->field)

static const Column PROFILE_COLUMNS[] = {
    {FIELD(Profile, creator), .kind = COLUMN_STRING},
    {FIELD(Profile, architecture), .kind = COLUMN_STRING},
    {FIELD(Profile, recorded_s)},
    {FIELD(Profile, flags)},
    {FIELD(Profile, sample_step_ns), .is_optional = true},
    {FIELD(Profile, track_step_ns), .is_optional = true},
    {FIELD(Profile, shortest_span_ns), .is_optional = true},
    {FIELD(Profile, method), .kind = COLUMN_STRING, .is_optional = true},
    {FIELD(Profile, processor_count), .is_optional = true},
};

static const Column EVENT_COLUMNS[] = {
    {FIELD(Event, name), .kind = COLUMN_STRING},        {FIELD(Event, unit), .kind = COLUMN_STRING},
    {FIELD(Event, description), .kind = COLUMN_STRING}, {FIELD(Event, decimals)},
    {FIELD(Event, formula), .kind = COLUMN_STRING},
};

static const Column OBJECT_COLUMNS[] = {
    {FIELD(Object, path), .kind = COLUMN_STRING},
    {FIELD(Object, build_id), .kind = COLUMN_STRING},
    {FIELD(Object, debug_advice), .kind = COLUMN_STRING},
    {FIELD(Object, flags)},
};

static const Column FUNCTION_COLUMNS[] = {
    {FIELD(Function, address)},
    {FIELD(Function, name), .kind = COLUMN_STRING},
    {FIELD(Function, full_name), .kind = COLUMN_STRING},
    {FIELD(Function, object), .kind = COLUMN_ID, .target = TABLE_OBJECTS},
    {FIELD(Function, file), .kind = COLUMN_STRING},
    {FIELD(Function, line)},
};

static const Column INLINE_COLUMNS[] = {
    {FIELD(Inline, parent), .kind = COLUMN_ID, .target = TABLE_INLINES},
    {FIELD(Inline, name), .kind = COLUMN_STRING},
    {FIELD(Inline, full_name), .kind = COLUMN_STRING},
    {FIELD(Inline, file), .kind = COLUMN_STRING},
    {FIELD(Inline, line)},
    {FIELD(Inline, call_file), .kind = COLUMN_STRING},
    {FIELD(Inline, call_line)},
};

static const Column PART_COLUMNS[] = {
    {FIELD(Part, process_id)},
    {FIELD(Part, parent_process_id)},
    {FIELD(Part, dump)},
    {FIELD(Part, command), .kind = COLUMN_STRING},
    {FIELD(Part, description), .kind = COLUMN_STRING},
    {FIELD(Part, flags)},
    {FIELD(Part, size), .is_optional = true},
    {FIELD(Part, rank), .is_optional = true},
    {FIELD(Part, host), .kind = COLUMN_STRING, .is_optional = true},
    {FIELD(Part, job), .kind = COLUMN_STRING, .is_optional = true},
    {FIELD(Part, job_size), .is_optional = true},
};

static const Column THREAD_COLUMNS[] = {
    {FIELD(Thread, part), .kind = COLUMN_ID, .target = TABLE_PARTS},
    {FIELD(Thread, number)},
    {FIELD(Thread, name), .kind = COLUMN_STRING},
    {FIELD(Thread, system_id), .is_optional = true},
};

static const Column WARNING_COLUMNS[] = {
    {.name = "text", .size = sizeof(StringId), .kind = COLUMN_STRING},
};

static const Column LOCATION_COLUMNS[] = {
    {FIELD(Location, address)},
    {FIELD(Location, function), .kind = COLUMN_ID, .target = TABLE_FUNCTIONS},
    {FIELD(Location, file), .kind = COLUMN_STRING},
    {FIELD(Location, line)},
    {FIELD(Location, inlined), .kind = COLUMN_ID, .target = TABLE_INLINES},
    {FIELD(Location, instruction_class)},
};

static const Column COST_COLUMNS[] = {
    {FIELD(Cost, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(Cost, location), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
};

static const Column CALL_COLUMNS[] = {
    {FIELD(Call, count)},
    {FIELD(Call, recursive_count)},
    {FIELD(Call, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(Call, site), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
    {FIELD(Call, callee), .kind = COLUMN_ID, .target = TABLE_FUNCTIONS},
};

static const Column JUMP_COLUMNS[] = {
    {FIELD(Jump, taken)},
    {FIELD(Jump, executed)},
    {FIELD(Jump, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(Jump, from), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
    {FIELD(Jump, to), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
};

static const Column SOURCE_COLUMNS[] = {
    {FIELD(Source, text), .kind = COLUMN_BYTES},
    {FIELD(Source, modified_s)},
    {FIELD(Source, file), .kind = COLUMN_STRING},
};

static const Column CODE_COLUMNS[] = {
    {FIELD(Code, bytes), .kind = COLUMN_BYTES},
    {FIELD(Code, address)},
    {FIELD(Code, function), .kind = COLUMN_ID, .target = TABLE_FUNCTIONS},
};

static const Column DATUM_COLUMNS[] = {
    {FIELD(Datum, size)},
    {FIELD(Datum, blocks)},
    {FIELD(Datum, kind)},
    {FIELD(Datum, name), .kind = COLUMN_STRING},
    {FIELD(Datum, object), .kind = COLUMN_ID, .target = TABLE_OBJECTS},
    {FIELD(Datum, site), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
};

static const Column DATA_COST_COLUMNS[] = {
    {FIELD(DataCost, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(DataCost, datum), .kind = COLUMN_ID, .target = TABLE_DATA},
};

static const Column STACK_COLUMNS[] = {
    {FIELD(Stack, parent), .kind = COLUMN_ID, .target = TABLE_STACKS},
    {FIELD(Stack, function), .kind = COLUMN_ID, .target = TABLE_FUNCTIONS},
    {FIELD(Stack, site), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
    {FIELD(Stack, flags)},
};

static const Column STACK_COST_COLUMNS[] = {
    {FIELD(StackCost, calls)},
    {FIELD(StackCost, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(StackCost, stack), .kind = COLUMN_ID, .target = TABLE_STACKS},
    {FIELD(StackCost, location), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
};

static const Column COPY_COLUMNS[] = {
    {FIELD(Copy, bytes)},
    {FIELD(Copy, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(Copy, location), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
};

static const Column FORM_COLUMNS[] = {
    {FIELD(Form, location), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
    {FIELD(Form, size)},
    {FIELD(Form, base)},
    {FIELD(Form, offset)},
    {FIELD(Form, flags)},
};

static const Column PHASE_COLUMNS[] = {
    {FIELD(Phase, times)},
    {FIELD(Phase, amount)},
    {FIELD(Phase, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(Phase, location), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
    {FIELD(Phase, callee), .kind = COLUMN_ID, .target = TABLE_FUNCTIONS},
    {FIELD(Phase, scan), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
    {FIELD(Phase, flags)},
};

static const Column TRANSFER_COLUMNS[] = {
    {FIELD(Transfer, count)},
    {FIELD(Transfer, bytes)},
    {FIELD(Transfer, small_count)},
    {FIELD(Transfer, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(Transfer, site), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
    {FIELD(Transfer, flags)},
};

static const Column SAMPLE_COLUMNS[] = {
    {FIELD(Sample, time_ns)},
    {FIELD(Sample, duration_ns)},
    {FIELD(Sample, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(Sample, stack), .kind = COLUMN_ID, .target = TABLE_STACKS},
    {FIELD(Sample, location), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
};

static const Column SPAN_COLUMNS[] = {
    {FIELD(Span, start_ns)},
    {FIELD(Span, duration_ns)},
    {FIELD(Span, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(Span, kind)},
    {FIELD(Span, stack), .kind = COLUMN_ID, .target = TABLE_STACKS},
};

static const Column TRACK_COLUMNS[] = {
    {FIELD(Track, part), .kind = COLUMN_ID, .target = TABLE_PARTS},
    {FIELD(Track, name), .kind = COLUMN_STRING},
    {FIELD(Track, unit), .kind = COLUMN_STRING},
    {FIELD(Track, series), .kind = COLUMN_STRING},
    {FIELD(Track, flags), .is_optional = true},
};

static const Column TRACK_POINT_COLUMNS[] = {
    {FIELD(TrackPoint, time_ns)},
    {FIELD(TrackPoint, value)},
    {FIELD(TrackPoint, track), .kind = COLUMN_ID, .target = TABLE_TRACKS},
};

static const Column MOMENT_COLUMNS[] = {
    {FIELD(Moment, time)},
    {FIELD(Moment, live_bytes)},
    {FIELD(Moment, overhead_bytes)},
    {FIELD(Moment, stack_bytes)},
    {FIELD(Moment, resident_bytes)},
    {FIELD(Moment, allocations)},
    {FIELD(Moment, temporaries)},
    {FIELD(Moment, suppressed_bytes)},
    {FIELD(Moment, part), .kind = COLUMN_ID, .target = TABLE_PARTS},
    {FIELD(Moment, clock)},
    {FIELD(Moment, flags)},
    {FIELD(Moment, mapped_bytes), .is_optional = true},
    {FIELD(Moment, most_mapped_bytes), .is_optional = true},
};

static const Column HOLDING_COLUMNS[] = {
    {FIELD(Holding, bytes)},
    {FIELD(Holding, moment), .kind = COLUMN_ID, .target = TABLE_MOMENTS},
    {FIELD(Holding, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(Holding, stack), .kind = COLUMN_ID, .target = TABLE_STACKS},
    {FIELD(Holding, location), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
};

static const Column BASE_COST_COLUMNS[] = {
    {FIELD(BaseCost, value)},
    {FIELD(BaseCost, decimals)},
    {FIELD(BaseCost, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(BaseCost, stack), .kind = COLUMN_ID, .target = TABLE_STACKS},
    {FIELD(BaseCost, location), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
};

static const Column LABEL_COLUMNS[] = {
    {FIELD(Label, number)},
    {FIELD(Label, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(Label, key), .kind = COLUMN_STRING},
    {FIELD(Label, text), .kind = COLUMN_STRING},
    {FIELD(Label, unit), .kind = COLUMN_STRING},
};

static const Column LOCK_COLUMNS[] = {
    {FIELD(Lock, address)},
    {FIELD(Lock, part), .kind = COLUMN_ID, .target = TABLE_PARTS},
    {FIELD(Lock, name), .kind = COLUMN_STRING},
    {FIELD(Lock, kind)},
};

static const Column LOCK_WAIT_COLUMNS[] = {
    {FIELD(LockWait, start_ns)},
    {FIELD(LockWait, duration_ns)},
    {FIELD(LockWait, wait_ns)},
    {FIELD(LockWait, lock), .kind = COLUMN_ID, .target = TABLE_LOCKS},
    {FIELD(LockWait, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(LockWait, stack), .kind = COLUMN_ID, .target = TABLE_STACKS},
    {FIELD(LockWait, location), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
    {FIELD(LockWait, flags)},
};

static const Column BLOCK_GROUP_COLUMNS[] = {
    {FIELD(BlockGroup, count)},
    {FIELD(BlockGroup, amount)},
    {FIELD(BlockGroup, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(BlockGroup, stack), .kind = COLUMN_ID, .target = TABLE_STACKS},
    {FIELD(BlockGroup, location), .kind = COLUMN_ID, .target = TABLE_LOCATIONS},
    {FIELD(BlockGroup, kind)},
    {FIELD(BlockGroup, rank)},
};

static const Column SURFACE_COLUMNS[] = {
    {FIELD(Surface, part), .kind = COLUMN_ID, .target = TABLE_PARTS},
    {FIELD(Surface, name), .kind = COLUMN_STRING},
};

static const Column SCREEN_FRAME_COLUMNS[] = {
    {FIELD(ScreenFrame, start_ns)},
    {FIELD(ScreenFrame, duration_ns)},
    {FIELD(ScreenFrame, present_ns)},
    {FIELD(ScreenFrame, layout_ns)},
    {FIELD(ScreenFrame, render_ns)},
    {FIELD(ScreenFrame, gpu_ns)},
    {FIELD(ScreenFrame, stall_ns)},
    {FIELD(ScreenFrame, upload_bytes)},
    {FIELD(ScreenFrame, draw_calls)},
    {FIELD(ScreenFrame, uploads)},
    {FIELD(ScreenFrame, stalls)},
    {FIELD(ScreenFrame, number)},
    {FIELD(ScreenFrame, surface), .kind = COLUMN_ID, .target = TABLE_SURFACES},
    {FIELD(ScreenFrame, thread), .kind = COLUMN_ID, .target = TABLE_THREADS},
    {FIELD(ScreenFrame, flags)},
};

#define COLUMNS(list) .columns = (list), .column_count = COUNT_OF(list)
#define ROWS(field, Row) .name = #field, .offset = offsetof(Profile, field), .row_size = sizeof(Row)

const Table TABLES[TABLE_COUNT] = {
    [TABLE_PROFILE] = {.name = "profile", .row_size = sizeof(Profile), COLUMNS(PROFILE_COLUMNS)},
    [TABLE_EVENTS] = {ROWS(events, Event), COLUMNS(EVENT_COLUMNS)},
    [TABLE_OBJECTS] = {ROWS(objects, Object), COLUMNS(OBJECT_COLUMNS), .has_unknown_row = true},
    [TABLE_FUNCTIONS] = {ROWS(functions, Function), COLUMNS(FUNCTION_COLUMNS),
                         .has_unknown_row = true},
    [TABLE_INLINES] = {ROWS(inlines, Inline), COLUMNS(INLINE_COLUMNS), .has_unknown_row = true},
    [TABLE_PARTS] = {ROWS(parts, Part), COLUMNS(PART_COLUMNS)},
    [TABLE_THREADS] = {ROWS(threads, Thread), COLUMNS(THREAD_COLUMNS)},
    [TABLE_WARNINGS] = {ROWS(warnings, StringId), COLUMNS(WARNING_COLUMNS)},
    [TABLE_LOCATIONS] = {ROWS(locations, Location), COLUMNS(LOCATION_COLUMNS),
                         .has_unknown_row = true},
    [TABLE_COSTS] = {ROWS(costs, Cost), COLUMNS(COST_COLUMNS),
                     .values_offset = offsetof(Profile, cost_values)},
    [TABLE_CALLS] = {ROWS(calls, Call), COLUMNS(CALL_COLUMNS),
                     .values_offset = offsetof(Profile, call_values)},
    [TABLE_JUMPS] = {ROWS(jumps, Jump), COLUMNS(JUMP_COLUMNS)},
    [TABLE_SOURCES] = {ROWS(sources, Source), COLUMNS(SOURCE_COLUMNS)},
    [TABLE_CODE] = {ROWS(code, Code), COLUMNS(CODE_COLUMNS)},
    [TABLE_DATA] = {ROWS(data, Datum), COLUMNS(DATUM_COLUMNS), .is_optional = true},
    [TABLE_DATA_COSTS] = {ROWS(data_costs, DataCost), COLUMNS(DATA_COST_COLUMNS),
                          .values_offset = offsetof(Profile, data_values), .is_optional = true},
    [TABLE_STACKS] = {ROWS(stacks, Stack), COLUMNS(STACK_COLUMNS), .has_unknown_row = true,
                      .is_optional = true},
    [TABLE_STACK_COSTS] = {ROWS(stack_costs, StackCost), COLUMNS(STACK_COST_COLUMNS),
                           .values_offset = offsetof(Profile, stack_values), .is_optional = true},
    [TABLE_COPIES] = {ROWS(copies, Copy), COLUMNS(COPY_COLUMNS), .is_optional = true},
    [TABLE_FORMS] = {ROWS(forms, Form), COLUMNS(FORM_COLUMNS), .is_optional = true},
    [TABLE_PHASES] = {ROWS(phases, Phase), COLUMNS(PHASE_COLUMNS), .is_optional = true},
    [TABLE_TRANSFERS] = {ROWS(transfers, Transfer), COLUMNS(TRANSFER_COLUMNS), .is_optional = true},
    [TABLE_SAMPLES] = {ROWS(samples, Sample), COLUMNS(SAMPLE_COLUMNS),
                       .values_offset = offsetof(Profile, sample_values), .is_optional = true},
    [TABLE_SPANS] = {ROWS(spans, Span), COLUMNS(SPAN_COLUMNS), .is_optional = true},
    [TABLE_TRACKS] = {ROWS(tracks, Track), COLUMNS(TRACK_COLUMNS), .is_optional = true},
    [TABLE_TRACK_POINTS] = {ROWS(track_points, TrackPoint), COLUMNS(TRACK_POINT_COLUMNS),
                            .is_optional = true},
    [TABLE_MOMENTS] = {ROWS(moments, Moment), COLUMNS(MOMENT_COLUMNS), .is_optional = true},
    [TABLE_HOLDINGS] = {ROWS(holdings, Holding), COLUMNS(HOLDING_COLUMNS), .is_optional = true},
    [TABLE_BASE_COSTS] = {ROWS(base_costs, BaseCost), COLUMNS(BASE_COST_COLUMNS),
                          .is_optional = true},
    [TABLE_LABELS] = {ROWS(labels, Label), COLUMNS(LABEL_COLUMNS), .is_optional = true},
    [TABLE_LOCKS] = {ROWS(locks, Lock), COLUMNS(LOCK_COLUMNS), .is_optional = true},
    [TABLE_LOCK_WAITS] = {ROWS(lock_waits, LockWait), COLUMNS(LOCK_WAIT_COLUMNS),
                          .is_optional = true},
    [TABLE_BLOCK_GROUPS] = {ROWS(block_groups, BlockGroup), COLUMNS(BLOCK_GROUP_COLUMNS),
                            .is_optional = true},
    [TABLE_SURFACES] = {ROWS(surfaces, Surface), COLUMNS(SURFACE_COLUMNS), .is_optional = true},
    [TABLE_SCREEN_FRAMES] = {ROWS(screen_frames, ScreenFrame), COLUMNS(SCREEN_FRAME_COLUMNS),
                             .is_optional = true},
};

// Every VEC has this layout. It is copied, not cast, to keep to the aliasing rules.
typedef VEC(char) AnyVec;

Rows table_rows(const Table *table, const Profile *profile) {
  if (table == &TABLES[TABLE_PROFILE])
    return (Rows){(char *)profile, 1};
  AnyVec vec;
  memcpy(&vec, (const char *)profile + table->offset, sizeof vec);
  return (Rows){vec.items, vec.count};
}

void table_grow(const Table *table, Profile *profile, size_t count) {
  assert(table != &TABLES[TABLE_PROFILE]);
  AnyVec vec;
  memcpy(&vec, (char *)profile + table->offset, sizeof vec);
  if (count > vec.count)
    vec.items = vec_resize(vec.items, &vec.count, &vec.capacity, count, table->row_size);
  memcpy((char *)profile + table->offset, &vec, sizeof vec);
}

void table_truncate(const Table *table, Profile *profile, size_t count) {
  assert(count <= table_rows(table, profile).count);
  memcpy((char *)profile + table->offset + offsetof(AnyVec, count), &count, sizeof count);
}

Values *table_values(const Table *table, const Profile *profile) {
  return table->values_offset ? (Values *)((char *)profile + table->values_offset) : NULL;
}
