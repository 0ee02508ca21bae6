#include "preload/heap/operators.h"

#include "preload/heap/allocator.h"
#include "preload/heap/tracker.h"

#include <string.h>

// clang-format off
#define OPERATORS(NEW, DELETE) \
  NEW(_Znwm) NEW(_Znam) \
  NEW(_ZnwmRKSt9nothrow_t) NEW(_ZnamRKSt9nothrow_t) \
  NEW(_ZnwmSt11align_val_t) NEW(_ZnamSt11align_val_t) \
  NEW(_ZnwmSt11align_val_tRKSt9nothrow_t) NEW(_ZnamSt11align_val_tRKSt9nothrow_t) \
  DELETE(_ZdlPv) DELETE(_ZdaPv) \
  DELETE(_ZdlPvm) DELETE(_ZdaPvm) \
  DELETE(_ZdlPvRKSt9nothrow_t) DELETE(_ZdaPvRKSt9nothrow_t) \
  DELETE(_ZdlPvSt11align_val_t) DELETE(_ZdaPvSt11align_val_t) \
  DELETE(_ZdlPvmSt11align_val_t) DELETE(_ZdaPvmSt11align_val_t) \
  DELETE(_ZdlPvSt11align_val_tRKSt9nothrow_t) DELETE(_ZdaPvSt11align_val_tRKSt9nothrow_t)
// clang-format on

// The forms differ in what follows the first argument, all of which is passed in registers.
typedef void *NewFunction(size_t size, uintptr_t second, uintptr_t third);
typedef void DeleteFunction(void *block, uintptr_t second, uintptr_t third);

// It may throw, or call a handler of the program's, so the tracker is entered only afterwards.
// By then the block may have been noted, if it came from a function such as aligned_alloc.
#define DEFINE_NEW(symbol)                                                                         \
  static void *follow##symbol(size_t size, uintptr_t second, uintptr_t third) {                    \
    static NewFunction *next;                                                                      \
    next = (void *)next ?: allocator_find_next(#symbol);                                           \
    tracker_take_last_block();                                                                     \
    void *block = next(size, second, third);                                                       \
    bool is_noted = tracker_take_last_block() == block;                                            \
    return tracker_leave_with(is_noted ? NULL : tracker_enter(CALLER), block, size, CALLER);       \
  }

#define DEFINE_DELETE(symbol)                                                                      \
  static void follow##symbol(void *block, uintptr_t second, uintptr_t third) {                     \
    static DeleteFunction *next;                                                                   \
    next = (void *)next ?: allocator_find_next(#symbol);                                           \
    Tracker *tracker = tracker_enter(CALLER);                                                      \
    tracker_free(tracker, block);                                                                  \
    next(block, second, third);                                                                    \
    tracker_leave(tracker);                                                                        \
  }

#define LIST(symbol) {#symbol, follow##symbol},

OPERATORS(DEFINE_NEW, DEFINE_DELETE)

void *operators_find(const char *symbol) {
  static const struct {
    const char *symbol;
    void *function;
  } ALL[] = {OPERATORS(LIST, LIST)};
  for (size_t i = 0; i < sizeof ALL / sizeof *ALL; i++)
    if (!strcmp(symbol, ALL[i].symbol))
      return ALL[i].function;
  return NULL;
}
