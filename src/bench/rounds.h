// Decides which rounds of runs count, and when there have been enough.
#pragma once
#include "bench/results.h"

// How the rounds of one measure have compared so far. Start from a zeroed one.
typedef struct {
  uint32_t rounds, clear_rounds, calm_rounds;
  bool is_settled;
  struct {
    Runs base, new;
    double vagueness;
  } best[2]; // Of the rounds with no clear change, and of those with one.
} Tally;

// Without a baseline. The figure is that of the best round.
void rounds_keep(Score *score, const Runs *round);

// Sets the round beside the baseline's of the nearest pace, and `score` to the pair that counts.
void rounds_compare(Tally *tally, const Gauge *gauge, const Score *base, const Runs *round,
                    Score *score);

// Does the fixed task on that processor, and returns the time that it took.
int64_t rounds_measure_pace(int processor);
