#include "formats/pprof/export_tables.h"

#include "analysis/paths.h"
#include "formats/picture.h"
#include "query/names.h"

// As the file's strings.
typedef struct {
  uint32_t name, symbol, file, line;
} Named;

// Strings must be UTF-8, and pprof prints them to the terminal as they are.
uint64_t export_tables_string(ExportTables *tables, Str text) {
  if (!text.size)
    return 0;
  AUTO_ARENA Arena scratch = {0};
  return strings_intern(&tables->strings, picture_text(&scratch, text, SIZE_MAX));
}

static uint32_t string_of(ExportTables *tables, StringId id) {
  return (uint32_t)export_tables_string(tables, profile_string(tables->profile, id));
}

// A mapping of all addresses tells pprof that they are the file's own. The flags keep it from
// looking for symbols.
static void write_mapping(ExportTables *tables, ObjectId id) {
  const Object *object = &tables->profile->objects.items[id];
  AUTO_VEC Encoded message = {0};
  wire_put_number(&message, PPROF_ID, id + 1);
  wire_put_number(&message, MAPPING_LIMIT, UINT64_MAX);
  wire_put_number(&message, MAPPING_PATH, string_of(tables, object->path));
  wire_put_number(&message, MAPPING_BUILD_ID, string_of(tables, object->build_id));
  for (uint32_t flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINES; flag++)
    wire_put_number(&message, flag, true);
  wire_put_message(&tables->out, PPROF_MAPPING, &message);
}

void export_tables_start(ExportTables *tables) {
  strings_init(&tables->strings);
  const Profile *profile = tables->profile;
  ObjectId first = OBJECT_UNKNOWN;
  for (ObjectId id = 1; id < profile->objects.count && !first; id++)
    if (profile->objects.items[id].flags & OBJECT_IS_PROGRAM)
      first = id;
  write_mapping(tables, first);
  for (ObjectId id = 0; id < profile->objects.count; id++)
    if (id != first)
      write_mapping(tables, id);
}

void export_tables_finish(ExportTables *tables) {
  for (StringId id = 0; id < tables->strings.by_id.count; id++)
    wire_put_bytes(&tables->out, PPROF_STRING, strings_get(&tables->strings, id));
}

void export_tables_free(ExportTables *tables) {
  VEC_FREE(&tables->out);
  strings_free(&tables->strings);
  map_free(&tables->functions);
  map_free(&tables->locations);
}

// pprof cuts what is in brackets out of a name that equals its symbol.
static Named name_function(ExportTables *tables, StringId name, StringId full_name, StringId file,
                           uint32_t line) {
  return (Named){(uint32_t)export_tables_string(tables, name_or_unknown(tables->profile, name)),
                 full_name == name ? 0 : string_of(tables, full_name), string_of(tables, file),
                 line};
}

static void put_line(ExportTables *tables, Encoded *location, Named function, uint32_t line) {
  AUTO_VEC Encoded message = {0};
  uint32_t *id = map_slot(&tables->functions, (MapKey){map_pack(function.name, function.symbol),
                                                       map_pack(function.file, function.line)});
  if (*id == MAP_ABSENT) {
    *id = (uint32_t)tables->functions.count;
    wire_put_number(&message, PPROF_ID, *id);
    wire_put_number(&message, FUNCTION_NAME, function.name);
    wire_put_number(&message, FUNCTION_SYMBOL, function.symbol);
    wire_put_number(&message, FUNCTION_FILE, function.file);
    wire_put_number(&message, FUNCTION_LINE, function.line);
    wire_put_message(&tables->out, PPROF_FUNCTION, &message);
  }
  wire_put_number(&message, LINE_FUNCTION, *id);
  wire_put_number(&message, LINE_NUMBER, line);
  wire_put_message(location, LOCATION_LINE, &message);
}

// A line has no file but its function's. One in another file becomes an inlined frame of that name.
static void put_position(ExportTables *tables, Encoded *location, Named function, StringId file,
                         uint32_t line) {
  Named elsewhere = {function.name, function.symbol, string_of(tables, file), 0};
  bool is_elsewhere = file && elsewhere.file != function.file;
  if (is_elsewhere)
    put_line(tables, location, elsewhere, line);
  put_line(tables, location, function, is_elsewhere ? 0 : line);
}

static void put_lines(ExportTables *tables, Encoded *message, Location at) {
  const Profile *profile = tables->profile;
  while (at.inlined) {
    const Inline *call = &profile->inlines.items[at.inlined];
    Named inlined = name_function(tables, call->name, call->full_name,
                                  call->file ? call->file : at.file, call->line);
    put_position(tables, message, inlined, at.file, at.line);
    at = (Location){0, at.function, call->call_file, call->call_line, call->parent, 0};
  }
  const Function *function = &profile->functions.items[at.function];
  Named own =
      name_function(tables, function->name, function->full_name, function->file, function->line);
  put_position(tables, message, own, at.file, at.line);
}

static uint64_t find_location(ExportTables *tables, MapKey key, Location at) {
  uint32_t *id = map_slot(&tables->locations, key);
  if (*id != MAP_ABSENT)
    return *id;
  *id = (uint32_t)tables->locations.count;
  AUTO_VEC Encoded message = {0};
  wire_put_number(&message, PPROF_ID, *id);
  if (at.function == MERGED_FUNCTION) {
    put_line(tables, &message, (Named){.name = (uint32_t)export_tables_string(tables, MERGED_NAME)},
             0);
  } else {
    wire_put_number(&message, LOCATION_MAPPING,
                    tables->profile->functions.items[at.function].object + 1);
    wire_put_number(&message, LOCATION_ADDRESS, tables->has_addresses ? at.address : 0);
    put_lines(tables, &message, at);
  }
  wire_put_message(&tables->out, PPROF_LOCATION, &message);
  return *id;
}

uint64_t export_tables_location(ExportTables *tables, LocationId location) {
  return find_location(tables, (MapKey){location, 0}, tables->profile->locations.items[location]);
}

uint64_t export_tables_function(ExportTables *tables, FunctionId function) {
  return find_location(tables, (MapKey){0, function}, (Location){.function = function});
}
