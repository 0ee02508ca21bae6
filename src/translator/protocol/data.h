// The variables, stacks and heap blocks that misses are charged to. Addresses are as in the
// object's file.
#pragma once
#include <stdint.h>

typedef uint32_t OwnerId;
enum { OWNER_OTHER, OWNER_STACK, OWNER_THREAD_LOCAL, OWNER_HEAP, FIRST_NAMED_OWNER };
enum { OWNER_LIMIT = 2 << 20, MOST_OWNERS_COUNTED = 1 << 17 };

// What a function is to the heap. Allocators are told apart by their parameters.
typedef enum {
  ROLE_NONE,
  ROLE_TEMPLATE, // Like the next, but the user's code may be inlined into it.
  ROLE_LIBRARY,  // It allocates for its caller.
  ROLE_MALLOC,
  ROLE_CALLOC,
  ROLE_REALLOC,
  ROLE_MEMALIGN,
  ROLE_POSIX_MEMALIGN,
  ROLE_FREE,
} FunctionRole;

// What misses are charged to: an object, a variable, or a call that allocates. The rows also serve
// to list the functions that have a role.
typedef struct {
  uint64_t address, size;
  uint64_t function, blocks; // These and `size` for a site: its function's entry, and its total.
  uint32_t object;
  uint8_t is_site, role;
} DataOwner;

// An object's rows: itself, its variables, and its functions. Both lists are sorted.
typedef struct {
  OwnerId whole;
  uint32_t variable_count, function_count, is_library;
  uint64_t thread_local_size;
} ObjectData;

typedef struct {
  uint64_t first_level[2], last_level[2]; // Reads, and writes.
  OwnerId owner;
} OwnerMisses;

// A thread's first slots, if data is followed.
typedef struct {
  uint32_t count;
  OwnerMisses misses[MOST_OWNERS_COUNTED];
  uint32_t positions[OWNER_LIMIT]; // In `misses`, from 1.
} DataCounts;
