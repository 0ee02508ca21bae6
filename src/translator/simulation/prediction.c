#include "translator/simulation/prediction.h"

#include "translator/cache/emit.h"

static void count_misprediction(const Probe *probe, EventKind event) {
  x86_add_constant(&cache.cold, at_gs(probe->slot + PROBE_MISPREDICTIONS * sizeof(uint64_t)), 1);
  x86_add_constant(&cache.cold, AREA_EVENT(event), 1);
  x86_jump(&cache.cold, ALWAYS, cache.hot.at);
}

//         cmp [latest], r11; jne cold
//   cold  [latest] = r11; count
static void write_indirect(const Probe *probe) {
  Operand latest = at_gs(SIMULATOR_OFFSET(predictor.targets) +
                         WORD(probe->displacement) % TARGET_COUNT * sizeof(uint64_t));
  x86_op(&cache.hot, COMPARE, R11, latest);
  x86_jump(&cache.hot, IF_NOT_EQUAL, cache.cold.at);
  x86_op(&cache.cold, STORE, R11, latest);
  count_misprediction(probe, EVENT_BIM);
}

// With the history in rax. A counter that was right is sure after one step.
//         cmp [counter], SURE; jne cold
//   cold  [counter] moves toward SURE; cmp [counter], SURE; je back; count
static void write_conditional(const Probe *probe, bool is_taken) {
  Operand counter =
      at_gs_plus(RAX, SIMULATOR_OFFSET(predictor.counters) +
                          WORD(probe->displacement) % ADDRESS_CHOICES * HISTORY_CHOICES);
  const uint8_t sure = is_taken ? SURELY_TAKEN : SURELY_UNTAKEN;
  x86_compare_bytes(&cache.hot, counter, &sure, 1);
  x86_jump(&cache.hot, IF_NOT_EQUAL, cache.cold.at);

  x86_add_to_byte(&cache.cold, counter, is_taken ? 1 : -1);
  if (sure)
    x86_compare_bytes(&cache.cold, counter, &sure, 1);
  x86_jump(&cache.cold, IF_EQUAL, cache.hot.at);
  count_misprediction(probe, EVENT_BCM);

  x86_op(&cache.hot, LOAD_ADDRESS, RAX, at_indexed(RAX, RAX, 0, is_taken));
  x86_and_constant(&cache.hot, in_register(RAX), HISTORY_CHOICES - 1);
}

void prediction_write(const Probe *first, uint32_t executed, bool is_taken) {
  Operand history = at_gs(SIMULATOR_OFFSET(predictor.history));
  bool has_history = false;
  for (const Probe *probe = first; probe->instruction < executed; probe++) {
    if (probe->kind == PROBE_INDIRECT) {
      write_indirect(probe);
    } else if (probe->kind == PROBE_BRANCH) {
      if (!has_history)
        x86_op(&cache.hot, LOAD, RAX, history);
      has_history = true;
      write_conditional(probe, is_taken && probe->instruction + 1U == executed);
    }
  }
  if (has_history)
    x86_op(&cache.hot, STORE, RAX, history);
}
