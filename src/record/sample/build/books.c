#include "record/sample/build/books.h"

#include "base/memory.h"
#include "record/sample/build/code_budget.h"

#include <linux/perf_event.h>
#include <math.h>

// With this many samples and as many spans, the tables take about 50 MB.
enum { ROW_LIMIT = 1 << 19, PERCENT = 100 };

static const double FULL_COVERAGE = 0.99;

static void add_event(Books *books, const char *name, const char *unit, const char *description) {
  EventId event;
  stack_rows_event(books->rows, str_from(name), str_from(unit), &event, &(Error){0});
  books->profile->events.items[event].description =
      profile_intern(books->profile, str_from(description));
}

static void map_kernel(Symbolizer *symbolizer) {
  const uint64_t upper_half = UINT64_C(1) << 63;
  symbolizer_map(symbolizer, KERNEL_PROCESS,
                 &(Mapping){upper_half, upper_half, .path = STR("[kernel.kallsyms]")});
}

void books_open(Books *books, const SampleSettings *settings) {
  Profile *profile = profile_new();
  *books = (Books){settings,
                   profile,
                   symbolizer_new(profile, NULL),
                   stack_rows_new(profile),
                   .timeline = {.profile = profile, .row_limit = ROW_LIMIT},
                   .paths = {.profile = profile}};
  books->locks = (Locks){.symbolizer = books->symbolizer, .paths = &books->paths};
  profile->creator = profile_intern(profile, STR("quern sample"));
  profile->recorded_s = time(NULL);
  // An older perf map is of an earlier process with the same id.
  symbolizer_go_live(books->symbolizer,
                     (struct timespec){.tv_sec = settings->target == TARGET_PROGRAM
                                                     ? profile->recorded_s - 1
                                                     : 0});
  map_kernel(books->symbolizer);
  add_event(books, SAMPLES_EVENT, "samples", "Samples of running threads");
  add_event(books, CPU_EVENT, "ns", "Time on a processor");
  add_event(books, OFF_CPU_EVENT, "ns", "Time off a processor");
  VEC_EACH (event, &settings->events) {
    bool is_clock = event->type == PERF_TYPE_SOFTWARE && event->config <= PERF_COUNT_SW_TASK_CLOCK;
    add_event(books, event->name, is_clock ? "ns" : "", "");
  }
  if (settings->wants_wakeups)
    add_event(books, WAKEUPS_EVENT, "", "Waits that a thread was woken from");
}

void books_charge(Books *books, Charge charge) {
  if (!charge.value && !charge.sample_count)
    return;
  int64_t values[FIRST_CHOSEN_EVENT + MOST_SAMPLED_EVENTS + 1] = {[EVENT_SAMPLES] =
                                                                      charge.sample_count};
  values[charge.event] = charge.value;
  int64_t duration_ns = charge.event < FIRST_CHOSEN_EVENT ? charge.value : 0;
  timeline_add_sample(&books->timeline,
                      (Sample){charge.start_ns, duration_ns, charge.thread, .stack = charge.path},
                      values);
}

void books_charge_wakeups(Books *books, ThreadId thread, PathId path, int64_t time_ns,
                          int64_t count) {
  if (books->settings->wants_wakeups)
    books_charge(books, (Charge){thread, path, time_ns, (EventId)books->profile->events.count - 1,
                                 .value = count});
}

