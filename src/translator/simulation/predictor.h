// The simulated branch predictor, of the sizes that Cachegrind's manual gives. A conditional jump
// is predicted by a two-bit counter, chosen by its address and by how the latest ones went. An
// indirect jump or call is predicted to go where it did before. Returns are taken as predicted.
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { ADDRESS_CHOICES = 128, HISTORY_CHOICES = 128, TARGET_COUNT = 512 };
enum { SURELY_UNTAKEN = 0, LIKELY_TAKEN = 2, SURELY_TAKEN = 3 };

typedef struct {
  uint64_t history; // The latest jump is the lowest bit.
  uint8_t counters[ADDRESS_CHOICES][HISTORY_CHOICES];
  uint64_t targets[TARGET_COUNT];
} Predictor;

// Returns whether the prediction was wrong. Translated code has its own way: see prediction.h.
static inline bool predictor_untaken(Predictor *predictor, uint64_t address) {
  uint8_t *counter = &predictor->counters[address % ADDRESS_CHOICES][predictor->history];
  bool is_wrong = *counter >= LIKELY_TAKEN;
  *counter -= *counter > SURELY_UNTAKEN;
  predictor->history = predictor->history * 2 % HISTORY_CHOICES;
  return is_wrong;
}
