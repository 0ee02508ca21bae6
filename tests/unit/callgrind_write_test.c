#include "support/profile_compare.h"
#include "support/profile_files.h"
#include "support/profile_samples.h"

static void assert_round_trip(const Profile *profile) {
  g_autoptr(GString) file = profile_files_write(profile, "callgrind");
  AUTO_PROFILE Profile *read = profile_files_read(profile_files_str(file));
  g_autofree char *tables = profile_describe_tables(profile);
  g_autofree char *read_tables = profile_describe_tables(read);
  g_assert_cmpstr(read_tables, ==, tables);
  g_autofree char *graph = profile_describe_graph(profile);
  g_autofree char *read_graph = profile_describe_graph(read);
  g_assert_cmpstr(read_graph, ==, graph);
}

static void test_round_trips(void) {
  AUTO_PROFILE Profile *recording = profile_samples_version_1();
  assert_round_trip(recording);
  for (uint32_t seed = 0; seed < 500; seed++) {
    AUTO_PROFILE Profile *profile = profile_samples_random(seed, (int)seed % 150);
    assert_round_trip(profile);
  }
}

static void test_notes_survive_an_editor(void) {
  AUTO_PROFILE Profile *profile = profile_samples_version_1();
  g_autoptr(GString) file = profile_files_write(profile, "callgrind");
  g_string_replace(file, "\n", " \r\n\r\n", 0);
  AUTO_PROFILE Profile *read = profile_files_read(profile_files_str(file));
  g_autofree char *tables = profile_describe_tables(profile);
  g_autofree char *read_tables = profile_describe_tables(read);
  g_assert_cmpstr(read_tables, ==, tables);
}

static int compare_costs(const void *first, const void *second) {
  int64_t a = *(const int64_t *)first, b = *(const int64_t *)second;
  return (a > b) - (a < b);
}

// The functions' self costs in the first event, sorted, without the zeroes.
static Values self_costs(const Profile *profile) {
  AUTO_VEC Values all = {0};
  VEC_RESIZE(&all, profile->functions.count);
  for (size_t row = 0; row < profile->costs.count; row++)
    all.items[profile->locations.items[profile->costs.items[row].location].function] +=
        profile_cost_values(profile, row)[0];
  Values costs = {0};
  VEC_EACH (cost, &all)
    if (*cost)
      VEC_PUSH(&costs, *cost);
  VEC_SORT(&costs, compare_costs);
  return costs;
}

static void test_functions_stay_distinct_without_notes(void) {
  for (uint32_t seed = 0; seed < 200; seed++) {
    AUTO_PROFILE Profile *profile = profile_samples_random(seed, 150);
    g_autoptr(GString) file = profile_files_write(profile, "callgrind");
    g_string_replace(file, "#quern notes", "#", 1);
    AUTO_PROFILE Profile *read = profile_files_read(profile_files_str(file));
    g_assert_cmpuint(read->warnings.count, ==, 0);
    AUTO_VEC Values expected = self_costs(profile), found = self_costs(read);
    g_assert_cmpmem(found.items, found.count * sizeof(int64_t), expected.items,
                    expected.count * sizeof(int64_t));
  }
}

static void test_cut_or_joined_exports_are_not_exact(void) {
  AUTO_PROFILE Profile *profile = profile_samples_version_1();
  g_autoptr(GString) file = profile_files_write(profile, "callgrind");
  size_t whole_size = file->len;
  size_t header_size = (size_t)(strstr(file->str, "summary:") - file->str);
  size_t body_end = (size_t)(strstr(file->str, "totals:") - file->str);
  for (size_t size = header_size; size < body_end; size++) {
    AUTO_PROFILE Profile *cut = profile_files_read((Str){file->str, size});
    g_autofree char *tables = profile_describe_tables(cut);
    profile_files_assert_contains(tables, "cut short");
    g_assert_false(cut->flags & PROFILE_HAS_EXACT_INCLUSIVE);
  }
  g_string_append_len(file, file->str, (gssize)whole_size);
  AUTO_PROFILE Profile *joined = profile_files_read(profile_files_str(file));
  g_assert_false(joined->flags & PROFILE_HAS_EXACT_INCLUSIVE);
  g_assert_cmpuint(joined->functions.count, ==, profile->functions.count);
}

// Gives callgrind_annotate's output without percentages and padding.
static char *annotate(const Profile *profile, char *option) {
  g_autofree char *path = profile_files_path("export");
  Error error;
  g_assert_true(formats_write(formats_find_writer("callgrind", &error), profile, path, &error));
  char *command[] = {
      "callgrind_annotate", "--auto=no", "--threshold=100", "--show=Ir", option, path, NULL};
  g_autofree char *output = NULL;
  g_autofree char *complaints = NULL;
  g_assert_true(g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                             &complaints, NULL, NULL));
  g_assert_cmpstr(complaints, ==, "");
  g_autoptr(GRegex) padding = g_regex_new("( |\\( *[0-9.]+%\\))+", 0, 0, NULL);
  return g_regex_replace_literal(padding, output, -1, 0, " ", 0, NULL);
}

static void test_callgrind_annotate_agrees(void) {
  g_autofree char *program = g_find_program_in_path("callgrind_annotate");
  if (!program) {
    g_test_skip("callgrind_annotate is not installed");
    return;
  }
  AUTO_PROFILE Profile *profile = profile_samples_version_1();
  g_autofree char *self = annotate(profile, "--tree=calling");
  profile_files_assert_contains(self, "5,000,000,047 PROGRAM TOTALS");
  profile_files_assert_contains(self, "5,000,000,000 * demo.cpp:Tree::walk(int)");
  profile_files_assert_contains(self, " 10 * demo.cpp:main"); // Without the uncounted call's 7.
  profile_files_assert_contains(self, " 30 * demo.h:main");
  profile_files_assert_contains(self, "5,000,000,000 > demo.cpp:Tree::walk(int) (10x)");
  profile_files_assert_contains(self, " 0 > demo.cpp:Tree::walk(int) (90x)");
  g_autofree char *inclusive = annotate(profile, "--inclusive=yes");
  profile_files_assert_contains(inclusive, "5,000,000,000 demo.cpp:Tree::walk(int)");
  profile_files_assert_contains(inclusive, " 7 ???:time");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/export/round-trips", test_round_trips);
  g_test_add_func("/export/notes-survive-an-editor", test_notes_survive_an_editor);
  g_test_add_func("/export/distinct-without-notes", test_functions_stay_distinct_without_notes);
  g_test_add_func("/export/cut-or-joined", test_cut_or_joined_exports_are_not_exact);
  g_test_add_func("/export/callgrind-annotate-agrees", test_callgrind_annotate_agrees);
  return g_test_run();
}
