#include "formats/heap/histograms.h"

#include <limits.h>

// The least power of two that is no less.
static uint32_t exponent_above(uint64_t value) {
  return value > 1 ? CHAR_BIT * sizeof value - __builtin_clzll(value - 1) : 0;
}

uint32_t histogram_size_rank(int64_t size) {
  return exponent_above(size);
}

uint32_t histogram_age_rank(uint32_t age) {
  return age > 1 ? (exponent_above(age) + AGE_RANK_BITS - 1) / AGE_RANK_BITS : age;
}

void histogram_add(Bins *bins, Histogram *histogram, uint32_t rank, int64_t amount) {
  Histogram at = *histogram;
  while (at && bins->items[at - 1].rank != rank)
    at = bins->items[at - 1].next;
  if (!at)
    at = *histogram = 1 + (Histogram)VEC_PUSH(bins, (Bin){.rank = rank, .next = *histogram});
  bins->items[at - 1].count++;
  bins->items[at - 1].amount += amount;
}

void histogram_store(const Bins *bins, Histogram histogram, BlockGroup model, Profile *profile) {
  for (const Bin *bin; histogram; histogram = bin->next) {
    bin = &bins->items[histogram - 1];
    model.count = bin->count;
    model.amount = bin->amount;
    model.rank = bin->rank;
    VEC_PUSH(&profile->block_groups, model);
  }
}
