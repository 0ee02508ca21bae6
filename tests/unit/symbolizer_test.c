// Address spaces, the search for the recorded build, and the names of kernel and generated code.
#include "support/binaries.h"

#include "symbols/process/symbolizer.h"

#include <glib/gstdio.h>
#include <unistd.h>

#define BUILD(id) "gcc -g -O1 -w $SRC/frames.c -Wl,--build-id=0x" id " -o "
#define ID "0123456789abcdef"
#define ID_BYTES STR("\x01\x23\x45\x67\x89\xab\xcd\xef\0\0\0\0\0\0\0\0\0\0\0\0")
#define CACHE "cache/.build-id/01/23456789abcdef000000000000000000000000"

// The linker puts code at this address and offset.
enum { CODE = 0x1000, BASE = 0x550000 };

static Profile *profile;
static Symbolizer *symbolizer;
static uint64_t visit;

static void begin(const char *executable) {
  symbolizer_free(symbolizer);
  profile_free(profile);
  profile = profile_new();
  symbolizer = symbolizer_new(profile, executable);
}

static void map(uint32_t process, const char *path, Str build_id) {
  symbolizer_map(symbolizer, process,
                 &(Mapping){BASE + CODE, CODE, CODE, str_from(path), .build_id = build_id});
}

static LocationId locate(uint32_t process, uint64_t address) {
  return symbolizer_locate(symbolizer, process, address, false);
}

static const char *name_of(LocationId id) {
  return binaries_text(profile,
                       profile->functions.items[profile->locations.items[id].function].name);
}

static const char *name_of_visit(const char *path, Str build_id, const char *executable) {
  begin(executable);
  map(1, path, build_id);
  LocationId location = locate(1, BASE + visit);
  symbolizer_finish(symbolizer);
  return name_of(location);
}

static void test_fork_and_exec(void) {
  begin(NULL);
  map(1, "right", ID_BYTES);
  symbolizer_fork(symbolizer, 1, 2);
  symbolizer_fork(symbolizer, 1, 3);
  LocationId first = locate(1, BASE + visit);
  symbolizer_map(symbolizer, 1, &(Mapping){BASE + visit, 1, .path = STR("/nowhere/patch")});
  symbolizer_exec(symbolizer, 3);
  LocationId patched = locate(1, BASE + visit), after = locate(1, BASE + visit + 1);
  LocationId gone = locate(3, BASE + visit);
  g_assert_cmpuint(locate(2, BASE + visit), ==, first);
  symbolizer_finish(symbolizer);
  g_assert_cmpstr(name_of(first), ==, "visit");
  g_assert_cmpstr(name_of(after), ==, "visit");
  g_assert_cmpstr(name_of(patched), ==, "(patch)");
  g_assert_cmpstr(name_of(gone), ==, "(unknown)");
  g_assert_cmpuint(profile->sources.count, ==, 1);
  g_assert_true(profile->objects.items[1].flags & OBJECT_IS_PROGRAM);
  g_assert_false(profile->objects.items[2].flags & OBJECT_IS_PROGRAM);
}

static void test_builds(void) {
  g_assert_cmpstr(name_of_visit("right (deleted)", ID_BYTES, NULL), ==, "visit");
  g_assert_cmpuint(profile->warnings.count, ==, 0);
  g_assert_cmpstr(name_of_visit("wrong", ID_BYTES, NULL), ==, "(wrong)");
  g_assert_true(binaries_warns(profile, "of another build: wrong"));
  g_assert_cmpstr(name_of_visit("wrong", ID_BYTES, "right"), ==, "visit");
  g_assert_cmpstr(name_of_visit("/nowhere/app", STR(""), "right"), ==, "visit");
  g_assert_cmpstr(name_of_visit("/nowhere/wrong", ID_BYTES, "wrong"), ==, "(wrong)");
  g_assert_true(binaries_warns(profile, "--exe was not used"));

  SHELL_RUN("mkdir -p " CACHE " && cp right " CACHE "/elf");
  g_assert_cmpstr(name_of_visit("wrong", ID_BYTES, NULL), ==, "visit");
  SHELL_RUN("rm -r cache; mkdir -p debug/.build-id/01; "
            "objcopy --only-keep-debug right debug/.build-id/01/23456789abcdef.debug");
  g_assert_cmpstr(name_of_visit("wrong", ID_BYTES, NULL), ==, "visit");
  SHELL_RUN("rm -r debug");
}

static void test_doubts(void) {
  begin(NULL);
  map(1, "wrong", STR(""));
  LocationId location = locate(1, BASE + visit);
  symbolizer_expect_build_id(symbolizer, STR("wrong"), ID_BYTES);
  symbolizer_map(symbolizer, 2, &(Mapping){BASE + CODE, CODE, CODE, STR("right"), .inode = 1});
  locate(2, BASE + visit);
  symbolizer_expect_kernel(symbolizer, STR("0.1"));
  map(3, "/usr/bin/env", STR(""));
  LocationId foreign = locate(3, BASE + visit);
  symbolizer_finish(symbolizer);
  g_assert_true(g_str_has_prefix(name_of(location), "wrong+0x"));
  g_assert_true(binaries_warns(profile, "replaced or copied since: right"));
  g_assert_cmpstr(name_of(foreign), ==, "(env)");
  g_assert_true(binaries_warns(profile, "another system"));
}

