#include "cli/profile_output.h"

#include "base/decimal.h"
#include "cli/messages.h"
#include "formats/quern/write.h"
#include "record/rank.h"

#include <unistd.h>

static char *plain_word(const char *text) {
  enum { LONGEST = 64 };
  return g_strcanon(g_strndup(text, LONGEST), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+", '_');
}

// With our process id in it, or the job and the rank, runs that start together cannot choose the
// same.
static char *new_file_name(const char *program, Rank rank) {
  g_autofree char *base = g_path_get_basename(program), *name = plain_word(base);
  g_autofree char *job = plain_word(rank.job ?: g_get_host_name());
  g_autofree char *stem = !rank.has_peers ? g_strdup_printf("%s.%d", name, getpid())
                          : rank.job      ? g_strdup_printf("%s.%s", name, job)
                                          : g_strdup_printf("%s.%s.%d", name, job, getpid());
  g_autofree char *ending =
      rank.has_peers ? g_strdup_printf(".rank%u.quern", rank.number) : g_strdup(".quern");
  char *path = g_strconcat(stem, ending, NULL);
  for (int attempt = 2; g_file_test(path, G_FILE_TEST_EXISTS); attempt++) {
    g_free(path);
    path = g_strdup_printf("%s-%d%s", stem, attempt, ending);
  }
  return path;
}

// A name that would be the same for all ranks gets the rank before its extension.
static char *fill_placeholders(const char *pattern, Rank rank) {
  GString *path = g_string_new(pattern);
  bool is_shared = rank.has_peers && !strstr(pattern, "{rank}") &&
                   !(strstr(pattern, "{pid}") && strstr(pattern, "{host}"));
  if (is_shared &&
      (!g_file_test(pattern, G_FILE_TEST_EXISTS) || g_file_test(pattern, G_FILE_TEST_IS_REGULAR))) {
    const char *dot = strrchr(pattern, '.');
    g_string_insert(path, dot && !strchr(dot, '/') ? dot - pattern : -1, ".rank{rank}");
  }
  g_autofree char *job = plain_word(rank.job ?: "0");
  g_string_replace(path, "{rank}", decimal_plain(rank.number, 0).text, 0);
  g_string_replace(path, "{pid}", decimal_plain(getpid(), 0).text, 0);
  g_string_replace(path, "{job}", job, 0);
  g_string_replace(path, "{host}", g_get_host_name(), 0);
  if (g_regex_match_simple("{[a-z]+}", path->str, 0, 0) && !rank.number)
    cli_note("-o fills in only {rank}, {host}, {pid} and {job}, and takes the rest as it is");
  return g_string_free(path, false);
}

void profile_output_name(char **path, const char *program, gboolean *is_quiet) {
  Rank rank = rank_find();
  g_autofree char *pattern = *path;
  *path = pattern ? fill_placeholders(pattern, rank) : new_file_name(program, rank);
  if (rank.has_peers && !rank.number && !*is_quiet)
    cli_note("each rank writes a file like %s; 'quern merge FILE... -o all.quern' joins them",
             *path);
  *is_quiet |= rank.has_peers && rank.number;
}

bool profile_output_check(const char *path, Error *error) {
  return g_strcmp0(path, "-") != 0 ||
         error_set(error, "-o needs a file: standard output is the program's");
}

bool profile_output_write(const Profile *profile, Output *output, Progress **progress,
                          Error *error) {
  progress_change(*progress, "Saving the profile");
  bool is_written = profile && quern_write(profile, output_stream(output), error);
  if (!is_written)
    output_abandon(output);
  bool is_saved = is_written && output_commit(output, error);
  progress_stop(progress);
  return is_saved;
}
