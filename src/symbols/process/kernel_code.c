#include "symbols/process/kernel_code.h"

#include "base/clone_suffix.h"
#include "symbols/cursor.h"
#include "symbols/elf_file.h"

#include <glib.h>
#include <string.h>

#define KERNEL_PATH "[kernel.kallsyms]"
#define LIVE_SYMBOLS "/proc/kallsyms"

enum { MODULE_ALIGNMENT = 4096, NOTE_ALIGNMENT = 4 };

struct KernelPart {
  const char *path, *build_id;
  const char *module;   // As kallsyms has it.
  const char *anchor;   // The symbol that lay at `anchor_address`; null for a module's start.
  const char *function; // Set if the part is just this one.
  uint64_t anchor_address;
  bool was_placed;
  const Kallsyms *table; // Null if none has its symbols.
  uint64_t shift;        // From an address of the recording to the same in the list.
};

void kernel_code_free(KernelCode *kernel) {
  kallsyms_free(&kernel->live);
  kallsyms_free(&kernel->copy);
  VEC_FREE(&kernel->unnamed);
  arena_free(&kernel->arena);
}

// "/lib/modules/6.1/snd-pcm.ko.xz" is "[snd_pcm]".
static const char *module_of(Arena *arena, const char *path) {
  if (*path == '[')
    return path;
  g_autofree char *name = g_strdelimit(g_path_get_basename(path), "-", '_');
  return str_format(arena, "[%.*s]", (int)strcspn(name, "."), name).data;
}

KernelPart *kernel_code_add(KernelCode *kernel, const Mapping *mapping) {
  KernelPart *part = arena_new(&kernel->arena, 1, sizeof *part);
  const char *path = identity_keep(kernel->identity, mapping->path);
  const char *build_id = identity_keep_build_id(kernel->identity, mapping->build_id);
  if (g_str_has_prefix(path, KERNEL_PATH)) {
    const char *anchor = path + strlen(KERNEL_PATH);
    *part = (KernelPart){KERNEL_PATH, build_id, "", *anchor ? anchor : "_text",
                         .anchor_address = mapping->offset};
    kernel->build_id = build_id;
    kernel->start = mapping->start;
    kernel->end = mapping->start + mapping->size;
  } else if (*path && *path != '/' && *path != '[') {
    *part = (KernelPart){KERNEL_PATH, "", "", .function = path};
  } else {
    *part = (KernelPart){path, build_id, module_of(&kernel->arena, path),
                         .anchor_address = mapping->start};
  }
  return part;
}

static Cursor take_padded(Cursor *notes, uint64_t size) {
  Cursor field = cursor_take(notes, size);
  cursor_take(notes, -size % NOTE_ALIGNMENT);
  return field;
}

static bool notes_have_build_id(const char *path, const char *build_id) {
  g_autofree char *bytes = NULL;
  size_t size = 0;
  g_file_get_contents(path, &bytes, &size, NULL);
  for (Cursor notes = cursor_over(bytes, size); cursor_left(&notes);) {
    uint64_t name_size = cursor_unsigned(&notes, sizeof(Elf64_Word));
    uint64_t id_size = cursor_unsigned(&notes, sizeof(Elf64_Word));
    uint64_t type = cursor_unsigned(&notes, sizeof(Elf64_Word));
    Cursor name = take_padded(&notes, name_size);
    Cursor id = take_padded(&notes, id_size);
    if (type == NT_GNU_BUILD_ID && !strcmp(cursor_string(&name), ELF_NOTE_GNU)) {
      g_autofree char *actual = elf_format_build_id(id.at, cursor_left(&id));
      return build_id_matches(build_id, actual);
    }
  }
  return false;
}

static const char *kernel_build_id(const KernelCode *kernel) {
  return identity_build_id(kernel->identity, KERNEL_PATH, kernel->build_id ? kernel->build_id : "");
}

// perf ends the kernel's mapping at one of two symbols, depending on its version.
static bool has_recorded_bounds(const KernelCode *kernel) {
  const Kallsyms *table = &kernel->live;
  return kernel->start == kallsyms_address(table, "", "_text") &&
         (kernel->end == kallsyms_address(table, "", "_etext") ||
          kernel->end == kallsyms_address(table, "", "_edata"));
}

// Returns null, and sets `live_problem`, unless the recorded kernel runs here and shows its
// symbols.
static const Kallsyms *live_symbols(KernelCode *kernel) {
  if (kernel->live.text || kernel->live_problem)
    return kernel->live_problem ? NULL : &kernel->live;
  const char *build_id = kernel_build_id(kernel);
  Host host = identity_host(kernel->identity);
  // A recorder that was killed has named neither the kernel's build nor its release.
  if (!*build_id && host == HOST_UNKNOWN) {
    bool is_64_bit = kernel->start > UINT32_MAX; // The list is slow to read.
    if (!is_64_bit || !kallsyms_read(&kernel->live, LIVE_SYMBOLS) || !has_recorded_bounds(kernel))
      kernel->live_problem = "the recording does not say which kernel it ran on";
  } else if (*build_id ? !notes_have_build_id("/sys/kernel/notes", build_id)
                       : host == HOST_OTHER_RELEASE) {
    kernel->live_problem =
        "another kernel was recorded; unpack what `perf archive` saves there into ~/.debug";
  } else if (!kallsyms_read(&kernel->live, LIVE_SYMBOLS)) {
    kernel->live_problem =
        LIVE_SYMBOLS " hides its addresses from this user; run quern as root, or "
                     "set the sysctl kernel.kptr_restrict to 0 and kernel.perf_event_paranoid to 1";
  }
  return kernel->live_problem ? NULL : &kernel->live;
}

