#include "formats/callgrind/reader.h"

#include <limits.h>

// "0x40 12" is absolute; "+3", "-3" and "*" are relative to the last cost line.
static bool read_position(const Reader *reader, Cursor *cursor, Position *position, Error *error) {
  Cursor at = *cursor;
  *position = reader->body.position;
  for (size_t i = 0; i < reader->header.position_count; i++) {
    uint64_t *value = &position->of[reader->header.positions[i]];
    scan_blanks(&at);
    Cursor start = at;
    char sign = *at;
    at += sign == '+' || sign == '-' || sign == '*';
    uint64_t number = 0;
    if ((sign != '*' && !scan_number(&at, &number)) || !is_field_end(*at))
      return scan_fail(start, "a line number or address", error);
    *value = sign == '-' ? *value - number : is_digit(sign) ? number : *value + number;
  }
  *cursor = at;
  return true;
}

// Writers give lines below zero, or -1 as unsigned, for code that has none.
static uint32_t line_of(const Position *position) {
  return position->of[POSITION_LINE] <= UINT32_MAX ? (uint32_t)position->of[POSITION_LINE] : 0;
}

static uint64_t address_of(const Position *position) {
  return position->of[POSITION_ADDRESS] ? position->of[POSITION_ADDRESS]
                                        : position->of[POSITION_BLOCK];
}

static FunctionId current_function(Reader *reader) {
  Body *body = &reader->body;
  if (!body->function_is_known) {
    body->function = names_function(&reader->names, &body->name);
    body->function_is_known = true;
    names_facts(&reader->names, body->function)->has_lines = true;
  }
  return body->function;
}

// The format does not say where a function starts, so its first position stands in.
static void guess_entry(Reader *reader, const Location *location) {
  Function *function = &reader->profile->functions.items[location->function];
  if (reader->notes.are_active || location->function == FUNCTION_UNKNOWN)
    return;
  if (!function->line && location->file == function->file)
    function->line = location->line;
  if (!function->address || (location->address && location->address < function->address))
    function->address = location->address;
}

static LocationId current_location(Reader *reader) {
  Location location = {
      .address = address_of(&reader->body.position),
      .function = current_function(reader),
      .file = reader->body.file.text,
      .line = line_of(&reader->body.position),
      .inlined = reader->notes.inlined,
  };
  guess_entry(reader, &location);
  return graph_rows_location(&reader->rows, location);
}

static bool add_costs(const Reader *reader, int64_t *row, const int64_t *costs, size_t count,
                      Error *error) {
  for (size_t i = 0; i < count; i++) {
    int64_t *value = &row[reader->events.columns.items[i]];
    if (__builtin_add_overflow(*value, costs[i], value))
      return error_set(error, "the total cost overflows 64 bits");
  }
  return true;
}

static bool add_self_cost(Reader *reader, LocationId location, size_t count, Error *error) {
  Notes *notes = &reader->notes;
  if (notes->next_class < notes->classes.count)
    reader->profile->locations.items[location].instruction_class =
        (uint32_t)notes->classes.items[notes->next_class++];
  for (size_t i = 0; i < count; i++)
    reader->header.sums[i] += (uint64_t)reader->costs[i];
  size_t row = graph_rows_cost(&reader->rows, (Cost){reader->header.thread, location});
  return add_costs(reader, profile_cost_values(reader->profile, row), reader->costs, count, error);
}

bool body_add_call(Reader *reader, LocationId site, FunctionId callee, CallShare share,
                   const int64_t *costs, size_t cost_count, Error *error) {
  size_t row = graph_rows_call(&reader->rows, share.thread, site, callee);
  Call *call = &reader->profile->calls.items[row];
  reader->has_call_counts |= share.count > 0;
  if (__builtin_add_overflow(call->count, share.count, &call->count) ||
      __builtin_add_overflow(call->recursive_count, share.recursive_count, &call->recursive_count))
    return error_set(error, "the total number of calls overflows 64 bits");
  return add_costs(reader, profile_call_values(reader->profile, row), costs, cost_count, error);
}

