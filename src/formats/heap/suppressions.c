#include "formats/heap/suppressions.h"

#include "base/memory.h"
#include "base/str_ends.h"
#include "formats/input.h"

#include <string.h>

static const char *const ONE_TIME_ALLOCATORS[] = {
    "__gconv_read_conf",
    "__new_exitfn",
    "__nss_module_allocate",
    "tzset_internal",
    "dl_open_worker",
    "g_main_context_new",
    "g_thread_self",
    "^setlocale$",
    "^__tls_get_addr$",
    "^dlopen$",
    "^__cxa_atexit$",
    "^_dl_non_dynamic_init$",
    "^_GLOBAL__sub_I_eh_alloc.cc$",
    "::stack_overflow::thread_info::",
};

// The standard streams' buffers, and what is kept for the next thread. More are a leak of streams
// or of threads.
static const char *const FEW_TIME_ALLOCATORS[] = {"^_IO_file_doallocate$", "^_IO_wfile_doallocate$",
                                                  "^_dl_allocate_tls$"};
enum { FEW_BLOCKS = 16 };

typedef enum { UNTRIED, PASSES, MATCHES } Verdict;

typedef struct {
  const Profile *profile;
  Suppressions patterns;
  uint8_t *verdicts; // By string.
  bool *inlines;     // By id: whether it, or one that it lies in, matches.
} Matcher;

bool suppressions_read(const char *path, Arena *arena, Suppressions *patterns, Error *error) {
  AUTO_INPUT Input *input = input_open(path, NULL, error);
  if (!input)
    return false;
  for (Str line; input_next_line(input, &line);) {
    line = str_trim(line);
    if (!line.size || line.data[0] == '#')
      continue;
    if (!str_take_prefix(&line, STR(SUPPRESSION_MARK)) || !line.size)
      return input_fail(input, error, "a suppression is a line such as leak:PATTERN");
    if (patterns->count >= SUPPRESSION_LIMIT)
      return input_fail(input, error, "more suppressions than the limit of 1,000");
    VEC_PUSH(patterns, str_copy(arena, str_trim(line)));
  }
  return input_check(input, error);
}

static bool matches(Str pattern, Str text) {
  if (str_equal(pattern, text))
    return true;
  bool is_anchored = str_starts_with(pattern, STR("^")), ends = str_ends_with(pattern, STR("$"));
  Str rest = {pattern.data + is_anchored, pattern.size - is_anchored - ends};
  for (;; is_anchored = false) {
    const char *star = memchr(rest.data, '*', rest.size);
    Str piece = {rest.data, star ? (size_t)(star - rest.data) : rest.size};
    if (!star && ends)
      return is_anchored ? str_equal(text, piece) : str_ends_with(text, piece);
    const char *found = memmem(text.data, text.size, piece.data, piece.size);
    if (!found || (is_anchored && found != text.data))
      return false;
    if (!star)
      return true;
    text = (Str){found + piece.size, (size_t)(text.data + text.size - found) - piece.size};
    rest = (Str){star + 1, rest.size - piece.size - 1};
  }
}

static bool string_matches(const Matcher *matcher, StringId id) {
  uint8_t *verdict = &matcher->verdicts[id];
  if (*verdict == UNTRIED && id != STRING_EMPTY) {
    *verdict = PASSES;
    VEC_EACH (pattern, &matcher->patterns)
      if (matches(*pattern, profile_string(matcher->profile, id)))
        *verdict = MATCHES;
  }
  return *verdict == MATCHES;
}

static bool location_matches(const Matcher *matcher, LocationId id) {
  const Profile *profile = matcher->profile;
  const Location *location = &profile->locations.items[id];
  const Function *function = &profile->functions.items[location->function];
  return matcher->inlines[location->inlined] || string_matches(matcher, location->file) ||
         string_matches(matcher, function->full_name) ||
         string_matches(matcher, profile->objects.items[function->object].path);
}

static const char *file_name_at(const Profile *profile, LocationId id) {
  const Function *function = &profile->functions.items[profile->locations.items[id].function];
  return basename(profile_string(profile, profile->objects.items[function->object].path).data);
}

// libstdc++ keeps a pool for exceptions, from a constructor that seldom has a name.
static bool is_exception_pool(const Profile *profile, const BlockGroup *leak) {
  if (!str_starts_with(str_from(file_name_at(profile, leak->location)), STR("libstdc++")))
    return false;
  const Stack *stack = &profile->stacks.items[leak->stack];
  while (stack->parent &&
         str_starts_with(str_from(file_name_at(profile, stack->site)), STR("libstdc++")))
    stack = &profile->stacks.items[stack->parent];
  return str_starts_with(str_from(file_name_at(profile, stack->site)), STR("ld-linux"));
}

// By stack: whether one of its callers matches.
static const bool *match_callers(Arena *arena, Matcher *matcher) {
  const Profile *profile = matcher->profile;
  matcher->verdicts = arena_new(arena, profile->strings.by_id.count, 1);
  matcher->inlines = arena_new(arena, profile->inlines.count, sizeof(bool));
  for (InlineId id = 1; id < profile->inlines.count; id++) {
    const Inline *call = &profile->inlines.items[id];
    matcher->inlines[id] = matcher->inlines[call->parent] ||
                           string_matches(matcher, call->full_name) ||
                           string_matches(matcher, call->call_file);
  }
  bool *callers = arena_new(arena, profile->stacks.count, sizeof *callers);
  for (StackId id = 1; id < profile->stacks.count; id++) {
    const Stack *stack = &profile->stacks.items[id];
    callers[id] = callers[stack->parent] || location_matches(matcher, stack->site);
  }
  return callers;
}

void suppressions_apply(Profile *profile, const Str *patterns, size_t count) {
  AUTO_ARENA Arena arena = {0};
  Matcher any = {.profile = profile}, few = {.profile = profile};
  for (size_t i = 0; i < COUNT_OF(ONE_TIME_ALLOCATORS); i++)
    VEC_PUSH(&any.patterns, str_from(ONE_TIME_ALLOCATORS[i]));
  for (size_t i = 0; i < count; i++)
    VEC_PUSH(&any.patterns, patterns[i]);
  for (size_t i = 0; i < COUNT_OF(FEW_TIME_ALLOCATORS); i++)
    VEC_PUSH(&few.patterns, str_from(FEW_TIME_ALLOCATORS[i]));
  const bool *under_any = match_callers(&arena, &any), *under_few = match_callers(&arena, &few);
  for (size_t row = 0, end = profile->block_groups.count; row < end; row++) {
    BlockGroup group = profile->block_groups.items[row];
    if (group.kind == BLOCKS_LEAKED &&
        (under_any[group.stack] || location_matches(&any, group.location) ||
         is_exception_pool(profile, &group) ||
         (group.count <= FEW_BLOCKS &&
          (under_few[group.stack] || location_matches(&few, group.location))))) {
      group.kind = BLOCKS_SUPPRESSED;
      VEC_PUSH(&profile->block_groups, group);
      profile->moments.items[profile->moments.count - 1].suppressed_bytes += group.amount;
    }
  }
  VEC_FREE(&any.patterns);
  VEC_FREE(&few.patterns);
}
