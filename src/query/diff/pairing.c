#include "query/diff/pairing.h"

#include "analysis/imported.h"
#include "base/clone_suffix.h"
#include "base/memory.h"
#include "model/lookups.h"
#include "model/qml.h"
#include "query/diff/line_map.h"
#include "query/diff/path_pairs.h"

#include <ctype.h>

enum { RUST_HASH_DIGITS = 16, FEWEST_CRATE_DIGITS = 8 };

// Names are ids in the Matcher's strings.
typedef struct {
  FunctionId first;
  StringId full_name, name;
  uint32_t twin; // Tells apart functions of one name that have no file, by order of address.
  bool is_unnamed;
  StringId closure; // Of a lambda or its like, the name less its number; otherwise 0.
} Family;

// What two families must share, from the strictest on.
typedef enum {
  BY_FULL_NAME = 1 << 0,
  BY_FILE = 1 << 1,
  BY_OBJECT = 1 << 2,
  BY_TWIN = 1 << 3,
} Likeness;

static const Likeness LIKENESSES[] = {
    BY_FULL_NAME | BY_FILE | BY_OBJECT | BY_TWIN,
    BY_FULL_NAME | BY_FILE | BY_TWIN,
    BY_FULL_NAME | BY_OBJECT,
    BY_FILE,
    BY_FULL_NAME,
    BY_OBJECT,
    0,
};

typedef struct {
  Pairing *pairing;
  Arena scratch;
  Strings names;
  VEC(Family) families[SIDE_COUNT];
  uint32_t *family_of[SIDE_COUNT];
  Likeness likeness;
  bool is_qml;
} Matcher;

static size_t count_hexadecimal(const char *at, const char *end) {
  size_t count = 0;
  while (at + count < end && isxdigit((unsigned char)at[count]))
    count++;
  return count;
}

// Returns the size of " [clone .isra.0]", "::h0123456789abcdef" or a crate's "[0123456789ab]".
static size_t measure_unsteady(const char *at, const char *end) {
  Str rest = {at, (size_t)(end - at)};
  const char *close = str_starts_with(rest, STR(" [clone ")) ? memchr(at, ']', rest.size) : NULL;
  if (close)
    return (size_t)(close + 1 - at);
  if (str_starts_with(rest, STR("::h")) &&
      count_hexadecimal(at + STR("::h").size, end) == RUST_HASH_DIGITS)
    return STR("::h").size + RUST_HASH_DIGITS;
  size_t digits = *at == '[' ? count_hexadecimal(at + 1, end) : 0;
  return digits >= FEWEST_CRATE_DIGITS && at + digits + 1 < end && at[digits + 1] == ']'
             ? digits + 2
             : 0;
}

bool pairing_is_inner_level(Str name) {
  return imported_name_without_level(name).size != name.size;
}

// A name less what changes with each build or tool: clones' suffixes, Rust's hashes and symbols'
// versions.
static Str steady_name(Arena *arena, Str name) {
  name = clone_suffix_drop(imported_name_without_level(name));
  const char *version = name.size ? memmem(name.data, name.size, "@@", 2) : NULL;
  name.size = version ? (size_t)(version - name.data) : name.size;
  char *text = arena_new(arena, name.size + 1, 1);
  size_t size = 0;
  for (const char *at = name.data, *end = at + name.size; at < end;) {
    size_t skipped = *at == ' ' || *at == ':' || *at == '[' ? measure_unsteady(at, end) : 0;
    if (!skipped)
      text[size++] = *at++;
    at += skipped;
  }
  return (Str){text, size};
}

// Such a name is an address, which means nothing in another build. Other tools' are bare, and may
// change with each run.
static bool is_lost(const Pairing *pairing, Side side, const Function *function) {
  const Profile *profile = pairing->profiles[side], *other = pairing->profiles[!side];
  ObjectId partner = pairing->objects.partners[side][function->object];
  Str build = profile_string(profile, profile->objects.items[function->object].build_id);
  if (str_starts_with(profile_string(profile, function->name), STR("0x")))
    return true;
  return strstr(profile_string(profile, function->name).data, "+0x") && partner != UNPAIRED &&
         !str_equal(build, profile_string(other, other->objects.items[partner].build_id));
}

