#include "formats/gmon/read.h"

#include "analysis/values.h"
#include "formats/gmon/doubts.h"
#include "formats/gmon/program.h"
#include "formats/gmon/propagate.h"
#include "symbols/call_sites.h"
#include "symbols/process/place_rows.h"
#include "symbols/sources.h"

#include <glib.h>
#include <inttypes.h>

enum { EVENT_HISTOGRAM, EVENT_BLOCKS, HEAD_SIZE = 64 };

// A bin that touches more functions is charged to the first few.
enum { MOST_FUNCTIONS_IN_BIN = 64 };

typedef struct {
  Binary *program;
  PlaceRows rows;
  ObjectId object;
} Builder;

static LocationId locate(Builder *builder, uint64_t address) {
  PlaceRows *rows = &builder->rows;
  const CodeArea *area = elf_file_area(binary_file(builder->program), address);
  if (!area)
    return place_rows_location(rows, place_rows_named(rows, OBJECT_UNKNOWN, 0, STR("(unknown)")),
                               0);
  FunctionId function = area->is_stubs
                            ? place_rows_named(rows, builder->object, 0, STR("(linkage table)"))
                            : place_rows_function(rows, builder->object,
                                                  binary_range_at(builder->program, address).entry);
  return place_rows_location(rows, function, address);
}

static void add_cost(Builder *builder, uint64_t address, EventId event, int64_t value) {
  Cost cost = {.location = locate(builder, instruction_holding(builder->program, address))};
  profile_add_cost(builder->rows.profile, cost)[event] = value;
}

// As in gprof, the padding after a function is that function's.
static uint64_t skip_padding_back(Binary *program, uint64_t address) {
  enum { LONGEST_PADDING = 64 };
  CodeRange range = binary_range_at(program, address);
  const CodeArea *area = elf_file_area(binary_file(program), range.start - 1);
  bool is_padding =
      area && range.end - range.start < LONGEST_PADDING && !binary_owns_address(program, address);
  return is_padding ? range.start - 1 : address;
}

// Each function gets the part of a bin that it covers, which gprof measures in pairs of bytes.
static void add_bin(Builder *builder, GmonCount bin) {
  uint64_t end = bin.to > bin.from ? bin.to : bin.from + 2, size_left = end - bin.from;
  for (int count = 1; bin.value; count++) {
    uint64_t stop = MIN(binary_range_at(builder->program, bin.from + 1).end & ~UINT64_C(1), end);
    if (stop <= bin.from || count == MOST_FUNCTIONS_IN_BIN)
      stop = end;
    int64_t share = value_take_share(&bin.value, stop - bin.from, &size_left);
    add_cost(builder, skip_padding_back(builder->program, stop - 1), EVENT_HISTOGRAM, share);
    bin.from = stop;
  }
}

// The slot may hold several calls. The one that names the callee is best, and then any that is not
// the caller's own call of mcount: it was indirect, or led to a jump.
static uint64_t find_site(Binary *program, const GmonCount *arc, const Map *counting_points) {
  uint64_t callee = binary_range_at(program, arc->to).entry;
  if (callee == arc->to)
    return arc->from; // gmon.sum keeps only the functions.
  uint64_t caller = binary_range_at(program, arc->from).entry, other = 0;
  for (size_t i = 0; i < gmon_program_slot_size(program); i++) {
    CallSite site = call_site_before(program, arc->from + i);
    if (site.callee == callee)
      return site.address;
    if (site.address && (!other || !site.callee) &&
        binary_range_at(program, site.address).entry == caller &&
        map_get(counting_points, (MapKey){.first = arc->from + i}) == MAP_ABSENT)
      other = site.address;
  }
  return other ? other : instruction_holding(program, arc->from);
}

static FunctionId find_callee(Builder *builder, uint64_t address) {
  if (!elf_file_area(binary_file(builder->program), address))
    return place_rows_named(&builder->rows, OBJECT_UNKNOWN, 0, STR("(shared libraries)"));
  return place_rows_function(&builder->rows, builder->object,
                             binary_range_at(builder->program, address).entry);
}

static void add_arcs(Builder *builder, const GmonCounts *arcs) {
  Profile *profile = builder->rows.profile;
  AUTO_MAP Map counting_points = {0};
  VEC_EACH (arc, &arcs->all)
    *map_slot(&counting_points, (MapKey){.first = arc->to}) = true;
  VEC_EACH (arc, &arcs->all) {
    Call call = {.count = arc->value,
                 .site = locate(builder, find_site(builder->program, arc, &counting_points)),
                 .callee = find_callee(builder, arc->to)};
    profile_add_call(profile, call);
  }
}

