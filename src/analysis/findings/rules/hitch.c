// A function that makes frames late which would otherwise be on time.
#include "analysis/findings/activity.h"
#include "analysis/screen_contrast.h"

#include <assert.h>

enum { MOST_HITCHES = 200, MOST_SURFACES = 4, MEDIAN = 50 };

typedef struct {
  const Contrast *worst;
  size_t count;
  int64_t excess_ns;
} Cause;

static void report(Inquiry *inquiry, const Screen *screen, const Cause *cause, double delay_ns) {
  const Doing *doing = cause->worst->culprit;
  const ScreenFrame *frame = cause->worst->frame;
  Str evidence =
      str_format(inquiry->arena, "Frame %u takes %s, against a usual %s, and %s of it is spent %s.",
                 frame->number, inquiry_time(inquiry, frame->duration_ns),
                 inquiry_time(inquiry, screen_percentile_ns(screen, MEDIAN)),
                 inquiry_time(inquiry, doing->time_ns),
                 doing_text(inquiry->arena, inquiry->graph->view->original, doing).data);
  if (cause->count > 1)
    evidence = str_format(inquiry->arena, "%s The same delays %s.", evidence.data,
                          inquiry_plural(inquiry, cause->count - 1, "other frame"));
  inquiry_report(inquiry,
                 (Suspicion){doing->site.place.location, (double)cause->excess_ns / delay_ns,
                             .evidence = evidence, .whole = "delay in hitches"});
}

// A thread that is kept from a processor is no function's fault.
static void examine(Inquiry *inquiry, const Screen *screen) {
  int64_t usual_ns = screen_percentile_ns(screen, MEDIAN);
  size_t count =
      screen_count_over(screen, value_max(USUAL_BUDGET_NS, value_sum(usual_ns, usual_ns)));
  count = count < MOST_HITCHES ? count : MOST_HITCHES;
  if (!count)
    return;
  const Contrast *contrasts = screen_contrast(inquiry->arena, inquiry->graph->view->original,
                                              screen, screen->slowest, count);
  AUTO_MAP Map rows = {0};
  AUTO_VEC VEC(Cause) causes = {0};
  double delay_ns = 0;
  for (const Contrast *contrast = contrasts; contrast < contrasts + count; contrast++) {
    const Doing *culprit = contrast->culprit;
    int64_t excess_ns = contrast->frame->duration_ns - usual_ns;
    delay_ns += (double)excess_ns;
    if (!culprit || !culprit->site.place.function || culprit->site.cause == WAIT_RUNNABLE)
      continue;
    uint32_t *row =
        map_slot(&rows, (MapKey){culprit->site.place.function, culprit->site.place.file});
    if (*row == MAP_ABSENT)
      *row = (uint32_t)VEC_PUSH(&causes, (Cause){.worst = contrast});
    assert(causes.items);
    causes.items[*row].count++;
    causes.items[*row].excess_ns += value_min(excess_ns, doing_excess_ns(culprit));
  }
  VEC_EACH (cause, &causes)
    if (cause->excess_ns >= LEAST_NOTICED_NS)
      report(inquiry, screen, cause, delay_ns);
}

static void find(Inquiry *inquiry) {
  Screens screens = screens_find(inquiry->arena, inquiry->graph->view->original, inquiry->profile);
  for (size_t i = 0; i < screens.count && i < MOST_SURFACES; i++)
    examine(inquiry, &screens.items[i]);
}

const Rule HITCH_RULE = {
    .kind = "hitch",
    .title = "Makes a frame late",
    .remedy =
        "Do this work before it is needed, spread it over several frames, or do it in a thread "
        "that the frame does not wait for.",
    .is_of_any_profile = true,
    .find = find,
};
