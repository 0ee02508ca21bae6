#include "translator/cache/edges.h"

#include "translator/cache/flush.h"
#include "translator/cache/indirect.h"
#include "translator/cache/liveness.h"
#include "translator/cache/translate.h"
#include "translator/evidence/tripwires.h"
#include "translator/simulation/shortcut.h"
#include "translator/simulation/simulation.h"

static bool is_call(const Exit *exit) {
  return exit->kind == EXIT_CALL || exit->kind == EXIT_INDIRECT_CALL;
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
  return (JournalExit){.jump_target = is_jump ? target : 0,
                       .block = exit->block,
                       .executed = exit->executed,
                       .call = exit->kind == EXIT_RETURNED ? exit->detail : 0};
}

// A loop returns to one of the blocks that led to the exit; or, if its first round took another
// path, to a block that a jump backwards found. An interpreter's dispatch tells nothing.
static bool closes_loop(const Exit *exit, BlockId to) {
  if (exit->kind == EXIT_INDIRECT_JUMP)
    return false;
  const Block *head = block_get(to);
  BlockId from = exit->block;
  if (head->is_found_backwards && head->address < edge_site(exit).address)
    return true;
  enum { MOST_BLOCKS_IN_LOOP = 48 };
  for (int steps = 0; from > to && steps < MOST_BLOCKS_IN_LOOP; steps++)
    from = block_get(from)->finder;
  return from == to;
}

static void write_counted(const Exit *exit, BlockId to, EdgeState state) {
  const Block *block = block_get(to);
  JournalExit described = describe(exit, block->address);
  described.to_block = to;
  described.slot = journal_new_slots(1);
  journal_add_exit(described);
  state.flags_live = flags_live_at(block->address);
  Count count = {described.slot, exit_pending(exit) - block->potential};
  if (closes_loop(exit, to)) {
    tripwire_write_edge(count, state, to);
  } else {
    emit_count(&cache.hot, count, state);
    x86_jump(&cache.hot, ALWAYS, cache_pointer(block->code));
  }
}

static void begin_uncounted(const Exit *exit, BlockRequest *request, EdgeState state) {
  if (state.saved != SAVED_NOTHING) {
    state.flags_live = flags_live_at(request->address);
    emit_restore(&cache.hot, state);
  }
  request->function = block_get(exit->block)->function;
  request->potential = exit_pending(exit);
}

void edge_found(const BlockRequest *request, BlockId block) {
  JournalExit described =
      describe(&request->found_by, request->stub.kind == STUB_NONE ? request->address : 0);
  described.to_block = block;
  journal_add_exit(described);
}

static BlockId write_uncounted(const Exit *exit, BlockRequest request, EdgeState state) {
  begin_uncounted(exit, &request, state);
  request.found_by = *exit;
  return translate_block(request);
}

static CallId add_call(const Exit *exit, FunctionId callee, bool is_deferred) {
  CallSite site = edge_site(exit);
  CallId call = journal_add_call((JournalCall){.site = site.address,
                                               .caller = site.function,
                                               .callee = callee,
                                               .pending = is_deferred ? exit_pending(exit) : 0,
                                               .is_deferred = is_deferred});
  journal_add_exit((JournalExit){.block = exit->block,
                                 .slot = journal->calls[call].slot + CALL_COUNT,
                                 .executed = exit->executed});
  return call;
}

Exit edge_call(const Exit *exit, uint64_t target, FunctionId callee, EdgeState state) {
  CallId call = add_call(exit, callee, true);
  Stub from = stub_from(exit);
  uint64_t return_address = from.site + from.site_length;
  uint8_t *displacement = emit_call(&cache.hot, call, state);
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
  emit_landing(&cache.hot, call, return_address);
  return (Exit){.target = return_address,
                .block = exit->block,
                .detail = call,
                .executed = exit->executed,
                .kind = EXIT_RETURNED};
}

// Returns the block to join with a counted edge, or 0 to translate one that needs none.
static BlockId block_to_join(const Exit *exit, BlockRequest *request) {
  const Block *from = block_get(exit->block);
  if (exit->kind == EXIT_JUMP && exit->executed == from->unrolled_at) {
    request->round = from->round + 1;
    return 0;
  }
  return block_find(request->address, from->function);
}

bool edge_after_call(const Exit *returned, bool may_translate, BlockRequest *next) {
  EdgeState state = {.saved = SAVED_RAX_AND_FLAGS};
  *next = (BlockRequest){.address = returned->target, .follows_edge = true, .found_by = *returned};
  BlockId known = block_to_join(returned, next);
  if (known) {
    write_counted(returned, known, state);
    return false;
  }
  begin_uncounted(returned, next, state);
  if (!may_translate)
    exit_jump(&cache.hot, ALWAYS, *returned);
  return may_translate;
}

