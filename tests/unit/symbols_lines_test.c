// Files, lines and inlined calls, against llvm-symbolizer and the fixtures' own text.
#include "support/binaries.h"

#include "base/memory.h"
#include "symbols/sources.h"

#include <inttypes.h>
#include <string.h>

// `build` leaves the program in ./subject. Where the peer cannot read that, it leaves
// the same code with plain debug data in ./reference.
typedef struct {
  const char *name, *build, *needs;
} Variant;

#define GCC "gcc -O2 -g " TWO_UNITS " -o subject "
#define CLANG "clang -O2 -g " TWO_UNITS " -o subject "
#define KEEP_REFERENCE "; cp subject reference; "
#define SPLIT_OFF "objcopy --only-keep-debug subject subject.debug; strip subject; "
#define WITH_DISCARDED "$SRC/discarded.c -ffunction-sections -Wl,--gc-sections "
#define WITHOUT_DISCARDED "; ! nm subject | grep -w discarded"

static const Variant variants[] = {
    {"gcc-5", GCC "-gdwarf-5", NULL},
    {"gcc-4", GCC "-gdwarf-4", NULL},
    {"gcc-64-bit", GCC "-gdwarf64", NULL},
    {"gcc-O0", GCC "-O0", NULL},
    {"gcc-static", GCC "-static", NULL},
    {"gcc-lto", GCC "-flto", NULL},
    {"gcc-zlib", GCC "-gz=zlib", NULL},
    {"gcc-zdebug", GCC "-gz=zlib-gnu", NULL},
    {"gcc-zstd", GCC KEEP_REFERENCE "objcopy --compress-debug-sections=zstd subject", NULL},
    {"gcc-split-5", GCC KEEP_REFERENCE GCC "-gsplit-dwarf", NULL},
    {"gcc-split-4", GCC KEEP_REFERENCE GCC "-gsplit-dwarf -gdwarf-4", NULL},
    {"clang-5", CLANG "-gdwarf-5", NULL},
    {"clang-4", CLANG "-gdwarf-4", NULL},
    {"clang-lto", CLANG "-flto -fuse-ld=lld", NULL},
    {"clang-split-5",
     CLANG KEEP_REFERENCE "clang -O2 -g -gsplit-dwarf -c " TWO_UNITS "; clang *_unit.o -o subject",
     NULL},
    {"mixed",
     "clang -O2 -g -c $SRC/first_unit.c; gcc -O2 -g first_unit.o $SRC/second_unit.c -o subject",
     NULL},
    {"debuglink",
     GCC "-Wl,--build-id=none" KEEP_REFERENCE SPLIT_OFF
         "objcopy --add-gnu-debuglink=subject.debug subject; mkdir .debug; mv subject.debug .debug",
     NULL},
    {"build-id",
     GCC "-Wl,--build-id=0xabcdef01" KEEP_REFERENCE SPLIT_OFF
         "mkdir -p root/.build-id/ab; mv subject.debug root/.build-id/ab/cdef01.debug",
     NULL},
    {"dwz",
     GCC KEEP_REFERENCE "cp subject twin; dwz -m common.debug subject twin; test -s common.debug",
     "dwz"},
};

static void append_place(GString *text, const char *file, unsigned long line) {
  g_autofree char *normal = g_canonicalize_filename(file, "/");
  g_string_append_printf(text, line ? " %s:%lu" : " ?", normal, line);
}

// Both sides write a line for each address: the address, then places from the innermost.
static char *our_places(const Profile *profile) {
  GString *text = g_string_new("");
  for (size_t i = 1; i < profile->locations.count; i++) {
    const Location *location = &profile->locations.items[i];
    g_string_append_printf(text, "\n0x%" PRIx64, location->address);
    append_place(text, binaries_text(profile, location->file), location->line);
    for (InlineId id = location->inlined; id; id = profile->inlines.items[id].parent) {
      const Inline *call = &profile->inlines.items[id];
      g_assert_cmpuint(call->parent, <, id);
      append_place(text, binaries_text(profile, call->call_file), call->call_line);
    }
  }
  return g_string_free(text, FALSE);
}

static char *peer_places(const Profile *profile, const char *path) {
  g_autoptr(GString) addresses = g_string_new("");
  for (size_t i = 1; i < profile->locations.count; i++)
    g_string_append_printf(addresses, "0x%" PRIx64 "\n", profile->locations.items[i].address);
  g_assert_true(g_file_set_contents("addresses", addresses->str, -1, NULL));
  g_autofree char *output =
      shell_output("llvm-symbolizer -e %s -a -f=none --output-style=GNU <addresses", path);
  GString *text = g_string_new("");
  for (char *line = output, *end; (end = memchr(line, '\n', strcspn(line, "\n") + 1));
       line = end + 1) {
    *end = 0;
    char *colon = strrchr(line, ':');
    if (colon) {
      *colon = 0;
      append_place(text, line, strtoul(colon + 1, NULL, 10));
    } else {
      g_string_append_printf(text, "\n%s", line);
    }
  }
  return g_string_free(text, FALSE);
}

