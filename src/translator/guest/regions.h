// The program's executable memory, and which file each part came from.
// Everything here needs the lock.
#pragma once
#include "translator/protocol.h"

#include <stdbool.h>
#include <stddef.h>

typedef uint32_t ImageId;
enum { IMAGE_GENERATED = 0, IMAGE_LIMIT = 1 << 20 };

// One mapping of an object's code. Mapping the file again makes another.
typedef struct {
  uint64_t start, end, bias;
  const Bounds *bounds;
  uint32_t bounds_count;
  uint32_t object;
} Image;

typedef struct {
  uint64_t start, end;
  ImageId image;
  bool is_executable;      // An image's region is remembered while it is not.
  bool is_checked;         // Its bytes may change unannounced, so blocks compare them on entry.
  uint32_t checked_blocks; // Translated from it, and so wasted when it goes.
} Region;

void regions_init(void);

const Image *image_get(ImageId id);

void regions_restart(void);
void regions_note_checked_block(const Region *region);

// Says whether the program describes its generated code, and when each piece came.
bool regions_have_jitdump(void);

// Returns null where the program could not execute.
const Region *regions_find(uint64_t address);

// Copies what the processor could fetch of `size` bytes, and returns how many that is.
size_t regions_fetch(const Region *region, uint8_t *to, uint64_t address, size_t size);

// `fd` is -1 for anonymous memory. `may_change` says writable or shared.
void regions_map_code(uint64_t start, uint64_t end, int fd, uint64_t file_offset, bool may_change,
                      bool is_program);
void regions_map_vdso(uint64_t start, uint64_t end);
// Says whether a change to the range would retire translations.
bool regions_are_trusted(uint64_t start, uint64_t end);

void regions_protect(uint64_t start, uint64_t end, int protection);
void regions_unmap(uint64_t start, uint64_t end);
