#include "record/count/watches.h"

#include "base/map.h"
#include "base/memory.h"
#include "query/pattern.h"
#include "query/suggest.h"

typedef struct {
  Str text;
  uint32_t watches;
  bool has_matched, is_inlined;
  Suggestions near;
} Pattern;

typedef struct {
  const char *name;
  uint32_t watches;
} Watched;

struct Watches {
  VEC(Pattern) patterns;
  VEC(Watched) watched;
  Map by_entry;
  uint32_t object; // That is being searched.
  Arena arena;
};

// What a name with a slip in it would look like.
static Str without_outer_stars(Str text) {
  while (text.size && text.data[0] == '*')
    text = (Str){text.data + 1, text.size - 1};
  while (text.size && text.data[text.size - 1] == '*')
    text.size--;
  return text;
}

static void add_patterns(Watches *watches, char **list, uint32_t bits) {
  for (; list && *list; list++) {
    Str text = str_from(*list);
    VEC_PUSH(&watches->patterns,
             (Pattern){.text = text, .watches = bits, .near.wanted = without_outer_stars(text)});
  }
}

Watches *watches_new(const WatchPatterns *patterns) {
  Watches *watches = memory_new(1, sizeof *watches);
  for (WatchKind kind = 0; kind < WATCH_KIND_COUNT; kind++)
    add_patterns(watches, patterns->of[kind], 1U << kind);
  add_patterns(watches, patterns->skipped, BOUNDS_SKIPPED);
  if (watches->patterns.count)
    return watches;
  watches_free(watches);
  return NULL;
}

void watches_free(Watches *watches) {
  if (!watches)
    return;
  VEC_FREE(&watches->patterns);
  VEC_FREE(&watches->watched);
  map_free(&watches->by_entry);
  arena_free(&watches->arena);
  free(watches);
}

// Skipping comes later, when a function has only its one name.
static bool covers(const Pattern *pattern, FunctionNames names, const char *symbol) {
  return pattern_matches(pattern->text, names.name) ||
         pattern_matches(pattern->text, names.full_name) ||
         (symbol && pattern->watches != BOUNDS_SKIPPED &&
          pattern_matches(pattern->text, str_from(symbol)));
}

static Str last_scope(Str name) {
  for (size_t at = name.size; at > 1; at--)
    if (name.data[at - 1] == ':' && name.data[at - 2] == ':')
      return (Str){name.data + at, name.size - at};
  return name;
}

static void offer(Watches *watches, Suggestions *near, Str name) {
  Str last = last_scope(name);
  if (last.size < name.size)
    suggest_offer(near, name, last);
  suggest_offer(near, name, name);
  for (size_t i = 0; i < near->count; i++)
    if (near->best[i].name.data == name.data)
      near->best[i].name = str_copy(&watches->arena, name);
}

static void match_function(void *context, FunctionNames names, const char *symbol, uint64_t entry) {
  Watches *watches = context;
  uint32_t bits = 0;
  VEC_EACH (pattern, &watches->patterns) {
    if (covers(pattern, names, symbol)) {
      pattern->has_matched = true;
      bits |= pattern->watches;
    } else if (!pattern->has_matched) {
      offer(watches, &pattern->near, names.name);
    }
  }
  if (!bits)
    return;
  uint32_t *id = map_slot(&watches->by_entry, (MapKey){entry, watches->object});
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&watches->watched,
                             (Watched){str_copy(&watches->arena, names.full_name).data, 0});
  watches->watched.items[*id].watches |= bits;
}

static Watched find(const Watches *watches, uint32_t object, uint64_t entry) {
  uint32_t id = map_get(&watches->by_entry, (MapKey){entry, object});
  return id == MAP_ABSENT ? (Watched){"", 0} : watches->watched.items[id];
}

void watches_mark(Watches *watches, Binary *binary, uint32_t object, Bounds *bounds, size_t count) {
  watches->object = object;
  binary_visit_functions(binary, match_function, watches);
  for (Bounds *end = bounds + count; bounds < end; bounds++)
    bounds->watches = find(watches, object, bounds->entry).watches;
}

const char *watches_name(const Watches *watches, uint32_t object, uint64_t entry) {
  return find(watches, object, entry).name;
}

bool watches_lack_matches(const Watches *watches) {
  VEC_EACH (pattern, &watches->patterns)
    if (!pattern->has_matched && !pattern->is_inlined)
      return true;
  return false;
}

static void match_inlined(void *context, FunctionNames names, const char *symbol, uint64_t entry) {
  (void)entry;
  Watches *watches = context;
  VEC_EACH (pattern, &watches->patterns)
    pattern->is_inlined |= names.name.size && covers(pattern, names, symbol);
}

void watches_look_for_inlined(Watches *watches, Binary *binary) {
  binary_visit_inlined(binary, match_inlined, watches);
}

void watches_warn(const Watches *watches, Profile *profile) {
  AUTO_ARENA Arena arena = {0};
  VEC_EACH (pattern, &watches->patterns) {
    if (pattern->has_matched)
      continue;
    if (pattern->is_inlined)
      profile_warn(profile,
                   "'%.*s' matches only inlined code, which is never called; mark the function "
                   "noinline%s",
                   STR_ARGS(pattern->text),
                   pattern->watches != BOUNDS_SKIPPED ? ", or use quern.h" : "");
    else
      profile_warn(profile, "'%.*s' matches no function; %s", STR_ARGS(pattern->text),
                   suggest_text(&arena, &pattern->near,
                                "a pattern covers the whole name, and * stands for any text"));
  }
}
