#include "translator/guest/regions.h"

#include "translator/cache/flush.h"
#include "translator/cache/invalidate.h"
#include "translator/cache/liveness.h"
#include "translator/data/storage.h"
#include "translator/guest/memory.h"
#include "translator/heap/telling.h"
#include "translator/host/channel.h"
#include "translator/host/journal.h"
#include "translator/kernel/paths.h"
#include "translator/kernel/rseq.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { REGION_LIMIT = 1 << 20 };

static Region *regions; // Sorted and disjoint.
static size_t region_count;
static Image *images;
static ImageId image_count = 1;
static bool has_jitdump;

void regions_init(void) {
  regions = system_reserve(REGION_LIMIT * sizeof *regions);
  images = system_reserve(IMAGE_LIMIT * sizeof *images);
}

void regions_restart(void) {
  for (size_t at = 0; at < region_count; at++)
    regions[at].checked_blocks = 0;
}

void regions_note_checked_block(const Region *region) {
  regions[region - regions].checked_blocks++;
}

bool regions_have_jitdump(void) {
  return has_jitdump;
}

const Image *image_get(ImageId id) {
  return &images[id];
}

static size_t first_ending_after(uint64_t address) {
  size_t low = 0;
  for (size_t high = region_count; low < high;) {
    size_t middle = (low + high) / 2;
    if (regions[middle].end > address)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

const Region *regions_find(uint64_t address) {
  size_t at = first_ending_after(address);
  bool found = at < region_count && regions[at].start <= address && regions[at].is_executable;
  return found ? &regions[at] : NULL;
}

size_t regions_fetch(const Region *region, uint8_t *to, uint64_t address, size_t size) {
  if (region->end - address < size && !regions_find(region->end))
    size = region->end - address;
  return guest_read_some(to, address, size);
}

static void insert(size_t at, Region region) {
  if (region_count == REGION_LIMIT)
    channel_fail("the program made over %d executable mappings", REGION_LIMIT);
  memmove(&regions[at + 1], &regions[at], (region_count++ - at) * sizeof region);
  regions[at] = region;
}

static void erase(size_t first, size_t end) {
  memmove(&regions[first], &regions[end], (region_count - end) * sizeof *regions);
  region_count -= end - first;
}

// Returns the first region from `address` on, splitting one that straddles it.
static size_t split_at(uint64_t address) {
  size_t at = first_ending_after(address);
  if (at == region_count || regions[at].start >= address)
    return at;
  insert(at, regions[at]);
  regions[at].end = regions[at + 1].start = address;
  regions[at].checked_blocks /= 2;
  regions[at + 1].checked_blocks -= regions[at].checked_blocks;
  return at + 1;
}

// Blocks look ahead into their neighbours, so a change makes a whole image stale.
static void forget_translations(const Region *region) {
  if (region->image != IMAGE_GENERATED && !region->is_checked)
    invalidate_range(images[region->image].start, images[region->image].end);
}

void regions_unmap(uint64_t start, uint64_t end) {
  rseq_forget(start, end);
  size_t first = split_at(start);
  size_t after = split_at(end);
  for (size_t at = first; at < after; at++) {
    forget_translations(&regions[at]);
    flush_note_waste(regions[at].checked_blocks);
  }
  erase(first, after);
}

static ImageId add_image(RequestKind kind, uint64_t start, uint64_t end) {
  const Request *reply = &journal->request;
  if (!channel_request(kind) || reply->object == OBJECT_GENERATED)
    return IMAGE_GENERATED;
  if (image_count == IMAGE_LIMIT)
    channel_fail("the program loaded libraries over %d times", IMAGE_LIMIT);
  images[image_count] = (Image){start,
                                end,
                                start - reply->file_address,
                                channel_session()->bounds + reply->first_bounds,
                                reply->bounds_count,
                                reply->object};
  storage_note_image(image_count, &reply->data);
  telling_note_image();
  return image_count++;
}

static void add_region(uint64_t start, uint64_t end, ImageId image, bool may_change) {
  regions_unmap(start, end);
  insert(split_at(start),
         (Region){start, end, image, true, may_change || image == IMAGE_GENERATED, 0});
}

static bool is_jitdump(const char *path) {
  const char *name = strrchr(path, '/');
  return name && strncmp(name, "/jit-", strlen("/jit-")) == 0 && strstr(name, ".dump");
}

void regions_map_code(uint64_t start, uint64_t end, int fd, uint64_t file_offset, bool may_change,
                      bool is_program) {
  enum { LARGE_CODE_SIZE = 8 * MEBIBYTE };
  ImageId image = IMAGE_GENERATED;
  struct stat status;
  if (fd >= 0 && SYSTEM_CALL(SYS_fstat, fd, WORD(&status)) == 0 && S_ISREG(status.st_mode)) {
    Request *request = &journal->request;
    request->fd = fd;
    request->file_offset = file_offset;
    request->device = status.st_dev;
    request->inode = status.st_ino;
    request->is_program = is_program;
    path_of_descriptor(fd, request->text, sizeof request->text);
    has_jitdump |= is_jitdump(request->text);
    image = add_image(REQUEST_OBJECT, start, end);
    // Compilers and virtual machines all handle faults, and have much to translate again by then.
    if (end - start >= LARGE_CODE_SIZE)
      liveness_expect_fault_handler();
  }
  add_region(start, end, image, may_change);
}

void regions_map_vdso(uint64_t start, uint64_t end) {
  add_region(start, end, add_image(REQUEST_VDSO, start, end), false);
}

bool regions_are_trusted(uint64_t start, uint64_t end) {
  for (size_t at = first_ending_after(start); at < region_count && regions[at].start < end; at++)
    if (!regions[at].is_checked)
      return true;
  return false;
}

void regions_protect(uint64_t start, uint64_t end, int protection) {
  bool is_executable = protection & PROT_EXEC;
  size_t at = split_at(start);
  split_at(end);
  for (uint64_t done = start; done < end; done = regions[at++].end) {
    uint64_t next = at < region_count && regions[at].start < end ? regions[at].start : end;
    if (next == end && !is_executable)
      break;
    if (next > done && is_executable)
      insert(at, (Region){done, next, IMAGE_GENERATED, true, true, 0});
    Region *region = &regions[at];
    if (!is_executable || protection & PROT_WRITE)
      forget_translations(region);
    region->is_executable = is_executable;
    region->is_checked |= (protection & PROT_WRITE) != 0;
  }
}
