// Growable arrays of any type. A zeroed one is empty and ready. Growing moves
// the items, and the macros evaluate `vec` more than once.
#pragma once
#include <stddef.h>
#include <stdlib.h>

#define VEC(Type)                                                                                  \
  struct {                                                                                         \
    Type *items; /* NOLINT(bugprone-macro-parentheses): a type */                                  \
    size_t count, capacity;                                                                        \
  }

// Declares a VEC whose items are freed when it leaves its scope.
#define AUTO_VEC __attribute__((cleanup(vec_free_items)))

// Makes room for `wanted` items in all.
#define VEC_RESERVE(vec, wanted)                                                                   \
  ((wanted) > (vec)->capacity ? (void)((vec)->items = vec_grow((vec)->items, &(vec)->capacity,     \
                                                               (wanted), sizeof *(vec)->items))    \
                              : (void)0)

// Appends an item and yields its index. The item must not depend on `vec`'s count.
#define VEC_PUSH(vec, ...)                                                                         \
  ({                                                                                               \
    VEC_RESERVE(vec, (vec)->count + 1);                                                            \
    (vec)->items[(vec)->count] = (__VA_ARGS__);                                                    \
    (vec)->count++;                                                                                \
  })

// Sets the count; new items are zeroed.
#define VEC_RESIZE(vec, wanted)                                                                    \
  ((void)((vec)->items = vec_resize((vec)->items, &(vec)->count, &(vec)->capacity, (wanted),       \
                                    sizeof *(vec)->items)))

// Loops with `item` pointing at each in turn. The body must not grow `vec`.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here
#define VEC_EACH(item, vec)                                                                        \
  for (__auto_type item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

// For comparing functions: -1, 0 or 1.
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define VEC_SORT(vec, compare)                                                                     \
  ((vec)->count ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

#define VEC_FREE(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)

void *vec_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull));
void *vec_resize(void *items, size_t *count, size_t *capacity, size_t wanted, size_t item_size)
    __attribute__((returns_nonnull));
void vec_free_items(void *vec);
