#include "translator/guest/binding.h"

#include "translator/cache/edges.h"
#include "translator/cache/translate.h"
#include "translator/host/table.h"

static Table stub_blocks;

static bool leaves_resolver(const Thread *thread, const Exit *exit) {
  const Frame *top = shadow_top(thread);
  return exit->kind == EXIT_INDIRECT_JUMP && frame_is_call(top) &&
         frame_is_mark(top + 1, MARK_BINDING) && thread->registers[RSP] == frame_return_slot(top);
}

bool binding_is_step(const Thread *thread, const Exit *exit, uint64_t target) {
  StubKind kind = block_get(exit->block)->stub.kind;
  if (kind == STUB_NONE)
    return leaves_resolver(thread, exit);
  if (kind == STUB_BINDING)
    return true;
  // A stub may also lead to another object's stub, which is then an ordinary way on.
  const Region *own = regions_find(block_get(exit->block)->address);
  Place place = place_of(target, block_get(exit->block)->function);
  return place.is_stubs && own && place.region->image == own->image;
}

static const uint8_t *begin(Thread *thread, ExitId id) {
  const Block *from = block_get(exit_get(id)->block);
  shadow_mark(thread, MARK_BINDING, id, thread->registers[RSP]);
  BlockId next = table_get(&stub_blocks, thread->pc, id);
  if (!next) {
    Stub stub = {from->stub.site, from->stub.site_length, STUB_BINDING};
    next = translate_block(
        (BlockRequest){.address = thread->pc, .function = from->function, .stub = stub});
    table_set(&stub_blocks, thread->pc, id, next);
  }
  return cache_pointer(block_get(next)->code);
}

const uint8_t *binding_step(Thread *thread, ExitId id) {
  const Exit *exit = exit_get(id);
  StubKind kind = block_get(exit->block)->stub.kind;
  if (kind == STUB_CALLED || kind == STUB_JUMPED)
    return begin(thread, id);

  const Frame *top = shadow_top(thread);
  thread->function = function_at(thread->pc, NO_FUNCTION);
  if (kind == STUB_BINDING) {
    shadow_call(thread, edge_site(exit), thread->function, frame_return_slot(top));
    return NULL;
  }
  const Exit *first = exit_get((ExitId)top[1].total);
  shadow_pop_to(thread, top + 2);
  if (first->kind == EXIT_INDIRECT_CALL)
    shadow_call(thread, edge_site(first), thread->function, thread->registers[RSP]);
  else
    shadow_tail_call(thread, edge_site(first), thread->function, thread->registers[RSP]);
  return NULL;
}

void binding_restart(void) {
  table_clear(&stub_blocks);
}
