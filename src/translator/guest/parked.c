#include "translator/guest/parked.h"

#include "base/hash.h"
#include "translator/guest/memory.h"
#include "translator/x86/decode.h"

#include <string.h>

// A stack is found by its innermost frames, near which it will resume: buckets
// are chosen by the page of the innermost one.
enum { BUCKET_COUNT = 1 << 16, SEARCHED_PAGES = 2 };
enum { SMALLEST_CLASS = 8, CLASS_COUNT = 32, CHUNK_SIZE = 256 * 1024 };
static const size_t BYTE_LIMIT = (size_t)256 * MEBIBYTE;

typedef struct Parked {
  struct Parked *next_in_bucket, *older, *newer;
  uint32_t size_class, count;
  Frame frames[];
} Parked;

static Parked *buckets[BUCKET_COUNT];
static Parked by_age = {.older = &by_age, .newer = &by_age}; // A ring; its `newer` is the oldest.
static Parked *free_lists[CLASS_COUNT];
static size_t bytes_held;
static bool do_stacks_move;

static Parked **bucket_of(uint64_t stack_pointer) {
  return &buckets[hash_quickly(stack_pointer / PAGE_BYTES) % BUCKET_COUNT];
}

static Parked *allocate(size_t count) {
  uint32_t size_class = SMALLEST_CLASS;
  while (WORD(1) << size_class < sizeof(Parked) + count * sizeof(Frame))
    size_class++;
  size_t size = WORD(1) << size_class;
  if (!free_lists[size_class]) {
    size_t chunk_size = size > CHUNK_SIZE ? size : CHUNK_SIZE;
    char *chunk = system_reserve(chunk_size);
    for (size_t offset = 0; offset < chunk_size; offset += size) {
      ((Parked *)(chunk + offset))->next_in_bucket = free_lists[size_class];
      free_lists[size_class] = (Parked *)(chunk + offset);
    }
  }
  Parked *parked = free_lists[size_class];
  free_lists[size_class] = parked->next_in_bucket;
  *parked = (Parked){.size_class = size_class, .count = (uint32_t)count};
  bytes_held += size;
  return parked;
}

static void unlist(Parked *parked) {
  Parked **link = bucket_of(frame_return_slot(parked->frames));
  while (*link != parked)
    link = &(*link)->next_in_bucket;
  *link = parked->next_in_bucket;
  parked->older->newer = parked->newer;
  parked->newer->older = parked->older;
}

static void release(Parked *parked) {
  bytes_held -= WORD(1) << parked->size_class;
  parked->next_in_bucket = free_lists[parked->size_class];
  free_lists[parked->size_class] = parked;
}

static void drop(Parked *parked) {
  unlist(parked);
  release(parked);
}

static void add_stack(const Thread *thread) {
  const Frame *top = shadow_top(thread);
  Parked **bucket = bucket_of(frame_return_slot(top));
  // A stack that stopped at the same place has ended since, and its memory was used again.
  for (Parked *old = *bucket, *next; old; old = next) {
    next = old->next_in_bucket;
    if (frame_return_slot(old->frames) == frame_return_slot(top))
      drop(old);
  }
  while (bytes_held > BYTE_LIMIT && by_age.newer != &by_age)
    drop(by_age.newer);

  Parked *parked = allocate(shadow_depth(thread));
  shadow_copy(thread, parked->frames);
  parked->next_in_bucket = *bucket;
  *bucket = parked;
  parked->older = by_age.older;
  parked->newer = &by_age;
  by_age.older = by_age.older->newer = parked;
}

void parked_add(Thread *thread) {
  if (shadow_depth(thread))
    add_stack(thread);
  shadow_suspend(thread);
}

void parked_add_copy(Thread *thread) {
  add_stack(thread);
  thread->left_stack_at = frame_return_slot(shadow_top(thread));
}

static void resume(Thread *thread, Parked *parked) {
  parked_add(thread);
  shadow_resume(thread, (SavedStack){parked->frames, parked->count});
  release(parked);
}

static bool returns_from(uint64_t address, const Frame *frame) {
  return address - frame_call(frame)->site - 1 < LONGEST_INSTRUCTION;
}

