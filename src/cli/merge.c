// quern merge
#include "analysis/ranks.h"
#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/options.h"
#include "cli/profile_output.h"
#include "formats/formats.h"

#include <sys/stat.h>

// A pattern such as *.quern also finds the result of an earlier merge.
static bool check_distinct(char **paths, const char *output_path, Error *error) {
  AUTO_MAP Map seen = {0};
  struct stat status;
  for (uint32_t i = 0; paths[i]; i++) {
    if (stat(paths[i], &status) != 0)
      continue;
    uint32_t *first = map_slot(&seen, (MapKey){status.st_dev, status.st_ino});
    if (*first != MAP_ABSENT)
      return error_set(error, "%s and %s are one file, which would count twice", paths[*first],
                       paths[i]);
    *first = i;
  }
  if (stat(output_path, &status) == 0 &&
      map_get(&seen, (MapKey){status.st_dev, status.st_ino}) != MAP_ABSENT)
    return error_set(error, "%s is both an input and the output; write to another file",
                     output_path);
  return true;
}

static void describe(const Profile *profile, size_t file_count, const char *path) {
  AUTO_ARENA Arena arena = {0};
  RankIndex index = ranks_index(&arena, profile);
  Str caveat = ranks_caveat(&arena, profile);
  if (!index.count)
    cli_note("%s holds %zu %s", path, file_count, file_count == 1 ? "file" : "files");
  else if (caveat.size)
    cli_note("in %s, %s", path, caveat.data);
  else if (index.count == 1)
    cli_note("%s holds rank %u", path, *index.numbers);
  else
    cli_note("%s holds %zu ranks; 'quern report --by rank' compares them", path, index.count);
}

static int merge(char **paths, const char *output_path, bool is_quiet) {
  Error error;
  Output *output =
      check_distinct(paths, output_path, &error) ? output_open(output_path, &error) : NULL;
  if (!output)
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  Progress *progress = is_quiet ? NULL : progress_start("Merging");
  size_t count = g_strv_length(paths);
  AUTO_PROFILE Profile *profile = formats_read_files(
      (const char *const *)paths, count, &(ReadOptions){.needs_same_events = true}, &error);
  if (!profile_output_write(profile, output, &progress, &error))
    return cli_fail(STATUS_BAD_USE, "%s", error.message);
  if (!is_quiet)
    describe(profile, count, output_path);
  return STATUS_OK;
}

int merge_main(int argc, char **argv) {
  g_autofree char *output_path = NULL;
  gboolean is_quiet = false;
  const GOptionEntry entries[] = {
      {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, "Where to save the sum", "FILE"},
      {"quiet", 'q', 0, G_OPTION_ARG_NONE, &is_quiet, "Do not say what it holds", NULL},
      G_OPTION_ENTRY_NULL,
  };
  const Usage usage = {
      .command = "merge",
      .operands = "FILE... -o FILE",
      .description =
          "Adds up profiles that have the same events, and keeps their ranks, processes and\n"
          "threads apart. The result can be merged again, so a large job can be merged as\n"
          "a tree.\n",
      .examples = "  mpirun -n 4 quern sample -o run.quern -- ./solver\n"
                  "  quern merge run.rank*.quern -o all.quern\n"
                  "  quern report all.quern --by rank\n",
      .options = entries,
  };
  g_auto(GStrv) paths = NULL;
  int status;
  if (!options_parse(&usage, argc, argv, &paths, &status))
    return status;
  if (!paths[0] || !output_path)
    return options_fail(&usage, paths[0] ? "-o must name the result" : "no files to merge");
  return merge(paths, output_path, is_quiet);
}
