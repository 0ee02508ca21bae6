// Tells the user's own code from the system's libraries and headers.
#pragma once
#include "model/profile.h"

// Whether a source file or library came with the system, a compiler or a package manager.
// STATES_OBJECT is nobody's code, and counts as the system's.
bool own_code_is_system_path(Str path);

// Whether a function, such as `xmalloc`, by custom only calls the allocator and checks its result.
bool own_code_is_wrapper_name(Str name);

// Whether a function allocates on its caller's behalf, whoever wrote it: `malloc`, `xmalloc`,
// `new`, or a part of a standard library. It takes names as people say them, and mangled ones.
bool own_code_is_allocator_name(Str name);

typedef struct {
  bool *objects;   // By id.
  bool *files;     // By string id.
  bool *functions; // Defined in such a file, or in such an object if it has no lines at all.
} OwnCode;

OwnCode own_code_find(Arena *arena, const Profile *profile);

// By function: whether most of its cost comes of the user's code inlined into it, as when
// the body of a thread has become part of the library's wrapper.
bool *own_code_find_hosts(Arena *arena, const Profile *profile, const OwnCode *own);
