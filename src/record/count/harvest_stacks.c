#include "record/count/harvest_stacks.h"

#include "analysis/values.h"
#include "base/memory.h"
#include "record/count/tally_stacks.h"

typedef struct {
  Harvest *harvest;
  const StackTree *tree;
  uint32_t node_words, count; // With the root.
  StackId *stacks;            // For each node. Before they are added, whether it is needed.
} Reading;

static const StackNode *node_at(const Reading *reading, uint32_t index) {
  return (const StackNode *)&reading->tree->nodes[(size_t)index * reading->node_words];
}

static uint32_t parent_of(const Reading *reading, uint32_t index) {
  return counters_check(reading->harvest->counters,
                        node_at(reading, index)->parent / reading->node_words, index);
}

// A process that is still running may have newer nodes.
static uint32_t index_of(const Reading *reading, const Frame *frame) {
  uint32_t index = frame_step(frame)->node / reading->node_words;
  return index < reading->count ? index : 0;
}

// Frames that were opened again after a dump, say, may have nodes in which nothing has happened.
static void mark_needed(const Reading *reading) {
  const Counters *counters = reading->harvest->counters;
  size_t width = reading->harvest->recording->tally.width;
  for (const Frame *frame = counters->top; frame < counters->bottom; frame++)
    reading->stacks[index_of(reading, frame)] = true;
  for (uint32_t index = reading->count - 1; index > 0; index--) {
    const StackNode *node = node_at(reading, index);
    if (reading->stacks[index] || node->calls || node->instructions ||
        !values_are_zero(node->events, width - 1))
      reading->stacks[index] = reading->stacks[parent_of(reading, index)] = true;
  }
  reading->stacks[0] = STACK_EMPTY;
}

static void add_node(const Reading *reading, uint32_t index) {
  Harvest *harvest = reading->harvest;
  Tally *tally = &harvest->recording->tally;
  const StackNode *node = node_at(reading, index);
  // A running process may have newer functions too, whose cost nobody has read.
  if (node->function >= harvest->counters->function_count) {
    reading->stacks[index] = tally_remainder(tally, harvest->thread);
    return;
  }
  FunctionId function = harvest_function(harvest, node->function);
  size_t known = tally->profile->stacks.count;
  StackId id = reading->stacks[index] =
      tally_stack(tally, (TallyStep){harvest->thread, reading->stacks[parent_of(reading, index)],
                                     function, harvest->process->serial});
  if (id >= known && function_is_provisional(function))
    VEC_PUSH(&harvest->process->generated.stacks, id);
  tally->profile->stacks.items[id].flags |= node->is_folded ? STACK_IS_FOLDED : 0;
  tally->has_cut_cycles |= node->loses_frames;
  values_add(&stack_row(tally->profile, id)->calls, &node->calls, 1);
  values_add(stack_row_values(tally->profile, id), &node->instructions, 1);
  values_add(stack_row_values(tally->profile, id) + 1, node->events, tally->width - 1);
}

static void add_cost(const Reading *reading, const Frame *frame, EventId event, int64_t cost) {
  StackId id = reading->stacks[index_of(reading, frame)];
  if (id != STACK_EMPTY)
    values_add(stack_row_values(reading->harvest->recording->tally.profile, id) + event, &cost, 1);
}

// Does what their returns would have.
static void close_frames(const Reading *reading) {
  const Harvest *harvest = reading->harvest;
  const Counters *counters = harvest->counters;
  size_t calls_passed = 0;
  int64_t pending = 0;
  for (const Frame *frame = counters->bottom - 1; frame >= counters->top; frame--) {
    if (calls_passed < counters->open_calls.count &&
        counters->open_calls.items[calls_passed].frame == frame)
      pending += counters->open_calls.items[calls_passed++].call->pending;
    int64_t cost = (int64_t)(harvest->total - pending - frame->total);
    add_cost(reading, frame, 0, cost);
    if (frame + 1 < counters->bottom)
      add_cost(reading, frame + 1, 0, value_difference(0, cost));
    StackId id = reading->stacks[index_of(reading, frame)];
    if (id != STACK_EMPTY)
      values_add(&stack_row(harvest->recording->tally.profile, id)->calls, &(int64_t){1}, 1);
  }
  uint32_t events = harvest->recording->settings->events;
  EACH_EVENT (event, counters->top < counters->bottom ? events : 0)
    add_cost(reading, counters->top, events_column(events, event),
             (int64_t)(counters->area->events[event] - reading->tree->charged_events[event]));
}

void harvest_stacks(Harvest *harvest) {
  const Settings *settings = harvest->recording->settings;
  if (!settings->stack_limit)
    return;
  Reading reading = {
      .harvest = harvest,
      .tree = (const StackTree *)((const char *)harvest->counters->area + AREA_TREE_START),
      .node_words = stack_node_words(settings)};
  reading.count = 1 + counters_check(harvest->counters, reading.tree->count,
                                     MOST_STACK_NODES(settings->stack_limit));
  AUTO_FREE StackId *stacks = reading.stacks = memory_new(reading.count, sizeof *stacks);
  mark_needed(&reading);
  for (uint32_t index = 1; index < reading.count; index++)
    if (stacks[index])
      add_node(&reading, index);
  close_frames(&reading);
}
