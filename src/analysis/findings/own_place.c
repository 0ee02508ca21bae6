#include "analysis/findings/own_place.h"

#include "base/memory.h"

#include <string.h>

enum { NEIGHBOURS_SEARCHED = 16 };

// Without debug data, only its name tells a library's template from the user's function.
static bool has_foreign_name(Str name) {
  static const char *const prefixes[] = {
      "_",       "std::",   "operator new", "operator delete", "core::",
      "alloc::", "<core::", "<alloc::",     "<std::",          "hashbrown::",
  };
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (*name.data == *prefixes[i] && str_starts_with(name, str_from(prefixes[i])))
      return true;
  return false;
}

// A function of a stripped file is named as in "libfoo.so.1+0x1234", and by Callgrind "0x1234".
static bool has_no_name(Str name) {
  return !name.size || strstr(name.data, "+0x") || str_starts_with(name, STR("0x"));
}

static void drop_generated_code(const Profile *profile, OwnCode *code) {
  for (ObjectId id = 0; id < profile->objects.count; id++)
    if (str_starts_with(profile_string(profile, profile->objects.items[id].path), STR("[")))
      code->objects[id] = false;
}

static bool has_own_lines(const Profile *profile, const OwnCode *code) {
  VEC_EACH (function, &profile->functions)
    if (code->objects[function->object] && code->files[function->file])
      return true;
  return false;
}

// Frames such as "(below main)" are nobody's.
static const bool *find_allocators(Arena *arena, const Profile *profile) {
  bool *allocators = arena_new(arena, profile->strings.by_id.count, sizeof *allocators);
  VEC_EACH (function, &profile->functions) {
    Str name = profile_string(profile, function->name);
    allocators[function->name] = own_code_is_allocator_name(name) || name.data[0] == '(';
  }
  VEC_EACH (call, &profile->inlines)
    allocators[call->name] |= own_code_is_allocator_name(profile_string(profile, call->name));
  return allocators;
}

OwnPlaces own_places_new(Arena *arena, const Profile *profile) {
  OwnPlaces own = {.profile = profile, .code = own_code_find(arena, profile)};
  drop_generated_code(profile, &own.code);
  bool has_lines = has_own_lines(profile, &own.code);
  for (FunctionId id = 0; id < profile->functions.count; id++) {
    const Function *function = &profile->functions.items[id];
    bool *is_own = &own.code.functions[id];
    *is_own &= own.code.objects[function->object];
    if (*is_own && !function->file) {
      Str name = profile_string(profile, function->name);
      bool is_in_program = profile->objects.items[function->object].flags & OBJECT_IS_PROGRAM;
      *is_own = (is_in_program || !has_lines) && !has_foreign_name(name) && !has_no_name(name);
    }
    own.is_users |= *is_own;
  }
  for (FunctionId id = 0; !own.is_users && id < profile->functions.count; id++)
    own.code.functions[id] =
        profile->objects.items[profile->functions.items[id].object].flags & OBJECT_IS_PROGRAM;
  own.allocators = profile->moments.count ? find_allocators(arena, profile) : NULL;
  return own;
}

static bool is_allocator(const OwnPlaces *own, StringId name) {
  return own->allocators && own->allocators[name];
}

static bool is_in_inlined_allocator(const OwnPlaces *own, Frame frame) {
  StringId name = own->profile->inlines.items[frame.inlined].name;
  return is_allocator(own, name) || own_code_is_wrapper_name(profile_string(own->profile, name));
}

bool own_place_step_out(const OwnPlaces *own, Frame *frame) {
  while (!own->code.files[frame->file] || !frame->line || is_in_inlined_allocator(own, *frame))
    if (!frame_step_out(own->profile, frame))
      return false;
  return true;
}

// clang and rustc give no line to an instruction that they have moved or merged.
static Frame frame_near(const Profile *profile, LocationId id) {
  const Location *location = &profile->locations.items[id];
  for (LocationId back = 0; back <= NEIGHBOURS_SEARCHED && back < id; back++) {
    const Location *near = location - back;
    if (near->line && near->function == location->function && near->inlined == location->inlined)
      return frame_innermost(profile, near);
  }
  return frame_innermost(profile, location);
}

// The function that marks a pool's block is the pool's `malloc`. Returns false if that is the
// symbol.
static bool step_out_of_pool(const Profile *profile, Str symbol, Frame *frame) {
  if (!str_equal(profile_string(profile, profile->inlines.items[frame->inlined].name),
                 STR("quern_pool_allocated")))
    return true;
  frame_step_out(profile, frame);
  return frame_step_out(profile, frame) || str_equal(symbol, STR("main"));
}

bool own_place_at(const OwnPlaces *own, LocationId location, OwnPlace *place) {
  const Profile *profile = own->profile;
  FunctionId id = profile->locations.items[location].function;
  const Function *function = &profile->functions.items[id];
  Frame frame = frame_near(profile, location);
  if (own->allocators &&
      !step_out_of_pool(profile, profile_string(profile, function->name), &frame))
    return false;
  if (!own->code.objects[function->object] || !own_place_step_out(own, &frame)) {
    if (!own->code.functions[id])
      return false;
    frame = frame_outermost(profile, &profile->locations.items[location]);
    // Other tools' files do not say where a header's code was inlined, so no line is known.
    if (own->is_users || !frame.line)
      frame = (Frame){.file = function->file, .line = frame.line ? 0 : function->line};
  }
  if (!frame.inlined && is_allocator(own, function->name))
    return false;
  *place = (OwnPlace){
      .location = location,
      .inlined = frame.inlined,
      .function = frame.inlined ? profile->inlines.items[frame.inlined].name : function->name,
      .file = frame.file,
      .line = frame.line,
  };
  return true;
}

bool own_place_is_compiled(const OwnPlaces *own, FunctionId id) {
  const Function *function = &own->profile->functions.items[id];
  return own->code.objects[function->object] && (function->file || own->code.functions[id]);
}

Str own_place_text(Arena *arena, const Profile *profile, const OwnPlace *place) {
  Str function = profile_string(profile, place->function);
  if (!place->line)
    return function;
  const char *file = profile_string(profile, place->file).data;
  for (const char *slash; (slash = strpbrk(file, "/\\")) && slash[1];)
    file = slash + 1;
  return str_format(arena, "%s:%u%s%s", file, place->line, function.size ? " in " : "",
                    function.data);
}
