#include "translator/cache/edges.h"

#include "translator/cache/liveness.h"
#include "translator/cache/translate.h"

static bool is_call(const Exit *exit) {
  return exit->kind == EXIT_STUB_CALL || exit->kind == EXIT_INDIRECT_CALL;
}

// The instruction that ends at the exit, or the stub's own if it has one.
static Stub stub_from(const Exit *exit) {
  const Block *block = block_get(exit->block);
  if (block->stub.kind != STUB_NONE)
    return block->stub;
  uint64_t end = block_address_after(exit->block, exit->executed);
  uint64_t site = exit->executed ? block_address_after(exit->block, exit->executed - 1) : end;
  return (Stub){site, (uint8_t)(end - site), is_call(exit) ? STUB_CALLED : STUB_JUMPED};
}

CallSite edge_site(const Exit *exit) {
  return (CallSite){stub_from(exit).site, block_get(exit->block)->function};
}

static JournalExit describe(const Exit *exit, uint64_t target) {
  bool is_jump = (exit->kind == EXIT_JUMP || exit->kind == EXIT_INDIRECT_JUMP) &&
                 block_get(exit->block)->stub.kind == STUB_NONE;
  return (JournalExit){
      .jump_target = is_jump ? target : 0, .block = exit->block, .executed = exit->executed};
}

static void write_counted(const Exit *exit, BlockId to, bool is_saved) {
  const Block *block = block_get(to);
  JournalExit described = describe(exit, block->address);
  described.to_block = to;
  described.slot = journal_new_slots(1);
  journal_add_exit(described);
  emit_count(&cache.hot, (Count){described.slot, exit_pending(exit) - block->potential},
             (EdgeState){is_saved, block->flags_live});
  x86_jump(&cache.hot, ALWAYS, cache_pointer(block->code));
}

static BlockId write_uncounted(const Exit *exit, BlockRequest request, bool is_saved) {
  if (is_saved)
    emit_restore(&cache.hot, flags_live_at(request.address));
  request.function = block_get(exit->block)->function;
  request.potential = exit_pending(exit);
  JournalExit described = describe(exit, request.stub.kind == STUB_NONE ? request.address : 0);
  described.to_block = translate_block(request);
  journal_add_exit(described);
  return described.to_block;
}

static CallId add_call(const Exit *exit, FunctionId callee) {
  CallSite site = edge_site(exit);
  CallId call = journal_add_call(site.address, site.function, callee);
  JournalExit described = describe(exit, 0);
  described.slot = journal->calls[call].slot + CALL_COUNT;
  journal_add_exit(described);
  return call;
}

uint64_t edge_call(const Exit *exit, uint64_t target, FunctionId callee, EdgeState state) {
  CallId call = add_call(exit, callee);
  uint8_t *displacement = emit_call(&cache.hot, call, exit_pending(exit), state);
  const Block *entry = block_get(block_find(target, callee));
  if (entry->prologue) {
    x86_patch(displacement, cache_pointer(entry->prologue));
  } else {
    ExitId id = exit_add((Exit){.target = target,
                                .block = exit->block,
                                .displacement = cache_offset(displacement),
                                .detail = callee,
                                .kind = EXIT_CALLEE});
    x86_patch(displacement, exit_stub(id));
  }
  Stub from = stub_from(exit);
  uint64_t return_address = from.site + from.site_length;
  emit_landing(&cache.hot, call, flags_live_at(return_address));
  return return_address;
}

static void write_tail_call(const Exit *exit, uint64_t target, FunctionId callee, bool is_saved) {
  emit_tail_call(&cache.hot, add_call(exit, callee), exit_pending(exit),
                 (EdgeState){is_saved, flags_live_at(target)});
  uint8_t *displacement = x86_jump(&cache.hot, ALWAYS, NULL);
  // With a prologue, since a function that is jumped to is likely to be called too.
  x86_patch(displacement, cache_pointer(block_get(translate_root(target, callee, true))->code));
}

// Returns the block that the edge runs straight into, if nothing comes before it.
static BlockId write_edge(const Exit *exit, uint64_t target, bool is_saved, bool follows_edge) {
  const Block *from = block_get(exit->block);
  Place place = place_of(target, is_call(exit) ? NO_FUNCTION : from->function);
  BlockRequest request = {.address = target, .follows_edge = follows_edge};
  if (place.is_stubs) {
    request.stub = stub_from(exit);
    return write_uncounted(exit, request, is_saved);
  }
  if (is_call(exit)) {
    EdgeState state = {is_saved, flags_live_at(target)};
    translate_continuation(exit, edge_call(exit, target, place.function, state));
  } else if (place.function != from->function || from->stub.kind != STUB_NONE) {
    write_tail_call(exit, target, place.function, is_saved);
  } else {
    BlockId known = block_find(target, place.function);
    if (!known)
      return write_uncounted(exit, request, is_saved);
    write_counted(exit, known, is_saved);
  }
  return 0;
}

void edge_write(const Exit *exit, uint64_t target, bool is_saved) {
  write_edge(exit, target, is_saved, true);
}

void edge_jump(Exit exit, Condition condition) {
  const Block *from = block_get(exit.block);
  // A branch backwards is likely taken, so its counting is better in line.
  bool is_likely = condition == ALWAYS || exit.target <= from->address;
  BlockId known =
      is_likely && from->stub.kind == STUB_NONE ? block_find(exit.target, from->function) : 0;
  if (!known) {
    exit_jump(&cache.hot, condition, exit);
    return;
  }
  uint8_t *untaken = condition == ALWAYS ? NULL : x86_skip(&cache.hot, condition ^ 1);
  write_counted(&exit, known, false);
  if (untaken)
    x86_land(&cache.hot, untaken);
}

bool edge_take_back_jump(const Exit *exit) {
  CacheOffset end = exit->displacement + sizeof(int32_t);
  // A block keeps room for the jump that would replace it.
  bool is_long_enough = end - JUMP_SIZE >= block_get(exit->block)->code + JUMP_SIZE;
  if (!exit->is_last || cache_pointer(end) != cache.hot.at || !is_long_enough || !thread_is_alone())
    return false;
  cache.hot.at -= JUMP_SIZE;
  return true;
}

static CacheOffset link_to(Exit *exit, CacheOffset code) {
  const Block *from = block_get(exit->block);
  // A stale block's first bytes have become a jump to its successor.
  bool is_overwritten = from->is_stale && exit->displacement > from->code &&
                        exit->displacement < from->code + JUMP_SIZE;
  if (!is_overwritten)
    x86_patch(cache_pointer(exit->displacement), cache_pointer(code));
  return code;
}

static CacheOffset link_anew(Exit *exit) {
  Block *from = block_get(exit->block);
  if (exit->kind == EXIT_CALLEE)
    return link_to(exit, block_get(translate_root(exit->target, exit->detail, true))->prologue);
  if (exit->kind == EXIT_CONTINUATION)
    return link_to(exit, block_get(translate_root(exit->target, from->function, false))->code);
  if (exit->kind == EXIT_CHANGED_CODE)
    from->is_stale = true;

  cache_make_room();
  bool runs_into_edge = edge_take_back_jump(exit);
  CacheOffset edge = cache_offset(cache.hot.at);
  BlockId found = write_edge(exit, exit->target, false, runs_into_edge);
  return runs_into_edge ? edge : link_to(exit, found ? block_get(found)->code : edge);
}

const uint8_t *edge_link(Exit *exit) {
  // Another thread may have taken the same exit first.
  if (!exit->linked)
    exit->linked = link_anew(exit);
  return cache_pointer(exit->linked);
}
