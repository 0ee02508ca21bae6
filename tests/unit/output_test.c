#include "formats/output.h"
#include "support/profile_files.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

// Each test runs in an empty folder of its own.
static void enter_new_folder(void) {
  g_autofree char *folder = profile_files_path("XXXXXX");
  g_assert_cmpint(chdir(g_mkdtemp(folder)), ==, 0);
}

static int count_files(void) {
  g_autoptr(GDir) folder = g_dir_open(".", 0, NULL);
  int count = 0;
  while (g_dir_read_name(folder))
    count++;
  return count;
}

static void assert_content(const char *path, const char *expected) {
  g_autofree char *content = NULL;
  g_assert_true(g_file_get_contents(path, &content, NULL, NULL));
  g_assert_cmpstr(content, ==, expected);
}

static mode_t mode_of(const char *path) {
  struct stat file;
  g_assert_cmpint(lstat(path, &file), ==, 0);
  return file.st_mode;
}

static Output *start(const char *path, const char *text) {
  Error error;
  Output *output = output_open(path, &error);
  if (!output)
    g_error("%s", error.message);
  fputs(text, output_stream(output));
  return output;
}

static void commit(Output *output) {
  Error error;
  if (!output_commit(output, &error))
    g_error("%s", error.message);
}

static void assert_refused_at_open(const char *path, const char *cause) {
  Error error;
  g_assert_null(output_open(path, &error));
  profile_files_assert_contains(error.message, path);
  profile_files_assert_contains(error.message, cause);
}

static void assert_commit_fails(Output *output, const char *cause) {
  Error error;
  g_assert_false(output_commit(output, &error));
  profile_files_assert_contains(error.message, cause);
}

static void test_replaces_only_when_whole(void) {
  enter_new_folder();
  commit(start("out", "old"));
  Output *output = start("out", "abandoned");
  fflush(output_stream(output));
  assert_content("out", "old");
  output_abandon(output);
  assert_content("out", "old");
  commit(start("out", ""));
  assert_content("out", "");
  g_assert_cmpint(count_files(), ==, 1);
}

static void test_survives_what_a_program_does_meanwhile(void) {
  enter_new_folder();
  g_autofree char *folder = g_get_current_dir();
  Output *output = start("out", "new");
  g_assert_cmpint(count_files(), ==, 0);
  g_assert_cmpint(rmdir(folder), ==, 0);
  g_assert_cmpint(mkdir(folder, 0700), ==, 0);
  enter_new_folder();
  commit(output);
  g_assert_cmpint(chdir(folder), ==, 0);
  assert_content("out", "new");
}

static void test_modes(void) {
  enter_new_folder();
  mode_t old_mask = umask(027);
  commit(start("out", "new"));
  g_assert_cmpint(mode_of("out"), ==, S_IFREG | 0640);
  chmod("out", 0604);
  commit(start("out", "newer"));
  g_assert_cmpint(mode_of("out"), ==, S_IFREG | 0604);
  umask(old_mask);
}

static void test_links_stay_links(void) {
  enter_new_folder();
  mkdir("links", 0700);
  g_assert_cmpint(symlink("../target", "links/out"), ==, 0);
  commit(start("links/out", "made"));
  assert_content("target", "made");
  commit(start("links/out", "replaced"));
  assert_content("target", "replaced");
  g_assert_true(S_ISLNK(mode_of("links/out")));
}

static void test_pipes_and_descriptors_are_written_in_place(void) {
  enter_new_folder();
  g_assert_cmpint(mkfifo("pipe", 0600), ==, 0);
  int reading_end = open("pipe", O_RDONLY | O_NONBLOCK);
  commit(start("pipe", "through"));
  char received[16] = {0};
  g_assert_cmpint(read(reading_end, received, sizeof received), ==, 7);
  g_assert_cmpstr(received, ==, "through");
  g_assert_true(S_ISFIFO(mode_of("pipe")));
  close(reading_end);

  int log = open("log", O_WRONLY | O_CREAT, 0600);
  g_autofree char *path = g_strdup_printf("/dev/fd/%d", log);
  g_assert_cmpint(write(log, "a", 1), ==, 1);
  commit(start(path, "b"));
  g_assert_cmpint(write(log, "c", 1), ==, 1);
  close(log);
  assert_content("log", "abc");
}

static void test_wrong_places(void) {
  enter_new_folder();
  commit(start("file", ""));
  g_assert_cmpint(symlink("loop", "loop"), ==, 0);
  g_autofree char *long_name = g_strnfill(300, 'x');
  assert_refused_at_open(".", "Is a directory");
  assert_refused_at_open("new/", "Is a directory");
  assert_refused_at_open("missing/out", "No such file");
  assert_refused_at_open("", "No such file");
  assert_refused_at_open("file/out", "Not a directory");
  assert_refused_at_open("loop", "symbolic links");
  assert_refused_at_open(long_name, "too long");
}

static void run_in_child(void (*test)(void)) {
  pid_t child = fork();
  if (child == 0) {
    test();
    _exit(0);
  }
  int status;
  g_assert_cmpint(waitpid(child, &status, 0), ==, child);
  g_assert_cmpint(status, ==, 0);
}

static void write_without_permission(void) {
  enum { NOBODY = 65534 };
  if (geteuid() == 0)
    g_assert_cmpint(seteuid(NOBODY), ==, 0);
  assert_refused_at_open("out", "Permission denied");
}

static void test_no_permission(void) {
  enter_new_folder();
  chmod(".", 0555);
  run_in_child(write_without_permission);
}

static void test_full_disk(void) {
  if (!g_file_test("/dev/full", G_FILE_TEST_EXISTS)) {
    g_test_skip("there is no /dev/full");
    return;
  }
  assert_commit_fails(start("/dev/full", "text"), "/dev/full: No space left on device");
  g_assert_true(S_ISCHR(mode_of("/dev/full")));
}

static void write_past_size_limit(void) {
  g_autofree char *text = g_strnfill(200000, 'x');
  g_assert_cmpint(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, 1000}), ==, 0);
  assert_commit_fails(start("out", text), "out: File too large");
}

static void test_size_limit(void) {
  enter_new_folder();
  commit(start("out", "old"));
  run_in_child(write_past_size_limit);
  assert_content("out", "old");
  g_assert_cmpint(count_files(), ==, 1);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/output/replaces-only-when-whole", test_replaces_only_when_whole);
  g_test_add_func("/output/survives-the-program", test_survives_what_a_program_does_meanwhile);
  g_test_add_func("/output/modes", test_modes);
  g_test_add_func("/output/links-stay-links", test_links_stay_links);
  g_test_add_func("/output/in-place", test_pipes_and_descriptors_are_written_in_place);
  g_test_add_func("/output/wrong-places", test_wrong_places);
  g_test_add_func("/output/no-permission", test_no_permission);
  g_test_add_func("/output/full-disk", test_full_disk);
  g_test_add_func("/output/size-limit", test_size_limit);
  return g_test_run();
}
