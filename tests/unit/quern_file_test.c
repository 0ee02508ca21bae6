#include "formats/quern/section.h"
#include "support/profile_compare.h"
#include "support/profile_files.h"
#include "support/profile_samples.h"

#include <libdeflate.h>

enum { FILE_HEADER_SIZE = 16, SECTION_HEADER_SIZE = 16, CHECKSUM_SIZE = 4 };

static GString *load_version_1(void) {
  g_autofree char *path =
      g_build_filename(g_getenv("QUERN_SOURCE_DIR"), "tests/files/version-1.quern", NULL);
  g_autofree char *bytes = NULL;
  size_t size;
  g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
  return g_string_new_len(bytes, (gssize)size);
}

static void test_version_1_opens_whole(void) {
  g_autoptr(GString) file = load_version_1();
  AUTO_PROFILE Profile *expected = profile_samples_version_1();
  AUTO_PROFILE Profile *read = profile_files_read(profile_files_str(file));
  profile_assert_identical(read, expected);
}

static const char *text_of(const Profile *profile, StringId id) {
  return profile_string(profile, id).data;
}

static const char *innermost(const Profile *profile, StackId stack) {
  return text_of(profile, profile->functions.items[profile->stacks.items[stack].function].name);
}

static void describe_times(GString *text, const Profile *profile) {
  const EventId cpu_clock = 2;
  for (size_t row = 0; row < profile->samples.count; row++) {
    const Sample *sample = &profile->samples.items[row];
    g_string_append_printf(text, "sample %s %ld thread %u = %ld\n",
                           innermost(profile, sample->stack), sample->time_ns,
                           profile->threads.items[sample->thread].system_id,
                           profile_sample_values(profile, row)[cpu_clock]);
  }
  VEC_EACH (span, &profile->spans)
    g_string_append_printf(text, "span %s %ld+%ld\n", innermost(profile, span->stack),
                           span->start_ns, span->duration_ns);
  VEC_EACH (point, &profile->track_points) {
    const Track *track = &profile->tracks.items[point->track];
    g_string_append_printf(text, "point %s.%s %ld = %g\n", text_of(profile, track->name),
                           text_of(profile, track->series), point->time_ns, point->value);
  }
}

static void describe_peak(GString *text, const Profile *profile) {
  VEC_EACH (holding, &profile->holdings) {
    const Moment *moment = &profile->moments.items[holding->moment];
    if (moment->flags & MOMENT_IS_PEAK)
      g_string_append_printf(text, "peak %s %ld of %ld at %ld\n",
                             innermost(profile, holding->stack), holding->bytes, moment->live_bytes,
                             moment->time);
  }
}

// It joins folded stacks of two columns, a trace, perf script text, heaptrack's data and pprof's.
// The figures are those of these files.
static void test_imports_open_whole(void) {
  g_autofree char *path =
      g_build_filename(g_getenv("QUERN_SOURCE_DIR"), "tests/files/version-1-imports.quern", NULL);
  Error error;
  AUTO_PROFILE Profile *profile = formats_read(path, &error);
  g_assert_nonnull(profile);
  g_autoptr(GString) text = g_string_new(NULL);
  VEC_EACH (base, &profile->base_costs)
    g_string_append_printf(text, "base %s %ld\n", innermost(profile, base->stack), base->value);
  describe_times(text, profile);
  describe_peak(text, profile);
  VEC_EACH (label, &profile->labels)
    g_string_append_printf(text, "label %s=%s %ld %s\n", text_of(profile, label->key),
                           text_of(profile, label->text), label->number,
                           text_of(profile, label->unit));
  g_assert_cmpstr(text->str, ==,
                  "base a 3\n"
                  "base b 9\n"
                  "sample leaf 5000000000 thread 8 = 1000\n"
                  "sample main 5000100000 thread 8 = 3000\n"
                  "span main 10000+20000\n"
                  "span load 12000+5000\n"
                  "point memory.heap 14000 = 5.5\n"
                  "peak cache 7 of 407 at 20000000\n"
                  "peak load 200 of 407 at 20000000\n"
                  "peak main 200 of 407 at 20000000\n"
                  "label user=ann 0 \n"
                  "label page=/pay 0 \n"
                  "label size= 208 bytes\n");
}

static void assert_round_trip(const Profile *profile) {
  g_autoptr(GString) file = profile_files_write(profile, "quern");
  AUTO_PROFILE Profile *read = profile_files_read(profile_files_str(file));
  profile_assert_identical(read, profile);
}

static void test_round_trips(void) {
  for (uint32_t seed = 0; seed < 200; seed++) {
    AUTO_PROFILE Profile *profile = profile_samples_random(seed, (int)seed % 40);
    assert_round_trip(profile);
  }
}