// Says whether the program's stack, on returning to `target`, holds the same calls.
static bool looks_like(const Parked *parked, uint64_t stack_pointer, uint64_t target) {
  // Past any tail calls, to the call that `target` returns from.
  const Frame *frame = parked->frames;
  const Frame *end = frame + parked->count;
  while (frame + 1 < end && frame_return_slot(frame + 1) == frame_return_slot(frame))
    frame++;
  if (!returns_from(target, frame))
    return false;
  uint64_t distance = stack_pointer - sizeof(uint64_t) - frame_return_slot(frame);
  for (frame++; frame < end; frame++) {
    uint64_t address;
    // The other frames have no return address of their own.
    if (frame_call(frame)->is_deferred &&
        (!guest_read(&address, frame_return_slot(frame) + distance, sizeof address) ||
         !returns_from(address, frame)))
      return false;
  }
  return true;
}

// A stack resumes in the caller of one of its frames, just above that frame.
static bool resumes_at(const Parked *parked, uint64_t stack_pointer, uint64_t target) {
  const Frame *frame = parked->frames;
  const Frame *end = frame + parked->count;
  while (frame < end && frame_return_slot(frame) < stack_pointer)
    frame++;
  if (frame == parked->frames || frame == end || !frame_is_call(frame - 1))
    return false;
  FunctionId caller = frame_call(frame - 1)->caller;
  return caller != NO_FUNCTION && place_of(target, caller).function == caller;
}

bool parked_switch(Thread *thread, uint64_t stack_pointer, uint64_t target) {
  Parked *found = NULL;
  for (uint64_t page = 0; page < SEARCHED_PAGES; page++)
    for (Parked *parked = *bucket_of(stack_pointer - page * PAGE_BYTES); parked;
         parked = parked->next_in_bucket) {
      uint64_t distance = stack_pointer - frame_return_slot(parked->frames);
      if (distance <= WORD(SEARCHED_PAGES) * PAGE_BYTES &&
          (!found || distance < stack_pointer - frame_return_slot(found->frames)) &&
          resumes_at(parked, stack_pointer, target))
        found = parked;
    }
  // One that has moved away leaves its frames behind, where another may have moved in.
  if (!found ||
      (do_stacks_move && stack_pointer == frame_return_slot(found->frames) + sizeof target &&
       !looks_like(found, stack_pointer, target)))
    return false;
  unlist(found);
  resume(thread, found);
  return true;
}

static Parked *left_for_call(const Thread *thread) {
  Parked *parked = *bucket_of(thread->left_stack_at);
  while (parked && frame_return_slot(parked->frames) != thread->left_stack_at)
    parked = parked->next_in_bucket;
  return parked;
}

// It may be another goroutine's, so the original stays.
static Parked *copy_lookalike(uint64_t stack_pointer, uint64_t target) {
  for (const Parked *parked = by_age.newer; parked != &by_age; parked = parked->newer)
    if (looks_like(parked, stack_pointer, target)) {
      Parked *copy = allocate(parked->count);
      memcpy(copy->frames, parked->frames, parked->count * sizeof(Frame));
      return copy;
    }
  return NULL;
}

bool parked_follow_move(Thread *thread, uint64_t stack_pointer, uint64_t target) {
  Parked *parked = left_for_call(thread);
  if (parked && looks_like(parked, stack_pointer, target))
    unlist(parked);
  else if (do_stacks_move && journal->functions[function_at(target, NO_FUNCTION)].entry != target)
    parked = copy_lookalike(stack_pointer, target);
  else
    parked = NULL;
  if (!parked)
    return false;
  do_stacks_move = true;
  uint64_t distance = stack_pointer - sizeof(uint64_t) - frame_return_slot(parked->frames);
  for (uint32_t i = 0; i < parked->count; i++)
    parked->frames[i].stack_pointer += distance;
  resume(thread, parked);
  return true;
}

void parked_keep(void) {
  for (Parked *parked = by_age.newer; parked != &by_age; parked = parked->newer)
    shadow_keep((SavedStack){parked->frames, parked->count});
}