static void assert_same_places(const Profile *profile, const char *path) {
  g_autofree char *ours = our_places(profile);
  g_autofree char *peers = peer_places(profile, path);
  size_t line = 0;
  for (size_t i = 0; ours[i] && ours[i] == peers[i]; i++)
    line = ours[i] == '\n' ? i : line;
  if (strcmp(ours, peers) != 0)
    g_error("we say%.300s\nbut the peer says%.300s", ours + line, peers + line);
}

static void assert_place(const Profile *profile, StringId file, uint32_t line, const char *name,
                         const char *text) {
  g_autofree char *path = g_canonicalize_filename(name, NULL);
  g_assert_cmpstr(binaries_text(profile, file), ==, path);
  g_autofree char *expected = shell_output("grep -n -m1 -F '%s' %s", text, name);
  g_assert_cmpuint(line, ==, strtoul(expected, NULL, 10));
}

static void clean_folder(void) {
  SHELL_RUN("find . -mindepth 1 -maxdepth 1 ! -name symbols -exec rm -r {} +");
}

static void test_variant(gconstpointer data) {
  const Variant *variant = data;
  if (variant->needs && !binaries_need(variant->needs))
    return;
  clean_folder();
  SHELL_RUN("%s", variant->build);
  Binary *binary = binaries_open("subject");
  binary_prepare(binary);
  bool is_large = strstr(variant->build, "-static");
  AUTO_PROFILE Profile *profile = binaries_profile_of(binary, "subject", is_large ? 8 : 1);
  binary_close(binary);
  assert_same_places(profile,
                     g_file_test("reference", G_FILE_TEST_EXISTS) ? "reference" : "subject");
  g_assert_cmpuint(profile->warnings.count, ==, 0);
  g_assert_cmphex(profile->objects.items[1].flags & ~OBJECT_IS_OPTIMISED, ==, 0);

  const Function *other = binaries_function(profile, "other_unit");
  assert_place(profile, other->file, other->line, "symbols/second_unit.c", "int other_unit(");
  const Inline *store = binaries_inline(profile, "store");
  assert_place(profile, store->file, store->line, "symbols/include/steps.h", "void store(");
  const Inline *twice = binaries_inline(profile, "store_twice");
  assert_place(profile, twice->file, twice->line, "symbols/include/steps.h", "void store_twice(");
}

// The discarded unit comes first, where it would claim the addresses of the others.
static void test_discarded_code_shadows_nothing(gconstpointer compiler) {
  clean_folder();
  const char *command = compiler;
  SHELL_RUN("%s -O2 -g " WITH_DISCARDED TWO_UNITS " -o subject" WITHOUT_DISCARDED, command);
  SHELL_RUN("%s -O2 -g -ffunction-sections -Wl,--gc-sections " TWO_UNITS " -o reference", command);
  AUTO_PROFILE Profile *profile = binaries_profile("subject");
  assert_same_places(profile, "reference");
  binaries_inline(profile, "store_all");
}

static void test_inlined_names(gconstpointer compiler) {
  static const char *const expected[][2] = {
      {"shop::Index::add", "void add("},
      {"shop::Hidden::operator<<", "void operator<<("},
      {"shop::local_helper", "void local_helper("},
      {"shop::put<long>", "void put("},
  };
  clean_folder();
  const char *command = compiler;
  SHELL_RUN("%s -O2 -g $SRC/names.cpp -o subject", command);
  AUTO_PROFILE Profile *profile = binaries_profile("subject");
  for (size_t i = 0; i < COUNT_OF(expected); i++) {
    const Inline *call = binaries_inline(profile, expected[i][0]);
    assert_place(profile, call->file, call->line, "symbols/names.cpp", expected[i][1]);
  }
  // gcc's debug data does not number lambdas.
  const Inline *lambda =
      binaries_inline(profile, g_str_has_prefix(command, "clang") ? "main::{lambda#1}::operator()"
                                                                  : "main::{lambda}::operator()");
  assert_place(profile, lambda->file, lambda->line, "symbols/names.cpp", "auto note =");
  g_assert_cmpstr(binaries_text(profile, binaries_inline(profile, "shop::Index::add")->full_name),
                  ==, "shop::Index::add(int) const");
  const Function *remove = binaries_function(profile, "shop::Index::remove");
  assert_place(profile, remove->file, remove->line, "symbols/names.cpp", "void Index::remove(");
}

static void test_rust(gconstpointer scheme) {
  if (!binaries_need("rustc"))
    return;
  SHELL_RUN("rustc -O -g %s $SRC/names.rs -o subject", (const char *)scheme);
  Binary *binary = binaries_open("subject");
  AUTO_PROFILE Profile *profile = binaries_profile_of(binary, "subject", 1);
  binary_close(binary);
  const Function *add = binaries_function(profile, "names::shop::Index::add");
  assert_place(profile, add->file, add->line, "symbols/names.rs", "fn add(");
  const Inline *scale = binaries_inline(profile, "names::shop::Index::scale");
  assert_place(profile, scale->file, scale->line, "symbols/names.rs", "fn scale(");
}

