// Exact trees and folded stacks, against the stacks that they are made from.
#include "analysis/call_tree.h"
#include "support/profile_files.h"

#include <string.h>

enum { FUNCTIONS = 4, DEEPEST = 6, MOST_SAMPLES = 10, RUNS = 300, THREADS = 2 };

static Profile *new_profile(void) {
  Profile *profile = profile_new();
  profile->flags = PROFILE_HAS_CALL_COUNTS;
  VEC_PUSH(&profile->events, (Event){.name = profile_intern(profile, STR("Ir"))});
  VEC_RESIZE(&profile->parts, 1);
  VEC_RESIZE(&profile->threads, THREADS);
  return profile;
}

static FunctionId add_function(Profile *profile, Str name) {
  return (FunctionId)VEC_PUSH(&profile->functions,
                              (Function){.name = profile_intern(profile, name)});
}

static StackId add_stack(Profile *profile, StackId parent, FunctionId function) {
  return (StackId)VEC_PUSH(&profile->stacks, (Stack){.parent = parent, .function = function});
}

static void add_cost(Profile *profile, ThreadId thread, StackId stack, int64_t cost) {
  *profile_add_stack_cost(profile, (StackCost){1, thread, stack, LOCATION_UNKNOWN}) = cost;
  *profile_add_cost(profile, (Cost){thread, LOCATION_UNKNOWN}) = cost;
}

// A letter for each function, outermost first. It may have none, and may repeat one.
typedef struct {
  char frames[DEEPEST + 1];
  int64_t cost;
  ThreadId thread;
} CostedPath;

static FunctionId id_of(char letter) {
  return (FunctionId)(letter - 'a' + 1);
}

// No two samples share a stack, so equal siblings abound.
static Profile *profile_of(const CostedPath *samples) {
  Profile *profile = new_profile();
  for (int i = 0; i < FUNCTIONS; i++)
    add_function(profile, (Str){&"abcd"[i], 1});
  for (const CostedPath *sample = samples; sample->cost; sample++) {
    StackId stack = STACK_EMPTY;
    for (const char *frame = sample->frames; *frame; frame++)
      stack = add_stack(profile, stack, id_of(*frame));
    add_cost(profile, sample->thread, stack, sample->cost);
  }
  return profile;
}

static CallTree tree_of(Arena *arena, const Profile *profile, char root, TreeRequest request) {
  bool holds[FUNCTIONS + 1] = {0};
  Anchor anchor = {.function = id_of(root), .holds = holds};
  Measure measure = measure_of_event(arena, profile, 0);
  if (root) {
    holds[anchor.function] = true;
    request.root = &anchor;
  }
  request.measure = &measure;
  request.most_depth = SIZE_MAX;
  request.most_nodes = request.most_nodes ? request.most_nodes : SIZE_MAX;
  return call_tree_exact(arena, paths_new(arena, profile), &request);
}

// The frames of a sample in the order in which a tree meets them, or null if it is not in the tree.
static char *frames_along(Arena *arena, const char *frames, char root, Direction direction) {
  const char *start = root ? strchr(frames, root) : frames;
  if (!start)
    return NULL;
  if (direction == TO_CALLEES)
    return (char *)str_copy(arena, str_from(start)).data;
  Str outer = {frames, root ? (size_t)(start - frames) + 1 : strlen(frames)};
  return g_strreverse((char *)str_copy(arena, outer).data);
}

