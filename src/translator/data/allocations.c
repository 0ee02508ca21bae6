#include "translator/data/allocations.h"

#include "translator/data/blocks.h"
#include "translator/data/storage.h"
#include "translator/guest/memory.h"
#include "translator/heap/telling.h"
#include "translator/kernel/signal_frame.h"

bool are_allocations_followed;

static void begin(Thread *thread, FunctionRole role) {
  const uint64_t *registers = thread->registers;
  Allocation *call = &thread->allocation;
  *call = (Allocation){.return_slot = registers[RSP], .role = role};
  guest_read(&call->return_address, call->return_slot, sizeof call->return_address);
  call->given_block = role == ROLE_FREE || role == ROLE_REALLOC ? registers[RDI] : 0;
  call->result_address = registers[RDI];
  call->size = role == ROLE_MALLOC           ? registers[RDI]
               : role == ROLE_CALLOC         ? registers[RDI] * registers[RSI]
               : role == ROLE_POSIX_MEMALIGN ? registers[RDX]
                                             : registers[RSI];
  (is_data_followed ? blocks_begin_call : telling_begin_call)(thread);
}

static uint64_t result_of(const Thread *thread) {
  const Allocation *call = &thread->allocation;
  uint64_t block = call->role == ROLE_FREE ? 0 : thread->registers[RAX];
  if (call->role == ROLE_POSIX_MEMALIGN &&
      ((int)block != 0 || !guest_read(&block, call->result_address, sizeof block)))
    return 0;
  return block;
}

void allocations_follow(Thread *thread) {
  Allocation *call = &thread->allocation;
  uint64_t stack_pointer = thread->registers[RSP];
  if (call->return_slot) {
    bool is_in_handler =
        signal_stack_holds(thread, stack_pointer) && !signal_stack_holds(thread, call->return_slot);
    if (stack_pointer <= call->return_slot || is_in_handler)
      return;
    // An exception leaves with the same stack pointer, but for another address.
    bool has_returned =
        stack_pointer == call->return_slot + sizeof(uint64_t) && thread->pc == call->return_address;
    (is_data_followed ? blocks_end_call : telling_end_call)(thread,
                                                            has_returned ? result_of(thread) : 0);
    *call = (Allocation){0};
  }
  FunctionRole role = function_get(thread->function)->role;
  if (role_is_allocator(role) && thread->pc == journal->functions[thread->function].entry)
    begin(thread, role);
}