static void test_not_regular(void) {
  SHELL_RUN("mkfifo pipe");
  g_assert_cmpstr(name_of_visit("pipe", ID_BYTES, "pipe"), ==, "(pipe)");
  g_assert_true(binaries_warns(profile, "not a regular file"));
  g_assert_cmpstr(name_of_visit("/dev/null", STR(""), NULL), ==, "(null)");
}

static void test_stubs(void) {
  g_autofree char *stub =
      shell_output("objdump -d right | awk '$2 == \"<qsort@plt>:\" {print $1}'");
  begin(NULL);
  map(1, "right", ID_BYTES);
  g_assert_cmpstr(name_of(locate(1, BASE + strtoull(stub, NULL, 16) + 6)), ==, "qsort@plt");
}

static void test_generated_code(void) {
  uint32_t process = (uint32_t)getpid();
  g_autofree char *path = g_strdup_printf("/tmp/perf-%u.map", process);
  g_file_set_contents(path, "551000 100 old\n551010 10 JS:*new a.js:1\n", -1, NULL);
  begin(NULL);
  map(process, "//anon", STR(""));
  symbolizer_fork(symbolizer, process, 0);
  LocationId old = locate(process, 0x551020), new = locate(0, 0x55101f);
  g_unlink(path);
  g_assert_cmpstr(name_of(old), ==, "old");
  g_assert_cmpstr(name_of(new), ==, "JS:*new a.js:1");
  g_assert_cmpstr(name_of(locate(process, 0x551100)), ==, "(generated code)");
}

static const char *name_in_kernel(uint64_t address) {
  return name_of(locate(KERNEL_PROCESS, address));
}

static void begin_kernel(uint64_t start) {
  begin(NULL);
  symbolizer_expect_build_id(symbolizer, STR("[kernel.kallsyms]"), ID_BYTES);
  symbolizer_map(symbolizer, KERNEL_PROCESS,
                 &(Mapping){start, 0x10000, start, .path = STR("[kernel.kallsyms]_text")});
}

static void test_kernel(void) {
  begin_kernel(0x70000);
  g_assert_cmpstr(name_in_kernel(0x70110), ==, "(kernel)");
  g_assert_true(binaries_warns(profile, "another kernel was recorded"));

  SHELL_RUN("mkdir -p " CACHE " && printf '1000 T _text\\n1100 T read\\n1200 t read.cold\\n"
            "1300 D data\\n9010 t open\\t[snd_pcm]\\n9100 t close\\t[snd_pcm]\\n' >" CACHE
            "/kallsyms");
  begin_kernel(0x70000);
  symbolizer_map(symbolizer, KERNEL_PROCESS,
                 &(Mapping){0xa0000, 0x1000, .path = STR("/lib/modules/snd-pcm.ko.xz")});
  symbolizer_map(symbolizer, KERNEL_PROCESS, &(Mapping){0xb0000, 0x1000, .path = STR("[ext4]")});
  g_assert_cmpstr(name_in_kernel(0x70110), ==, "read");
  g_assert_cmpstr(name_in_kernel(0x70210), ==, "read");
  g_assert_cmpstr(name_in_kernel(0x70310), ==, "(kernel)");
  g_assert_cmpstr(name_in_kernel(0xa00ff), ==, "open");
  g_assert_cmpstr(name_in_kernel(0xa0100), ==, "close");
  g_assert_cmpuint(profile->warnings.count, ==, 0);
  g_assert_cmpstr(name_in_kernel(0xb0100), ==, "(ext4)");

  begin_kernel(0);
  g_assert_cmpstr(name_in_kernel(0x1110), ==, "(kernel)");
  g_assert_true(binaries_warns(profile, "hidden from the recorder"));
  SHELL_RUN("rm -r cache");
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  binaries_set_up();
  g_setenv("PERF_BUILDID_DIR", "cache", true);
  g_setenv("QUERN_DEBUG_PATH", "debug", true);
  SHELL_RUN(BUILD(ID) "right && " BUILD("ffff") "wrong");
  visit = binaries_symbol("right", "visit");
  g_test_add_func("/symbolizer/fork-and-exec", test_fork_and_exec);
  g_test_add_func("/symbolizer/builds", test_builds);
  g_test_add_func("/symbolizer/doubts", test_doubts);
  g_test_add_func("/symbolizer/not-regular", test_not_regular);
  g_test_add_func("/symbolizer/stubs", test_stubs);
  g_test_add_func("/symbolizer/generated-code", test_generated_code);
  g_test_add_func("/symbolizer/kernel", test_kernel);
  return g_test_run();
}
