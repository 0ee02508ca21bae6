// The tables of time, and the sorting of a trace's events, past their limits of memory.
#include "formats/records.h"
#include "formats/scaled.h"
#include "formats/timeline.h"

#include <glib.h>

// NOLINTBEGIN(readability-magic-numbers): each figure is worked out beside its use

enum { ROW_LIMIT = 64, COUNT = 1000 };

// Visits each number below COUNT once, since 377 and COUNT share no factor.
static int64_t shuffled(int64_t i) {
  return i * 377 % COUNT;
}

static Profile *profile_of_one_event(void) {
  Profile *profile = profile_new();
  VEC_RESIZE(&profile->events, 1);
  return profile;
}

static void test_few_samples_are_only_sorted(void) {
  AUTO_PROFILE Profile *profile = profile_of_one_event();
  Timeline timeline = {.profile = profile};
  for (int64_t i = 0; i < COUNT; i++)
    timeline_add_sample(&timeline, (Sample){.time_ns = shuffled(i)}, (int64_t[]){2 * shuffled(i)});
  VEC_RESIZE(&profile->events, 2);
  timeline_add_sample(&timeline, (Sample){.time_ns = COUNT}, (int64_t[]){2000, 7});
  timeline_finish(&timeline);
  g_assert_cmpint(profile->sample_step_ns, ==, 0);
  g_assert_cmpuint(profile->samples.count, ==, COUNT + 1);
  for (int64_t row = 0; row <= COUNT; row++) {
    g_assert_cmpint(profile->samples.items[row].time_ns, ==, row);
    g_assert_cmpint(profile_sample_values(profile, row)[0], ==, 2 * row);
    g_assert_cmpint(profile_sample_values(profile, row)[1], ==, row == COUNT ? 7 : 0);
  }
}

static void test_merged_samples_keep_each_steps_sums(void) {
  AUTO_PROFILE Profile *profile = profile_of_one_event();
  Timeline timeline = {profile, .row_limit = ROW_LIMIT};
  for (int64_t i = 0; i < COUNT; i++) {
    int64_t time_ns = shuffled(i);
    timeline_add_sample(&timeline, (Sample){time_ns, 1, .stack = time_ns % 2}, &time_ns);
  }
  timeline_finish(&timeline);
  g_assert_cmpuint(profile->samples.count, <=, ROW_LIMIT);
  g_assert_cmpuint(profile->samples.count, >, ROW_LIMIT / 8);
  int64_t step_ns = profile->sample_step_ns, total_ns = 0;
  for (size_t row = 0; row < profile->samples.count; row++) {
    const Sample *sample = &profile->samples.items[row];
    g_assert_cmpint(sample->time_ns, ==, (int64_t)row / 2 * step_ns + sample->stack);
    int64_t sum = 0;
    for (int64_t at = sample->time_ns; at < MIN(COUNT, ((int64_t)row / 2 + 1) * step_ns); at += 2)
      sum += at;
    g_assert_cmpint(*profile_sample_values(profile, row), ==, sum);
    total_ns += sample->duration_ns;
  }
  g_assert_cmpint(total_ns, ==, COUNT);
}

static void test_distinct_stacks_are_never_merged(void) {
  AUTO_PROFILE Profile *profile = profile_of_one_event();
  Timeline timeline = {profile, .row_limit = ROW_LIMIT};
  for (int64_t i = 0; i < COUNT; i++)
    timeline_add_sample(&timeline, (Sample){.time_ns = i, .stack = (StackId)i}, &i);
  timeline_finish(&timeline);
  g_assert_cmpuint(profile->samples.count, ==, COUNT);
  g_assert_cmpint(profile->sample_step_ns, ==, 0);
}

static void test_the_longest_spans_and_lifetimes_stay(void) {
  AUTO_PROFILE Profile *profile = profile_of_one_event();
  Timeline timeline = {profile, .row_limit = ROW_LIMIT};
  timeline_add_span(&timeline, (Span){-1, 1, .kind = SPAN_LIFE});
  for (int64_t i = 0; i < COUNT; i++)
    timeline_add_span(&timeline,
                      (Span){shuffled(i), shuffled(i) % 100 ? 3 : 5000, .kind = SPAN_CALL});
  timeline_finish(&timeline);
  g_assert_cmpint(profile->shortest_span_ns, ==, 4);
  g_assert_cmpuint(profile->spans.count, ==, 11);
  for (int64_t row = 1; row < 11; row++)
    g_assert_cmpint(profile->spans.items[row].start_ns, ==, (row - 1) * 100);
}

static void test_a_thinned_track_keeps_its_peak_and_end(void) {
  AUTO_PROFILE Profile *profile = profile_of_one_event();
  Timeline timeline = {profile, .row_limit = ROW_LIMIT};
  for (int64_t i = 0; i < COUNT; i++)
    timeline_add_point(&timeline, (TrackPoint){shuffled(i), shuffled(i) == 333 ? 9 : 1, 0});
  timeline_finish(&timeline);
  g_assert_cmpuint(profile->track_points.count, <=, ROW_LIMIT);
  int peaks = 0;
  VEC_EACH (point, &profile->track_points)
    peaks += point->time_ns == 333 && point->value == 9;
  g_assert_cmpint(peaks, ==, 1);
  g_assert_cmpint(profile->track_points.items[profile->track_points.count - 1].time_ns, ==, 999);
}

static void test_records_are_sorted_through_a_file(void) {
  Records records = {.run_size = 150};
  for (int64_t i = 0; i < COUNT; i++)
    records_add(&records, (Record){shuffled(i) % 500, .group = (uint32_t)shuffled(i) / 500});
  records_start(&records);
  for (uint32_t group = 0; group < 2; group++) {
    int64_t expected = 0;
    for (Record record; records_take(&records, group, &record);)
      g_assert_cmpint(record.time_ns, ==, expected++);
    g_assert_cmpint(expected, ==, 500);
  }
  Error error;
  g_assert_true(records_check(&records, &error));
  records_free(&records);
}

static void test_scaled_numbers_are_exact(void) {
  const struct {
    const char *text;
    int64_t value;
  } cases[] = {{"1700000000000000.001", 1700000000000000001},
               {"1.25e-1", 125},
               {"-0.0005", -1},
               {"0.00049", 0},
               {"2E+3", 2000000},
               {"0e99999999999", 0},
               {"9223372036854775.807", INT64_MAX}};
  int64_t value;
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_assert_true(scaled_parse(str_from(cases[i].text), 3, &value));
    g_assert_cmpint(value, ==, cases[i].value);
  }
  const char *const wrong[] = {"", "-", ".", "1e", "1x", "9223372036854775.808", "1e99999999999"};
  for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
    g_assert_false(scaled_parse(str_from(wrong[i]), 3, &value));
}

// NOLINTEND(readability-magic-numbers)

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/timeline/few samples are only sorted", test_few_samples_are_only_sorted);
  g_test_add_func("/timeline/merged samples keep sums", test_merged_samples_keep_each_steps_sums);
  g_test_add_func("/timeline/distinct stacks stay", test_distinct_stacks_are_never_merged);
  g_test_add_func("/timeline/longest spans stay", test_the_longest_spans_and_lifetimes_stay);
  g_test_add_func("/timeline/track keeps its peak", test_a_thinned_track_keeps_its_peak_and_end);
  g_test_add_func("/records/sorted through a file", test_records_are_sorted_through_a_file);
  g_test_add_func("/scaled/exact", test_scaled_numbers_are_exact);
  return g_test_run();
}
