#include "symbols/dwarf_sweep.h"

#include "symbols/by_address.h"
#include "symbols/dwarf_functions.h"
#include "symbols/dwarf_walk.h"
#include "symbols/line_program.h"

#include <dwarf.h>
#include <glib.h>

enum { UNCLAIMED = 0 };

// An address that a row wants to know about. Several units may describe one copy of
// an inline function or template; the first claims it, as the linker kept the first.
typedef struct {
  uint64_t address;
  uint32_t row; // Of locations or functions.
  uint32_t is_function : 1;
  uint32_t unit : 31;
} Query;

typedef struct {
  Profile *profile;
  const ElfFile *binary;
  const char *path;
  VEC(Query) queries;
  size_t claimed_count;
  uint32_t unit; // Counts the units that are read, from 1.
  DwarfUnits units;
  Map inlines_by_origin;    // An earlier inlined call of the same function.
  uint32_t optimised_count; // Of units.
  bool lacks_split_unit;
} Sweep;

// Goes through the queries within an entry's address ranges.
typedef struct {
  Dwarf_Die *entry;
  ptrdiff_t next_range;
  Dwarf_Addr base, start, end;
  size_t next_query;
} Coverage;

static bool is_discarded(const Sweep *sweep, uint64_t start) {
  return !start || !elf_file_area(sweep->binary, start);
}

static Query *next_covered(Sweep *sweep, Coverage *range, uint32_t unit) {
  for (;;) {
    while (range->next_query < sweep->queries.count &&
           sweep->queries.items[range->next_query].address < range->end) {
      Query *query = &sweep->queries.items[range->next_query++];
      if (query->unit == unit)
        return query;
    }
    range->next_range =
        dwarf_ranges(range->entry, range->next_range, &range->base, &range->start, &range->end);
    if (range->next_range <= 0)
      return NULL;
    range->next_query = is_discarded(sweep, range->start)
                            ? sweep->queries.count
                            : FIND_BY_ADDRESS(&sweep->queries, range->start);
  }
}

static void claim(Sweep *sweep, Query *query, StringId file, uint32_t line) {
  query->unit = sweep->unit;
  sweep->claimed_count++;
  if (query->is_function) {
    sweep->profile->functions.items[query->row].file = file;
    sweep->profile->functions.items[query->row].line = line;
  } else {
    // With line 0, clang and rustc leave the file at whichever came before.
    sweep->profile->locations.items[query->row].file = line ? file : STRING_EMPTY;
    sweep->profile->locations.items[query->row].line = line;
  }
}

static void read_lines(Sweep *sweep, LineTable *table) {
  LineProgram program = line_program_start(table);
  LineSpan previous = {0};
  size_t next = sweep->queries.count;
  for (LineSpan span; line_program_next(&program, &span); previous = span) {
    if (span.start != previous.end || span.sequence_start != previous.sequence_start)
      next = is_discarded(sweep, span.sequence_start)
                 ? sweep->queries.count
                 : FIND_BY_ADDRESS(&sweep->queries, span.start);
    for (; next < sweep->queries.count && sweep->queries.items[next].address < span.end; next++)
      if (sweep->queries.items[next].unit == UNCLAIMED)
        claim(sweep, &sweep->queries.items[next], dwarf_units_file(&sweep->units, table, span.file),
              span.line);
  }
  sweep->units.is_damaged |= program.code.failed;
}

static Inline describe_inlined_function(Sweep *sweep, Dwarf_Die *call) {
  AUTO_ARENA Arena arena = {0};
  FunctionNames names = dwarf_function_names(&sweep->units, call, &arena);
  if (!names.name.size)
    names.name = names.full_name = STR("(inlined function)");
  SourcePlace place = dwarf_function_place(&sweep->units, call);
  return (Inline){.name = profile_intern(sweep->profile, names.name),
                  .full_name = profile_intern(sweep->profile, names.full_name),
                  .file = place.file,
                  .line = place.line};
}