static bool finish_call(Reader *reader, LocationId site, size_t cost_count, Error *error) {
  Pending *call = &reader->body.pending;
  Notes *notes = &reader->notes;
  call->kind = PENDING_NOTHING;
  if (!notes->shares.count) {
    CallShare whole = {.thread = reader->header.thread, .count = call->count};
    return body_add_call(reader, site, call->callee, whole, reader->costs, cost_count, error);
  }
  size_t width = reader->events.columns.count;
  for (size_t i = 0; i < notes->shares.count; i++)
    if (!body_add_call(reader, site, call->callee, notes->shares.items[i],
                       notes->share_costs.items + i * width, width, error))
      return false;
  notes->shares.count = notes->share_costs.count = 0;
  return true;
}

static bool finish_jump(Reader *reader, LocationId from, Error *error) {
  Pending *pending = &reader->body.pending;
  pending->kind = PENDING_NOTHING;
  reader->has_jumps = true;
  LocationId to = graph_rows_location(&reader->rows, pending->target);
  size_t row = graph_rows_jump(&reader->rows, reader->header.thread, from, to, pending->executed);
  Jump *jump = &reader->profile->jumps.items[row];
  if (__builtin_add_overflow(jump->taken, pending->count, &jump->taken) ||
      __builtin_add_overflow(jump->executed, pending->executed, &jump->executed))
    return error_set(error, "the total number of jumps overflows 64 bits");
  return true;
}

bool body_read_costs(Reader *reader, Cursor at, Error *error) {
  Body *body = &reader->body;
  Position position;
  size_t count;
  if ((!reader->header.has_body && !header_start_body(reader, error)) ||
      !read_position(reader, &at, &position, error) ||
      !scan_costs(&at, reader->costs, reader->events.columns.count, &count, error))
    return false;
  body->position = position;
  LocationId location = current_location(reader);
  if (body->pending.kind == PENDING_CALL)
    return finish_call(reader, location, count, error);
  if (body->pending.kind == PENDING_JUMP && !finish_jump(reader, location, error))
    return false;
  return !count || add_self_cost(reader, location, count, error);
}

// Valgrind follows a jump with its source, but the grammar does not ask for that.
bool body_settle_pending(Reader *reader, Error *error) {
  if (reader->body.pending.kind == PENDING_CALL)
    return error_set(error, "the calls= line before this one lacks its line of costs");
  return reader->body.pending.kind == PENDING_NOTHING ||
         finish_jump(reader, current_location(reader), error);
}

static FunctionName complete_target(const Body *body, const Target *target) {
  return (FunctionName){target->has_object ? target->name.object : body->name.object,
                        target->has_file ? target->name.file : body->file, target->name.function};
}

static bool find_callee(Reader *reader, FunctionId *callee, Error *error) {
  Body *body = &reader->body;
  if (body->callee.has_function) {
    FunctionName name = complete_target(body, &body->callee);
    body->last_callee = names_function(&reader->names, &name);
    body->has_last_callee = true;
    names_facts(&reader->names, body->last_callee)->has_stated_file |= body->callee.has_file;
  }
  body->callee = (Target){0};
  *callee = body->last_callee;
  return body->has_last_callee || error_set(error, "there is no cfn= line before calls=");
}

// "calls=3 20". Writers leave the target out, or add to it; it only gives the callee's line.
static bool read_call(Reader *reader, Cursor at, Error *error) {
  Pending call = {.kind = PENDING_CALL};
  if (!scan_count(&at, &call.count, error) || !find_callee(reader, &call.callee, error))
    return false;
  reader->body.pending = call;
  FunctionFacts *facts = names_facts(&reader->names, call.callee);
  Position target;
  if (!facts->has_entry_line && call.callee != FUNCTION_UNKNOWN && !reader->notes.are_active &&
      read_position(reader, &at, &target, error) && line_of(&target)) {
    reader->profile->functions.items[call.callee].line = line_of(&target);
    facts->has_entry_line = true;
  }
  return true;
}

// Valgrind writes "jcnd=TAKEN/EXECUTED", and its specification "jcnd=EXECUTED TAKEN".
static bool read_conditional_counts(Cursor *at, Pending *jump, Error *error) {
  int64_t first, second;
  if (!scan_count(at, &first, error))
    return false;
  bool has_slash = scan_char(at, '/');
  if (!scan_count(at, &second, error))
    return false;
  jump->count = has_slash ? first : second;
  jump->executed = first > second ? first : second;
  return true;
}

