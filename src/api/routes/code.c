// A page of the selection's machine code, with the arrows that cross it.
#include "api/routes/listings.h"
#include "api/routes/routes.h"
#include "query/code_rows.h"

#include <inttypes.h>
#include <string.h>

enum { USUAL_PAGE_ROWS = 100, FULL_WEIGHT = 100, KIND_BITS = 3 };
static const char *const KIND_NAMES[] = {"instruction", "call", "jump", "function", "gap"};

typedef struct {
  const Query *query;
  CodeRows code;
  Heat heat;
  size_t first, end; // The page.
  Frames frames;
  PlaceIds path; // Of the instruction last given to find_path().
  bool *marked;  // By row.
} Writer;

// Scrolling asks for one page after another.
static Listing listing_of(Query *query) {
  Subject *subject = query->subject;
  if (!subject->listing.count) {
    subject->listing = listing_new(&subject->arena, &subject->scope, query->host->decode,
                                   query->host->decoder_context);
    subject->listing_marks =
        loop_marks_of_listing(&subject->arena, lens_loops(query->lens),
                              subject_loops(subject, query->lens), subject->listing);
  }
  return subject->listing;
}

static void find_path(Writer *writer, const Instruction *instruction) {
  const Profile *profile = writer->query->graph->profile;
  writer->frames.count = 0;
  if (instruction->ran)
    places_frames(profile, instruction->own, instruction->innermost, &writer->frames);
  places_path(profile, &writer->frames, &writer->path);
}

// Returns how far along `wanted` the last place is that the row belongs to, from 1; or 0.
static size_t match_places(Writer *writer, const CodeRow *row, const PlaceIds *wanted) {
  if (row->kind != CODE_INSTRUCTION)
    return 0;
  find_path(writer, row->instruction);
  for (size_t count = wanted->count; count; count--)
    VEC_EACH (place, &writer->path)
      if (*place == wanted->items[count - 1])
        return count;
  return 0;
}

// Finds the instructions of the last of some places that has any, and returns the hottest.
static uint32_t find_instructions(Writer *writer, const PlaceIds *wanted, bool *found) {
  size_t count = wanted->count ? writer->code.rows.count : 0, best = 0;
  size_t *matches = arena_new(writer->query->arena, count, sizeof *matches);
  for (size_t row = 0; row < count; row++) {
    matches[row] = match_places(writer, &writer->code.rows.items[row], wanted);
    best = matches[row] > best ? matches[row] : best;
  }
  uint32_t hottest = NO_ROW;
  for (uint32_t row = 0; best && row < count; row++) {
    if (matches[row] != best)
      continue;
    if (found)
      found[row] = true;
    if (hottest == NO_ROW || writer->heat.inclusive[row] > writer->heat.inclusive[hottest])
      hottest = row;
  }
  return hottest;
}

// A row's id has the form of a path.
typedef struct {
  PlaceId parts[3];
} RowId;

static RowId id_of(const CodeRow *row) {
  return (RowId){{row->instruction->address, row->instruction->function,
                  (uint64_t)row->part << KIND_BITS | row->kind}};
}

static void write_place(Writer *writer, const char *id_key, const CodeRow *row) {
  listings_write_path(writer->query, id_key, id_of(row).parts, sizeof(RowId) / sizeof(PlaceId));
  find_path(writer, row->instruction);
  listings_write_path(writer->query, "path", writer->path.items, writer->path.count);
}

static uint32_t find_row(const Writer *writer, const PlaceIds *id) {
  if (id->count * sizeof(PlaceId) == sizeof(RowId))
    for (uint32_t row = 0; row < writer->code.rows.count; row++)
      if (!memcmp(id_of(&writer->code.rows.items[row]).parts, id->items, sizeof(RowId)))
        return row;
  return NO_ROW;
}

static void write_index(const Query *query, const char *key, uint32_t row) {
  if (row != NO_ROW)
    json_integer(json_key(query->json, key), row);
}