static void test_tables_longer_than_a_section(void) {
  AUTO_PROFILE Profile *profile = profile_samples_random(1, 8);
  for (int row = 0; row < 40000; row++) {
    VEC_PUSH(&profile->warnings, profile_intern(profile, str_format(&profile->arena, "%d", row)));
    profile_add_cost(profile, (Cost){0})[profile->events.count - 1] = row;
  }
  Str text = str_format(&profile->arena, "%5000000d", 1);
  VEC_PUSH(&profile->sources, (Source){.text = text});
  assert_round_trip(profile);
}

static void test_most_events(void) {
  AUTO_PROFILE Profile *profile = profile_new();
  for (int i = 0; i < PROFILE_EVENT_LIMIT; i++)
    VEC_PUSH(&profile->events,
             (Event){.name = profile_intern(profile, str_format(&profile->arena, "e%d", i))});
  VEC_RESIZE(&profile->parts, 1);
  VEC_RESIZE(&profile->threads, 1);
  for (int row = 0; row < 40; row++)
    profile_add_cost(profile, (Cost){0})[row * 25] = row % 2 ? INT64_MAX : -INT64_MAX;
  assert_round_trip(profile);
}

static void test_every_truncation(void) {
  g_autoptr(GString) file = load_version_1();
  profile_files_assert_refused(STR(""), "empty");
  for (size_t size = 1; size < file->len; size++) {
    g_autofree char *cause = g_strdup_printf("byte %zu: the file is truncated", size);
    profile_files_assert_refused((Str){file->str, size}, cause);
  }
}

static void test_every_damaged_byte(void) {
  g_autoptr(GString) file = load_version_1();
  for (size_t at = 0; at < file->len; at++) {
    file->str[at] ^= (char)(1 << at % 8);
    profile_files_assert_refused(profile_files_str(file), "the file is damaged (wrong checksum)");
    file->str[at] ^= (char)(1 << at % 8);
  }
  g_string_append_c(file, 0);
  profile_files_assert_refused(profile_files_str(file), "goes on after its end");
}

// Files are built here from docs/file-format.md, without our writer.
typedef struct {
  GString *bytes;
  uint32_t checksum;
} Builder;

static void put_checked(Builder *builder, const void *bytes, size_t size) {
  builder->checksum = libdeflate_crc32(builder->checksum, bytes, size);
  g_string_append_len(builder->bytes, bytes, (gssize)size);
  g_string_append_len(builder->bytes, (char *)&builder->checksum, CHECKSUM_SIZE);
}

static void put_raw(Builder *builder, SectionHeader header, const char *name, Str stored) {
  header.name_size = (uint8_t)strlen(name);
  header.stored_size = (uint32_t)stored.size;
  put_checked(builder, &header, sizeof header);
  g_autoptr(GString) body =
      g_string_append_len(g_string_new(name), stored.data, (gssize)stored.size);
  put_checked(builder, body->str, body->len);
}

static void put(Builder *builder, const char *name, SectionType type, uint32_t count, Str content) {
  SectionHeader header = {.type = type, .flags = 1, .count = count, .size = (uint32_t)content.size};
  put_raw(builder, header, name, content);
}

// One event, "Ir", and one cost of 300.
static Builder start_small_file(void) {
  Builder builder = {g_string_new(""), 0};
  put_checked(&builder, "\x89QUERN\r\n\1\0\0\0", 12);
  put(&builder, "strings.text.size", SECTION_INTEGERS, 2, STR("\0\4"));
  put(&builder, "strings.text", SECTION_BYTES, 2, STR("Ir"));
  put(&builder, "events.name", SECTION_INTEGERS, 1, STR("\2"));
  put(&builder, "parts.dump", SECTION_INTEGERS, 1, STR("\0"));
  put(&builder, "threads.part", SECTION_INTEGERS, 1, STR("\0"));
  put(&builder, "costs.thread", SECTION_DIFFERENCES, 1, STR("\0"));
  put(&builder, "costs.values", SECTION_INTEGERS, 1, STR("\xd8\x04"));
  return builder;
}

static GString *finish(Builder *builder) {
  put(builder, "end", SECTION_BYTES, 0, STR(""));
  return builder->bytes;
}

static void test_unknown_optional_section_is_skipped(void) {
  Builder builder = start_small_file();
  put_raw(&builder, (SectionHeader){.type = 9, .compression = 7, .count = 999, .size = 99},
          "future.column", STR("anything"));
  g_autoptr(GString) file = finish(&builder);
  AUTO_PROFILE Profile *profile = profile_files_read(profile_files_str(file));
  g_autofree char *graph = profile_describe_graph(profile);
  g_assert_cmpstr(graph, ==, "cost T0 || :0 = 300\n");
}

static void assert_section_refused(const char *name, SectionType type, uint32_t count, Str content,
                                   const char *cause) {
  Builder builder = start_small_file();
  put(&builder, name, type, count, content);
  g_autoptr(GString) file = finish(&builder);
  profile_files_assert_refused(profile_files_str(file), cause);
}

