// A run that is mostly the dynamic loader's. Every short program's is, so it must also be long
// enough to be felt.
#include "analysis/findings/rule.h"
#include "base/memory.h"
#include "model/lookups.h"

#include <string.h>

static const struct { double share, instructions; } LEAST[] = {{0.85, 1e6}, {0.40, 1e7}};

static bool is_loader(const Profile *profile, ObjectId object) {
  const char *path = profile_string(profile, profile->objects.items[object].path).data;
  const char *slash = strrchr(path, '/');
  Str name = str_from(slash ? slash + 1 : path);
  return str_starts_with(name, STR("ld-linux")) || str_starts_with(name, STR("ld-2."));
}

// The loader's file also holds what running programs call for thread-local data and unwinding.
static bool is_service(const Profile *profile, FunctionId function) {
  Str name = profile_string(profile, profile->functions.items[function].name);
  return str_equal(name, STR("__tls_get_addr")) || str_equal(name, STR("_dl_find_object"));
}

static size_t count_libraries(const Profile *profile) {
  size_t count = 0;
  VEC_EACH (object, &profile->objects)
    count += strstr(profile_string(profile, object->path).data, ".so") != NULL;
  return count - 1; // Not the loader itself.
}

// No line is at fault, so the finding stands at `main`.
static LocationId find_main(const Profile *profile) {
  for (LocationId id = 1; id < profile->locations.count; id++) {
    const Function *function = &profile->functions.items[profile->locations.items[id].function];
    if (str_equal(profile_string(profile, function->name), STR("main")))
      return id;
  }
  return LOCATION_UNKNOWN;
}

static void find(Inquiry *inquiry) {
  const Profile *profile = inquiry->profile;
  const Graph *graph = inquiry->graph;
  if (!inquiry_counts_instructions(inquiry))
    return;
  bool *loaders = arena_new(inquiry->arena, profile->objects.count, sizeof *loaders);
  for (ObjectId id = 0; id < profile->objects.count; id++)
    loaders[id] = is_loader(profile, id);
  int64_t *cost = values_new(inquiry->arena, 1, graph->width);
  for (FunctionId id = 0; id < profile->functions.count; id++) {
    if (!loaders[profile->functions.items[id].object])
      continue;
    values_add(cost, graph_self(graph, id), graph->width);
    if (is_service(profile, id))
      values_subtract(cost, graph_inclusive(graph, id), graph->width);
  }
  // Cold caches would make the loader of any short run look worse.
  double instructions = (double)cost[0], share = instructions / (double)graph->total[0];
  bool is_felt = false;
  for (size_t i = 0; i < COUNT_OF(LEAST); i++)
    is_felt |= share >= LEAST[i].share && instructions >= LEAST[i].instructions;
  if (!is_felt)
    return;
  size_t processes = profile_count_processes(profile), libraries = count_libraries(profile);
  Str evidence = str_format(
      inquiry->arena,
      "The dynamic loader runs %s instructions to load and link at least %zu librar%s%s.",
      inquiry_count(inquiry, instructions), libraries, libraries == 1 ? "y" : "ies",
      processes > 1 ? str_format(inquiry->arena, ", for %zu processes", processes).data : "");
  inquiry_report(inquiry, (Suspicion){processes > 1 ? LOCATION_UNKNOWN : find_main(profile), share,
                                      .evidence = evidence, .whole = "instructions"});
}

const Rule DYNAMIC_LINKING_RULE = {
    .kind = "dynamic-linking",
    .title = "Start-up is dominated by dynamic linking",
    .remedy = "This matters if the program is started often. Give each start more work, or link "
              "statically, drop unused libraries (--as-needed) and export fewer symbols "
              "(-fvisibility=hidden).",
    .needs_no_source = true,
    .is_of_whole_run = true,
    .find = find,
};
