#include "translator/kernel/signal_trace.h"

#include "translator/cache/blocks.h"
#include "translator/kernel/signal_mask.h"

bool signal_trace_is_early(const Thread *thread, uint64_t pc) {
  if (pc >= WORD(switch_entered) && pc < WORD(switch_end))
    return true;
  uint64_t start = thread->area->resume;
  return thread->is_tracing &&
         pc - start <= block_head_size(block_position((const uint8_t *)start).block);
}

void signal_trace_drop(Thread *thread) {
  if (thread->pending.number && signal_is_trace(&thread->pending.info))
    signal_mask_release(thread, thread->pending.mask);
}
