// The lines of costs, and the calls and jumps that they complete.
#include "formats/callgrind/plain_line.h"
#include "formats/callgrind/reader.h"

// "0x40 12" is absolute; "+3", "-3" and "*" are relative to the last cost line.
bool body_read_position(const Reader *reader, Cursor *cursor, Position *position, Error *error) {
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

FunctionId body_function(Reader *reader) {
  Body *body = &reader->body;
  if (!body->function_is_known) {
    body->function = names_function(&reader->names, &body->name);
    body->function_is_known = true;
    names_facts(&reader->names, body->function)->has_lines = true;
  }
  return body->function;
}

// The format does not say where a function starts, so its first position stands in.
static inline void guess_entry(Reader *reader, FunctionId id, uint64_t address, uint32_t line) {
  Function *function = &reader->profile->functions.items[id];
  if (reader->notes.are_active || id == FUNCTION_UNKNOWN)
    return;
  if (line && !function->line && reader->body.file.text == function->file)
    function->line = line;
  if (address && (!function->address || address < function->address))
    function->address = address;
}

static ALWAYS_INLINE LocationId locate(Reader *reader, uint64_t address, uint32_t line) {
  Body *body = &reader->body;
  FunctionId function = body->function_is_known ? body->function : body_function(reader);
  guess_entry(reader, function, address, line);
  return graph_rows_place(&reader->rows, function, body->file.text, reader->notes.inlined, address,
                          line);
}

static LocationId current_location(Reader *reader) {
  const Position *position = &reader->body.position;
  return locate(reader, position_address(position), position_line(position));
}

static inline bool add_costs(const Reader *reader, int64_t *row, const int64_t *costs, size_t count,
                             Error *error) {
  for (size_t i = 0; i < count; i++) {
    int64_t *value = &row[reader->events.columns.items[i]];
    if (__builtin_add_overflow(*value, costs[i], value))
      return error_set(error, "the total cost overflows 64 bits");
  }
  return true;
}

static ALWAYS_INLINE bool add_self_cost(Reader *reader, LocationId location, size_t count,
                                        Error *error) {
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

static ALWAYS_INLINE bool add_line(Reader *reader, LocationId location, size_t count,
                                   Error *error) {
  Body *body = &reader->body;
  if (body->pending.kind == PENDING_CALL)
    return finish_call(reader, location, count, error);
  if (body->pending.kind == PENDING_JUMP && !finish_jump(reader, location, error))
    return false;
  return !count || add_self_cost(reader, location, count, error);
}

bool body_read_costs(Reader *reader, Cursor at, Error *error) {
  Position position;
  size_t count;
  if ((!reader->header.has_body && !header_start_body(reader, error)) ||
      !body_read_position(reader, &at, &position, error) ||
      !odd_costs_scan(reader, at, reader->costs, reader->events.columns.count, &count, error))
    return false;
  if (!count && input_line_is_unfinished(reader->input))
    return scan_fail(at, "a cost", error);
  reader->body.position = position;
  return add_line(reader, current_location(reader), count, error);
}

// `has_address` is a constant, so that each layout gets a loop of its own.
static ALWAYS_INLINE bool read_plain_lines(Reader *reader, bool has_address, Error *error) {
  Position *position = &reader->body.position;
  Cursor start = input_at_hand(reader->input), at = start;
  uint64_t line_count = 0;
  bool is_added = true;
  for (; is_added; line_count++) {
    uint64_t address = position->of[POSITION_ADDRESS], line = position->of[POSITION_LINE];
    Cursor end = at;
    size_t count;
    if ((has_address && !plain_line_position(&end, &address)) ||
        !plain_line_position(&end, &line) ||
        !plain_line_costs(&end, reader->costs, reader->events.columns.count, &count))
      break;
    at = end;
    position->of[POSITION_ADDRESS] = address;
    position->of[POSITION_LINE] = line;
    is_added = add_line(reader, locate(reader, position_address(position), position_line(position)),
                        count, error);
  }
  input_take_lines(reader->input, (size_t)(at - start), line_count);
  return is_added;
}

bool body_read_plain_costs(Reader *reader, Error *error) {
  const Header *header = &reader->header;
  if (!header->has_body || reader->decimals)
    return true;
  if (header->position_count == 1 && header->positions[0] == POSITION_LINE)
    return read_plain_lines(reader, false, error);
  if (header->position_count == 2 && header->positions[0] == POSITION_ADDRESS &&
      header->positions[1] == POSITION_LINE)
    return read_plain_lines(reader, true, error);
  return true;
}

// Valgrind follows a jump with its source, but the grammar does not ask for that.
bool body_settle_pending(Reader *reader, Error *error) {
  if (reader->body.pending.kind == PENDING_CALL)
    return error_set(error, "the calls= line before this one lacks its line of costs");
  return reader->body.pending.kind == PENDING_NOTHING ||
         finish_jump(reader, current_location(reader), error);
}