static void check_tree(const Profile *profile, const CostedPath *samples, char root,
                       TreeRequest request) {
  AUTO_ARENA Arena arena = {0};
  const bool sought[FUNCTIONS + 1] = {[2] = true};
  request.accounts_for_all = true;
  request.sought = sought;
  CallTree tree = tree_of(&arena, profile, root, request);
  const char **paths = arena_new(&arena, tree.count, sizeof *paths);
  int64_t *parts = values_new(&arena, tree.count, 1);
  for (size_t i = 0; i < tree.count; i++) {
    const TreeNode *node = &tree.nodes[i];
    parts[i] = *node->own;
    parts[node->parent] += i ? *node->cost : 0;
    if (node->remainder)
      continue;
    paths[i] = str_format(&arena, "%s%c", i ? paths[node->parent] : "",
                          i ? 'a' + (int)node->function - 1 : root)
                   .data;
    int64_t cost = 0, own = 0, found = 0;
    for (const CostedPath *sample = samples; sample->cost; sample++) {
      const char *along = frames_along(&arena, sample->frames, root, request.direction);
      if (!along || !g_str_has_prefix(along, paths[i]))
        continue;
      cost += sample->cost;
      own += strcmp(along, paths[i]) ? 0 : sample->cost;
      found += strchr(along + MAX(strlen(paths[i]), 1) - 1, 'b') ? sample->cost : 0;
    }
    g_assert_cmpint(*node->cost, ==, cost);
    g_assert_cmpint(*node->own, ==, own);
    if (i == tree.focus)
      g_assert_cmpint(tree.found ? *tree.found : 0, ==, found);
  }
  for (size_t i = tree.focus; i < tree.count; i++)
    if (!tree.nodes[i].remainder)
      g_assert_cmpint(parts[i], ==, *tree.nodes[i].cost);
}

static void check_trees(const Profile *profile, const CostedPath *samples) {
  const FunctionId path[] = {id_of('a'), id_of('c')};
  for (Direction direction = 0; direction < DIRECTION_COUNT; direction++)
    for (int i = 0; i <= FUNCTIONS; i++) {
      char root = "abcd"[i];
      check_tree(profile, samples, root, (TreeRequest){.direction = direction});
      check_tree(profile, samples, root,
                 (TreeRequest){.direction = direction, .least_share = 0.1, .most_nodes = 5});
      check_tree(profile, samples, root, (TreeRequest){.direction = direction, .path = {path, 2}});
    }
}

// Keeps thread 1, and hides c unless it is outermost.
static void narrow(const CostedPath *samples, CostedPath *narrowed) {
  for (const CostedPath *sample = samples; sample->cost; sample++) {
    if (!sample->thread)
      continue;
    narrowed->cost = sample->cost;
    for (const char *frame = sample->frames; *frame; frame++)
      if (*frame != 'c' || frame == sample->frames)
        narrowed->frames[strlen(narrowed->frames)] = *frame;
    narrowed++;
  }
}

static void test_against_samples(void) {
  for (guint32 seed = 0; seed < RUNS; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    CostedPath samples[MOST_SAMPLES] = {0}, narrowed[MOST_SAMPLES] = {0};
    for (int count = g_rand_int_range(random, 1, MOST_SAMPLES); count--;) {
      samples[count].cost = g_rand_int_range(random, 1, 1000) * (count == 5 ? -1 : 1);
      samples[count].thread = (ThreadId)g_rand_int_range(random, 0, THREADS);
      for (int depth = g_rand_int_range(random, 0, DEEPEST + 1); depth--;)
        samples[count].frames[depth] = (char)('a' + g_rand_int_range(random, 0, FUNCTIONS));
    }
    AUTO_PROFILE Profile *profile = profile_of(samples);
    check_trees(profile, samples);

    AUTO_VIEW View view = view_of(profile);
    view_keep_threads(&view, (const bool[THREADS]){false, true});
    view_hide(&view, (Hidden){(const bool[FUNCTIONS + 1]){[3] = true}, (const bool[1]){false}});
    narrow(samples, narrowed);
    check_trees(&view.profile, narrowed);
  }
}