static InlineId add_inline(Sweep *sweep, Dwarf_Die *call, InlineId parent) {
  Dwarf_Attribute attribute;
  Dwarf_Die origin;
  if (!dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &origin))
    origin = *call;
  uint32_t *known = map_slot(&sweep->inlines_by_origin, (MapKey){.first = (uintptr_t)origin.addr});
  Inline row = *known == MAP_ABSENT ? describe_inlined_function(sweep, call)
                                    : sweep->profile->inlines.items[*known];
  row.parent = parent;
  row.call_file =
      dwarf_units_file_attribute(&sweep->units, dwarf_attr(call, DW_AT_call_file, &attribute));
  row.call_line = dwarf_line_attribute(dwarf_attr(call, DW_AT_call_line, &attribute));
  *known = (InlineId)VEC_PUSH(&sweep->profile->inlines, row);
  return *known;
}

// Returns INLINE_NONE, and adds no row, if no location lies within the call.
static InlineId read_inlined_call(Sweep *sweep, Dwarf_Die *call, InlineId parent) {
  InlineId id = INLINE_NONE;
  Coverage coverage = {.entry = call};
  for (const Query *query; (query = next_covered(sweep, &coverage, sweep->unit));) {
    if (query->is_function)
      continue;
    if (id == INLINE_NONE)
      id = add_inline(sweep, call, parent);
    sweep->profile->locations.items[query->row].inlined = id;
  }
  return id;
}

static void read_inlined_calls(Sweep *sweep, Dwarf_Die *function) {
  DwarfWalk walk = {0};
  dwarf_walk_enter(&walk, function, INLINE_NONE);
  for (WalkStep step; dwarf_walk_next(&walk, &step);) {
    int tag = dwarf_tag(&step.entry);
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block) {
      dwarf_walk_enter(&walk, &step.entry, step.context);
    } else if (tag == DW_TAG_inlined_subroutine) {
      InlineId id = read_inlined_call(sweep, &step.entry, step.context);
      if (id != INLINE_NONE)
        dwarf_walk_enter(&walk, &step.entry, id);
    }
  }
  VEC_FREE(&walk.pending);
}

static void describe_function(Sweep *sweep, Dwarf_Die *entry, Function *function) {
  SourcePlace place = dwarf_function_place(&sweep->units, entry);
  if (place.file && place.line) {
    function->file = place.file;
    function->line = place.line;
  }
  if (function->name && !dwarf_function_has_encoded_symbol(entry))
    return;
  AUTO_ARENA Arena arena = {0};
  FunctionNames names = dwarf_function_names(&sweep->units, entry, &arena);
  if (names.name.size)
    function->name = profile_intern(sweep->profile, names.name);
  if (!function->full_name)
    function->full_name = profile_intern(sweep->profile, names.full_name);
}

static void read_function(Sweep *sweep, Dwarf_Die *entry) {
  bool is_wanted = false;
  Coverage coverage = {.entry = entry};
  for (const Query *query; (query = next_covered(sweep, &coverage, sweep->unit));) {
    is_wanted = true;
    if (query->is_function && query->address == coverage.start)
      describe_function(sweep, entry, &sweep->profile->functions.items[query->row]);
  }
  if (is_wanted)
    read_inlined_calls(sweep, entry);
}

static void warn_of_split_unit(Sweep *sweep, Dwarf_Die *skeleton) {
  if (sweep->lacks_split_unit)
    return;
  sweep->lacks_split_unit = true;
  Dwarf_Attribute attribute;
  const char *name = dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute));
  if (!name)
    name = dwarf_formstring(dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
  g_autofree char *package = g_strconcat(sweep->binary->path, ".dwp", NULL);
  profile_warn(sweep->profile,
               "%s: %s is missing or of another build, so inlined calls are lost; %s", sweep->path,
               name ? name : "a .dwo file",
               g_file_test(package, G_FILE_TEST_EXISTS)
                   ? "a .dwp file cannot be read, so keep the .dwo files"
                   : "keep the .dwo files where the compiler wrote them");
}

// gcc lists its options, of which the last -O holds.
static bool is_optimised(Dwarf_Die *unit) {
  Dwarf_Attribute attribute;
  const char *producer = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_producer, &attribute));
  const char *option = producer ? g_strrstr(producer, " -O") : NULL;
  return option && !g_str_has_prefix(option, " -O0");
}