static StringId steady_id(Matcher *matcher, Str name) {
  return strings_intern(&matcher->names, steady_name(&matcher->scratch, name));
}

// In QML, names repeat within a file, and some end with their line.
static StringId closure_id(Matcher *matcher, StringId steady) {
  Str name = strings_get(&matcher->names, steady);
  if (matcher->is_qml)
    return strings_intern(&matcher->names,
                          str_copy(&matcher->scratch, (Str){name.data, strcspn(name.data, ":")}));
  if (!strstr(name.data, "{lambda") && !strstr(name.data, "{closure") && !strstr(name.data, "$_"))
    return 0;
  char *text = arena_new(&matcher->scratch, name.size + 1, 1);
  size_t size = 0;
  for (size_t i = 0; i < name.size; i++)
    if (!isdigit((unsigned char)name.data[i]) || !size || !strchr("#_", text[size - 1]))
      text[size++] = name.data[i];
  return strings_intern(&matcher->names, (Str){text, size});
}

// With one build, an address is known by its offset alone, whatever the object is called.
static Family describe(Matcher *matcher, Side side, FunctionId id) {
  const Profile *profile = matcher->pairing->profiles[side];
  const Function *function = &profile->functions.items[id];
  if (is_lost(matcher->pairing, side, function))
    return (Family){id, .is_unnamed = true};
  Str name = profile_string(profile, function->name);
  Str full_name = function->full_name ? profile_string(profile, function->full_name) : name;
  const char *offset = strstr(name.data, "+0x");
  if (offset)
    name = full_name = str_from(offset);
  StringId steady = steady_id(matcher, full_name);
  return (Family){id, .full_name = steady, steady_id(matcher, name),
                  .closure = function->line ? closure_id(matcher, steady) : 0};
}

typedef struct {
  uint64_t address;
  FunctionId id;
} Placed;

static int compare_placed(const void *left, const void *right) {
  const Placed *a = left, *b = right;
  return a->address != b->address ? (a->address < b->address ? -1 : 1)
                                  : (a->id > b->id) - (a->id < b->id);
}

static void find_families(Matcher *matcher, Side side) {
  const Profile *profile = matcher->pairing->profiles[side];
  matcher->is_qml = qml_is_profile(profile);
  Placed *order = arena_new(&matcher->scratch, profile->functions.count, sizeof *order);
  for (FunctionId id = 0; id < profile->functions.count; id++)
    order[id] = (Placed){profile->functions.items[id].address, id};
  qsort(order, profile->functions.count, sizeof *order, compare_placed);
  AUTO_MAP Map twins = {0}, ids = {0};
  matcher->family_of[side] =
      arena_new(&matcher->scratch, profile->functions.count, sizeof(uint32_t));
  for (const Placed *placed = order; placed < order + profile->functions.count; placed++) {
    const Function *function = &profile->functions.items[placed->id];
    Family family = describe(matcher, side, placed->id);
    if (!function->file && !family.is_unnamed) // The first is one more than MAP_ABSENT.
      family.twin = ++*map_slot(&twins, (MapKey){function->full_name, function->object});
    MapKey key = {map_pack(family.full_name, family.is_unnamed ? 0 : function->file),
                  map_pack(function->object, family.closure ? function->line : family.twin)};
    uint32_t *id = map_slot(&ids, key);
    if (*id == MAP_ABSENT)
      *id = (uint32_t)VEC_PUSH(&matcher->families[side], family);
    matcher->family_of[side][placed->id] = *id;
  }
}