static bool write_cursors(Writer *writer) {
  const Query *query = writer->query;
  AUTO_VEC PlaceIds at = {0};
  AUTO_VEC PlaceIds mark = {0};
  AUTO_VEC PlaceIds follow = {0};
  if (!listings_read_path(query, "at", &at) || !listings_read_path(query, "mark", &mark) ||
      !listings_read_path(query, "follow", &follow) ||
      (!mark.count && !listings_find_line(query, &mark)))
    return false;
  uint32_t marked = find_instructions(writer, &mark, writer->marked), named = find_row(writer, &at);
  write_index(query, "cursor", named == NO_ROW ? marked : named);
  write_index(query, "followed", find_instructions(writer, &follow, NULL));
  return true;
}

static void write_address(const Query *query, const char *key, uint64_t address) {
  char text[sizeof "0xffffffffffffffff"];
  snprintf(text, sizeof text, "0x%" PRIx64, address);
  reply_text(query, key, str_from(text));
}

static void write_instruction(Writer *writer, const Instruction *instruction) {
  const Query *query = writer->query;
  write_address(query, "address", instruction->address);
  reply_text(query, "text", instruction->code.text);
  reply_flag(query, "idle", !instruction->ran);
  if (!instruction->ran)
    return;
  reply_cost(query, "self", instruction->self, instruction->estimates & ESTIMATE_SELF);
  reply_cost(query, "inclusive", instruction->inclusive,
             instruction->estimates & ESTIMATE_INCLUSIVE);
  Frame frame = instruction->innermost;
  if (!frame.line)
    return;
  reply_text(query, "file", profile_string(query->graph->profile, frame.file));
  json_integer(json_key(query->json, "line"), frame.line);
  reply_text(query, "source", source_text_trimmed(query->host->source, frame.file, frame.line));
  if (frame.inlined != instruction->own.inlined) {
    Row inlined = row_of_inline(query->graph, frame.inlined);
    json_begin_object(json_key(query->json, "within"));
    reply_name(query, &inlined);
    json_end_object(query->json);
  }
}

static void write_jump(Writer *writer, const CodeRow *row) {
  const Query *query = writer->query;
  const Instruction *instruction = row->instruction;
  const ListedJump *jump = code_row_jump(row);
  bool was_never_taken = !instruction->jump_count && !instruction->calls.count &&
                         row->kind == CODE_INSTRUCTION && instruction->ran &&
                         instruction->is_conditional_jump &&
                         query->graph->profile->flags & PROFILE_HAS_JUMPS;
  if (!jump && !was_never_taken && row->target == NO_ROW)
    return;
  json_begin_object(json_key(query->json, "jump"));
  if (jump)
    write_address(query, "to", jump->to);
  if (jump || was_never_taken)
    reply_count(query, "taken", jump ? jump->taken : 0);
  if (jump && jump->executed)
    reply_count(query, "executed", jump->executed);
  if (row->target != NO_ROW)
    write_place(writer, "target", &writer->code.rows.items[row->target]);
  json_end_object(query->json);
}

// A heading or a gap stands before its instruction, and a call or a jump after it.
static LoopMarks marks_of(const Subject *subject, const CodeRow *row) {
  size_t index = (size_t)(row->instruction - subject->listing.items);
  if (row->kind == CODE_INSTRUCTION)
    return subject->listing_marks[index];
  if (row->kind == CODE_FUNCTION || (row->kind == CODE_GAP && !index--))
    return (LoopMarks){0};
  return loop_marks_continued(subject->listing_marks[index]);
}

