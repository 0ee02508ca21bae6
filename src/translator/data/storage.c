#include "translator/data/storage.h"

#include "translator/data/allocations.h"
#include "translator/data/misses.h"
#include "translator/data/owners.h"
#include "translator/host/channel.h"
#include "translator/host/system.h"

#include <sys/resource.h>

// The kernel maps nothing this near the first stack, whose limit the program may raise.
enum { LEAST_STACK = 64 * MEBIBYTE, GREATEST_STACK = 1024 * MEBIBYTE };

bool is_data_followed;

static ObjectData *described; // By ImageId.

void storage_init(uint64_t stack_top) {
  is_data_followed = channel_session()->settings.follows_data;
  are_allocations_followed = settings_follow_allocations(&channel_session()->settings);
  described = are_allocations_followed ? system_reserve(IMAGE_LIMIT * sizeof *described) : NULL;
  if (!is_data_followed)
    return;
  owners_init((DataOwner *)channel_session()->owners);
  owners.images = system_reserve(IMAGE_LIMIT * sizeof *owners.images);
  struct rlimit limit = {0};
  SYSTEM_CALL(SYS_getrlimit, RLIMIT_STACK, WORD(&limit));
  uint64_t size = limit.rlim_cur < GREATEST_STACK ? limit.rlim_cur : GREATEST_STACK;
  size = page_floor(size > LEAST_STACK ? size : LEAST_STACK);
  storage_note_stack(page_ceiling(stack_top) - size, page_ceiling(stack_top));
}

void storage_note_image(ImageId image, const ObjectData *data) {
  if (described && data->whole)
    described[image] = *data;
  if (!is_data_followed || !data->whole)
    return;
  uint64_t bias = image_get(image)->bias, start = bias + owners.all[data->whole].address;
  // An object may have several segments of code.
  if (!(owners_get(start) & OWNERS_IS_IMAGE))
    owners.thread_local_size += data->thread_local_size;
  owners.images[image] = (OwnedImage){bias, data->whole, data->variable_count};
  owners_set(start, start + owners.all[data->whole].size, OWNERS_IS_IMAGE | image);
}

void storage_note_stack(uint64_t start, uint64_t end) {
  if (is_data_followed)
    owners_set(start, end, OWNER_STACK);
}

// A thread's storage is taken from the top of its stack.
void storage_note_thread(uint64_t stack_pointer, uint64_t fs_base) {
  if (is_data_followed && fs_base - stack_pointer <= owners.thread_local_size + MEBIBYTE &&
      owners_get(fs_base) == OWNER_STACK)
    owners_set(stack_pointer, fs_base + THREAD_CONTROL_BLOCK_SIZE, OWNER_THREAD_LOCAL);
}

void storage_forget(uint64_t start, uint64_t end) {
  if (is_data_followed)
    owners_set(start, end, OWNER_OTHER);
}

static const DataOwner *functions_with_roles(const ObjectData *data) {
  return &channel_session()->owners[data->whole + data->variable_count + 1];
}

bool storage_has_allocator(ImageId image) {
  for (uint32_t i = 0; i < described[image].function_count; i++)
    if (role_is_allocator(functions_with_roles(&described[image])[i].role))
      return true;
  return false;
}

FunctionRole storage_role(ImageId image, uint64_t entry) {
  if (!described)
    return ROLE_NONE;
  const ObjectData *data = &described[image];
  uint64_t address = entry - image_get(image)->bias;
  const DataOwner *low = functions_with_roles(data);
  for (const DataOwner *high = low + data->function_count; low < high;) {
    const DataOwner *middle = low + (high - low) / 2;
    if (middle->address == address)
      return middle->role;
    if (middle->address < address)
      low = middle + 1;
    else
      high = middle;
  }
  return data->is_library || image == IMAGE_GENERATED ? ROLE_LIBRARY : ROLE_NONE;
}
