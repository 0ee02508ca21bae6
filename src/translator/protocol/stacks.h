// A thread's calling-context tree. With a stack limit, its area goes on past AREA_SIZE.
#pragma once
#include "translator/protocol/journal.h"

// A node's offset in words within its tree.
typedef uint32_t NodeId;
enum {
  ROOT_NODE = 0,
  MOST_STACKS = 4 << 20,
  MOST_STACKS_WITH_CYCLES = 1 << 17, // In a larger tree, all recursion is folded.
  STEP_INDEX_BITS = 16,
  STEP_COUNT = 1 << STEP_INDEX_BITS
};

// With the root, the remainder and its children.
#define MOST_STACK_NODES(limit) ((limit) + 2 + FUNCTION_LIMIT)

// Nodes come after their parents. Closing a frame counts a call for its node, and moves the
// instructions since its start there from the node of the frame below, which leaves self costs.
// Other events are charged to the top frame's node whenever that changes.
typedef struct {
  NodeId parent, first_child, siblings[2];
  uint32_t function; // 0 for the remainder.
  uint8_t is_folded, is_merged;
  uint8_t is_reentry;   // Its function is also further up the path.
  uint8_t loses_frames; // A fold to it left out a function.
  int64_t calls, instructions, events[];
} StackNode;

// An entry in a cache of where a call from a node leads.
typedef struct {
  uint32_t negated_key;
  NodeId node;
} StackStep;

// Zeroes are an empty tree.
typedef struct {
  StackStep steps[STEP_COUNT];
  uint64_t charged_events[EVENT_KIND_COUNT]; // How much of each running total the nodes have.
  _Atomic uint32_t count;                    // Less the root.
  uint64_t nodes[];
} StackTree;

// Each frame's node lies this far above it, so that frames are no larger without stacks.
enum { FRAME_STEP_DISTANCE = AREA_SIZE - AREA_SLOTS_END };
enum { AREA_TREE_START = AREA_SIZE + FRAME_STEP_DISTANCE };

static inline StackStep *frame_step(const Frame *frame) {
  return (StackStep *)((char *)frame + FRAME_STEP_DISTANCE);
}

static inline uint32_t stack_node_words(const Settings *settings) {
  return sizeof(StackNode) / sizeof(uint64_t) + event_position(settings->events, EVENT_KIND_COUNT);
}

static inline size_t area_size(const Settings *settings) {
  size_t words = (size_t)MOST_STACK_NODES(settings->stack_limit) * stack_node_words(settings);
  size_t end = AREA_TREE_START + sizeof(StackTree) + words * sizeof(uint64_t);
  return settings->stack_limit ? (end / MEBIBYTE + 1) * MEBIBYTE : AREA_SIZE;
}
