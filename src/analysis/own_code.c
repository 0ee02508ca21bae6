#include "analysis/own_code.h"

#include "base/memory.h"

#include <string.h>

// Massif names files without their folders.
static bool is_standard_header(Str name) {
  static const char *const prefixes[] = {
      "stl_",           "new_allocator.h", "allocator.h", "alloc_traits.h", "allocated_ptr.h",
      "basic_string.",  "unique_ptr.h",    "shared_ptr",  "hashtable",      "unordered_",
      "std_function.h", "std_thread.h",    "invoke.h",    "char_traits.h",  "raw_vec.rs",
      "alloc.rs",       "boxed.rs",
  };
  static const char *const whole_names[] = {"sstream", "fstream", "tuple",     "optional",
                                            "variant", "future",  "functional"};
  for (size_t i = 0; i < COUNT_OF(whole_names); i++)
    if (str_equal(name, str_from(whole_names[i])))
      return true;
  if (!name.size || memchr(name.data, '/', name.size) || str_ends_with(name, STR(".c")) ||
      str_ends_with(name, STR(".cpp")))
    return false;
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (str_starts_with(name, str_from(prefixes[i])))
      return true;
  return str_ends_with(name, STR(".tcc"));
}

bool own_code_is_system_path(Str path) {
  static const char *const prefixes[] = {
      "/lib/",           "/lib64/",
      "/usr/include/",   "/usr/lib/",
      "/usr/lib64/",     "/usr/share/",
      "/usr/src/debug/", "/nix/store/",
      "/usr/local/lib/", "/usr/local/include/",
      "/usr/local/go/",  "/rustc/",
      "/rust/deps/",     "qrc:/qt-project.org/",
  };
  static const char *const parts[] = {
      "/include/c++/",
      "/lib/gcc/",
      "/lib/clang/",
      "/sysroot/usr/include/",
      "/.cargo/registry/",
      "/lib/rustlib/src/",
      "/go/pkg/mod/",
      "/site-packages/",
      "/libexec/quern/",
      "/lib/quern/",
      "/qml/QtQuick/",
      // A compiler's runtime, which conda and others bring with its debug data.
      "/libstdc++.so",
      "/libstdc++-v3/",
      "/libc++.so",
      "/libc++abi.so",
      "/libgcc_s.so",
      "/libgomp.so",
      "/libomp.so",
      "/libgfortran.so",
  };
  if (str_equal(path, STR(STATES_OBJECT)) || is_standard_header(path))
    return true;
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (str_starts_with(path, str_from(prefixes[i])))
      return true;
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (path.size && memmem(path.data, path.size, parts[i], strlen(parts[i])))
      return true;
  return false;
}

static bool is_among(Str name, const char *const *names, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (str_equal(name, str_from(names[i])))
      return true;
  return false;
}

bool own_code_is_wrapper_name(Str name) {
  static const char *const names[] = {"xmalloc", "xcalloc",  "xrealloc",
                                      "xstrdup", "xstrndup", "xzalloc"};
  return str_starts_with(name, STR("x")) && is_among(name, names, COUNT_OF(names));
}

bool own_code_is_allocator_name(Str name) {
  static const char *const names[] = {"malloc",       "calloc", "realloc",
                                      "reallocarray", "strdup", "strndup"};
  static const char *const prefixes[] = {
      "operator new",  "std::",   "__gnu_cxx::",   "alloc::",     "core::",
      "<alloc::",      "<core::", "<std::",        "hashbrown::", "_ZSt",
      "_ZNSt",         "_ZNKSt",  "_ZN9__gnu_cxx", "_ZN5alloc",   "_ZN4core",
      "_ZN9hashbrown", "_ZN3std", "__rust",        "__rdl_",
  };
  if (is_among(name, names, COUNT_OF(names)) || own_code_is_wrapper_name(name))
    return true;
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (str_starts_with(name, str_from(prefixes[i])))
      return true;
  return false;
}

// By string. A library's source may be at hand too, and is none the more the user's.
static bool *find_files_of_objects(const Profile *profile, const bool *objects) {
  bool *files = memory_new(profile->strings.by_id.count, sizeof *files);
  AUTO_FREE bool *inlines = memory_new(profile->inlines.count, sizeof *inlines);
  VEC_EACH (function, &profile->functions)
    files[function->file] |= objects[function->object];
  VEC_EACH (location, &profile->locations)
    if (objects[profile->functions.items[location->function].object])
      files[location->file] = inlines[location->inlined] = true;
  for (InlineId id = (InlineId)profile->inlines.count; --id;) {
    const Inline *call = &profile->inlines.items[id];
    if (inlines[id])
      files[call->file] = files[call->call_file] = inlines[call->parent] = true;
  }
  return files;
}

