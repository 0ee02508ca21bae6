#include "symbols/process/mapped_files.h"

#include "base/memory.h"
#include "symbols/call_sites.h"
#include "symbols/function_names.h"
#include "symbols/source_paths.h"
#include "symbols/stub_names.h"
#include "symbols/unwind/rules.h"

#include <glib.h>

enum { NAMED_IN_WARNING = 3 };

struct MappedFile {
  WantedFile wanted;
  bool was_sought;
  FileVerdict verdict;
  Binary *binary;
  UnwindRules *rules;
  StubNames stubs;
  ObjectId object; // OBJECT_UNKNOWN until something is located in it.
};

static void close_file(MappedFile *file) {
  unwind_rules_close(g_steal_pointer(&file->rules));
  stub_names_free(&file->stubs);
  binary_close(g_steal_pointer(&file->binary));
}

void mapped_files_free(MappedFiles *files) {
  VEC_EACH (file, &files->all) {
    close_file(*file);
    free(*file);
  }
  VEC_FREE(&files->all);
  VEC_FREE(&files->located);
  map_free(&files->by_name);
  map_free(&files->by_object);
}

MappedFile *mapped_files_add(MappedFiles *files, const Mapping *mapping, bool is_program) {
  Identity *identity = files->search.identity;
  WantedFile wanted = {.path = identity_keep(identity, mapping->path),
                       .build_id = identity_keep_build_id(identity, mapping->build_id),
                       .inode = mapping->inode,
                       .offset = mapping->offset,
                       .size = mapping->size,
                       .descriptor = mapping->descriptor};
  uint32_t *id =
      map_slot(&files->by_name, (MapKey){(uintptr_t)wanted.path, (uintptr_t)wanted.build_id});
  if (*id == MAP_ABSENT) {
    *id = (uint32_t)VEC_PUSH(&files->all, memory_new(1, sizeof(MappedFile)));
    files->all.items[*id]->wanted = wanted;
  }
  MappedFile *file = files->all.items[*id];
  file->wanted.is_program |= is_program;
  return file;
}

static const char *expected_build_id(const MappedFiles *files, const MappedFile *file) {
  return identity_build_id(files->search.identity, file->wanted.path, file->wanted.build_id);
}

FilePlace mapped_files_place(MappedFiles *files, MappedFile *file, uint64_t offset,
                             bool is_return_address) {
  if (!file->was_sought) {
    file->was_sought = true;
    elf_file_allow_many();
    file->wanted.build_id = expected_build_id(files, file);
    file->binary = file_search_find(&files->search, &file->wanted, &file->verdict);
    file->stubs.binary = file->binary;
  }
  FilePlace place = {.file = file, .address = offset};
  uint64_t address;
  if (!file->binary || !file_search_address(file->binary, &file->wanted, offset, &address))
    return place;
  place.is_known = true;
  place.address = address;
  if (is_return_address) {
    // Signal handlers and coroutines return to the start of a function that never called them.
    CallSite call = call_site_before(file->binary, address + 1);
    place.lacks_call = !call.address;
    place.address = call.address ? call.address : address + 1;
    bool is_stub = call.callee && binary_range_at(file->binary, call.callee).kind == RANGE_STUBS;
    place.callee = is_stub ? 0 : call.callee;
  }
  place.entry = binary_range_at(file->binary, place.address).entry;
  return place;
}

Binary *mapped_files_binary(const MappedFile *file) {
  return file ? file->binary : NULL;
}

const char *mapped_files_symbol(const MappedFiles *files, const Function *function) {
  uint32_t id = map_get(&files->by_object, (MapKey){.first = function->object});
  Binary *binary = id == MAP_ABSENT ? NULL : files->located.items[id]->binary;
  const Symbol *symbol = binary ? binary_symbol_at(binary, function->address) : NULL;
  return symbol ? symbol->name : "";
}

static FunctionId locate_stub(MappedFiles *files, const FilePlace *place) {
  MappedFile *file = place->file;
  uint64_t start;
  const char *target = stub_names_find(&file->stubs, place->address, &start);
  if (!target)
    return place_rows_named(files->rows, file->object, 0, STR("(linkage table)"));
  AUTO_ARENA Arena arena = {0};
  Str name = demangle_symbol(&arena, str_from(target)).name;
  return place_rows_named(files->rows, file->object, start,
                          str_format(&arena, "%.*s@plt", STR_ARGS(name)));
}

bool mapped_files_prepare(MappedFiles *files) {
  if (files->prepared_count == files->located.count)
    return false;
  Binary *binary = files->located.items[files->prepared_count++]->binary;
  if (binary)
    binary_prepare_aside(binary, &files->debug_room);
  return true;
}