static Profile *profile_after(const char *commands) {
  clean_folder();
  SHELL_RUN("%s", commands);
  return binaries_profile("subject");
}

static void test_debug_file_of_another_build(void) {
  AUTO_PROFILE Profile *profile =
      profile_after(GCC "-Wl,--build-id=none; " SPLIT_OFF
                        "objcopy --add-gnu-debuglink=subject.debug subject; echo >>subject.debug");
  g_assert_true(binaries_warns(profile, "subject.debug, which is the debug file of another build"));
  g_assert_cmphex(profile->objects.items[1].flags, ==, OBJECT_LACKS_SYMBOLS | OBJECT_LACKS_LINES);
}

static void test_shared_file_of_another_build(void) {
  if (!binaries_need("dwz"))
    return;
  AUTO_PROFILE Profile *profile = profile_after(
      GCC "; cp subject twin; dwz -m common.debug subject twin; cp twin common.debug");
  g_assert_true(binaries_warns(profile, "its debug data needs common.debug"));
  binaries_inline(profile, "(inlined function)");
}

static void test_package_of_split_units(void) {
  AUTO_PROFILE Profile *profile =
      profile_after(GCC "-gsplit-dwarf -gdwarf-4; dwp -e subject -o subject.dwp; rm *.dwo");
  g_assert_true(binaries_warns(profile, ".dwp"));
  g_assert_cmpuint(binaries_function(profile, "other_unit")->line, >, 0);
}

static void test_changed_sources(void) {
  AUTO_PROFILE Profile *newer =
      profile_after("cp -r symbols copy; SRC=copy; " GCC "; touch -d tomorrow copy/first_unit.c");
  g_assert_true(binaries_warns(newer, "first_unit.c changed after subject was built"));

  AUTO_PROFILE Profile *edited = profile_after(
      "cp -r symbols copy; SRC=copy; " CLANG "-gdwarf-5; touch -d tomorrow copy/first_unit.c; "
      "echo >>copy/second_unit.c; touch -d yesterday copy/second_unit.c");
  g_assert_true(binaries_warns(edited, "second_unit.c changed after subject was built"));
}

static void test_sources_are_embedded(void) {
  AUTO_PROFILE Profile *profile = profile_after(GCC);
  sources_embed(profile);
  sources_embed(profile);
  size_t own_count = 0;
  VEC_EACH (source, &profile->sources) {
    const char *path = binaries_text(profile, source->file);
    g_autofree char *text = shell_output("cat '%s'", path);
    g_assert_cmpmem(source->text.data, source->text.size, text, strlen(text));
    own_count += strstr(path, "/symbols/") != NULL;
  }
  g_assert_cmpuint(own_count, ==, 3);
}

static void test_only_small_regular_files_are_embedded(void) {
  AUTO_PROFILE Profile *profile =
      profile_after("cp -r symbols copy; SRC=copy; " GCC "; cd copy; rm *.c; mkfifo first_unit.c; "
                    "truncate -s 17M second_unit.c");
  sources_embed(profile);
  VEC_EACH (source, &profile->sources)
    g_assert_true(g_str_has_suffix(binaries_text(profile, source->file), ".h"));
  g_assert_true(binaries_warns(profile, "second_unit.c is not stored in the profile"));
}

int main(int argc, char **argv) {
  static const char *const linkers[] = {"gcc", "gcc -fuse-ld=gold", "clang -fuse-ld=lld"};
  static const char *const compilers[] = {"g++", "g++ -flto", "g++ -gsplit-dwarf",
                                          "g++ -fdebug-types-section", "clang++"};
  g_test_init(&argc, &argv, NULL);
  binaries_set_up();
  g_setenv("QUERN_DEBUG_PATH", "absent:root", TRUE);
  for (size_t i = 0; i < COUNT_OF(variants); i++) {
    g_autofree char *name = g_strconcat("/lines/", variants[i].name, NULL);
    g_test_add_data_func(name, &variants[i], test_variant);
  }
  for (size_t i = 0; i < COUNT_OF(linkers); i++) {
    g_autofree char *name = g_strconcat("/discarded/", linkers[i], NULL);
    g_test_add_data_func(name, linkers[i], test_discarded_code_shadows_nothing);
  }
  for (size_t i = 0; i < COUNT_OF(compilers); i++) {
    g_autofree char *name = g_strconcat("/inlined-names/", compilers[i], NULL);
    g_test_add_data_func(name, compilers[i], test_inlined_names);
  }
  g_test_add_data_func("/rust/default", "", test_rust);
  g_test_add_data_func("/rust/v0", "-C symbol-mangling-version=v0", test_rust);
  g_test_add_func("/warnings/another-build", test_debug_file_of_another_build);
  g_test_add_func("/warnings/dwz", test_shared_file_of_another_build);
  g_test_add_func("/warnings/dwp", test_package_of_split_units);
  g_test_add_func("/warnings/changed-sources", test_changed_sources);
  g_test_add_func("/sources/embedded", test_sources_are_embedded);
  g_test_add_func("/sources/limits", test_only_small_regular_files_are_embedded);
  return g_test_run();
}
