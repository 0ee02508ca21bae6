#include "translator/guest/new_code.h"

#include "translator/cache/flush.h"
#include "translator/cache/indirect.h"
#include "translator/cache/invalidate.h"
#include "translator/guest/shadow.h"

// Later calls from the same place must be translated again, to name the new function.
static void forget_caller(const Frame *frame, uint64_t entry) {
  indirect_forget_address(entry);
  if (frame->landing & FRAME_NAMES_CALL)
    return;
  BlockPosition position = block_position((const uint8_t *)frame->landing);
  if (block_get(position.block)->check_size &&
      block_address_after(position.block, position.executed) == frame_call(frame)->site)
    invalidate_block(position.block);
}

bool new_code_takes_call(Thread *thread, const Exit *exit) {
  FunctionId old = block_get(exit->block)->function;
  const Frame *top = shadow_top(thread);
  JournalCall call = *frame_call(top);
  if (!regions_have_jitdump() || function_get(old)->image != IMAGE_GENERATED ||
      journal->functions[old].entry != exit->target || call.callee != old ||
      top->total != thread->area->total + block_get(exit->block)->potential)
    return false;

  forget_caller(top, exit->target);
  flush_note_waste(1);
  exit_count(thread, exit->block, 0);
  thread->pc = exit->target;
  thread->function = functions_replace(old);
  shadow_redirect_call(thread, thread->function);
  return true;
}