static void add_event(Profile *profile, const char *name, const char *unit,
                      const char *description) {
  VEC_PUSH(&profile->events,
           (Event){.name = profile_intern(profile, str_from(name)),
                   .unit = profile_intern(profile, str_from(unit)),
                   .description = profile_intern(profile, str_from(description))});
}

static void describe(Profile *profile, const GmonRecords *records, const char *path) {
  AUTO_ARENA Arena arena = {0};
  profile->creator = profile_intern(profile, STR("gprof"));
  profile->flags |=
      PROFILE_HAS_ESTIMATED_CALLS | (records->arcs.all.count ? PROFILE_HAS_CALL_COUNTS : 0);
  if (records->dimension[0])
    add_event(profile, records->dimension, "", "");
  else
    add_event(profile, "cpu_ns", "ns", "CPU time in the program's own code");
  if (records->blocks.all.count)
    add_event(profile, "block_runs", "", "Runs of basic blocks");
  Part part = {.command = profile_intern(profile, str_from(path))};
  if (records->rate_hz)
    part.description = profile_intern(
        profile, str_format(&arena, "Sampling rate: %" PRIu32 " a second", records->rate_hz));
  VEC_PUSH(&profile->parts, part);
  VEC_PUSH(&profile->threads, (Thread){0});
}

static void build(Profile *profile, Binary *program, const GmonRecords *records) {
  const ElfFile *file = binary_file(program);
  describe(profile, records, file->path);
  Builder builder = {program, .rows.profile = profile};
  builder.object = place_rows_object(&builder.rows, file->path, file->build_id, OBJECT_IS_PROGRAM);
  VEC_EACH (bin, &records->bins.all)
    add_bin(&builder, *bin);
  VEC_EACH (block, &records->blocks.all)
    add_cost(&builder, block->from, EVENT_BLOCKS, block->value);
  add_arcs(&builder, &records->arcs);
  place_rows_free(&builder.rows);
  binary_symbolize(program, profile, builder.object);
  sources_embed(profile);
}

bool gmon_read(Input *input, Profile *profile, Error *error) {
  size_t word_size = gmon_word_size(input_peek(input, HEAD_SIZE));
  Binary *program = gmon_read_header(input, error) ? gmon_program_open(input, error) : NULL;
  if (!program)
    return false;
  GmonRecords records = {0};
  size_t program_word_size = elf_file_word_size(binary_file(program));
  bool is_read;
  if (word_size && word_size != program_word_size)
    is_read = gmon_program_refuse(input, program, "one is 32-bit and the other 64-bit", error);
  else
    is_read = gmon_read_records(input, program_word_size, &records, error) &&
              gmon_program_fit(input, program, &records, error);
  if (is_read) {
    gmon_warn_of_doubts(input, program, &records.arcs, profile);
    build(profile, program, &records);
  }
  gmon_records_free(&records);
  binary_close(program);
  return is_read;
}

static bool has_time(const Profile *profile) {
  for (size_t row = 0; row < profile->costs.count; row++)
    if (profile_cost_values(profile, row)[EVENT_HISTOGRAM])
      return true;
  return false;
}

bool gmon_finish(Profile *profile, Error *error) {
  (void)error;
  // The estimates hold only for the sum.
  profile->parts.count = profile->threads.count = 1;
  VEC_EACH (cost, &profile->costs)
    cost->thread = 0;
  VEC_EACH (call, &profile->calls)
    call->thread = 0;
  gmon_propagate(profile);

  if (!has_time(profile))
    profile_warn(profile,
                 "no time accumulated: -pg takes a sample each 10 ms of CPU time, and only in the "
                 "executable's own code. This run was too short, or spent its time waiting, in "
                 "shared libraries or in the kernel. Run it for longer, or use `quern count`");
  if (!profile->calls.count)
    profile_warn(profile, "no calls were counted: give -pg when compiling as well as when linking, "
                          "and mind that inlined calls are not counted");
  else if (has_time(profile))
    profile_warn(profile, "inclusive times are estimated: gmon.out has no stacks, so every call of "
                          "a function is taken to cost the same");
  return true;
}