static void write_row(Writer *writer, size_t index) {
  const Query *query = writer->query;
  const CodeRow *row = &writer->code.rows.items[index];
  Json *json = query->json;
  json_begin_object(json);
  json_string(json_key(json, "kind"), str_from(KIND_NAMES[row->kind]));
  write_place(writer, "id", row);
  reply_flag(query, "marked", writer->marked[index]);
  listings_write_row_heat(query, &writer->heat, index);
  listings_write_marks(query, marks_of(query->subject, row));
  if (row->kind == CODE_INSTRUCTION)
    write_instruction(writer, row->instruction);
  if (row->kind == CODE_FUNCTION) {
    Row function = row_of_function(query->graph, row->instruction->function);
    json_begin_object(json_key(json, "function"));
    reply_name(query, &function);
    json_end_object(json);
  }
  if (code_row_call(row)) {
    json_begin_object(json_key(json, "call"));
    reply_row(query, code_row_call(row));
    json_end_object(json);
  }
  write_jump(writer, row);
  json_end_object(json);
}

static bool is_on_page(const Writer *writer, uint32_t row) {
  return row >= writer->first && row < writer->end;
}

static void write_arrows(const Writer *writer) {
  Json *json = writer->query->json;
  int64_t most_taken = 1;
  VEC_EACH (arrow, &writer->code.arrows)
    most_taken = value_max(most_taken, arrow->taken);
  json_integer(json_key(json, "lanes"), writer->code.lane_count);
  json_begin_array(json_key(json, "arrows"));
  VEC_EACH (arrow, &writer->code.arrows) {
    bool passes = arrow->lane && (arrow->from < writer->first) != (arrow->to < writer->first);
    if (!passes && !is_on_page(writer, arrow->from) && !is_on_page(writer, arrow->to))
      continue;
    json_begin_object(json);
    json_integer(json_key(json, "from"), arrow->from);
    json_integer(json_key(json, "to"), arrow->to);
    json_integer(json_key(json, "lane"), arrow->lane);
    int64_t weight = (int64_t)((double)arrow->taken / (double)most_taken * FULL_WEIGHT);
    json_integer(json_key(json, "weight"), value_max(weight, arrow->taken > 0));
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_heat(Writer *writer) {
  for (size_t i = 0; i < writer->code.rows.count; i++) {
    const CodeRow *row = &writer->code.rows.items[i];
    if (row->kind == CODE_INSTRUCTION) {
      writer->heat.inclusive[i] = query_cost(writer->query, row->instruction->inclusive);
      writer->heat.held[i] = query_cost(writer->query, row->instruction->self);
    }
  }
  listings_write_heat(writer->query, &writer->heat);
}

static void write_page(Writer *writer) {
  const Query *query = writer->query;
  json_integer(json_key(query->json, "total"), (int64_t)writer->code.rows.count);
  json_integer(json_key(query->json, "offset"), (int64_t)writer->first);
  json_begin_array(json_key(query->json, "rows"));
  for (size_t row = writer->first; row < writer->end; row++)
    write_row(writer, row);
  json_end_array(query->json);
  write_arrows(writer);
  json_integer(json_key(query->json, "bracket_levels"), loop_marks_width(query->subject->loops));
  if (writer->first == writer->end)
    return;
  FunctionId function = writer->code.rows.items[writer->first].instruction->function;
  Str object = row_of_function(query->graph, function).object;
  reply_text(query, "warning", listings_find_note(query, object, " is "));
}

bool route_code(Query *query) {
  size_t offset = 0, count = USUAL_PAGE_ROWS;
  if (!arguments_count(query->arguments, "offset", &offset, query->error) ||
      !arguments_count(query->arguments, "count", &count, query->error))
    return false;
  Writer writer = {query, code_rows_new(listing_of(query), query->subject->row.inlined),
                   .first = 0};
  size_t total = writer.code.rows.count;
  writer.first = offset < total ? offset : total;
  writer.end = count < total - writer.first ? writer.first + count : total;
  writer.heat = listings_new_heat(query, total);
  writer.marked = arena_new(query->arena, total, sizeof *writer.marked);
  reply_text(query, "key", str_from(subject_key(&query->subject->row).text));
  write_heat(&writer);
  bool is_good = write_cursors(&writer);
  if (is_good)
    write_page(&writer);
  code_rows_free(&writer.code);
  VEC_FREE(&writer.frames);
  VEC_FREE(&writer.path);
  return is_good;
}