static void reconcile(Books *books, EventId event, EventTotal total) {
  Profile *profile = books->profile;
  const char *name = profile_string(profile, profile->events.items[event].name).data;
  if (total.coverage <= 0) {
    profile_warn(profile, "%s was never counted: no hardware counter was free", name);
    return;
  }
  bool is_partial = total.coverage < FULL_COVERAGE;
  if (is_partial)
    profile_warn(profile,
                 "%s is an estimate: it shared a hardware counter, and had it for %.0f%% of "
                 "the time; choose fewer events",
                 name, total.coverage * PERCENT);
  int64_t sampled = 0, charged = 0, passed = 0;
  for (size_t row = 0; row < profile->samples.count; row++)
    sampled += profile_sample_values(profile, row)[event];
  double gain = is_partial ? 1 / total.coverage : 1;
  double scale =
      gain * (sampled > (int64_t)total.count ? (double)total.count / (double)sampled : 1);
  for (size_t row = 0; row < profile->samples.count; row++) {
    int64_t *value = &profile_sample_values(profile, row)[event];
    passed += *value;
    *value = llround((double)passed * scale) - charged;
    charged += *value;
  }
  // The whole system's counters also count us and the idle processors.
  int64_t rest = llround((double)total.count * gain) - charged;
  if (rest > 0 && profile->samples.count && books->settings->target != TARGET_SYSTEM) {
    Sample last = profile->samples.items[profile->samples.count - 1];
    books_charge(books,
                 (Charge){last.thread, paths_mark(&books->paths, PATH_EMPTY, MARK_NOT_SAMPLED),
                          last.time_ns, event, .value = rest});
  }
}

void books_reconcile(Books *books, const EventTotal *totals) {
  for (size_t i = 0; i < books->settings->events.count; i++)
    reconcile(books, (EventId)(FIRST_CHOSEN_EVENT + i), totals[i]);
}

static int compare_middles(const void *left, const void *right) {
  const Sample *a = *(Sample *const *)left, *b = *(Sample *const *)right;
  int64_t first_ns = a->time_ns + a->duration_ns / 2, second_ns = b->time_ns + b->duration_ns / 2;
  return first_ns != second_ns ? (first_ns < second_ns ? -1 : 1) : (a > b) - (a < b);
}

// A sample's weight is an estimate, so neighbours overlap or leave gaps. Laid end to end they fill
// their thread's life exactly, and any range of time adds up as the whole does.
static void close_ranks(Profile *profile) {
  AUTO_FREE int64_t *next_ns = memory_new(profile->threads.count, sizeof *next_ns);
  VEC_EACH (span, &profile->spans)
    if (span->kind == SPAN_LIFE)
      next_ns[span->thread] = span->start_ns;
  AUTO_VEC VEC(Sample *) order = {0};
  VEC_EACH (sample, &profile->samples)
    if (sample->duration_ns)
      VEC_PUSH(&order, sample);
  VEC_SORT(&order, compare_middles);
  VEC_EACH (sample, &order) {
    (*sample)->time_ns = next_ns[(*sample)->thread];
    next_ns[(*sample)->thread] += (*sample)->duration_ns;
  }
}

// No sum of real time or of real events comes near 64 bits, so adding cannot fail.
static void convert_samples(Books *books, const StackPlace *places) {
  Profile *profile = books->profile;
  Error unused;
  for (size_t row = 0; row < profile->samples.count; row++) {
    Sample *sample = &profile->samples.items[row];
    StackPlace place = places[sample->stack];
    sample->stack = place.stack;
    sample->location = place.location;
    uint32_t cost = stack_rows_cost(books->rows, sample->thread, place);
    for (EventId event = 0; event < profile->events.count; event++)
      stack_rows_add(books->rows, cost, event, profile_sample_values(profile, row)[event], &unused);
  }
}

Profile *books_close(Books *books) {
  Profile *profile = books->profile;
  locks_finish(&books->locks);
  locks_free(&books->locks);
  map_free(&books->paths.children);
  symbolizer_finish(books->symbolizer);
  symbolizer_free(books->symbolizer);
  timeline_finish(&books->timeline);
  close_ranks(profile);
  timeline_sort_samples(profile);
  AUTO_FREE StackPlace *places = paths_convert(&books->paths, books->rows);
  paths_free(&books->paths);
  convert_samples(books, places);
  VEC_EACH (span, &profile->spans)
    span->stack = places[span->stack].stack;
  VEC_EACH (wait, &profile->lock_waits) {
    wait->location = places[wait->stack].location;
    wait->stack = places[wait->stack].stack;
  }
  stack_rows_finish(books->rows);
  stack_rows_free(books->rows);
  code_budget_apply(profile);
  return profile;
}
