#include "formats/input.h"
#include "support/profile_compare.h"
#include "support/profile_files.h"
#include "support/profile_samples.h"

#include <unistd.h>

typedef struct {
  int descriptor;
  const GString *content;
} Feed;

static void *feed_byte_by_byte(void *argument) {
  Feed *feed = argument;
  for (size_t i = 0; i < feed->content->len; i++)
    g_assert_cmpint(write(feed->descriptor, feed->content->str + i, 1), ==, 1);
  close(feed->descriptor);
  return NULL;
}

static void test_standard_input_as_a_pipe(void) {
  AUTO_PROFILE Profile *profile = profile_samples_version_1();
  g_autoptr(GString) file = profile_files_write(profile, "quern");
  int ends[2];
  g_assert_cmpint(pipe(ends), ==, 0);
  dup2(ends[0], STDIN_FILENO);
  Feed feed = {ends[1], file};
  GThread *feeder = g_thread_new("feeder", feed_byte_by_byte, &feed);
  Error error;
  AUTO_PROFILE Profile *read = formats_read("-", &error);
  g_thread_join(feeder);
  g_assert_nonnull(read);
  profile_assert_identical(read, profile);
}

static void assert_path_refused(const char *path, const char *cause) {
  Error error;
  g_assert_null(formats_read(path, &error));
  profile_files_assert_contains(error.message, path);
  profile_files_assert_contains(error.message, cause);
}

static void test_unreadable_inputs(void) {
  g_autofree char *missing = profile_files_path("missing");
  g_autofree char *folder = profile_files_path(".");
  assert_path_refused(missing, "No such file");
  assert_path_refused(folder, "it is a folder");
  profile_files_assert_refused(STR("Dear reader,\nevents: none\n"), "Callgrind, Cachegrind");
  profile_files_assert_refused(STR("desc: (none)\ncmd: ./a\nother: i\n"), "known format");
}

static void test_size_limit(void) {
  g_autofree char *path = profile_files_path("sparse");
  g_assert_true(g_file_set_contents(path, "events: Ir\n", -1, NULL));
  if (truncate(path, ((off_t)64 << 30) + 1) == 0)
    assert_path_refused(path, "limit of 64 GiB");
  else
    g_test_skip("the file system has no large sparse files");
}

static void test_line_limit(void) {
  g_autofree char *name = g_strnfill((16 << 20) - strlen("fl="), 'x');
  g_autofree char *longest = g_strconcat("events: Ir\nfl=", name, "\r\n1 5\n", NULL);
  AUTO_PROFILE Profile *profile = profile_files_read(str_from(longest));
  g_assert_cmpstr(profile_string(profile, profile->locations.items[1].file).data, ==, name);
  g_autofree char *too_long = g_strconcat("events: Ir\nfl=x", name, NULL);
  profile_files_assert_refused(str_from(too_long), "line 2: the line is longer than the limit");
}

static void note_progress(void *context, uint64_t done_bytes, uint64_t total_bytes) {
  uint64_t *last = context;
  g_assert_cmpuint(done_bytes, >, *last);
  g_assert_cmpuint(total_bytes, ==, 11 + 10 * 1000000);
  *last = done_bytes;
}

static void test_long_file_has_progress_and_few_rows(void) {
  g_autoptr(GString) text = g_string_new("events: Ir\n");
  for (int i = 0; i < 1000000; i++)
    g_string_append(text, i % 2 ? "fn=f\n10 1\n" : "fn=g\n10 2\n");
  g_autofree char *path = profile_files_path("long");
  g_assert_true(g_file_set_contents(path, text->str, (gssize)text->len, NULL));
  uint64_t last = 0;
  Error error;
  AUTO_PROFILE Profile *profile = formats_read_files(
      (const char *[]){path}, 1, &(ReadOptions){.progress = {note_progress, &last}}, &error);
  g_assert_cmpuint(last, >, text->len / 2);
  g_assert_cmpuint(profile->costs.count, ==, 2);
  g_autofree char *graph = profile_describe_graph(profile);
  g_assert_cmpstr(graph, ==, "cost T0 ||f :10 = 500000\ncost T0 ||g :10 = 1000000\n");
}

static void test_unknown_writer(void) {
  Error error;
  g_assert_null(formats_find_writer("memcheck", &error));
  profile_files_assert_contains(error.message, "callgrind, cachegrind");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/input/standard-input-as-a-pipe", test_standard_input_as_a_pipe);
  g_test_add_func("/input/unreadable", test_unreadable_inputs);
  g_test_add_func("/input/size-limit", test_size_limit);
  g_test_add_func("/input/line-limit", test_line_limit);
  g_test_add_func("/input/long-file", test_long_file_has_progress_and_few_rows);
  g_test_add_func("/input/unknown-writer", test_unknown_writer);
  return g_test_run();
}
