#include "record/sample/build/stacks.h"

#include "base/decimal.h"
#include "base/hash.h"
#include "record/clock.h"
#include "record/proc.h"
#include "record/sample/settings.h"

enum { LONGEST_SEARCH_PAUSE_NS = 100 * NS_PER_MS, NEGLIGIBLE_ONE_IN = 100 };
enum { OBJECT_UNJUDGED, OBJECT_OF_PROGRAM, OBJECT_OF_AGENT };

void stack_owner_free(StackOwner *owner) {
  live_stack_free(&owner->live);
  VEC_FREE(&owner->trail);
}

void stacks_free(Stacks *stacks) {
  VEC_FREE(&stacks->frames);
  VEC_FREE(&stacks->object_kinds);
}

static UnwindEnd walk(Stacks *stacks, StackOwner *owner, const Snapshot *snapshot) {
  const Registers *registers = &snapshot->registers;
  StackMemory memory = {registers->values[registers->machine->stack_pointer],
                        snapshot_stack(snapshot), .size = snapshot->stack_size};
  live_stack_extend(&owner->live, &memory);
  stacks->frames.count = 0;
  return symbolizer_unwind(stacks->symbolizer, owner->process_id, registers, &memory,
                           &stacks->frames);
}

// Code with no unwind data would have us search at every sample, so vain searches earn ever longer
// pauses. The first are short, since a program that has just started is still loading libraries.
static bool find_new_mappings(Stacks *stacks, const StackOwner *owner, int64_t time_ns) {
  MappingSearch *search = owner->search;
  if (time_ns < search->read_ns + search->pause_ns)
    return false;
  search->read_ns = clock_now_ns();
  AUTO_VEC Mappings mappings = code_files_list_live(stacks->files, owner->live.thread_id);
  uint64_t digest = 0;
  VEC_EACH (mapping, &mappings)
    digest = hash_word(digest ^ mapping->start) + mapping->size + mapping->inode;
  if (!mappings.count || digest == search->digest) {
    search->pause_ns = MIN(2 * search->pause_ns + NS_PER_MS, LONGEST_SEARCH_PAUSE_NS);
    return false;
  }
  search->digest = digest;
  search->pause_ns = 0;
  VEC_EACH (mapping, &mappings)
    symbolizer_map(stacks->symbolizer, owner->process_id, mapping);
  return true;
}

// The hooks of the agent for frames stand in for functions that leave no frame, or no name.
static bool is_graphics_function(Str name) {
  return str_starts_with(name, STR("gl")) || str_starts_with(name, STR("egl")) ||
         str_starts_with(name, STR("vk"));
}

static bool is_in_agent(Stacks *stacks, LocationId location) {
  Profile *profile = stacks->paths->profile;
  ObjectId object = profile->functions.items[profile->locations.items[location].function].object;
  if (object >= stacks->object_kinds.count)
    VEC_RESIZE(&stacks->object_kinds, profile->objects.count);
  uint8_t *kind = &stacks->object_kinds.items[object];
  if (*kind == OBJECT_UNJUDGED) {
    Str path = profile_string(profile, profile->objects.items[object].path);
    *kind =
        str_ends_with(path, STR("/" AGENT_FILE)) || str_ends_with(path, STR("/" FRAMES_AGENT_FILE))
            ? OBJECT_OF_AGENT
            : OBJECT_OF_PROGRAM;
  }
  if (*kind == OBJECT_OF_AGENT)
    profile->objects.items[object].flags |= OBJECT_IS_SYSTEM;
  return *kind == OBJECT_OF_AGENT &&
         !is_graphics_function(str_from(symbolizer_symbol(stacks->symbolizer, location)));
}

