#include "formats/records.h"

#include "base/memory.h"
#include "formats/nameless_file.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_RUN_SIZE = 1 << 18, BUFFER_SIZE = 128 };

struct RecordRun {
  Record *buffer;
  size_t next, count;   // Within the buffer.
  uint64_t unread, end; // Within the file, in records.
};

static int compare_records(const void *left, const void *right) {
  const Record *a = left, *b = right;
  return ORDER(a->group, b->group)
             ?: ORDER(a->time_ns, b->time_ns)
                    ?: ORDER(b->duration_ns, a->duration_ns) ?: ORDER(a->serial, b->serial);
}

void records_free(Records *records) {
  VEC_FREE(&records->held);
  VEC_EACH (run, &records->runs)
    free(run->buffer);
  VEC_FREE(&records->runs);
  if (records->file)
    fclose(records->file);
  records->file = NULL;
}

// Moves only what is out of order.
static void merge(Record *first, Record *middle, Record *end, Record *spare) {
  Record *settled = middle;
  while (settled > first && compare_records(settled - 1, middle) > 0)
    settled--;
  Record *left = memcpy(spare, settled, (size_t)(middle - settled) * sizeof *spare);
  for (Record *left_end = spare + (middle - settled); left < left_end;)
    *settled++ = middle < end && compare_records(middle, left) < 0 ? *middle++ : *left++;
}

// Events are mostly near their places, which qsort() takes no advantage of.
static void sort_held(Records *records) {
  Record *items = records->held.items;
  size_t count = records->held.count;
  AUTO_FREE Record *spare = memory_new(count, sizeof *spare);
  for (size_t width = 1; width < count; width *= 2)
    for (size_t start = 0; start + width < count; start += 2 * width)
      merge(items + start, items + start + width, items + MIN(start + 2 * width, count), spare);
}

static void write_run(Records *records) {
  size_t count = records->held.count;
  sort_held(records);
  records->held.count = 0;
  if (records->failure)
    return;
  records->file = records->file ?: nameless_file_open();
  if (!records->file ||
      fwrite(records->held.items, sizeof(Record), count, records->file) != count ||
      fflush(records->file)) {
    records->failure = errno ?: EIO;
    return;
  }
  VEC_PUSH(&records->runs,
           (RecordRun){.unread = records->written, .end = records->written + count});
  records->written += count;
}

void records_add(Records *records, Record record) {
  if (records->held.count == (records->run_size ?: USUAL_RUN_SIZE))
    write_run(records);
  VEC_PUSH(&records->held, record);
}

static void refill(Records *records, RecordRun *run) {
  run->next = 0;
  run->count = MIN(run->end - run->unread, BUFFER_SIZE);
  size_t size = run->count * sizeof(Record);
  ssize_t got =
      pread(fileno(records->file), run->buffer, size, (off_t)(run->unread * sizeof(Record)));
  if (got != (ssize_t)size)
    records->failure = got < 0 ? errno : EIO;
  run->unread += run->count;
}

static bool comes_before(const RecordRun *a, const RecordRun *b) {
  return compare_records(&a->buffer[a->next], &b->buffer[b->next]) < 0;
}

static void sift_down(Records *records, size_t at) {
  RecordRun *runs = records->runs.items;
  for (size_t child; (child = 2 * at + 1) < records->runs.count; at = child) {
    child += child + 1 < records->runs.count && comes_before(&runs[child + 1], &runs[child]);
    if (!comes_before(&runs[child], &runs[at]))
      return;
    RecordRun swapped = runs[at];
    runs[at] = runs[child];
    runs[child] = swapped;
  }
}

void records_start(Records *records) {
  if (!records->file) {
    sort_held(records);
    return;
  }
  write_run(records);
  VEC_FREE(&records->held);
  VEC_EACH (run, &records->runs) {
    run->buffer = memory_new(BUFFER_SIZE, sizeof(Record));
    refill(records, run);
  }
  for (size_t at = records->runs.count / 2; at--;)
    sift_down(records, at);
}

const Record *records_peek(const Records *records) {
  if (records->failure)
    return NULL;
  if (records->runs.count)
    return &records->runs.items->buffer[records->runs.items->next];
  return records->next_held < records->held.count ? &records->held.items[records->next_held] : NULL;
}

static void advance_runs(Records *records) {
  RecordRun *run = records->runs.items;
  if (++run->next == run->count)
    refill(records, run);
  if (!run->count) {
    free(run->buffer);
    *run = records->runs.items[--records->runs.count];
  }
  sift_down(records, 0);
}

bool records_take(Records *records, uint32_t group, Record *record) {
  const Record *next = records_peek(records);
  if (!next || next->group != group)
    return false;
  *record = *next;
  if (records->runs.count)
    advance_runs(records);
  else
    records->next_held++;
  return true;
}

bool records_check(const Records *records, Error *error) {
  return !records->failure ||
         error_set(error, "cannot sort the events in %s: %s; set TMPDIR to a folder with room",
                   g_get_tmp_dir(), strerror(records->failure));
}
