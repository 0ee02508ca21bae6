// The ranks of a job as text: their balance, and each function's least, mean and greatest cost.
#pragma once
#include "query/rank_rows.h"
#include "terminal/figures.h"

// It lists the ranks with most and least work, up to `most_ranks`.
void ranks_print(Figures *figures, const RankRows *rows, size_t most_ranks, bool is_inclusive);