static bool key_of_family(void *context, Side side, uint32_t item, MapKey *key) {
  const Matcher *matcher = context;
  const Pairing *pairing = matcher->pairing;
  const Family *family = &matcher->families[side].items[item];
  const Function *function = &pairing->profiles[side]->functions.items[family->first];
  Likeness likeness = matcher->likeness;
  StringId file = likeness & BY_FILE ? function->file : 0;
  ObjectId object = likeness & BY_OBJECT ? function->object : 0;
  if (side == SIDE_BASE) {
    file = pairing->files.partners[side][file];
    object = pairing->objects.partners[side][object];
  }
  *key = (MapKey){map_pack(likeness & BY_FULL_NAME ? family->full_name : family->name, file),
                  map_pack(object, likeness & BY_TWIN ? family->twin : 0)};
  bool is_address = family->is_unnamed || *strings_get(&matcher->names, family->name).data == '+';
  return file != UNPAIRED && object != UNPAIRED && (!is_address || likeness & BY_OBJECT);
}

static const Partners *line_map_of(Pairing *pairing, StringId base_file, StringId new_file);

// Closures are numbered in order, so a new one renames all that follow. Their lines tell more.
static bool key_of_closure(void *context, Side side, uint32_t item, MapKey *key) {
  const Matcher *matcher = context;
  Pairing *pairing = matcher->pairing;
  const Family *family = &matcher->families[side].items[item];
  const Function *function = &pairing->profiles[side]->functions.items[family->first];
  StringId file =
      side == SIDE_BASE ? pairing->files.partners[side][function->file] : function->file;
  uint32_t line = function->line;
  if (!family->closure || file == UNPAIRED)
    return false;
  const Partners *map = side == SIDE_BASE ? line_map_of(pairing, function->file, file) : NULL;
  if (map && line < map->counts[SIDE_BASE])
    line = map->partners[SIDE_BASE][line];
  *key = (MapKey){family->closure, map_pack(file, line)};
  return line != UNPAIRED;
}

// A file that was renamed is known by its functions.
static void pair_renamed_files(Pairing *pairing, const Pair *pair) {
  if (pair->first[SIDE_BASE] == UNPAIRED || pair->first[SIDE_NEW] == UNPAIRED)
    return;
  StringId files[SIDE_COUNT];
  EACH_SIDE (side) {
    files[side] = pairing->profiles[side]->functions.items[pair->first[side]].file;
    if (pairing->files.partners[side][files[side]] != UNPAIRED)
      return;
  }
  partners_join(&pairing->files, files[SIDE_BASE], files[SIDE_NEW]);
}

// The new profile's families come first, and keep their numbers.
static void number_pairs(const Matcher *matcher, const Partners *partners) {
  Pairing *pairing = matcher->pairing;
  size_t count = partners->counts[SIDE_NEW];
  Pair *pairs = arena_new(pairing->arena, count + partners->counts[SIDE_BASE], sizeof *pairs);
  for (size_t id = 0; id < count + partners->counts[SIDE_BASE]; id++)
    pairs[id] = (Pair){.first = {UNPAIRED, UNPAIRED}};
  uint32_t *new_of_base = partners->partners[SIDE_BASE];
  for (size_t id = 0; id < partners->counts[SIDE_BASE]; id++)
    new_of_base[id] = new_of_base[id] == UNPAIRED ? (uint32_t)count++ : new_of_base[id];
  EACH_SIDE (side) {
    size_t function_count = pairing->profiles[side]->functions.count;
    PairId *pair_of = arena_new(pairing->arena, function_count, sizeof *pair_of);
    for (FunctionId id = 0; id < function_count; id++) {
      uint32_t index = matcher->family_of[side][id];
      const Family *family = &matcher->families[side].items[index];
      Pair *pair = &pairs[pair_of[id] = side == SIDE_BASE ? new_of_base[index] : index];
      pair->first[side] = family->first;
      pair->is_unnamed = family->is_unnamed;
    }
    pairing->pair_of[side] = pair_of;
  }
  for (size_t id = 0; id < count; id++)
    pair_renamed_files(pairing, &pairs[id]);
  pairing->pairs = pairs;
  pairing->pair_count = count;
}