// Each node as its letter and cost, in order. A remainder is "+".
static void assert_tree(const Profile *profile, TreeRequest request, const char *expected) {
  AUTO_ARENA Arena arena = {0};
  CallTree tree = tree_of(&arena, profile, 0, request);
  Str text = STR("");
  for (const TreeNode *node = tree.nodes + 1; node < tree.nodes + tree.count; node++)
    text = str_format(&arena, "%s %c%d", text.data,
                      node->remainder ? '+' : 'a' + (int)node->function - 1, (int)*node->cost);
  g_assert_cmpstr(text.data + 1, ==, expected);
}

static void test_costliest_first(void) {
  const CostedPath samples[] = {
      {"ab", 10, 0}, {"acd", 60, 0}, {"ad", 25, 1}, {"b", 5, 1}, {"", 0, 0}};
  AUTO_PROFILE Profile *profile = profile_of(samples);
  assert_tree(profile, (TreeRequest){0}, "a95 c60 d60 d25 b10 b5");
  assert_tree(profile, (TreeRequest){.direction = TO_CALLERS}, "d85 c60 a60 a25 b15 a10");
  assert_tree(profile, (TreeRequest){.least_share = 0.3}, "a95 c60 d60 +35");
  assert_tree(profile, (TreeRequest){.most_nodes = 2, .accounts_for_all = true},
              "a95 c60 +60 +35 +5");
}

static void test_million_frames(void) {
  const int depth = 1000000;
  AUTO_PROFILE Profile *profile = profile_of((CostedPath[]){{"", 0, 0}});
  StackId stack = STACK_EMPTY;
  for (int i = 0; i < depth; i++)
    stack = add_stack(profile, stack, id_of('a'));
  add_cost(profile, 0, stack, 7);
  assert_tree(profile, (TreeRequest){.most_nodes = 3}, "a7 a7 +7");
  assert_tree(profile, (TreeRequest){.direction = TO_CALLERS, .most_nodes = 3}, "a7 a7 +7");
  g_autoptr(GString) folded = profile_files_write(profile, "folded");
  g_assert_cmpuint(folded->len, ==, 2 * depth + 2);
  g_assert_true(g_str_has_suffix(folded->str, ";a;a 7\n"));
}

static void test_folded_names(void) {
  const char *names[] = {"z;y", "z:y", "line\r\nbreak\x1b", " #hash", "stage 2", "", "é\xff"};
  AUTO_PROFILE Profile *profile = new_profile();
  profile->events.items->decimals = 1;
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    add_cost(profile, 0, add_stack(profile, 0, add_function(profile, str_from(names[i]))), 1 << i);
  add_cost(profile, 1, STACK_EMPTY, -5);
  g_autoptr(GString) folded = profile_files_write(profile, "folded");
  g_assert_cmpstr(folded->str, ==,
                  "[no stack] -0.5\n(unknown) 3.2\n_hash 0.8\nline  break 0.4\nstage_2 1.6\n"
                  "z:y 0.3\né_ 6.4\n");
}

static void assert_refused(const Profile *profile, const char *cause) {
  g_autoptr(GString) file = profile_files_write(profile, "quern");
  profile_files_assert_refused(profile_files_str(file), cause);
}

static void test_damaged_stacks(void) {
  AUTO_PROFILE Profile *profile = profile_of((CostedPath[]){{"ab", 10, 0}, {"", 0, 0}});
  profile->stack_costs.items->thread = 1;
  assert_refused(profile, "miss its total Ir by 10");
  profile->stack_costs.items->calls = -1;
  assert_refused(profile, "entered -1 times");
  profile->stacks.items[1].parent = 2;
  assert_refused(profile, "stack 1 does not come after its parent");
  profile->stack_costs.items->stack = 3;
  assert_refused(profile, "stack_costs.stack is 3");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/tree/against-samples", test_against_samples);
  g_test_add_func("/tree/costliest-first", test_costliest_first);
  g_test_add_func("/tree/million-frames", test_million_frames);
  g_test_add_func("/folded/names", test_folded_names);
  g_test_add_func("/file/damaged-stacks", test_damaged_stacks);
  return g_test_run();
}
