#include "record/sample/build/brief_lives.h"

#include "record/sample/build/books.h"

enum { LEAST_SAMPLES = 4, LONGEST_STRETCH = 5 };

static uint64_t kind_of(const BriefLife *life) {
  return map_pack(life->entry, life->name);
}

static int compare_lives(const void *left, const void *right) {
  const BriefLife *a = left, *b = right;
  if (kind_of(a) != kind_of(b))
    return kind_of(a) < kind_of(b) ? -1 : 1;
  return (a->end_ns > b->end_ns) - (a->end_ns < b->end_ns);
}

// The samples and the missed threads are each laid end to end, in the order of time and to one
// scale, and a thread takes the sample that lies beside its middle.
static int64_t settle_kind(Books *books, const BriefLife *first, const BriefLife *end) {
  int64_t spare_ns = 0, missed_ns = 0, sample_count = 0;
  for (const BriefLife *life = first; life < end; life++) {
    *(life->path ? &spare_ns : &missed_ns) += life->value_ns;
    sample_count += life->path != PATH_EMPTY;
  }
  bool may_borrow = sample_count >= LEAST_SAMPLES && missed_ns <= LONGEST_STRETCH * spare_ns;
  const BriefLife *next = first;
  PathId path = paths_mark(&books->paths, first->entry, MARK_NOT_SAMPLED);
  int64_t lent_ns = 0, passed_ns = 0;
  for (const BriefLife *life = first; life < end; life++) {
    if (life->path)
      continue;
    __int128 middle = (__int128)(passed_ns + life->value_ns / 2) * spare_ns;
    for (; may_borrow && next < end && (__int128)lent_ns * missed_ns <= middle; next++) {
      lent_ns += next->path ? next->value_ns : 0;
      path = next->path ?: path;
    }
    passed_ns += life->value_ns;
    books_charge(books, (Charge){life->thread, path, life->end_ns - life->value_ns, EVENT_CPU,
                                 .value = life->value_ns});
  }
  return may_borrow ? missed_ns : 0;
}

int64_t brief_lives_settle(BriefLives *lives, Books *books) {
  VEC_SORT(lives, compare_lives);
  int64_t borrowed_ns = 0;
  for (size_t first = 0, end = 0; first < lives->count; first = end) {
    while (end < lives->count && kind_of(&lives->items[end]) == kind_of(&lives->items[first]))
      end++;
    borrowed_ns += settle_kind(books, lives->items + first, lives->items + end);
  }
  VEC_FREE(lives);
  return borrowed_ns;
}
