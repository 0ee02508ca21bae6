#include "record/sample/notes.h"

#include "base/memory.h"

enum { HELD_BYTES_LIMIT = 64 << 20, OVERFLOW_BYTES = 96 << 20 };

static size_t snapshot_size(const Snapshot *snapshot) {
  return sizeof *snapshot + snapshot->kernel_frame_count * sizeof *snapshot->words +
         snapshot->stack_size;
}

Snapshot *snapshot_new(uint32_t kernel_frame_count, size_t stack_size) {
  Snapshot head = {.kernel_frame_count = kernel_frame_count, .stack_size = stack_size};
  Snapshot *snapshot = memory_resize(NULL, 1, snapshot_size(&head));
  *snapshot = head;
  return snapshot;
}

void notes_add(NoteQueue *queue, Note note) {
  note.arrival = queue->arrivals++;
  queue->held_bytes += sizeof note + note.data_size;
  VEC_PUSH(&queue->unsent, note);
}

void notes_add_text(NoteQueue *queue, Note note, Str text) {
  note.data_size = text.size;
  note.data = memcpy(memory_new(text.size + 1, 1), text.data, text.size);
  notes_add(queue, note);
}

void notes_add_snapshot(NoteQueue *queue, Note note, Snapshot *snapshot) {
  note.data = snapshot;
  note.data_size = snapshot ? snapshot_size(snapshot) : 0;
  notes_add(queue, note);
}

bool notes_are_piling_up(const NoteQueue *queue) {
  return queue->held_bytes > HELD_BYTES_LIMIT;
}

bool notes_overflow(const NoteQueue *queue) {
  return queue->held_bytes > OVERFLOW_BYTES && g_async_queue_length(queue->batches) > 0;
}

void notes_send(NoteQueue *queue, Batch batch) {
  Batch *sent = memory_new(1, sizeof *sent);
  *sent = batch;
  sent->notes = queue->unsent;
  queue->unsent = (Notes){0};
  g_async_queue_push(queue->batches, sent);
}

void notes_release(NoteQueue *queue, Note *note) {
  queue->held_bytes -= sizeof *note + note->data_size;
  free(note->data);
}

static int compare_notes(const void *left, const void *right) {
  const Note *a = left, *b = right;
  if (a->time_ns != b->time_ns)
    return a->time_ns < b->time_ns ? -1 : 1;
  return a->arrival < b->arrival ? -1 : a->arrival > b->arrival;
}

void notes_sort(Note *notes, size_t count) {
  if (count)
    qsort(notes, count, sizeof *notes, compare_notes);
}
