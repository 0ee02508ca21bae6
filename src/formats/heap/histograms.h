// Counts blocks by size or by age, for many stacks of which each has few of the ranks.
#pragma once
#include "model/profile.h"

// The first of its bins. Zeroed, it is empty.
typedef uint32_t Histogram;

typedef struct {
  int64_t count, amount;
  uint32_t rank;
  Histogram next;
} Bin;

// Those of all histograms. A histogram's bin is the item before its number.
typedef VEC(Bin) Bins;

uint32_t histogram_size_rank(int64_t size);
uint32_t histogram_age_rank(uint32_t age);

void histogram_add(Bins *bins, Histogram *histogram, uint32_t rank, int64_t amount);

// Adds a group like `model` to the profile for each bin.
void histogram_store(const Bins *bins, Histogram histogram, BlockGroup model, Profile *profile);
