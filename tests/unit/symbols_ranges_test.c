// Code ranges, names and machine code, against nm, readelf and objcopy.
#include "support/binaries.h"

#include "base/memory.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>

#define BUILD "gcc -O2 " TWO_UNITS " -o subject "
// Zeroes e_shoff, e_shnum and e_shstrndx.
#define DROP_SECTION_HEADERS                                                                       \
  "dd if=/dev/zero of=bare bs=1 seek=40 count=8 conv=notrunc; "                                    \
  "dd if=/dev/zero of=bare bs=1 seek=60 count=4 conv=notrunc"

static uint64_t at(const char *symbol) {
  return binaries_symbol("subject", symbol);
}

static uint64_t section_address(const char *name) {
  g_autofree char *address =
      shell_output("objdump -h subject | awk '$2 == \"%s\" {print $4}'", name);
  g_assert_cmpstr(address, !=, "");
  return g_ascii_strtoull(address, NULL, 16);
}

static void assert_range(Binary *binary, const char *start, const char *end, const char *entry) {
  CodeRange range = binaries_range_at(binary, at(start));
  g_assert_cmphex(range.start, ==, at(start));
  g_assert_cmphex(range.end, ==, at(end));
  g_assert_cmphex(range.entry, ==, at(entry));
}

static void test_hand_written_code(void) {
  SHELL_RUN("gcc -nostdlib -static $SRC/labels.S -o subject");
  Binary *binary = binaries_open("subject");
  assert_range(binary, "_start", "helper", "_start");
  assert_range(binary, "helper", "handler", "helper");
  g_assert_cmphex(binaries_range_at(binary, at("handler")).end, ==, 0);
  assert_range(binary, "outer", "inner", "outer");
  assert_range(binary, "inner", "after_inner", "inner");
  assert_range(binary, "after_inner", "sizeless", "outer");
  assert_range(binary, "sizeless", "chosen", "sizeless");
  assert_range(binary, "chosen", "known", "chosen");
  assert_range(binary, "left", "right", "left");
  assert_range(binary, "right", "text_end", "right");

  const struct {
    uint64_t address;
    const char *name;
  } calls[] = {{at("handler"), "handler"},
               {at("known"), "known"},
               {at("chosen"), "chosen"},
               {at("sizeless") + 1, "sizeless+0x1"}};
  AUTO_PROFILE Profile *profile = binaries_new_profile("subject");
  for (size_t i = 0; i < COUNT_OF(calls); i++)
    VEC_PUSH(&profile->functions, (Function){.address = calls[i].address, .object = 1});
  binary_symbolize(binary, profile, 1);
  for (size_t i = 0; i < COUNT_OF(calls); i++)
    g_assert_cmphex(binaries_function(profile, calls[i].name)->address, ==, calls[i].address);
  g_assert_cmpstr(binaries_text(profile, profile->objects.items[1].debug_advice), ==,
                  "rebuild it with -g");
  binary_close(binary);
}

// In the order of the symbol table, which lists one source file after another.
static void find_both(const char *name, uint64_t addresses[2]) {
  g_autofree char *text = shell_output("nm -p subject | awk '$3 == \"%s\" {print $1}'", name);
  char *next = text;
  for (size_t i = 0; i < 2; i++) {
    addresses[i] = g_ascii_strtoull(next, &next, 16);
    g_assert_cmphex(addresses[i], !=, 0);
  }
}

static void test_cold_parts(gconstpointer linker) {
  SHELL_RUN(BUILD "-fuse-ld=%s; strip subject -o stripped", (const char *)linker);
  uint64_t functions[2], parts[2];
  find_both("check", functions);
  find_both("check.cold", parts);
  Binary *binary = binaries_open("subject");
  Binary *stripped = binaries_open("stripped");
  for (size_t i = 0; i < 2; i++) {
    g_assert_cmphex(binaries_range_at(binary, parts[i]).entry, ==, functions[i]);
    g_assert_cmphex(binaries_range_at(stripped, parts[i]).end, ==, 0);
    g_assert_cmphex(binaries_range_at(stripped, functions[i]).entry, ==, functions[i]);
  }
  binary_close(binary);
  binary_close(stripped);
}