Pairing pairing_new(Arena *arena, const Profile *base, const Profile *new) {
  Pairing pairing = {{base, new},
                     .arena = arena,
                     .line_maps = arena_new(arena, base->strings.by_id.count, sizeof(Partners *))};
  pairing.files = path_pairs_of_files(arena, pairing.profiles);
  pairing.objects = path_pairs_of_objects(arena, pairing.profiles);
  Matcher matcher = {.pairing = &pairing};
  strings_init(&matcher.names);
  EACH_SIDE (side)
    find_families(&matcher, side);
  Partners partners = partners_new(&matcher.scratch, matcher.families[SIDE_BASE].count,
                                   matcher.families[SIDE_NEW].count);
  partners_join(&partners, 0, 0);
  partners_find(&partners, key_of_closure, &matcher);
  for (size_t i = 0; i < COUNT_OF(LIKENESSES); i++) {
    matcher.likeness = LIKENESSES[i];
    partners_find(&partners, key_of_family, &matcher);
  }
  number_pairs(&matcher, &partners);
  EACH_SIDE (side)
    VEC_FREE(&matcher.families[side]);
  strings_free(&matcher.names);
  arena_free(&matcher.scratch);
  return pairing;
}

Str pairing_text(const Profile *profile, StringId file) {
  const Source *source = profile_find_source(profile, file);
  return source ? source->text : STR("");
}

// It has no items if a text is lacking.
static const Partners *line_map_of(Pairing *pairing, StringId base_file, StringId new_file) {
  if (pairing->line_maps[base_file])
    return pairing->line_maps[base_file];
  Partners *map = arena_new(pairing->arena, 1, sizeof *map);
  Str base = pairing_text(pairing->profiles[SIDE_BASE], base_file);
  Str new = pairing_text(pairing->profiles[SIDE_NEW], new_file);
  if (base.size && new.size)
    *map = line_map_new(pairing->arena, base, new);
  return pairing->line_maps[base_file] = map;
}

// Other tools give a function the line of its first instruction, and not that of its declaration.
static bool has_declared_lines(const Profile *profile) {
  return str_starts_with(profile_string(profile, profile->creator), STR("quern"));
}

static int64_t shift_of(const Pairing *pairing, FunctionId host, StringId file, StringId new_file) {
  FunctionId partner = pairing->pairs[pairing->pair_of[SIDE_BASE][host]].first[SIDE_NEW];
  if (partner == UNPAIRED) // Its lines went with it.
    return -(int64_t)UINT32_MAX;
  const Function *base = &pairing->profiles[SIDE_BASE]->functions.items[host];
  const Function *new = &pairing->profiles[SIDE_NEW]->functions.items[partner];
  bool is_known = base->file == file && new->file == new_file && base->line != 0 &&
                  new->line != 0 &&
                  has_declared_lines(pairing->profiles[SIDE_BASE]) ==
                      has_declared_lines(pairing->profiles[SIDE_NEW]);
  return is_known ? (int64_t) new->line - base->line : 0;
}

bool pairing_move(Pairing *pairing, FunctionId host, StringId *file, uint32_t *line) {
  StringId new_file = pairing->files.partners[SIDE_BASE][*file];
  if (new_file == UNPAIRED)
    return false;
  const Partners *map = line_map_of(pairing, *file, new_file);
  int64_t moved = *line;
  if (*line && *line + 1 < map->counts[SIDE_BASE])
    moved = map->partners[SIDE_BASE][*line];
  else if (*line)
    moved += shift_of(pairing, host, *file, new_file);
  if (moved >= UNPAIRED || (*line && moved <= 0))
    return false;
  *file = new_file;
  *line = (uint32_t)moved;
  return true;
}
