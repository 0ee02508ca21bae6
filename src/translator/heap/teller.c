#include "translator/heap/teller.h"

#include "preload/heap/told_code.h"
#include "translator/cache/flush.h"
#include "translator/guest/shadow.h"

// Finding a frame's call takes a search, so the outer frames that are as last time are passed over.
static TellerFrame follow_frames(Teller *teller, const Thread *thread, size_t depth,
                                 uint64_t seed) {
  const Frame *outermost = shadow_top(thread) + depth - 1;
  size_t at = 0;
  while (at < depth && at < teller->frame_count &&
         teller->frames[at].landing == (outermost - at)->landing)
    at++;
  TellerFrame frame = at ? teller->frames[at - 1] : (TellerFrame){.hash = seed};
  for (; at < depth; at++) {
    const JournalCall *call = frame_call(outermost - at);
    frame.landing = (outermost - at)->landing;
    if (call->caller != NO_FUNCTION) {
      uintptr_t address = call->site + 1; // As if it were a return address.
      if (frame.count < teller->told_count && teller->addresses[frame.count] != address)
        teller->told_count = frame.count;
      teller->addresses[frame.count++] = address;
      frame.hash = outlet_hash_frame(frame.hash, address);
    }
    teller->frames[at] = frame;
  }
  teller->frame_count = depth;
  return frame;
}

uint32_t teller_find_stack(Teller *teller, const Thread *thread, uint64_t salt) {
  if (teller->salt != salt || teller->flushes != flush_count())
    teller->told_count = teller->frame_count = 0;
  teller->salt = salt;
  teller->flushes = flush_count();
  bool is_cut_short = shadow_depth(thread) > MOST_TOLD_FRAMES;
  TellerFrame innermost =
      follow_frames(teller, thread, is_cut_short ? MOST_TOLD_FRAMES : shadow_depth(thread),
                    outlet_hash_frame(0, salt));
  uint64_t hash = innermost.hash + is_cut_short;
  size_t count = innermost.count;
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