static bool read_jump(Reader *reader, Cursor at, bool is_conditional, Error *error) {
  Body *body = &reader->body;
  Notes *notes = &reader->notes;
  Pending jump = {.kind = PENDING_JUMP};
  Position target;
  if (!(is_conditional ? read_conditional_counts(&at, &jump, error)
                       : scan_count(&at, &jump.count, error)) ||
      !read_position(reader, &at, &target, error))
    return false;
  FunctionName name = complete_target(body, &body->jump_target);
  jump.target = (Location){
      .address = address_of(&target),
      .function = body->jump_target.has_function ? names_function(&reader->names, &name)
                                                 : current_function(reader),
      .file = name.file.text,
      .line = line_of(&target),
      .inlined = notes->has_target_inlined ? notes->target_inlined : notes->inlined,
  };
  body->pending = jump;
  body->jump_target = (Target){0};
  notes->has_target_inlined = false;
  return true;
}

static bool read_target_name(Reader *reader, Target *target, NameKind kind, Cursor at,
                             Error *error) {
  Name *name = kind == NAME_OF_OBJECT ? &target->name.object
               : kind == NAME_OF_FILE ? &target->name.file
                                      : &target->name.function;
  target->has_object |= kind == NAME_OF_OBJECT;
  target->has_file |= kind == NAME_OF_FILE;
  target->has_function |= kind == NAME_OF_FUNCTION;
  return names_read(&reader->names, kind, at, name, error);
}

static bool read_function(Reader *reader, Cursor at, Error *error) {
  Body *body = &reader->body;
  body->function_is_known = false;
  body->file = body->name.file;
  body->callee = body->jump_target = (Target){0};
  return names_read(&reader->names, NAME_OF_FUNCTION, at, &body->name.function, error);
}

static bool read_file(Reader *reader, Cursor at, Error *error) {
  if (!names_read(&reader->names, NAME_OF_FILE, at, &reader->body.file, error))
    return false;
  reader->body.name.file = reader->body.file;
  return true;
}

// Known keys have fewer than eight letters, so one comparison of words tells keys apart.
static uint64_t pack_key(Str key) {
  uint64_t packed = 0;
  for (size_t i = 0; i < key.size && i < sizeof packed; i++)
    packed = packed << CHAR_BIT | (uint8_t)key.data[i];
  return packed;
}

bool body_read_line(Reader *reader, Str key_text, Cursor value, Error *error) {
  Body *body = &reader->body;
  uint64_t key = pack_key(key_text);
  if (key == pack_key(STR("fn")))
    return read_function(reader, value, error);
  if (key == pack_key(STR("fl")))
    return read_file(reader, value, error);
  if (key == pack_key(STR("fi")) || key == pack_key(STR("fe")))
    return names_read(&reader->names, NAME_OF_FILE, value, &body->file, error);
  if (key == pack_key(STR("ob")))
    return names_read(&reader->names, NAME_OF_OBJECT, value, &body->name.object, error);
  if (key == pack_key(STR("cfn")))
    return read_target_name(reader, &body->callee, NAME_OF_FUNCTION, value, error);
  if (key == pack_key(STR("cfi")) || key == pack_key(STR("cfl")))
    return read_target_name(reader, &body->callee, NAME_OF_FILE, value, error);
  if (key == pack_key(STR("cob")))
    return read_target_name(reader, &body->callee, NAME_OF_OBJECT, value, error);
  if (key == pack_key(STR("jfi")))
    return read_target_name(reader, &body->jump_target, NAME_OF_FILE, value, error);
  if (key == pack_key(STR("jfn")))
    return read_target_name(reader, &body->jump_target, NAME_OF_FUNCTION, value, error);

  if (!reader->header.has_body && !header_start_body(reader, error))
    return false;
  if (key == pack_key(STR("calls")) || key == pack_key(STR("rcalls")))
    return read_call(reader, value, error);
  if (key == pack_key(STR("jump")) || key == pack_key(STR("jcnd")))
    return read_jump(reader, value, key == pack_key(STR("jcnd")), error);
  // Valgrind's --mangle-names=no and --dump-bbs=yes add these, which hold no cost.
  if (key == pack_key(STR("frfn")))
    return names_read(&reader->names, NAME_OF_FUNCTION, value, &(Name){0}, error);
  if (key == pack_key(STR("rec")) || key == pack_key(STR("bb")) || key == pack_key(STR("ln")))
    return true;
  return scan_fail(key_text.data, "costs, a name, a call or a jump", error);
}
