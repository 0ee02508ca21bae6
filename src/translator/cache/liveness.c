#include "translator/cache/liveness.h"

#include "translator/cache/blocks.h"
#include "translator/cache/flush.h"
#include "translator/guest/regions.h"
#include "translator/x86/decode.h"
#include "translator/x86/opcodes.h"

enum { WINDOW_SIZE = 64, MOST_WINDOWS = 3 };

static bool are_faults_handled;

void liveness_expect_fault_handler(void) {
  if (!are_faults_handled && blocks_count() > 1)
    flush_ask();
  are_faults_handled = true;
}

bool flags_live_at(uint64_t address) {
  const Region *region = regions_find(address);
  if (!region || region->is_checked)
    return true;
  unsigned undecided = FLAGS_ARITHMETIC;
  for (int window = 0; window < MOST_WINDOWS; window++) {
    if (address < region->start || address >= region->end)
      return true;
    uint8_t bytes[WINDOW_SIZE + sizeof(uint64_t)];
    size_t size = region->end - address < WINDOW_SIZE ? region->end - address : WINDOW_SIZE;
    size = regions_fetch(region, bytes, address, size);
    Instruction next;
    for (size_t at = 0; decode(bytes + at, size - at, address, &next) == DECODED;) {
      if (next.shape.flags_read & undecided || (next.shape.may_fault && are_faults_handled))
        return true;
      undecided &= ~next.shape.flags_written;
      if (!undecided)
        return false;
      if (next.shape.flow == FLOW_JUMP || next.shape.flow == FLOW_CALL) {
        address = instruction_target(&next);
        break;
      }
      if (next.shape.flow != FLOW_NEXT)
        return true;
      at += next.shape.length;
      address += next.shape.length;
    }
  }
  return true;
}
