#include "profiles.h"

#include "formats/quern/read.h"
#include "query/breakdown.h"
#include "uses.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>

// The linker sends the calls of profile_validate here, which tells its errors from a reader's.
bool __real_profile_validate(const Profile *profile, Error *error);
bool __wrap_profile_validate(const Profile *profile, Error *error);

static bool was_invalid;

bool __wrap_profile_validate(const Profile *profile, Error *error) {
  was_invalid = !__real_profile_validate(profile, error);
  return !was_invalid;
}

// Validation knows no positions. That will do for a sum over the whole file, and for files that
// spell out the model's own tables.
static void check_refusal(const Format *format, Str data, const char *path, const Error *error) {
  bool holds_tables = format->read == quern_read ||
                      memmem(data.data, data.size, STR("#quern").data, STR("#quern").size);
  if (was_invalid && !holds_tables && !strstr(error->message, "overflows 64 bits"))
    harness_fault("the reader made an invalid profile: %s", error->message);
  if (!strstr(error->message, path))
    harness_fault("the error does not name the file: %s", error->message);
}

static void check_self_costs(const Graph *graph, Breakdown breakdown) {
  AUTO_ARENA Arena arena = {0};
  RowList rows = breakdown_rows(&arena, graph, breakdown);
  for (size_t event = 0; event < graph->width; event++) {
    int64_t sum = 0;
    for (size_t i = 0; i < rows.count; i++)
      sum += rows.items[i].self[event];
    if (sum != graph->total[event])
      harness_fault("self costs by %s add up to %" PRId64 ", not %" PRId64,
                    BREAKDOWN_NAMES[breakdown], sum, graph->total[event]);
  }
}

static void check_sums(const Profile *profile, bool is_thorough, uint32_t choice) {
  AUTO_VIEW View view = view_of(profile);
  AUTO_GRAPH Graph graph = graph_new(&view);
  for (Breakdown breakdown = 0; breakdown <= BY_THREAD; breakdown++)
    if (is_thorough || breakdown == choice % (BY_THREAD + 1))
      check_self_costs(&graph, breakdown);
}

void fuzz_profile(const Target *target, Str data) {
  if (!target->format->recognize(data))
    return;
  AUTO_MEMORY_FILE MemoryFile file = memory_file_of(data);
  Error error = {""};
  was_invalid = false;
  const ReadOptions options = {.executable = harness_executable()};
  AUTO_PROFILE Profile *profile =
      formats_read_files(&(const char *){file.path}, 1, &options, &error);
  if (!profile) {
    check_refusal(target->format, data, file.path, &error);
    return;
  }
  uint32_t choice = libdeflate_crc32(target->salt, data.data, data.size);
  check_sums(profile, target->is_thorough, choice / uses_count());
  for (size_t use = 0; use < uses_count(); use++)
    if (target->is_thorough || use == choice % uses_count())
      uses_run(use, profile, file.path);
}