static void write_tail_call(const Exit *exit, uint64_t target, FunctionId callee, Saved saved) {
  emit_tail_call(&cache.hot, add_call(exit, callee, false), exit_pending(exit),
                 (EdgeState){.saved = saved, .flags_live = flags_live_at(target)});
  uint8_t *displacement = x86_jump(&cache.hot, ALWAYS, NULL);
  // With a prologue, since a function that is jumped to is likely to be called too.
  x86_patch(displacement, cache_pointer(block_get(translate_root(target, callee, true))->code));
}

static void write_watched(const Exit *exit, uint64_t target, Saved saved) {
  emit_restore(&cache.hot, (EdgeState){saved, true});
  exit_jump(&cache.hot, ALWAYS,
            (Exit){.target = target,
                   .block = exit->block,
                   .executed = exit->executed,
                   .kind = is_call(exit) ? EXIT_WATCHED_CALL : EXIT_WATCHED_JUMP});
}

// Returns the block that the edge runs straight into, if nothing comes before it.
static BlockId write_edge(const Exit *exit, uint64_t target, Saved saved, bool follows_edge) {
  const Block *from = block_get(exit->block);
  Place place = place_of(target, is_call(exit) ? NO_FUNCTION : from->function);
  BlockRequest request = {.address = target, .follows_edge = follows_edge};
  EdgeState state = {.saved = saved};
  // The code after a call is the caller's, if only to run on into the next function.
  bool has_returned = exit->kind == EXIT_RETURNED;
  if (place.is_stubs && !has_returned) {
    request.stub = stub_from(exit);
    return write_uncounted(exit, request, state);
  }
  bool is_tail_call =
      !has_returned && (place.function != from->function || from->stub.kind != STUB_NONE);
  if ((is_call(exit) || is_tail_call) && function_is_watched(place.function)) {
    write_watched(exit, target, saved);
  } else if (is_call(exit)) {
    state.flags_live = flags_live_at(target);
    Exit returned = edge_call(exit, target, place.function, state);
    if (edge_after_call(&returned, true, &request))
      translate_block(request);
  } else if (is_tail_call) {
    write_tail_call(exit, target, place.function, saved);
  } else {
    BlockId known = block_to_join(exit, &request);
    if (!known)
      return write_uncounted(exit, request, state);
    write_counted(exit, known, state);
  }
  return 0;
}

void edge_write(const Exit *exit, uint64_t target, Saved saved) {
  write_edge(exit, target, saved, true);
}

void edge_jump(Exit exit, Condition condition) {
  const Block *from = block_get(exit.block);
  // A branch backwards is likely taken, so its counting is better in line.
  bool is_likely = condition == ALWAYS || exit.target <= from->address;
  BlockRequest request = {.address = exit.target};
  bool may_join = is_likely && from->stub.kind == STUB_NONE && !simulation_is_on();
  BlockId known = may_join ? block_to_join(&exit, &request) : 0;
  if (!known) {
    exit_jump(&cache.hot, condition, exit);
    return;
  }
  uint8_t *untaken = condition == ALWAYS ? NULL : x86_skip(&cache.hot, condition ^ 1);
  write_counted(&exit, known, (EdgeState){0});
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
  if (exit->kind == EXIT_CHANGED_CODE) {
    from->is_stale = true;
    flush_note_waste(1);
    // Else calls would reach each version through all the versions before it.
    indirect_forget_address(exit->target);
    if (from->prologue)
      translate_root(exit->target, from->function, true);
  }

  cache_make_room();
  bool runs_into_edge = edge_take_back_jump(exit);
  CacheOffset edge = cache_offset(cache.hot.at);
  // The other ways out end their block, and were simulated there.
  Saved saved = SAVED_NOTHING;
  if (simulation_is_on() && (exit->kind == EXIT_JUMP || exit->kind == EXIT_FALL_THROUGH))
    saved = shortcut_write(exit, (EdgeState){.flags_live = flags_live_at(exit->target)});
  BlockId found = write_edge(exit, exit->target, saved, runs_into_edge);
  return runs_into_edge ? edge : link_to(exit, found && !saved ? block_get(found)->code : edge);
}

const uint8_t *edge_link(Exit *exit) {
  // Another thread may have taken the same exit first.
  if (!exit->linked)
    exit->linked = link_anew(exit);
  return cache_pointer(exit->linked);
}