static void test_stripped_code_is_split_as_by_symbols(void) {
  SHELL_RUN(BUILD "-static; strip subject -o stripped");
  static const char *const functions[] = {"_start", "main", "other_unit", "malloc", "exit"};
  Binary *stripped = binaries_open("stripped");
  for (size_t i = 0; i < COUNT_OF(functions); i++) {
    g_autofree char *size =
        shell_output("nm -S subject | awk '$4 == \"%s\" {print $2}'", functions[i]);
    CodeRange range = binaries_range_at(stripped, at(functions[i]));
    g_assert_cmphex(range.entry, ==, at(functions[i]));
    g_assert_cmphex(range.end - range.start, ==, g_ascii_strtoull(size, NULL, 16));
  }
  g_assert_cmphex(binaries_range_at(stripped, at("__restore_rt")).entry, ==, at("__restore_rt"));
  AUTO_PROFILE Profile *profile = binaries_profile_of(stripped, "folder/stripped", 64);
  g_autofree char *name = g_strdup_printf("stripped+0x%" PRIx64, at("main"));
  g_assert_cmphex(binaries_function(profile, name)->address, ==, at("main"));
  g_assert_cmphex(profile->objects.items[1].flags, ==, OBJECT_LACKS_SYMBOLS | OBJECT_LACKS_LINES);
  g_assert_nonnull(strstr(binaries_text(profile, profile->objects.items[1].debug_advice), "strip"));
  binary_close(stripped);
}

static void test_stubs_with_and_without_sections(gconstpointer hash_style) {
  SHELL_RUN(BUILD "-rdynamic -fcf-protection -Wl,-z,ibtplt,--hash-style=%s; cp subject "
                  "bare; " DROP_SECTION_HEADERS,
            (const char *)hash_style);
  static const char *const paths[] = {"subject", "bare"};
  static const char *const sections[] = {".plt", ".plt.got", ".plt.sec"};
  static const char *const exported[] = {"main", "other_unit", "fail", "_start"};
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    Binary *binary = binaries_open(paths[i]);
    for (size_t j = 0; j < COUNT_OF(sections); j++)
      g_assert_cmpint(binaries_range_at(binary, section_address(sections[j])).kind, ==,
                      RANGE_STUBS);
    AUTO_PROFILE Profile *profile = binaries_profile_of(binary, paths[i], 1);
    for (size_t j = 0; j < COUNT_OF(exported); j++)
      g_assert_cmphex(binaries_function(profile, exported[j])->address, ==, at(exported[j]));
    g_assert_cmphex(binaries_range_at(binary, at("check") + 1).entry, ==, at("check"));
    g_autofree char *build_id = shell_output("readelf -n subject | awk '/Build ID/ {printf $3}'");
    g_assert_cmpstr(binaries_text(profile, profile->objects.items[1].build_id), ==, build_id);
    binary_close(binary);
  }
}

static void test_offsets(gconstpointer linker) {
  SHELL_RUN(BUILD "-no-pie -fuse-ld=%s", (const char *)linker);
  g_autofree char *offset = shell_output("objdump -h subject | awk '$2 == \".text\" {print $6}'");
  Binary *binary = binaries_open("subject");
  uint64_t address;
  g_assert_true(binary_address_of_offset(binary, g_ascii_strtoull(offset, NULL, 16), &address));
  g_assert_cmphex(address, ==, section_address(".text"));
  g_assert_false(binary_address_of_offset(binary, UINT32_MAX, &address));
  binary_close(binary);
}

static void test_code_outlives_the_file(void) {
  SHELL_RUN(BUILD "; strip subject -o stripped; objcopy -O binary -j .text subject text");
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents("text", &text, NULL, NULL));
  uint64_t functions[2], parts[2];
  find_both("check", functions);
  find_both("check.cold", parts);
  static const char *const paths[] = {"subject", "stripped"};
  uint64_t text_start = section_address(".text");
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    Binary *binary = binaries_open(paths[i]);
    SHELL_RUN("rm %s", paths[i]);
    AUTO_PROFILE Profile *profile = binaries_new_profile(paths[i]);
    VEC_PUSH(&profile->functions, (Function){.address = functions[0], .object = 1});
    VEC_PUSH(&profile->locations, (Location){.address = parts[0], .function = 1});
    binary_symbolize(binary, profile, 1);
    binary_close(binary);
    g_assert_cmpstr(binaries_text(profile, profile->architecture), ==, "x86-64");
    g_assert_cmpuint(profile->code.count, ==, 2);
    g_assert_cmphex(profile->code.items[0].address + profile->code.items[1].address, ==,
                    functions[0] + parts[0]);
    VEC_EACH (code, &profile->code)
      g_assert_cmpmem(code->bytes.data, code->bytes.size, text + (code->address - text_start),
                      code->bytes.size);
  }
}

