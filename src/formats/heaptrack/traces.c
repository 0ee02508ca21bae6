#include "formats/heaptrack/traces.h"

#include "analysis/own_code.h"
#include "formats/heaptrack/fields.h"

#include <inttypes.h>

void traces_free(Traces *traces) {
  heap_frames_free(&traces->frames);
  VEC_FREE(&traces->strings);
  VEC_FREE(&traces->instructions);
  VEC_FREE(&traces->traces);
  VEC_FREE(&traces->inlined);
}

void traces_add_string(Traces *traces, Str text) {
  VEC_PUSH(&traces->strings, profile_intern(traces->frames.profile, text));
}

static bool check_number(uint64_t number, size_t count, const char *kind, Error *error) {
  return number <= count || error_set(error, "no earlier line defines %s %" PRIx64, kind, number);
}

static bool find_string(const Traces *traces, uint64_t number, Str *text, Error *error) {
  if (!check_number(number, traces->strings.count, "string", error))
    return false;
  *text = profile_string(traces->frames.profile, number ? traces->strings.items[number - 1] : 0);
  return true;
}

// Function, file and line for each frame, innermost first. The last two, or all, may be missing.
static bool read_frames(Traces *traces, const char *at, ObjectId object, Error *error) {
  traces->inlined.count = 0;
  do {
    uint64_t name = 0, file = 0, line = 0;
    if (fields_take(&at, &name) && fields_take(&at, &file))
      fields_take(&at, &line);
    NamedFrame frame = {.object = object, .line = line <= INT32_MAX ? (uint32_t)line : 0};
    if (!fields_are_over(at) && !fields_take(&(const char *){at}, &line))
      return error_set(error, "a frame's function, file or line is not a hexadecimal number");
    if (!find_string(traces, name, &frame.name, error) ||
        !find_string(traces, file, &frame.file, error))
      return false;
    VEC_PUSH(&traces->inlined, frame);
    if (!stack_rows_check_depth(traces->inlined.count, error))
      return false;
  } while (!fields_are_over(at));
  return true;
}

static bool is_operator_new(Str name) {
  return str_starts_with(name, STR("operator new(")) ||
         str_starts_with(name, STR("operator new[]("));
}

bool traces_read_instruction(Traces *traces, const char *at, Error *error) {
  uint64_t address, module;
  Str path;
  if (!fields_take(&at, &address) || !fields_take(&at, &module))
    return error_set(error, "expected 'i ADDRESS MODULE', in hexadecimal");
  if (!find_string(traces, module, &path, error))
    return false;
  ObjectId object = stack_rows_object(traces->frames.rows, path, STR(""));
  if (!read_frames(traces, at, object, error))
    return false;

  const Profile *profile = traces->frames.profile;
  const NamedFrame *outermost = &traces->inlined.items[traces->inlined.count - 1];
  TraceFrame instruction = {.is_own = !(profile->objects.items[object].flags & OBJECT_IS_SYSTEM) &&
                                      !own_code_is_system_path(outermost->file)};
  for (size_t i = traces->inlined.count; i-- && !is_operator_new(traces->inlined.items[i].name);) {
    NamedFrame frame = traces->inlined.items[i];
    frame.is_inlined = instruction.location != LOCATION_UNKNOWN;
    instruction.location =
        heap_frames_locate(&traces->frames, instruction.location, frame, address);
  }
  VEC_PUSH(&traces->instructions, instruction);
  return true;
}

bool traces_find(const Traces *traces, uint64_t number, Trace *trace, Error *error) {
  if (!check_number(number, traces->traces.count, "trace", error))
    return false;
  *trace = number ? traces->traces.items[number - 1] : (Trace){0};
  return true;
}

bool traces_read_trace(Traces *traces, const char *at, Error *error) {
  uint64_t number, parent;
  Trace trace;
  if (!fields_take(&at, &number) || !fields_take(&at, &parent))
    return error_set(error, "expected 't INSTRUCTION PARENT', in hexadecimal");
  if (!check_number(number, traces->instructions.count, "instruction", error) ||
      !traces_find(traces, parent, &trace, error))
    return false;
  TraceFrame frame = number ? traces->instructions.items[number - 1] : (TraceFrame){0};
  if (frame.location != LOCATION_UNKNOWN) {
    if (!stack_rows_enter(traces->frames.rows, &trace.place, frame.location, error))
      return false;
    trace.own_site = frame.is_own ? frame.location : trace.own_site;
  }
  VEC_PUSH(&traces->traces, trace);
  return true;
}
