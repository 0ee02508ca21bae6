// C++'s `new` and `delete`. The standard library's end in malloc and free, and are left to do so.
// Those of jemalloc and its like do not, and are noted here.
#include "preload/common/system.h"
#include "preload/heap/allocator.h"
#include "preload/heap/tracker.h"

#include <dlfcn.h>
#include <stdlib.h>

// The forms differ in what follows the first argument, all of which is passed in registers.
typedef void *NewFunction(size_t size, uintptr_t second, uintptr_t third);
typedef void DeleteFunction(void *block, uintptr_t second, uintptr_t third);

typedef struct {
  void *function;
  bool is_allocators;
  atomic_bool is_found;
} Operator;

// A plug-in's C++ library is out of the global scope, and may even be linked into it.
static void *find_in_plugin(const char *symbol, const void *return_address) {
  Dl_info caller;
  void *plugin =
      dladdr(return_address, &caller) ? dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  return plugin ? dlsym(plugin, symbol) : NULL;
}

static const Operator *find(Operator *next, const char *symbol, const void *return_address) {
  if (next->is_found)
    return next;
  Tracker *tracker = tracker_enter();
  void *function = allocator_find_next(symbol) ?: find_in_plugin(symbol, return_address);
  if (!function) {
    void *standard = dlopen("libstdc++.so.6", RTLD_LAZY);
    function = standard ? dlsym(standard, symbol) : NULL;
  }
  if (!function)
    abort();
  next->function = function;
  next->is_allocators = allocator_has(function);
  next->is_found = true;
  tracker_leave(tracker);
  return next;
}

// It may throw, or call a handler of the program's, so the tracker is entered only afterwards.
// By then the block may have been noted, if it came from a function such as aligned_alloc.
#define NEW(symbol)                                                                                \
  EXPORTED NewFunction symbol;                                                                     \
  void *symbol(size_t size, uintptr_t second, uintptr_t third) {                                   \
    static Operator known;                                                                         \
    const Operator *next = find(&known, #symbol, __builtin_return_address(0));                     \
    if (!next->is_allocators)                                                                      \
      return ((NewFunction *)next->function)(size, second, third);                                 \
    tracker_take_last_block();                                                                     \
    void *block = ((NewFunction *)next->function)(size, second, third);                            \
    bool is_noted = tracker_take_last_block() == block;                                            \
    return tracker_leave_with(is_noted ? NULL : tracker_enter(), block, size, CALLER);             \
  }

#define DELETE(symbol)                                                                             \
  EXPORTED DeleteFunction symbol;                                                                  \
  void symbol(void *block, uintptr_t second, uintptr_t third) {                                    \
    static Operator known;                                                                         \
    const Operator *next = find(&known, #symbol, __builtin_return_address(0));                     \
    Tracker *tracker = next->is_allocators ? tracker_enter() : NULL;                               \
    tracker_free(tracker, block);                                                                  \
    ((DeleteFunction *)next->function)(block, second, third);                                      \
    tracker_leave(tracker);                                                                        \
  }

NEW(_Znwm)
NEW(_Znam)
NEW(_ZnwmRKSt9nothrow_t)
NEW(_ZnamRKSt9nothrow_t)
NEW(_ZnwmSt11align_val_t)
NEW(_ZnamSt11align_val_t)
NEW(_ZnwmSt11align_val_tRKSt9nothrow_t)
NEW(_ZnamSt11align_val_tRKSt9nothrow_t)
DELETE(_ZdlPv)
DELETE(_ZdaPv)
DELETE(_ZdlPvm)
DELETE(_ZdaPvm)
DELETE(_ZdlPvRKSt9nothrow_t)
DELETE(_ZdaPvRKSt9nothrow_t)
DELETE(_ZdlPvSt11align_val_t)
DELETE(_ZdaPvSt11align_val_t)
DELETE(_ZdlPvmSt11align_val_t)
DELETE(_ZdaPvmSt11align_val_t)
DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t)
DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t)