static void test_overwritten_file(void) {
  SHELL_RUN(BUILD);
  Binary *binary = binaries_open("subject");
  binaries_range_at(binary, 0);
  SHELL_RUN(": >subject");
  AUTO_PROFILE Profile *profile = binaries_profile_of(binary, "subject", 1);
  g_assert_true(binaries_warns(profile, "subject was overwritten"));
  binary_close(binary);
}

// A copy that has lost its build id and debug link stands for a machine without libc6-dbg.
static void test_c_library_aliases(void) {
  static const char *const known[] = {"malloc", "free", "calloc", "puts",   "printf", "fopen",
                                      "read",   "open", "raise",  "strchr", "memcmp", "clone"};
  g_autofree char *library = g_strchomp(shell_output("realpath $(gcc -print-file-name=libc.so.6)"));
  SHELL_RUN("objcopy -R .note.gnu.build-id -R .gnu_debuglink %s subject", library);
  const char *paths[] = {library, "subject"};
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    Binary *binary = binaries_open(paths[i]);
    AUTO_PROFILE Profile *profile = binaries_profile_of(binary, paths[i], 4096);
    binary_close(binary);
    for (size_t j = 0; j < COUNT_OF(known); j++)
      g_assert_cmphex(binaries_function(profile, known[j])->address, ==, at(known[j]));
    g_assert_cmpint((profile->objects.items[1].flags & OBJECT_IS_SYSTEM) != 0, ==, i == 0);
  }
}

static void test_package_advice(void) {
  if (!binaries_need("dpkg"))
    return;
  g_autofree char *path = shell_output("dpkg -L libzstd1 | grep -m1 'libzstd.so' | tr -d '\\n'");
  Binary *binary = binaries_open(path);
  AUTO_PROFILE Profile *profile = binaries_profile_of(binary, path, 4096);
  binary_close(binary);
  const Object *object = &profile->objects.items[1];
  if (!(object->flags & OBJECT_LACKS_LINES))
    g_test_skip("its debug package is installed");
  else
    g_assert_nonnull(strstr(binaries_text(profile, object->debug_advice), "libzstd1-dbgsym"));
}

static void test_vdso(void) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
  if (!header) {
    g_test_skip("the kernel maps no vDSO");
    return;
  }
  Str image = {(const char *)header, header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)};
  g_assert_true(g_file_set_contents("subject", image.data, (gssize)image.size, NULL));
  Error error;
  Binary *binary = binary_open_image(image, "[vdso]", &error);
  AUTO_PROFILE Profile *profile = binaries_profile_of(binary, "[vdso]", 1);
  binary_close(binary);
  g_assert_cmphex(binaries_function(profile, "clock_gettime")->address, ==, at("clock_gettime"));
  g_assert_true(profile->objects.items[1].flags & OBJECT_IS_SYSTEM);
}

static void test_not_elf(void) {
  Error error;
  g_assert_null(binary_open(open("symbols/labels.S", O_RDONLY), "labels.S", &error));
  g_assert_cmpstr(error.message, ==, "labels.S: not an ELF file");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  binaries_set_up();
  g_test_add_func("/ranges/hand-written", test_hand_written_code);
  g_test_add_data_func("/ranges/cold/bfd", "bfd", test_cold_parts);
  g_test_add_data_func("/ranges/cold/gold", "gold", test_cold_parts);
  g_test_add_data_func("/ranges/cold/lld", "lld", test_cold_parts);
  g_test_add_func("/ranges/stripped", test_stripped_code_is_split_as_by_symbols);
  g_test_add_data_func("/ranges/stubs/gnu-hash", "gnu", test_stubs_with_and_without_sections);
  g_test_add_data_func("/ranges/stubs/sysv-hash", "sysv", test_stubs_with_and_without_sections);
  g_test_add_data_func("/binary/offsets/bfd", "bfd", test_offsets);
  g_test_add_data_func("/binary/offsets/lld", "lld", test_offsets);
  g_test_add_func("/binary/code", test_code_outlives_the_file);
  g_test_add_func("/binary/overwritten", test_overwritten_file);
  g_test_add_func("/binary/aliases", test_c_library_aliases);
  g_test_add_func("/binary/advice", test_package_advice);
  g_test_add_func("/binary/vdso", test_vdso);
  g_test_add_func("/binary/not-elf", test_not_elf);
  return g_test_run();
}
