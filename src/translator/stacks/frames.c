#include "translator/stacks/frames.h"

#include "translator/guest/shadow.h"
#include "translator/host/table.h"

// Past this, a detour leads to the remainder, which takes two links for each function.
enum { MOST_LINKS = 4 << 20, LINK_LIMIT = MOST_LINKS + 2 * FUNCTION_LIMIT + 1 };

typedef struct {
  FunctionId function;
  uint32_t rest;
} Link;

// Interned lists of functions. A detour is one, from the outermost function inwards.
typedef struct {
  Link *links;
  Table ids;
} Lists;

static Lists detours, kept;

static uint32_t prepend(Lists *lists, FunctionId function, uint32_t rest) {
  uint32_t id = table_get(&lists->ids, function, rest);
  if (!id) {
    lists->links = lists->links ? lists->links : system_reserve(LINK_LIMIT * sizeof(Link));
    id = lists->ids.count + 1;
    lists->links[id] = (Link){function, rest};
    table_set(&lists->ids, function, rest, id);
  }
  return id;
}

static StackNode *node_of(const Thread *thread, const Frame *frame) {
  return stack_tree_node(thread->area, frame_step(frame)->node);
}

static void charge_events(const Thread *thread, StackNode *node) {
  uint64_t *charged = stack_tree(thread->area)->charged_events;
  EACH_EVENT (event, journal_events) {
    node->events[event_position(journal_row_events, event)] +=
        thread->area->events[event] - charged[event];
    charged[event] = thread->area->events[event];
  }
}

void stack_frames_open(const Thread *thread, Frame *frame, FunctionId callee, uint64_t detour) {
  if (frame_is_mark(frame, MARK_BOTTOM))
    return;
  charge_events(thread, node_of(thread, frame + 1));
  NodeId node = detour ? ROOT_NODE : frame_step(frame + 1)->node;
  if (callee != NO_FUNCTION && !detour)
    node = stack_tree_step(thread->area, node, callee);
  for (; detour; detour = detours.links[detour].rest)
    node = stack_tree_step(thread->area, node, detours.links[detour].function);
  frame_step(frame)->node = node;
}

static void hand_over(const Thread *thread, const Frame *frame, StackNode *from, StackNode *to) {
  charge_events(thread, from);
  from->calls++;
  from->instructions += thread->area->total - frame->total;
  to->instructions -= thread->area->total - frame->total;
}

void stack_frames_close(const Thread *thread, const Frame *frame) {
  hand_over(thread, frame, node_of(thread, frame), node_of(thread, frame + 1));
}

void stack_frames_recount(const Thread *thread, int64_t times) {
  node_of(thread, shadow_top(thread))->calls += times;
}

FunctionId stack_frames_function(const Thread *thread) {
  return node_of(thread, shadow_top(thread))->function;
}

void stack_frames_jump(const Thread *thread, FunctionId function) {
  Frame *top = shadow_top(thread);
  StackNode *from = node_of(thread, top);
  frame_step(top)->node = stack_tree_step(thread->area, frame_step(top)->node, function);
  hand_over(thread, top, from, node_of(thread, top));
}

uint64_t stack_frames_detour(const Thread *thread, const Frame *frame, FunctionId callee) {
  NodeId id = frame_step(frame)->node;
  if (id == stack_tree_step(thread->area, frame_step(frame + 1)->node, callee))
    return 0;
  uint32_t detour = 0;
  for (const StackNode *node; id != ROOT_NODE; id = node->parent) {
    if (detours.ids.count >= MOST_LINKS)
      return prepend(&detours, NO_FUNCTION, prepend(&detours, node_of(thread, frame)->function, 0));
    node = stack_tree_node(thread->area, id);
    detour = prepend(&detours, node->function, detour);
  }
  return detour;
}

// A list is built from its end.
uint64_t stack_frames_keep(uint64_t detour) {
  static FunctionId *path;
  path = path ? path : system_reserve(LINK_LIMIT * sizeof *path);
  uint32_t length = 0, id = 0;
  for (; detour; detour = detours.links[detour].rest)
    path[length++] = functions_keep(detours.links[detour].function);
  while (length)
    id = prepend(&kept, path[--length], id);
  return id;
}

void stack_frames_restart(void) {
  if (detours.links)
    system_release(detours.links, LINK_LIMIT * sizeof(Link));
  table_clear(&detours.ids);
  detours = kept;
  kept = (Lists){0};
}