// The agent stands between the program and a few of the C library's functions.
static bool drop_agent_frames(Stacks *stacks) {
  LocationIds *frames = &stacks->frames;
  size_t kept = 0, count = frames->count;
  for (size_t i = 0; i < count; i++)
    if (!is_in_agent(stacks, frames->items[i]))
      frames->items[kept++] = frames->items[i];
  frames->count = kept;
  return kept < count;
}

static bool still_waits(const Note *note) {
  ThreadClocks clocks;
  return note->kind == NOTE_LOOK && proc_read_clocks(note->thread_id, &clocks) &&
         clocks.turns == note->blockage.turns;
}

bool stacks_unwind(Stacks *stacks, StackOwner *owner, const Note *note, PathId *path) {
  const Snapshot *snapshot = note->data;
  *path = PATH_EMPTY;
  if (!snapshot || !snapshot->registers.machine)
    return true;
  UnwindEnd end = walk(stacks, owner, snapshot);
  if (end != UNWIND_WHOLE && stacks->may_lack_mappings &&
      find_new_mappings(stacks, owner, note->time_ns))
    end = walk(stacks, owner, snapshot);
  // In the middle of an exec or an exit, the registers are of a program that is gone.
  if (end != UNWIND_WHOLE && snapshot->kernel_frame_count && !snapshot->stack_size)
    return true;
  WalkFacts facts = symbolizer_last_walk(stacks->symbolizer);
  bool was_in_agent = drop_agent_frames(stacks);
  if (stack_depth(owner->signal_stack, owner->live.copy_start) &&
      (was_in_agent || facts.leaves_handler || snapshot->kernel_frame_count))
    return false;

  bool is_unverified = end == UNWIND_WHOLE && owner->live.was_read && !still_waits(note);
  if (end != UNWIND_WHOLE || is_unverified) {
    LocationId mark =
        paths_mark_location(stacks->paths, is_unverified ? MARK_UNVERIFIED : MARK_CUT_SHORT);
    VEC_PUSH(&stacks->frames, mark);
  }
  stacks->ends[end != UNWIND_WHOLE && owner->live.was_read ? UNWIND_PAST_COPY : end]++;
  stacks->unverified_count += is_unverified;
  stacks->guessed_count += end == UNWIND_WHOLE && facts.has_guessed;
  *path = paths_follow(stacks->paths, &owner->trail, &stacks->frames);
  return true;
}

// Interrupts leave exact addresses in the middle of a kernel's chain, so none is taken for a
// return address.
PathId stacks_enter_kernel(Stacks *stacks, PathId path, const Snapshot *snapshot) {
  for (size_t i = snapshot->kernel_frame_count; i--;)
    path = paths_enter(
        stacks->paths, path,
        symbolizer_locate(stacks->symbolizer, KERNEL_PROCESS, snapshot->words[i], false));
  return path;
}

static void warn_of(Profile *profile, uint64_t count, uint64_t total, const char *what,
                    const char *why) {
  if (count)
    profile_warn(profile, "%s of %s stacks %s: %s", decimal_grouped((int64_t)count, 0).text,
                 decimal_grouped((int64_t)total, 0).text, what, why);
}

void stacks_warn(const Stacks *stacks, Profile *profile) {
  uint64_t total = 0;
  for (UnwindEnd end = 0; end < UNWIND_END_COUNT; end++)
    total += stacks->ends[end];
  for (UnwindEnd end = UNWIND_WHOLE + 1; end < UNWIND_END_COUNT; end++)
    warn_of(profile, stacks->ends[end], total, "are cut short", unwind_end_reason(end));
  warn_of(profile, stacks->unverified_count, total, "are marked as unverified",
          "their outer frames lay beyond the copy and were read later, so callers that alternate "
          "quickly may be confused");
  // Most programs run a few instructions of start-up code that has no unwind data.
  if (stacks->guessed_count > total / NEGLIGIBLE_ONE_IN)
    warn_of(profile, stacks->guessed_count, total, "are partly inferred and may skip a caller",
            "they pass through code without unwind data, or wait below alloca");
}