static const Kallsyms *cached_symbols(KernelCode *kernel) {
  const char *build_id = kernel_build_id(kernel);
  if (!kernel->has_sought_copy && *build_id) {
    g_autofree char *path = build_id_cache_path(build_id, "kallsyms");
    kernel->has_sought_copy = true;
    kernel->has_copy = kallsyms_read(&kernel->copy, path);
  }
  return kernel->has_copy ? &kernel->copy : NULL;
}

// A module can be replaced while the kernel runs.
static bool is_loaded_module(const KernelCode *kernel, const KernelPart *part) {
  const char *build_id = identity_build_id(kernel->identity, part->path, part->build_id);
  g_autofree char *notes = g_strdup_printf("/sys/module/%.*s/notes/.note.gnu.build-id",
                                           (int)strcspn(part->module + 1, "]/"), part->module + 1);
  return !*build_id || notes_have_build_id(notes, build_id);
}

// perf's copy is quicker to read, but its modules may be older than the recorded ones.
static const Kallsyms *choose_symbols(KernelCode *kernel, const KernelPart *part) {
  const Kallsyms *first = part->anchor ? cached_symbols(kernel) : live_symbols(kernel);
  if (first)
    return first;
  return part->anchor ? live_symbols(kernel) : cached_symbols(kernel);
}

// Each boot puts the kernel and its modules at other addresses.
static void place_part(KernelCode *kernel, KernelPart *part) {
  part->was_placed = true;
  const Kallsyms *table = choose_symbols(kernel, part);
  if (table && kernel->identity->is_live) {
    part->table = table;
    return;
  }
  if (!table || !part->anchor_address) {
    profile_warn(kernel->rows->profile, "the kernel's code has no names: %s",
                 table ? "its address was hidden from the recorder; record as root, or with the "
                         "sysctl kernel.kptr_restrict at 0"
                       : kernel->live_problem);
    return;
  }
  uint64_t listed = kallsyms_address(table, part->module, part->anchor);
  part->shift = (part->anchor ? listed : listed - listed % MODULE_ALIGNMENT) - part->anchor_address;
  if (listed && (part->anchor || table == &kernel->copy || is_loaded_module(kernel, part)))
    part->table = table;
  else
    profile_warn(kernel->rows->profile,
                 "some of the kernel's code has no names: its module is not loaded now, or is of "
                 "another build");
}

static FunctionId find_function(KernelCode *kernel, KernelPart *part, uint64_t address) {
  PlaceRows *rows = kernel->rows;
  if (part && !part->function && !part->was_placed)
    place_part(kernel, part);
  // While the kernel runs, its one part holds the modules too.
  const KernelSymbol *symbol =
      part && part->table
          ? kallsyms_find(part->table, kernel->identity->is_live ? NULL : part->module,
                          address + part->shift)
          : NULL;
  bool is_module = part && *part->module;
  unsigned flags = OBJECT_IS_SYSTEM | OBJECT_LACKS_LINES;
  ObjectId object = is_module ? place_rows_object(rows, part->path, part->build_id, flags)
                    : symbol && *symbol->module
                        ? place_rows_object(rows, symbol->module, "", flags)
                        : place_rows_object(rows, KERNEL_PATH, kernel_build_id(kernel), flags);
  if (part && part->function)
    return place_rows_named(rows, object, 0, str_from(part->function));
  if (!symbol)
    return is_module ? place_rows_rest(rows, object)
                     : place_rows_named(rows, object, 0, STR("(kernel)"));
  // Few of the kernel's names are not unique.
  return place_rows_named(rows, object, 0, clone_suffix_drop_cold(str_from(symbol->name)));
}

LocationId kernel_code_locate(KernelCode *kernel, KernelPart *part, uint64_t address) {
  if (!kernel->identity->is_live || !part)
    return place_rows_location(kernel->rows, find_function(kernel, part, address), address);
  LocationId location =
      (LocationId)VEC_PUSH(&kernel->rows->profile->locations, (Location){.address = address});
  VEC_PUSH(&kernel->unnamed, location);
  kernel->live_part = part;
  return location;
}

void kernel_code_prepare(KernelCode *kernel) {
  if (kernel->live_part && !kernel->live_part->was_placed)
    place_part(kernel, kernel->live_part);
}

void kernel_code_finish(KernelCode *kernel) {
  VEC_EACH (id, &kernel->unnamed) {
    Location *location = &kernel->rows->profile->locations.items[*id];
    location->function = find_function(kernel, kernel->live_part, location->address);
  }
}