LocationId mapped_files_locate(MappedFiles *files, const FilePlace *place) {
  MappedFile *file = place->file;
  const WantedFile *wanted = &file->wanted;
  if (!file->object) {
    bool is_system = wanted->path[0] == '[' || path_is_system(wanted->path);
    file->object = place_rows_object(files->rows, wanted->path, wanted->build_id,
                                     is_system ? OBJECT_IS_SYSTEM : 0);
    *map_slot(&files->by_object, (MapKey){.first = file->object}) =
        (uint32_t)VEC_PUSH(&files->located, file);
    if (!files->search.identity->is_live)
      mapped_files_prepare(files);
  }
  if (!place->is_known)
    return place_rows_location(files->rows, place_rows_rest(files->rows, file->object),
                               file->binary ? 0 : place->address);
  bool is_stub = binary_range_at(file->binary, place->address).kind == RANGE_STUBS;
  FunctionId function = is_stub ? locate_stub(files, place)
                                : place_rows_function(files->rows, file->object, place->entry);
  return place_rows_location(files->rows, function, place->address);
}

const FrameRule *mapped_files_rule(const FilePlace *place) {
  MappedFile *file = place->file;
  if (!place->is_known || !elf_file_bytes(binary_file(file->binary), place->address).size)
    return NULL;
  if (!file->rules)
    file->rules = unwind_rules_open(file->binary);
  return file->rules ? unwind_rules_find(file->rules, place->address) : NULL;
}

static void complete_rows(MappedFiles *files, MappedFile *file, const ObjectRows *rows) {
  Profile *profile = files->rows->profile;
  profile->objects.items[file->object].flags |= file->wanted.is_program ? OBJECT_IS_PROGRAM : 0;
  const char *build_id = expected_build_id(files, file);
  if (file->binary && *build_id &&
      !build_id_matches(build_id, binary_file(file->binary)->build_id)) {
    file->verdict = FILE_OF_OTHER_BUILD;
    close_file(file);
    function_names_from_addresses(rows);
  }
  if (file->binary)
    binary_symbolize_rows(file->binary, rows);
  else
    profile->objects.items[file->object].flags |= OBJECT_LACKS_SYMBOLS | OBJECT_LACKS_LINES;
  close_file(file);
}

static void warn_of(const MappedFiles *files, FileVerdict verdict) {
  static const char *const PROBLEMS[FILE_VERDICT_COUNT] = {
      [FILE_DOUBTFUL] = "names may be wrong, as no build id was recorded and the file was replaced "
                        "or copied since",
      [FILE_MISSING] = "some code has no names, as its file is missing or cannot be read",
      [FILE_OF_OTHER_BUILD] = "some code has no names, as its file is now of another build",
      [FILE_OF_OTHER_MACHINE] = "some code has no names, as it ran on another system and no build "
                                "id was recorded",
  };
  g_autoptr(GString) list = g_string_new("");
  size_t count = 0;
  VEC_EACH (file, &files->all)
    if ((*file)->object && (*file)->verdict == verdict && ++count <= NAMED_IN_WARNING)
      g_string_append_printf(list, "%s%s", count > 1 ? ", " : "", (*file)->wanted.path);
  if (count > NAMED_IN_WARNING)
    g_string_append_printf(list, " and %zu more", count - NAMED_IN_WARNING);
  if (count)
    profile_warn(files->rows->profile, "%s: %s%s", PROBLEMS[verdict], list->str,
                 files->search.identity->is_live
                     ? ""
                     : "; give the recorded program with --exe, or unpack what `perf archive` "
                       "saves into ~/.debug");
}

static void warn_of_executable(const MappedFiles *files) {
  Error error;
  ElfFile *file = elf_file_open_path(files->search.executable, &error);
  if (file)
    error_set(&error, "%s is not the build of any file that has samples", file->path);
  profile_warn(files->rows->profile, "--exe was not used: %s", error.message);
  elf_file_close(file);
}

void mapped_files_finish(MappedFiles *files) {
  Profile *profile = files->rows->profile;
  AUTO_FREE ObjectRows *rows = object_rows_find_all(profile);
  VEC_EACH (file, &files->all)
    if ((*file)->object)
      complete_rows(files, *file, &rows[(*file)->object]);
  for (ObjectId id = 0; id < profile->objects.count; id++)
    object_rows_free(&rows[id]);
  for (FileVerdict verdict = FILE_FOUND + 1; verdict < FILE_VERDICT_COUNT; verdict++)
    warn_of(files, verdict);
  if (files->search.executable && !files->search.has_used_executable)
    warn_of_executable(files);
}
