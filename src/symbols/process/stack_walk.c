#include "symbols/process/stack_walk.h"

#include "symbols/unwind/rules.h"

#include <inttypes.h>

enum {
  DEEPEST_STACK =
      500000, // Leaves room for the kernel's and inlined frames below the model's limit.
  FRAMES_WITHOUT_ROOM = 64,
  LARGEST_LIKELY_FRAME = 1024 * 1024,
  MOST_PUSHES = 2,
  FRAMES_THAT_CONFIRM = 64,
  NEGLIGIBLE_ONE_IN = 100,
};

typedef struct {
  StackWalker *walker;
  const AddressSpace *space;
  const StackMemory *stack;
  Registers registers;
  Site *site;
  bool is_interrupted; // The frame may be in its prologue or epilogue.
  bool has_guessed, is_in_handler;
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

// If the frame pointer is one.
static uint64_t frame_size(const Walk *walk) {
  return walk->registers.values[walk->registers.machine->frame_pointer] - stack_pointer(walk);
}

static UnwindEnd follow_rule(Walk *walk, const FrameRule *rule) {
  uint64_t pc = walk->registers.pc, top = stack_pointer(walk);
  UnwindEnd end = unwind_step(&walk->registers, rule, walk->stack);
  if (end != UNWIND_GOES_ON)
    return end;
  walk->is_interrupted = rule->flags & RULE_IS_SIGNAL_FRAME;
  walk->is_in_handler |= walk->is_interrupted;
  walk->site =
      sites_find(walk->walker->sites, walk->space, walk->registers.pc, !walk->is_interrupted);
  bool is_stuck = pc == walk->registers.pc && top == stack_pointer(walk);
  return walk->site && !is_stuck ? UNWIND_GOES_ON : UNWIND_ASTRAY;
}

// Whether the call at `site` could have led to `callee`.
static bool may_call(const Site *site, const FilePlace *callee, bool must_name_it) {
  const FilePlace *call = &site->place;
  if (call->callee)
    return call->file == callee->file && call->callee == callee->entry;
  return !must_name_it && call->is_known && !call->lacks_call;
}

// Tries `rule` as if the code had pushed a few words that it does not tell of.
static bool follow_past_pushes(Walk *walk, const FrameRule *rule, bool must_name_it) {
  if (!walk->site->place.is_known || !rule->machine->calls_push)
    return false;
  // A frame pointer among those words shows that the frame is built.
  uint64_t most = (uint64_t)MOST_PUSHES * rule->machine->word_size;
  for (uint64_t pushed = 0; pushed <= most && pushed <= frame_size(walk);
       pushed += rule->machine->word_size) {
    Walk attempt = *walk;
    attempt.registers.values[rule->machine->stack_pointer] += pushed;
    if (follow_rule(&attempt, rule) == UNWIND_GOES_ON &&
        may_call(attempt.site, &walk->site->place, must_name_it)) {
      *walk = attempt;
      walk->has_guessed |= pushed || !must_name_it;
      return true;
    }
  }
  return false;
}

static UnwindEnd follow_frame_pointer(Walk *walk, const FrameRule *rule) {
  bool lacks_binary = walk->site->place.file && rule == walk->walker->guess;
  UnwindEnd failure = lacks_binary ? UNWIND_NO_BINARY : UNWIND_NO_RULE;
  if (frame_size(walk) > LARGEST_LIKELY_FRAME)
    return failure;
  walk->has_guessed = true;
  UnwindEnd end = follow_rule(walk, rule);
  if (end != UNWIND_GOES_ON)
    return end == UNWIND_PAST_COPY ? end : failure;
  bool is_caller = !walk->site->place.lacks_call || rule_of(walk)->flags & RULE_IS_SIGNAL_FRAME;
  return is_caller ? UNWIND_GOES_ON : failure;
}

static bool lacks_frame_pointer(const Walk *walk, const FrameRule *rule) {
  unsigned pointer = rule->machine->frame_pointer;
  return !registers_have(&walk->registers, pointer) &&
         (rule->frame_address.kind != RECIPE_REGISTER || rule->frame_address.base == pointer) &&
         !(rule->flags & RULE_IS_SIGNAL_FRAME);
}

// A return address that an earlier call left behind seldom has a sound chain of callers above it.
static bool leads_on(Walk walk) {
  for (int depth = 0; depth < FRAMES_THAT_CONFIRM; depth++) {
    const FrameRule *rule = rule_of(&walk);
    if (rule->flags & RULE_IS_GUESS)
      return true;
    UnwindEnd end = follow_rule(&walk, rule);
    if (end != UNWIND_GOES_ON)
      return end == UNWIND_WHOLE || (end == UNWIND_PAST_COPY && depth > 0 && !walk.stack->read);
  }
  return true;
}

static FrameShape shape_of(Site *site) {
  Binary *binary = site->place.is_known ? mapped_files_binary(site->place.file) : NULL;
  if (binary && !site->shape.is_known)
    site->shape = prologue_read(binary_file(binary), site->place.entry,
                                binary_range_at(binary, site->place.entry).end);
  return site->shape;
}

static bool follow_frame_of_size(Walk *walk, const FrameRule *rule, uint64_t size) {
  registers_set(&walk->registers, rule->machine->frame_pointer, stack_pointer(walk) + size);
  return follow_rule(walk, rule) == UNWIND_GOES_ON && !walk->site->place.lacks_call;
}

// Looks up the stack for the return address of a call that could have led here.
static bool search_frame(Walk *walk, const FrameRule *rule, uint64_t least, bool must_name_it) {
  uint64_t word_size = rule->machine->word_size, unused;
  for (uint64_t size = least; size <= least + LARGEST_LIKELY_FRAME; size += word_size) {
    if (!stack_memory_read(walk->stack, stack_pointer(walk) + size + word_size, word_size, &unused))
      return false;
    Walk attempt = *walk;
    if (follow_frame_of_size(&attempt, rule, size) &&
        (attempt.site->place.callee ? may_call(attempt.site, &walk->site->place, true)
                                    : !must_name_it) &&
        leads_on(attempt)) {
      *walk = attempt;
      walk->has_guessed = true;
      return true;
    }
  }
  return false;
}

// Of a waiting thread /proc tells no frame pointer. Most frames have a fixed size. Another may hold
// what earlier calls left behind, so there a call that names the function is believed first.
static UnwindEnd recover_frame_pointer(Walk *walk, const FrameRule *rule) {
  FrameShape shape = shape_of(walk->site);
  Walk attempt = *walk;
  if (shape.is_known && !shape.may_grow && follow_frame_of_size(&attempt, rule, shape.least_size) &&
      leads_on(attempt)) {
    *walk = attempt;
    return UNWIND_GOES_ON;
  }
  // Reading on past the copy would make the stack unverified, so the first search stays within.
  StackMemory copy = {walk->stack->start, walk->stack->bytes, .size = walk->stack->size};
  attempt = *walk;
  attempt.stack = &copy;
  if (shape.is_known && search_frame(&attempt, rule, shape.least_size, true)) {
    attempt.stack = walk->stack;
    *walk = attempt;
    return UNWIND_GOES_ON;
  }
  return search_frame(walk, rule, shape.least_size, false) ? UNWIND_GOES_ON : UNWIND_LACKS_REGISTER;
}

static UnwindEnd leave_caller(Walk *walk, const FrameRule *rule) {
  if (lacks_frame_pointer(walk, rule) && rule->return_address.kind != RECIPE_UNDEFINED) {
    Walk attempt = *walk;
    if (rule->flags & RULE_IS_GUESS || follow_rule(&attempt, rule) == UNWIND_LACKS_REGISTER)
      return recover_frame_pointer(walk, rule);
  }
  return rule->flags & RULE_IS_GUESS ? follow_frame_pointer(walk, rule) : follow_rule(walk, rule);
}

// glibc has no unwind data for the instant at which clone returns 0 in a new thread.
static bool is_newborn(const Walk *walk) {
  enum { RESULT_REGISTER = 0 };
  const Str system_call = STR("\x0f\x05");
  const FilePlace *place = &walk->site->place;
  return place->is_known && walk->registers.machine == &MACHINE_X86_64 &&
         registers_have(&walk->registers, RESULT_REGISTER) &&
         !walk->registers.values[RESULT_REGISTER] &&
         str_starts_with(elf_file_bytes(binary_file(mapped_files_binary(place->file)),
                                        place->address - system_call.size),
                         system_call);
}

// Without unwind data, the function may not have set the frame pointer yet. With it, hand-written
// assembly may still have pushed something in silence, as the 32-bit glibc's memcpy does.
static UnwindEnd leave_interrupted(Walk *walk, const FrameRule *rule) {
  bool is_guess = rule->flags & RULE_IS_GUESS;
  FrameRule frameless;
  unwind_rule_make_frameless(&frameless, rule->machine);
  if (is_guess && follow_past_pushes(walk, &frameless, true))
    return UNWIND_GOES_ON;
  Walk before = *walk;
  UnwindEnd end = leave_caller(walk, rule);
  if (is_guess && end != UNWIND_GOES_ON && is_newborn(&before)) {
    *walk = before;
    return UNWIND_WHOLE;
  }
  if (end != UNWIND_ASTRAY && end != UNWIND_NO_RULE)
    return end;
  *walk = before;
  return follow_past_pushes(walk, is_guess ? &frameless : rule, false) ? UNWIND_GOES_ON : end;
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
    UnwindEnd end = walk->is_interrupted ? leave_interrupted(walk, rule) : leave_caller(walk, rule);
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
  walker->last =
      (WalkFacts){walk.has_guessed, site && site->rule && site->rule->flags & RULE_IS_SIGNAL_FRAME,
                  walk.is_in_handler};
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
  // Most programs run a few instructions of start-up code that has none.
  if (walker->guessed_count > total / NEGLIGIBLE_ONE_IN)
    profile_warn(profile,
                 "%" PRIu64 " of %" PRIu64 " stacks may skip a caller: they pass through code "
                 "whose unwind data is missing or wrong",
                 walker->guessed_count, total);
}
