// What no command shows of perf.data. tests/cli/support/perf_files.py tells the files' story.
#include "formats/input.h"
#include "formats/perf_data/kernel/order.h"
#include "support/profile_files.h"
#include "support/shell.h"

static Profile *read_file(const char *path) {
  Error error = {0};
  Profile *profile = formats_read(path, &error);
  g_assert_cmpstr(error.message, ==, "");
  return profile;
}

static const char *thread_name(const Profile *profile, ThreadId thread) {
  return profile_string(profile, profile->threads.items[thread].name).data;
}

static void test_switches_become_spans(void) {
  static const char *const KINDS[] = {[SPAN_LIFE] = "lives",
                                      [SPAN_RUNNING] = "runs",
                                      [SPAN_RUNNABLE] = "queues",
                                      [SPAN_WAITING] = "waits"};
  AUTO_PROFILE Profile *profile = read_file("story-plain.data");
  g_autoptr(GString) spans = g_string_new(NULL);
  VEC_EACH (span, &profile->spans)
    g_string_append_printf(spans, "%u %s %d-%d; ", profile->threads.items[span->thread].system_id,
                           KINDS[span->kind], (int)span->start_ns,
                           (int)(span->start_ns + span->duration_ns));
  g_assert_cmpstr(spans->str, ==,
                  "10 lives 100-400; 10 runs 100-200; 11 lives 150-170; 11 lives 170-180; "
                  "12 lives 185-195; 10 waits 200-300; 10 runs 300-350; 10 queues 350-360; "
                  "10 runs 360-400; ");
}

static void test_samples_keep_their_times(void) {
  AUTO_PROFILE Profile *profile = read_file("story-plain.data");
  g_autoptr(GString) samples = g_string_new(NULL);
  for (size_t row = 0; row < profile->samples.count; row++) {
    const Sample *sample = &profile->samples.items[row];
    const int64_t *values = profile_sample_values(profile, row);
    g_string_append_printf(samples, "%d %s %d %d; ", (int)sample->time_ns,
                           thread_name(profile, sample->thread), (int)values[1], (int)values[2]);
  }
  g_assert_cmpstr(samples->str, ==,
                  "120 app 1000 0; 125 app 30 0; 140 app 200 0; 160 app 0 4; 175 tool 5000 0; "
                  "190 worker 7 0; ");
}

static bool is_said_to_be_cut_short(const Profile *profile) {
  bool is_said = false;
  VEC_EACH (warning, &profile->warnings)
    is_said |= strstr(profile_string(profile, *warning).data, "cut short") != NULL;
  return is_said;
}

// Only before its events are known is a file refused. A pipe cut between records looks whole.
static void test_cut_anywhere(const void *path) {
  enum { MAGIC_SIZE = 8, STEP = 7, STORY_SAMPLES = 6 };
  g_autofree char *bytes = NULL;
  size_t size = 0, samples = 0;
  g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
  bool is_pipe = strstr(path, "pipe");
  for (size_t cut = MAGIC_SIZE; cut < size; cut += STEP) {
    Error error;
    AUTO_INPUT Input *input = input_open_bytes("cut", (Str){bytes, cut}, NULL, &error);
    AUTO_PROFILE Profile *profile = formats_read_input(input, NULL, &error);
    if (!profile) {
      g_assert_cmpuint(samples, ==, 0);
      profile_files_assert_contains(error.message, "ends before it has said which events");
      continue;
    }
    g_assert_cmpuint(profile->samples.count, >=, samples);
    samples = profile->samples.count;
    g_assert_true(is_said_to_be_cut_short(profile) || (is_pipe && cut % sizeof(uint32_t) == 0));
  }
  g_assert_cmpuint(samples, ==, STORY_SAMPLES);
}

static bool note_time(void *times, const TimedRecord *timed) {
  g_string_append_printf(times, "%d ", (int)timed->time_ns);
  return true;
}

static void add_round(Order *order, const int *times) {
  for (; *times; times++)
    order_add(order, &(TimedRecord){.time_ns = *times, .record.body = wire_over(STR("x"), false)});
  order_end_round(order);
}

static void test_a_round_releases_the_one_before(void) {
  g_autoptr(GString) times = g_string_new(NULL);
  Order order = {.receive = note_time, .context = times};
  add_round(&order, (int[]){1, 4, 2, 0});
  g_assert_cmpstr(times->str, ==, "");
  add_round(&order, (int[]){7, 3, 5, 0});
  g_assert_cmpstr(times->str, ==, "1 2 3 4 ");
  add_round(&order, (int[]){8, 6, 0});
  g_assert_cmpstr(times->str, ==, "1 2 3 4 5 6 7 ");
  order_free(&order);
}

int main(int count, char **arguments) {
  g_test_init(&count, &arguments, NULL);
  shell_set_up();
  SHELL_RUN("/usr/bin/python3 -B \"$QUERN_SOURCE_DIR/tests/cli/support/perf_files.py\"");
  g_test_add_func("/perf-data/switches-become-spans", test_switches_become_spans);
  g_test_add_func("/perf-data/samples-keep-their-times", test_samples_keep_their_times);
  g_test_add_data_func("/perf-data/cut/file", "story-plain.data", test_cut_anywhere);
  g_test_add_data_func("/perf-data/cut/pipe", "story-pipe.data", test_cut_anywhere);
  g_test_add_data_func("/perf-data/cut/packed", "story-compressed.data", test_cut_anywhere);
  g_test_add_func("/perf-data/rounds", test_a_round_releases_the_one_before);
  return g_test_run();
}