static void test_wrong_content_with_right_checksums(void) {
  assert_section_refused("future.column", SECTION_BYTES, 0, STR(""),
                         "section future.column: this section is required");
  assert_section_refused("jumps.taken", SECTION_INTEGERS, UINT32_MAX, STR("\0"), "cannot hold");
  assert_section_refused("jumps.taken", SECTION_INTEGERS, 1, STR("\x80"), "cut short");
  assert_section_refused("jumps.taken", SECTION_INTEGERS, 1, STR("\0\0"), "after its last");
  assert_section_refused("jumps.taken", SECTION_BYTES, 1, STR("\0"), "does not hold integers");
  assert_section_refused("jumps.to", SECTION_INTEGERS, 1, STR("\1"), "32 bits");
  assert_section_refused("jumps.to", SECTION_INTEGERS, 1, STR("\2"), "only 1 locations");
  assert_section_refused("costs.location", SECTION_INTEGERS, 2, STR("\0\0"), "has 1 rows");
  assert_section_refused("costs.values", SECTION_INTEGERS, 1, STR("\0"), "have 2 values");
  assert_section_refused("profile.flags", SECTION_INTEGERS, 2, STR("\0\0"), "more than one row");
  assert_section_refused("code.bytes.size", SECTION_INTEGERS, 1, STR("\xfe\xff\xff\xff\xff\x7f"),
                         "shorter than its sizes");
  assert_section_refused("strings.text.size", SECTION_INTEGERS, 1, STR("\0"), "repeated");
}

static void test_oversized_section(void) {
  Builder builder = start_small_file();
  put_raw(&builder, (SectionHeader){.type = 1, .compression = 1, .size = UINT32_MAX}, "code.bytes",
          STR("x"));
  g_autoptr(GString) file = finish(&builder);
  profile_files_assert_refused(profile_files_str(file), "limit of 4 MiB");
}

static void test_later_version(void) {
  Builder builder = {g_string_new(""), 0};
  put_checked(&builder, "\x89QUERN\r\n\x63\0\0\0", 12);
  g_autoptr(GString) file = builder.bytes;
  profile_files_assert_refused(profile_files_str(file), "format version 99");
}

// Damages the sections' bodies and sets the checksums right, to reach the code behind them.
static GString *damage_and_reseal(const GString *file, GRand *random) {
  Builder builder = {g_string_new(""), 0};
  put_checked(&builder, file->str, FILE_HEADER_SIZE - CHECKSUM_SIZE);
  for (size_t at = FILE_HEADER_SIZE; at < file->len;) {
    SectionHeader header;
    memcpy(&header, file->str + at, sizeof header);
    at += SECTION_HEADER_SIZE + CHECKSUM_SIZE;
    size_t size = header.name_size + header.stored_size;
    g_autofree char *body = g_memdup2(file->str + at, size);
    at += size + CHECKSUM_SIZE;
    int choice = g_rand_int_range(random, 0, 150);
    if (choice < 2 && header.stored_size)
      body[g_rand_int_range(random, header.name_size, (int)size)] = (char)g_rand_int(random);
    for (int copies = choice == 2 ? 0 : choice == 3 ? 2 : 1; copies; copies--) {
      put_checked(&builder, &header, sizeof header);
      put_checked(&builder, body, size);
    }
  }
  return builder.bytes;
}

static void test_resealed_damage(void) {
  int refusals = 0;
  for (uint32_t seed = 0; seed < 500; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    AUTO_PROFILE Profile *profile = profile_samples_random(seed, 30);
    g_autoptr(GString) file = profile_files_write(profile, "quern");
    g_autoptr(GString) damaged = damage_and_reseal(file, random);
    Error error;
    AUTO_PROFILE Profile *read = profile_files_try(profile_files_str(damaged), &error);
    if (read)
      assert_round_trip(read);
    else
      profile_files_assert_contains(error.message, "/input: ");
    refusals += !read;
  }
  g_assert_cmpint(refusals, >, 150);
  g_assert_cmpint(refusals, <, 500);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/quern/version-1-opens-whole", test_version_1_opens_whole);
  g_test_add_func("/quern/imports-open-whole", test_imports_open_whole);
  g_test_add_func("/quern/round-trips", test_round_trips);
  g_test_add_func("/quern/tables-longer-than-a-section", test_tables_longer_than_a_section);
  g_test_add_func("/quern/most-events", test_most_events);
  g_test_add_func("/quern/every-truncation", test_every_truncation);
  g_test_add_func("/quern/every-damaged-byte", test_every_damaged_byte);
  g_test_add_func("/quern/unknown-optional-section", test_unknown_optional_section_is_skipped);
  g_test_add_func("/quern/wrong-content", test_wrong_content_with_right_checksums);
  g_test_add_func("/quern/oversized-section", test_oversized_section);
  g_test_add_func("/quern/later-version", test_later_version);
  g_test_add_func("/quern/resealed-damage", test_resealed_damage);
  return g_test_run();
}
