#include "formats/perf_data/kernel/order.h"

#include "base/memory.h"

struct HeldRecord {
  TimedRecord timed;
  uint64_t arrival; // Keeps records of one time in their order.
  char body[];
};

static bool is_before(const HeldRecord *a, const HeldRecord *b) {
  return a->timed.time_ns != b->timed.time_ns ? a->timed.time_ns < b->timed.time_ns
                                              : a->arrival < b->arrival;
}

static void push(Order *order, HeldRecord *held) {
  size_t at = VEC_PUSH(&order->heap, held);
  HeldRecord **heap = order->heap.items;
  for (; at && is_before(held, heap[(at - 1) / 2]); at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = held;
}

static HeldRecord *pop(Order *order) {
  HeldRecord **heap = order->heap.items;
  HeldRecord *oldest = heap[0];
  size_t count = --order->heap.count;
  size_t at = 0;
  for (size_t child = 1; child < count; child = 2 * at + 1) {
    child += child + 1 < count && is_before(heap[child + 1], heap[child]);
    if (!is_before(heap[child], heap[count]))
      break;
    heap[at] = heap[child];
    at = child;
  }
  heap[at] = heap[count];
  return oldest;
}

static size_t held_size(const Record *record) {
  return sizeof(HeldRecord) + wire_left(&record->body);
}

static bool release(Order *order, uint64_t until_ns, size_t bytes_to_keep) {
  bool is_received = true;
  while (is_received && order->held_bytes > bytes_to_keep &&
         order->heap.items[0]->timed.time_ns <= until_ns) {
    AUTO_FREE HeldRecord *held = pop(order);
    order->held_bytes -= held_size(&held->timed.record);
    is_received = order->receive(order->context, &held->timed);
  }
  return is_received;
}

bool order_add(Order *order, const TimedRecord *timed) {
  if (!timed->time_ns || timed->time_ns == UINT64_MAX)
    return order->receive(order->context, timed);
  Str body = wire_rest(&timed->record.body);
  HeldRecord *held = memory_resize(NULL, 1, sizeof *held + (timed->is_lasting ? 0 : body.size));
  held->timed = *timed;
  held->arrival = order->arrivals++;
  if (!timed->is_lasting)
    held->timed.record.body.bytes =
        cursor_over(memcpy(held->body, body.data, body.size), body.size);
  push(order, held);
  order->held_bytes += held_size(&timed->record);
  if (timed->time_ns > order->newest_ns)
    order->newest_ns = timed->time_ns;
  return order->held_bytes < ORDER_BYTES_LIMIT || release(order, UINT64_MAX, ORDER_BYTES_LIMIT / 2);
}

bool order_end_round(Order *order) {
  uint64_t until_ns = order->newest_of_last_round_ns;
  order->newest_of_last_round_ns = order->newest_ns;
  return release(order, until_ns, 0);
}

bool order_release_all(Order *order) {
  return release(order, UINT64_MAX, 0);
}

void order_free(Order *order) {
  VEC_EACH (held, &order->heap)
    free(*held);
  VEC_FREE(&order->heap);
}