static void read_unit(Sweep *sweep, Dwarf_Die *unit) {
  sweep->unit++;
  sweep->optimised_count += is_optimised(unit);
  sweep->units.current = unit->cu;
  read_lines(sweep, dwarf_units_lines(&sweep->units, unit->cu));

  Dwarf_CU *described = unit->cu;
  uint8_t type;
  Dwarf_Die split;
  if (dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
      type == DW_UT_skeleton) {
    if (split.addr)
      described = split.cu;
    else
      warn_of_split_unit(sweep, unit);
  }
  const Scopes *scopes = dwarf_units_scopes(&sweep->units, described);
  Dwarf_Die function;
  VEC_EACH (scope, scopes)
    if (scope->has_code && dwarf_scope_entry(scope, described, &function))
      read_function(sweep, &function);
  dwarf_units_forget(&sweep->units, described);
  dwarf_units_forget(&sweep->units, unit->cu);
}

// Maps {offset of a unit's entry} to whether it holds a query. This saves decoding
// the entries of thousands of units, but clang leaves its units out of the table.
static Map read_address_table(Sweep *sweep, Dwarf *dwarf) {
  Map is_wanted = {0};
  Dwarf_Aranges *table;
  size_t count;
  if (dwarf_getaranges(dwarf, &table, &count) != 0)
    return is_wanted;
  for (size_t i = 0; i < count; i++) {
    Dwarf_Addr start;
    Dwarf_Word size;
    Dwarf_Off unit;
    if (dwarf_getarangeinfo(dwarf_onearange(table, i), &start, &size, &unit) != 0)
      continue;
    size_t first = FIND_BY_ADDRESS(&sweep->queries, start);
    uint32_t *wanted = map_slot(&is_wanted, (MapKey){.first = unit});
    if (*wanted != true)
      *wanted = first < sweep->queries.count && sweep->queries.items[first].address - start < size;
  }
  return is_wanted;
}

static void read_units(Sweep *sweep, Dwarf *dwarf) {
  AUTO_MAP Map is_wanted = read_address_table(sweep, dwarf);
  Dwarf_Off offset = 0;
  while (sweep->claimed_count < sweep->queries.count) {
    size_t header_size;
    Dwarf_Off start = offset;
    int status = dwarf_nextcu(dwarf, start, &offset, &header_size, NULL, NULL, NULL);
    sweep->units.is_damaged |= status < 0;
    if (status != 0)
      return;
    if (map_get(&is_wanted, (MapKey){.first = start + header_size}) == false)
      continue;
    Dwarf_Die unit;
    Coverage coverage = {.entry = &unit};
    if (!dwarf_offdie(dwarf, start + header_size, &unit) || dwarf_tag(&unit) <= 0)
      sweep->units.is_damaged = true;
    else if (next_covered(sweep, &coverage, UNCLAIMED))
      read_unit(sweep, &unit);
  }
}

static void add_query(Sweep *sweep, uint64_t address, uint32_t row, bool is_function) {
  const CodeArea *area = elf_file_area(sweep->binary, address);
  if (area && !area->is_stubs)
    VEC_PUSH(&sweep->queries, (Query){address, row, is_function, UNCLAIMED});
}

bool dwarf_sweep(const DwarfFile *file, const ElfFile *binary, const ObjectRows *rows) {
  Profile *profile = rows->profile;
  Sweep sweep = {
      .profile = profile,
      .binary = binary,
      .path = object_rows_path(rows),
      .units = {.file = file, .paths = {.profile = profile, .built = binary->status.st_mtim}},
  };
  VEC_RESERVE(&sweep.queries, rows->functions.count + rows->locations.count);
  VEC_EACH (id, &rows->functions)
    add_query(&sweep, profile->functions.items[*id].address, *id, true);
  VEC_EACH (id, &rows->locations)
    add_query(&sweep, profile->locations.items[*id].address, *id, false);
  SORT_BY_ADDRESS(&sweep.queries);

  read_units(&sweep, file->dwarf);

  if (sweep.unit && sweep.optimised_count == sweep.unit)
    profile->objects.items[rows->object].flags |= OBJECT_IS_OPTIMISED;
  if (sweep.units.is_damaged)
    profile_warn(profile, "%s: its debug data is damaged, so some lines are missing", sweep.path);
  source_paths_finish(&sweep.units.paths, sweep.path);
  dwarf_units_free(&sweep.units);
  map_free(&sweep.inlines_by_origin);
  VEC_FREE(&sweep.queries);
  return sweep.claimed_count > 0;
}
