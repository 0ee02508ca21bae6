// The "key=value" lines: names, calls and jumps.
#include "formats/callgrind/reader.h"

#include <limits.h>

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
      body_read_position(reader, &at, &target, error) && position_line(&target)) {
    reader->profile->functions.items[call.callee].line = position_line(&target);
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
      !body_read_position(reader, &at, &target, error))
    return false;
  FunctionName name = complete_target(body, &body->jump_target);
  jump.target = (Location){
      .address = position_address(&target),
      .function = body->jump_target.has_function ? names_function(&reader->names, &name)
                                                 : body_function(reader),
      .file = name.file.text,
      .line = position_line(&target),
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
  if (!body->has_function_file) // lsprofcalltree and its heirs write `fi=` instead.
    body->name.file = body->file;
  body->file = body->name.file;
  body->callee = body->jump_target = (Target){0};
  return names_read(&reader->names, NAME_OF_FUNCTION, at, &body->name.function, error);
}

static bool read_file(Reader *reader, Cursor at, Error *error) {
  if (!names_read(&reader->names, NAME_OF_FILE, at, &reader->body.file, error))
    return false;
  reader->body.name.file = reader->body.file;
  reader->body.has_function_file = true;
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
