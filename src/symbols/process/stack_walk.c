#include "symbols/process/stack_walk.h"

#include "symbols/unwind/rules.h"

#include <inttypes.h>

enum {
  DEEPEST_STACK =
      500000, // Leaves room for the kernel's and inlined frames below the model's limit.
  FRAMES_WITHOUT_ROOM = 64,
  LARGEST_LIKELY_FRAME = 1024 * 1024,
  WORDS_OF_PROLOGUE = 2,
};

typedef struct {
  StackWalker *walker;
  const AddressSpace *space;
  const StackMemory *stack;
  Registers registers;
  Site *site;
  bool is_interrupted; // The frame may be in its prologue or epilogue.
  bool has_guessed;
} Walk;

static const FrameRule *rule_of(Walk *walk) {
  Site *site = walk->site;
  const Machine *machine = walk->registers.machine;
  if (!site->rule)
    site->rule = mapped_files_rule(&site->place);
  if (site->rule && site->rule->machine == machine)
    return site->rule;
  StackWalker *walker = walk->walker;
  if (!walker->guess || walker->guess->machine != machine)
    walker->guess = unwind_rule_guess(&walker->arena, machine);
  return walker->guess;
}

static uint64_t stack_pointer(const Walk *walk) {
  return walk->registers.values[walk->registers.machine->stack_pointer];
}

// A function that has not set the frame pointer has its return address at the top of the stack, or
// one word on. That is believed if it follows a call of this very function.
static bool leave_frameless(Walk *walk) {
  const Machine *machine = walk->registers.machine;
  const FilePlace *place = &walk->site->place;
  if (!walk->is_interrupted || !place->is_known || !machine->calls_push)
    return false;
  uint64_t at = stack_pointer(walk), word;
  for (int i = 0; i < WORDS_OF_PROLOGUE; i++) {
    if (!stack_memory_read(walk->stack, at, machine->word_size, &word))
      return false;
    at += machine->word_size;
    Site *caller = sites_find(walk->walker->sites, walk->space, word, true);
    if (caller && caller->place.file == place->file && caller->place.callee == place->entry) {
      registers_set(&walk->registers, machine->stack_pointer, at);
      walk->registers.pc = word;
      walk->site = caller;
      walk->is_interrupted = false;
      return true;
    }
  }
  return false;
}

static UnwindEnd follow_rule(Walk *walk, const FrameRule *rule) {
  uint64_t pc = walk->registers.pc, top = stack_pointer(walk);
  UnwindEnd end = unwind_step(&walk->registers, rule, walk->stack);
  if (end != UNWIND_GOES_ON)
    return end;
  walk->is_interrupted = rule->flags & RULE_IS_SIGNAL_FRAME;
  walk->site =
      sites_find(walk->walker->sites, walk->space, walk->registers.pc, !walk->is_interrupted);
  bool is_stuck = pc == walk->registers.pc && top == stack_pointer(walk);
  return walk->site && !is_stuck ? UNWIND_GOES_ON : UNWIND_ASTRAY;
}

static UnwindEnd follow_guess(Walk *walk, const FrameRule *rule) {
  walk->has_guessed = true;
  if (leave_frameless(walk))
    return UNWIND_GOES_ON;
  const FilePlace *place = &walk->site->place;
  UnwindEnd failure =
      place->file && rule == walk->walker->guess ? UNWIND_NO_BINARY : UNWIND_NO_RULE;
  uint64_t frame_size = walk->registers.values[rule->machine->frame_pointer] - stack_pointer(walk);
  if (frame_size > LARGEST_LIKELY_FRAME)
    return failure;
  UnwindEnd end = follow_rule(walk, rule);
  if (end != UNWIND_GOES_ON)
    return end == UNWIND_PAST_COPY ? end : failure;
  bool is_caller = !walk->site->place.lacks_call || rule_of(walk)->flags & RULE_IS_SIGNAL_FRAME;
  return is_caller ? UNWIND_GOES_ON : failure;
}

static UnwindEnd walk_frames(Walk *walk, LocationIds *frames) {
  Sites *sites = walk->walker->sites;
  if (!walk->site) {
    VEC_PUSH(frames, sites_stray_location(sites, walk->space->process));
    return UNWIND_NO_BINARY;
  }
  // Faulty rules could go on for ever without reading the stack.
  size_t limit = walk->stack->size / walk->registers.machine->word_size + FRAMES_WITHOUT_ROOM;
  if (walk->stack->read || limit > DEEPEST_STACK)
    limit = DEEPEST_STACK;
  for (size_t depth = 0; depth < limit; depth++) {
    VEC_PUSH(frames, sites_location(sites, walk->site));
    const FrameRule *rule = rule_of(walk);
    UnwindEnd end =
        rule->flags & RULE_IS_GUESS ? follow_guess(walk, rule) : follow_rule(walk, rule);
    if (end != UNWIND_GOES_ON)
      return end;
  }
  return UNWIND_ASTRAY;
}

UnwindEnd stack_walk(StackWalker *walker, uint32_t process, Registers registers,
                     const StackMemory *stack, LocationIds *frames) {
  const AddressSpace *space = sites_space(walker->sites, process);
  Site *site = sites_find(walker->sites, space, registers.pc, false);
  Walk walk = {walker, space, stack, registers, site, .is_interrupted = true};
  UnwindEnd end = walk_frames(&walk, frames);
  walker->ends[end]++;
  walker->guessed_count += end == UNWIND_WHOLE && walk.has_guessed;
  return end;
}

void stack_walk_warn(const StackWalker *walker, Profile *profile) {
  uint64_t total = 0;
  for (UnwindEnd end = 0; end < UNWIND_END_COUNT; end++)
    total += walker->ends[end];
  for (UnwindEnd end = UNWIND_WHOLE + 1; end < UNWIND_END_COUNT; end++)
    if (walker->ends[end])
      profile_warn(profile, "%" PRIu64 " of %" PRIu64 " stacks lack their outer frames: %s",
                   walker->ends[end], total, unwind_end_reason(end));
  if (walker->guessed_count)
    profile_warn(profile,
                 "%" PRIu64 " of %" PRIu64 " stacks may skip a caller: they were followed by frame "
                 "pointers through code that has no unwind data",
                 walker->guessed_count, total);
}
