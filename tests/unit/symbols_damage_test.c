// Seeded damage to ELF and DWARF files. Whatever comes of it must be a sound profile.
// Set QUERN_DAMAGE_ROUNDS for a longer search.
#include "support/binaries.h"

#include "base/memory.h"
#include "symbols/sources.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>

enum { ROUNDS = 400, MOST_EDITS = 6, TRUNCATION_PERIOD = 16, STEP = 3 };

static size_t random_below(GRand *random, size_t limit) {
  return (size_t)g_rand_int_range(random, 0, (int)limit);
}

// Picks by section, or padding would take most of the damage.
static size_t pick_offset(GRand *random, Str original) {
  const Elf64_Ehdr *header = (const Elf64_Ehdr *)original.data;
  const Elf64_Shdr *section =
      (const Elf64_Shdr *)(original.data + header->e_shoff) + random_below(random, header->e_shnum);
  if (section->sh_type == SHT_NULL)
    return random_below(random, header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr));
  if (section->sh_type == SHT_NOBITS || !section->sh_size || (section->sh_flags & SHF_WRITE))
    return header->e_shoff + random_below(random, header->e_shnum * sizeof *section);
  return section->sh_offset + random_below(random, section->sh_size);
}

static void write_damaged(Str original, uint32_t seed) {
  static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff};
  g_autoptr(GRand) random = g_rand_new_with_seed(seed);
  g_autofree uint8_t *bytes = g_memdup2(original.data, original.size);
  for (size_t left = 1 + random_below(random, MOST_EDITS); left; left--)
    bytes[pick_offset(random, original)] = g_rand_boolean(random)
                                               ? edges[random_below(random, COUNT_OF(edges))]
                                               : (uint8_t)g_rand_int(random);
  size_t size = seed % TRUNCATION_PERIOD ? original.size : random_below(random, original.size);
  g_assert_true(g_file_set_contents_full("damaged", (const char *)bytes, (gssize)size,
                                         G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

static void assert_sound(const Profile *profile) {
  for (size_t id = 1; id < profile->functions.count; id++)
    g_assert_cmpuint(profile->functions.items[id].name, !=, STRING_EMPTY);
  for (size_t id = 1; id < profile->inlines.count; id++)
    g_assert_cmpuint(profile->inlines.items[id].parent, <, id);
  VEC_EACH (location, &profile->locations)
    g_assert_cmpuint(location->inlined, <, profile->inlines.count);
}

static void test_damage(gconstpointer build) {
  SHELL_RUN("%s", (const char *)build);
  g_autofree char *bytes = NULL;
  size_t size;
  g_assert_true(g_file_get_contents("subject", &bytes, &size, NULL));
  const char *wanted = g_getenv("QUERN_DAMAGE_ROUNDS");
  uint32_t rounds = wanted ? (uint32_t)strtoul(wanted, NULL, 10) : ROUNDS;
  size_t with_lines = 0;
  for (uint32_t seed = 0; seed < rounds; seed++) {
    write_damaged((Str){bytes, size}, seed);
    Error error;
    Binary *binary = binary_open(open("damaged", O_RDONLY), "damaged", &error);
    if (!binary) {
      g_assert_true(g_str_has_prefix(error.message, "damaged: "));
      continue;
    }
    binaries_range_at(binary, 0);
    AUTO_PROFILE Profile *profile = binaries_profile_of(binary, "damaged", STEP);
    binary_close(binary);
    sources_embed(profile);
    assert_sound(profile);
    with_lines += profile->inlines.count > 1;
  }
  g_assert_cmpuint(with_lines, >, rounds / 4);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  binaries_set_up();
  g_test_add_data_func("/damage/gcc-5", "gcc -O2 -g " TWO_UNITS " -o subject", test_damage);
  g_test_add_data_func("/damage/gcc-4", "g++ -O2 -gdwarf-4 -flto $SRC/names.cpp -o subject",
                       test_damage);
  g_test_add_data_func("/damage/clang", "clang++ -O2 -g $SRC/names.cpp -o subject", test_damage);
  g_test_add_data_func("/damage/compressed", "gcc -O2 -g -gz " TWO_UNITS " -o subject",
                       test_damage);
  g_test_add_data_func("/damage/split", "gcc -O2 -g -gsplit-dwarf " TWO_UNITS " -o subject",
                       test_damage);
  return g_test_run();
}