// A static library brings file names from the machine that built it, but not the files. So
// where the profile holds any source of the user's, the files that it lacks are foreign.
static bool find_embedded_files(const Profile *profile, const bool *objects, bool *files) {
  if (!profile->sources.count)
    return false;
  AUTO_FREE bool *is_of_own_object = find_files_of_objects(profile, objects);
  bool any = false;
  VEC_EACH (source, &profile->sources) {
    files[source->file] = is_of_own_object[source->file] &&
                          !own_code_is_system_path(profile_string(profile, source->file));
    any |= files[source->file];
  }
  return any;
}

static void find_named_files(const Profile *profile, const bool *objects, bool *files) {
  VEC_EACH (function, &profile->functions)
    files[function->file] |= objects[function->object];
  // A system library's debug data may name its inlined functions' files by relative paths.
  AUTO_FREE bool *is_in_own_object = memory_new(profile->inlines.count, sizeof(bool));
  if (profile->inlines.count > 1)
    VEC_EACH (location, &profile->locations)
      if (location->inlined)
        is_in_own_object[location->inlined] |=
            objects[profile->functions.items[location->function].object];
  for (InlineId id = (InlineId)profile->inlines.count; --id;) {
    is_in_own_object[profile->inlines.items[id].parent] |= is_in_own_object[id];
    files[profile->inlines.items[id].file] |= is_in_own_object[id];
  }
  files[STRING_EMPTY] = false;
  for (StringId file = 0; file < profile->strings.by_id.count; file++)
    if (files[file])
      files[file] = !own_code_is_system_path(profile_string(profile, file));
}

OwnCode own_code_find(Arena *arena, const Profile *profile) {
  OwnCode own = {
      .objects = arena_new(arena, profile->objects.count, sizeof(bool)),
      .files = arena_new(arena, profile->strings.by_id.count, sizeof(bool)),
      .functions = arena_new(arena, profile->functions.count, sizeof(bool)),
  };
  for (ObjectId id = 0; id < profile->objects.count; id++) {
    const Object *object = &profile->objects.items[id]; // Other tools' files give only its path.
    own.objects[id] = !(object->flags & OBJECT_IS_SYSTEM) &&
                      !own_code_is_system_path(profile_string(profile, object->path));
  }
  if (!find_embedded_files(profile, own.objects, own.files))
    find_named_files(profile, own.objects, own.files);
  // Beside the user's lines, code that has none is a static library's or the start-up code.
  bool *has_own_lines = arena_new(arena, profile->objects.count, sizeof *has_own_lines);
  VEC_EACH (function, &profile->functions)
    has_own_lines[function->object] |= own.files[function->file];
  for (FunctionId id = 0; id < profile->functions.count; id++) {
    const Function *function = &profile->functions.items[id];

    own.functions[id] =
        own.objects[function->object] &&
        (function->file ? own.files[function->file] : !has_own_lines[function->object]);
  }
  return own;
}

bool *own_code_find_hosts(Arena *arena, const Profile *profile, const OwnCode *own) {
  bool *is_within_own = arena_new(arena, profile->inlines.count, sizeof *is_within_own);
  for (InlineId id = 1; id < profile->inlines.count; id++) {
    const Inline *call = &profile->inlines.items[id];
    is_within_own[id] = own->files[call->file] || is_within_own[call->parent];
  }
  double *leads = arena_new(arena, profile->functions.count, sizeof *leads); // Own less foreign.
  for (size_t row = 0; row < profile->costs.count; row++) {
    const Location *location = &profile->locations.items[profile->costs.items[row].location];
    double cost = (double)*profile_cost_values(profile, row);
    leads[location->function] += is_within_own[location->inlined] ? cost : -cost;
  }
  for (size_t row = 0; row < profile->calls.count; row++) {
    const Location *site = &profile->locations.items[profile->calls.items[row].site];
    double cost = (double)*profile_call_values(profile, row);
    leads[site->function] += is_within_own[site->inlined] ? cost : -cost;
  }
  bool *hosts = arena_new(arena, profile->functions.count, sizeof *hosts);
  for (FunctionId id = 0; id < profile->functions.count && profile->inlines.count > 1; id++)
    hosts[id] = leads[id] > 0;
  return hosts;
}
