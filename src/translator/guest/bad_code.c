#include "translator/guest/bad_code.h"

#include "translator/cache/blocks.h"
#include "translator/host/channel.h"
#include "translator/kernel/signal_catch.h"
#include "translator/x86/decode.h"

#include <stdio.h>
#include <sys/mman.h>

static bool is_mapped(uint64_t address) {
  unsigned char resident;
  return SYSTEM_CALL(SYS_mincore, page_floor(address), 1, WORD(&resident)) == 0;
}

static void spell(char *text, const uint8_t *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    text += sprintf(text, i ? " %02x" : "%02x", bytes[i]);
}

void bad_code_reached(Thread *thread, BlockId block) {
  uint8_t bytes[LONGEST_INSTRUCTION + sizeof(uint64_t)] = {0};
  char spelled[sizeof bytes * 3];
  const Region *region = regions_find(thread->pc);
  size_t size = region ? regions_fetch(region, bytes, thread->pc, LONGEST_INSTRUCTION) : 0;
  Instruction instruction;
  switch (decode(bytes, size, thread->pc, &instruction)) {
  case DECODE_NEEDS_MORE: {
    uint64_t missing = thread->pc + size;
    signal_raise_fault(thread, SIGSEGV, is_mapped(missing) ? SEGV_ACCERR : SEGV_MAPERR, missing);
    break;
  }
  case DECODE_TOO_LONG:
    signal_raise_fault(thread, SIGSEGV, SI_KERNEL, 0);
    break;
  case DECODE_INVALID:
    spell(spelled, bytes, size);
    channel_warn("the program got SIGILL for bytes that are no instruction known to quern: %s",
                 spelled);
    signal_raise_fault(thread, SIGILL, ILL_ILLOPN, thread->pc);
    break;
  case DECODED:
    if (instruction.shape.flow == FLOW_UNSUPPORTED) {
      spell(spelled, bytes, instruction.shape.length);
      channel_fail(
          "cannot follow the instruction at %#lx (%s): far jumps, `sysenter`, `iret` and some "
          "uses of the GS segment are not supported",
          thread->pc, spelled);
    }
    // There is code here now.
    block_get(block)->is_stale = true;
    break;
  }
}
