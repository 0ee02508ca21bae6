#include "formats/folded/write.h"

#include "analysis/estimated_stacks.h"
#include "analysis/paths.h"
#include "analysis/values.h"
#include "base/buckets.h"
#include "base/decimal.h"
#include "base/map.h"
#include "base/utf8.h"
#include "formats/folded/marks.h"
#include "query/names.h"

#include <ctype.h>
#include <string.h>

// The paths that read the same. Line 0 has no frames.
typedef struct {
  int64_t cost;
  uint32_t parent;
  StringId name;
} Line;

typedef struct {
  const Profile *profile;
  Strings names;     // As they are written.
  StringId *name_of; // By function, inlined or not; 0 until it is wanted.
  VEC(Line) lines;   // Parents first.
  Map line_ids;      // By parent and name.
  Arena arena;
} Folder;

// A reader would take the end of "stage 2" for a column of counts.
static void join_last_number(char *text, size_t size) {
  size_t start = size;
  while (start && (isdigit((unsigned char)text[start - 1]) || strchr(".+-", text[start - 1])))
    start--;
  if (start && start < size && text[start - 1] == ' ')
    text[start - 1] = '_';
}

static StringId intern_safely(Folder *folder, Str name) {
  char *text = arena_new(&folder->arena, name.size, 1);
  size_t size = 0;
  for (Str rest = name; rest.size;) {
    const char *start = rest.data;
    uint32_t character = utf8_next(&rest);
    if (character == ' ' || utf8_is_control(character)) {
      if (size)
        text[size++] = ' ';
    } else if (character == ';') {
      text[size++] = ':';
    } else if (character == UTF8_INVALID || (character == '#' && !size)) { // That begins a comment.
      text[size++] = '_';
    } else {
      while (start < rest.data)
        text[size++] = *start++;
    }
  }
  while (size && text[size - 1] == ' ')
    size--;
  join_last_number(text, size);
  return strings_intern(&folder->names, size ? (Str){text, size} : NAME_UNKNOWN);
}

// An inlined call keeps its mark only if it came with one.
static Str given_name(const Profile *profile, FunctionId function) {
  InlineId inlined = inline_of_function(profile, function);
  if (!inlined)
    return profile_string(profile, profile->functions.items[function].name);
  const Inline *call = &profile->inlines.items[inlined];
  Str full_name = profile_string(profile, call->full_name);
  return str_ends_with(full_name, FOLDED_INLINED) ? full_name : profile_string(profile, call->name);
}

static StringId name_of(Folder *folder, FunctionId function) {
  if (function == MERGED_FUNCTION)
    return strings_intern(&folder->names, MERGED_NAME);
  if (!folder->name_of[function])
    folder->name_of[function] = intern_safely(folder, given_name(folder->profile, function));
  return folder->name_of[function];
}

static uint32_t line_under(Folder *folder, uint32_t parent, StringId name) {
  uint32_t *id = map_slot(&folder->line_ids, (MapKey){parent, name});
  if (*id == MAP_ABSENT)
    *id = (uint32_t)VEC_PUSH(&folder->lines, (Line){0, parent, name});
  return *id;
}

// Returns the line of each stack.
static const uint32_t *add_lines(Folder *folder, const Stack *stacks, size_t count) {
  uint32_t *lines = arena_new(&folder->arena, count, sizeof *lines);
  for (StackId id = 1; id < count; id++)
    lines[id] = line_under(folder, lines[stacks[id].parent],
                           name_of(folder, paths_function_of(&stacks[id])));
  return lines;
}

static void add_stacks(Folder *folder) {
  const Profile *profile = folder->profile;
  Unfolded unfolded = whole_stacks_unfold(&folder->arena, profile);
  const uint32_t *lines = add_lines(folder, unfolded.stacks, unfolded.count);
  for (size_t row = 0; row < profile->stack_costs.count; row++)
    folder->lines.items[lines[unfolded.of_cost[row]]].cost += *profile_stack_values(profile, row);
}

static void add_estimate(Folder *folder) {
  EstimatedStacks estimate = estimated_stacks_new(&folder->arena, folder->profile);
  const uint32_t *lines = add_lines(folder, estimate.stacks, estimate.count);
  for (StackId id = 1; id < estimate.count; id++)
    values_add(&folder->lines.items[lines[id]].cost,
               estimate.values + id * folder->profile->events.count, 1);
}

// A line that is yet to be written, after the first `start` bytes of the one before it.
typedef struct {
  Str name;
  uint32_t line;
  size_t start;
} Waiting;

static int compare_backwards(const void *left, const void *right) {
  return str_compare(((const Waiting *)right)->name, ((const Waiting *)left)->name);
}

// In the order of their frames' names, so that two files can be compared.
static void write_lines(Folder *folder, FILE *stream) {
  const Line *lines = folder->lines.items;
  size_t count = folder->lines.count;
  uint32_t *parents = arena_new(&folder->arena, count, sizeof *parents);
  for (size_t id = 0; id < count; id++)
    parents[id] = id ? lines[id].parent : BUCKET_NONE;
  Buckets children = buckets_new(&folder->arena, parents, count, count);
  AUTO_VEC VEC(char) text = {0};
  AUTO_VEC VEC(Waiting) waiting = {0};
  VEC_PUSH(&waiting, (Waiting){FOLDED_NO_STACK, 0, 0});
  while (waiting.count) {
    Waiting next = waiting.items[--waiting.count];
    VEC_RESIZE(&text, next.start + next.name.size);
    memcpy(text.items + next.start, next.name.data, next.name.size);
    if (lines[next.line].cost) {
      fwrite(text.items, 1, text.count, stream);
      fprintf(stream, " %s\n",
              decimal_plain(lines[next.line].cost, folder->profile->events.items->decimals).text);
    }
    VEC_PUSH(&text, ';');
    size_t first = waiting.count;
    BUCKET_EACH (child, &children, next.line)
      VEC_PUSH(&waiting, (Waiting){strings_get(&folder->names, lines[*child].name), *child,
                                   next.line ? text.count : 0});
    qsort(waiting.items + first, waiting.count - first, sizeof(Waiting), compare_backwards);
  }
}

bool folded_write(const Profile *profile, FILE *stream, Error *error) {
  (void)error;
  Folder folder = {.profile = profile};
  strings_init(&folder.names);
  folder.name_of =
      arena_new(&folder.arena, profile->functions.count + profile->inlines.count, sizeof(StringId));
  VEC_RESIZE(&folder.lines, 1);
  (profile_has_stacks(profile) ? add_stacks : add_estimate)(&folder);
  map_free(&folder.line_ids);
  write_lines(&folder, stream);
  strings_free(&folder.names);
  VEC_FREE(&folder.lines);
  arena_free(&folder.arena);
  return true;
}
