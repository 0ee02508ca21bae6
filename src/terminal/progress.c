#include "terminal/progress.h"

#include "terminal/terminal.h"

#include <glib.h>
#include <unistd.h>

enum {
  QUIET_US = 400 * G_TIME_SPAN_MILLISECOND,
  FRAME_US = 120 * G_TIME_SPAN_MILLISECOND,
  FIGURES_WIDTH = 8, // The spinner, the percentage and the cursor.
};

struct Progress {
  GThread *thread;
  GMutex lock; // Over the rest.
  GCond stopped;
  bool is_stopped;
  char *activity;
  uint64_t done, total;
};

// Spaces erase on any terminal. Returns the width of what is now shown.
static int draw(Str text, int old_width) {
  int width = (int)terminal_width(text);
  fprintf(stderr, "\r%.*s%*s\r", STR_ARGS(text), MAX(old_width - width, 0), "");
  return width;
}

static int draw_frame(const Progress *progress, unsigned frame, int old_width) {
  AUTO_TERMINAL Terminal terminal = terminal_of(stderr);
  Str activity = terminal_head(terminal_clean(&terminal.arena, str_from(progress->activity)),
                               terminal.width - FIGURES_WIDTH);
  static const char spinner[] = "|/-\\";
  Str text = str_format(&terminal.arena, "%c %.*s", spinner[frame % (sizeof spinner - 1)],
                        STR_ARGS(activity));
  if (progress->total)
    text = str_format(&terminal.arena, "%s %.0f%%", text.data,
                      100 * (double)MIN(progress->done, progress->total) / (double)progress->total);
  return draw(text, old_width);
}

static gpointer run(gpointer data) {
  Progress *progress = data;
  gint64 deadline = g_get_monotonic_time() + QUIET_US;
  int width = 0;
  g_mutex_lock(&progress->lock);
  for (unsigned frame = 0; !progress->is_stopped;)
    if (!g_cond_wait_until(&progress->stopped, &progress->lock, deadline)) {
      width = draw_frame(progress, frame++, width);
      deadline = g_get_monotonic_time() + FRAME_US;
    }
  g_mutex_unlock(&progress->lock);
  if (width)
    draw(STR(""), width);
  return NULL;
}

Progress *progress_start(const char *activity) {
  if (!isatty(STDERR_FILENO))
    return NULL;
  Progress *progress = g_new0(Progress, 1);
  g_mutex_init(&progress->lock);
  g_cond_init(&progress->stopped);
  progress->activity = g_strdup(activity);
  progress->thread = g_thread_try_new("progress", run, progress, NULL);
  return progress;
}

void progress_change(Progress *progress, const char *activity) {
  if (!progress)
    return;
  g_mutex_lock(&progress->lock);
  g_free(progress->activity);
  progress->activity = g_strdup(activity);
  progress->total = 0;
  g_mutex_unlock(&progress->lock);
}

void progress_advance(Progress *progress, uint64_t done, uint64_t total) {
  if (!progress)
    return;
  g_mutex_lock(&progress->lock);
  progress->done = done;
  progress->total = total;
  g_mutex_unlock(&progress->lock);
}

void progress_stop(Progress **pointer) {
  Progress *progress = g_steal_pointer(pointer);
  if (!progress)
    return;
  g_mutex_lock(&progress->lock);
  progress->is_stopped = true;
  g_cond_signal(&progress->stopped);
  g_mutex_unlock(&progress->lock);
  if (progress->thread)
    g_thread_join(progress->thread);
  g_cond_clear(&progress->stopped);
  g_mutex_clear(&progress->lock);
  g_free(progress->activity);
  g_free(progress);
}
