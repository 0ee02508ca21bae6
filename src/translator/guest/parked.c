#include "translator/guest/parked.h"

#include "translator/guest/memory.h"
#include "translator/x86/decode.h"

#include <string.h>

// A stack is found by its innermost frames, near which it will resume: buckets
// are chosen by the page of the innermost one.
enum { BUCKET_COUNT = 1 << 16, SEARCHED_PAGES = 2 };
enum { CHECKED_CALLS = 4 };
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

static Parked **bucket_of(uint64_t stack_pointer) {
  const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return &buckets[(stack_pointer / PAGE_BYTES * golden_ratio >> 32) % BUCKET_COUNT];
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

static void add_stack(const Frame *top, size_t count) {
  Parked **bucket = bucket_of(frame_return_slot(top));
  // A stack that stopped at the same place has ended since, and its memory was used again.
  for (Parked *old = *bucket, *next; old; old = next) {
    next = old->next_in_bucket;
    if (frame_return_slot(old->frames) == frame_return_slot(top))
      drop(old);
  }
  while (bytes_held > BYTE_LIMIT && by_age.newer != &by_age)
    drop(by_age.newer);

  Parked *parked = allocate(count);
  memcpy(parked->frames, top, count * sizeof *top);
  parked->next_in_bucket = *bucket;
  *bucket = parked;
  parked->older = by_age.older;
  parked->newer = &by_age;
  by_age.older = by_age.older->newer = parked;
}

void parked_add(Thread *thread) {
  if (shadow_depth(thread))
    add_stack(shadow_top(thread), shadow_depth(thread));
  shadow_suspend(thread);
}

void parked_add_copy(Thread *thread) {
  add_stack(shadow_top(thread), shadow_depth(thread));
  thread->left_stack_at = frame_return_slot(shadow_top(thread));
}

static void resume(Thread *thread, Parked *parked) {
  parked_add(thread);
  shadow_resume(thread, (SavedStack){parked->frames, parked->count});
  release(parked);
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
  if (!found)
    return false;
  unlist(found);
  resume(thread, found);
  return true;
}

static bool returns_from(uint64_t address, const Frame *frame) {
  return address - frame_call(frame)->site - 1 < LONGEST_INSTRUCTION;
}

// The return addresses of the first few calls must be where they would be after the move.
static bool has_moved_by(const Parked *parked, uint64_t distance) {
  for (uint32_t i = 1, checked = 0; i < parked->count && checked < CHECKED_CALLS; i++) {
    const Frame *frame = &parked->frames[i];
    if (!frame_call(frame)->is_deferred ||
        frame_return_slot(frame) == frame_return_slot(parked->frames))
      continue;
    uint64_t address;
    if (!guest_read(&address, frame_return_slot(frame) + distance, sizeof address) ||
        !returns_from(address, frame))
      return false;
    checked++;
  }
  return true;
}

bool parked_follow_move(Thread *thread, uint64_t stack_pointer, uint64_t target) {
  Parked *parked = *bucket_of(thread->left_stack_at);
  while (parked && frame_return_slot(parked->frames) != thread->left_stack_at)
    parked = parked->next_in_bucket;
  if (!parked)
    return false;
  // Past any tail calls, to the call that `target` returns from.
  const Frame *frame = parked->frames;
  while (frame + 1 < parked->frames + parked->count &&
         frame_return_slot(frame + 1) == frame_return_slot(frame))
    frame++;
  uint64_t distance = stack_pointer - sizeof(uint64_t) - frame_return_slot(frame);
  if (!returns_from(target, frame) || !has_moved_by(parked, distance))
    return false;
  unlist(parked);
  for (uint32_t i = 0; i < parked->count; i++)
    parked->frames[i].stack_pointer += distance;
  resume(thread, parked);
  return true;
}

void parked_keep(void) {
  for (Parked *parked = by_age.newer; parked != &by_age; parked = parked->newer)
    shadow_keep((SavedStack){parked->frames, parked->count});
}
