#include "translator/heap/teller.h"

#include "preload/heap/told_code.h"
#include "translator/guest/shadow.h"

uint32_t teller_find_stack(Teller *teller, const Thread *thread, uint64_t salt) {
  teller->told_count = teller->salt == salt ? teller->told_count : 0;
  teller->salt = salt;
  size_t depth = shadow_depth(thread), count = 0;
  bool is_cut_short = depth > MOST_TOLD_FRAMES;
  uint64_t hash = outlet_hash_frame(is_cut_short, salt);
  for (size_t i = is_cut_short ? MOST_TOLD_FRAMES : depth; i--;) {
    const JournalCall *call = frame_call(shadow_top(thread) + i);
    if (call->caller == NO_FUNCTION)
      continue;
    uintptr_t address = call->site + 1; // As if it were a return address.
    if (count < teller->told_count && teller->addresses[count] != address)
      teller->told_count = count;
    teller->addresses[count++] = address;
    hash = outlet_hash_frame(hash, address);
  }
  uint32_t number = hash % HEAP_KNOWN_STACKS;
  if (teller->known[number] == hash)
    return number;
  teller->known[number] = hash;
  size_t kept = teller->told_count < count ? teller->told_count : count;
  for (size_t i = kept; i < count; i++)
    told_code_tell(&teller->outlet, teller->addresses[i] - 1);
  ToldStack stack = {teller->addresses, sizeof *teller->addresses, count, is_cut_short};
  outlet_send_stack(&teller->outlet, stack, kept, number);
  teller->told_count = count;
  return number;
}

// On another stack than its first, as in a coroutine, the size is that of the frames there.
void teller_tell_progress(Teller *teller, const Thread *thread) {
  enum { LARGEST_STACK = 1024 * MEBIBYTE };
  size_t depth = shadow_depth(thread);
  uint64_t size =
      depth ? frame_return_slot(shadow_top(thread) + depth - 1) - thread->registers[RSP] : 0;
  size = size <= LARGEST_STACK ? size : 0;
  uint64_t total = thread->area->total;
  uint64_t news = (int64_t)(total - teller->told_total) > 0 ? total - teller->told_total : 0;
  outlet_send(&teller->outlet, heap_pack(HEAP_PROGRESS, 0, news), &size);
  teller->told_total = total;
}
