#include "translator/stacks/sequences.h"

#include "translator/cache/emit.h"
#include "translator/stacks/tree.h"

#define TREE_OFFSET(name) (AREA_TREE_START + offsetof(StackTree, name))

// Frames, by their distance from the shadow stack's pointer.
enum { POPPED = -(int)sizeof(Frame), TOP = 0, BELOW_TOP = sizeof(Frame) };

static const uint8_t *to_settle_miss, *charge_events;

static Operand at_word(Register index, size_t offset) {
  return at_gs_indexed(index, __builtin_ctz(sizeof(uint64_t)), offset);
}

#define NODE_FIELD(id, name) at_word(id, TREE_OFFSET(nodes) + offsetof(StackNode, name))

static void load_node(Code *code, Register name, int frame) {
  x86_op_32(code, LOAD, name,
            at_base(RSP, frame + FRAME_STEP_DISTANCE + offsetof(StackStep, node)));
}

// Gives the node in rcx the events since the last time. Changes rax and the flags.
static void write_charge_events(Code *code) {
  EACH_EVENT (event, journal_events) {
    Operand charged = at_gs(TREE_OFFSET(charged_events) + event * sizeof(uint64_t));
    Operand cost = NODE_FIELD(RCX, events);
    cost.offset += journal_event_slot(0, event);
    x86_op(code, LOAD, RAX, AREA_EVENT(event));
    x86_op(code, SUBTRACT_FROM_REGISTER, RAX, charged);
    x86_op(code, ADD_TO_OPERAND, RAX, charged);
    x86_op(code, ADD_TO_OPERAND, RAX, cost);
  }
  x86_return(code, 0);
}

void stack_sequences_init(void) {
  if (!stacks_are_on())
    return;
  to_settle_miss = cache.cold.at;
  x86_jump_through(&cache.cold, at_near(cache_constant(WORD(switch_find_node))));
  charge_events = cache.cold.at;
  write_charge_events(&cache.cold);
}

static void charge_events_to(Code *code, int frame) {
  if (journal_events) {
    load_node(code, RCX, frame);
    x86_call(code, charge_events);
  }
}

// Gives the top frame the node that follows that of `from`. Changes rax and rcx, but not the flags,
// which would take longer to save than the rest to run.
//
//   eax = node; rcx = steps[(uint16_t)(eax + index)]; the frame's step = rcx
//   if ecx + eax + key != 0: ecx = callee; call switch_find_node
static void step(Code *code, int from, FunctionId callee) {
  StepSalt salt = stack_tree_salt(callee);
  load_node(code, RAX, from);
  x86_op_32(code, LOAD_ADDRESS, RCX, at_base(RAX, salt.index));
  x86_keep_low_16_bits(code, RCX);
  x86_op(code, LOAD, RCX, at_word(RCX, TREE_OFFSET(steps)));
  x86_op(code, STORE, RCX, at_base(RSP, TOP + FRAME_STEP_DISTANCE));
  x86_op_32(code, LOAD_ADDRESS, RCX, at_indexed(RCX, RAX, 0, (int32_t)salt.key));
  uint8_t *is_found = x86_skip_if_rcx_zero(code);
  x86_load_constant(code, RCX, callee);
  x86_call(code, to_settle_miss);
  x86_land(code, is_found);
}

void stack_sequences_open(Code *code, FunctionId callee, bool flags_live) {
  if (!stacks_are_on())
    return;
  x86_op(code, STORE, RCX, AREA_FIELD(saved_rcx));
  bool keeps_flags = journal_events && flags_live;
  if (keeps_flags) {
    x86_flags_to_ax(code);
    x86_op(code, STORE, RAX, AREA_FIELD(saved_flags));
  }
  charge_events_to(code, BELOW_TOP);
  if (keeps_flags) {
    x86_op(code, LOAD, RAX, AREA_FIELD(saved_flags));
    x86_flags_from_ax(code);
  }
  step(code, BELOW_TOP, callee);
  x86_op(code, LOAD, RCX, AREA_FIELD(saved_rcx));
  x86_op(code, LOAD, RAX, at_base(RSP, offsetof(Frame, stack_pointer)));
}

static void load_cost_so_far(Code *code, int frame) {
  x86_op(code, LOAD, RCX, AREA_FIELD(total));
  x86_op(code, SUBTRACT_FROM_REGISTER, RCX, at_base(RSP, frame + (int)offsetof(Frame, total)));
}

// Leaves in rcx what the next node must not get.
static void begin_hand_over(Code *code, int frame) {
  x86_op(code, STORE, RAX, AREA_FIELD(saved_rsp));
  x86_op(code, STORE, RCX, AREA_FIELD(saved_rcx));
  charge_events_to(code, frame);
  load_cost_so_far(code, frame);
  load_node(code, RAX, frame);
  x86_op(code, ADD_TO_OPERAND, RCX, NODE_FIELD(RAX, instructions));
  x86_add_constant(code, NODE_FIELD(RAX, calls), 1);
}

static void end_hand_over(Code *code) {
  load_node(code, RAX, TOP);
  x86_op(code, SUBTRACT_FROM_OPERAND, RCX, NODE_FIELD(RAX, instructions));
  x86_op(code, LOAD, RCX, AREA_FIELD(saved_rcx));
  x86_op(code, LOAD, RAX, AREA_FIELD(saved_rsp));
}

void stack_sequences_close(Code *code) {
  if (!stacks_are_on())
    return;
  begin_hand_over(code, POPPED);
  end_hand_over(code);
}

void stack_sequences_jump(Code *code, FunctionId callee) {
  begin_hand_over(code, TOP);
  step(code, TOP, callee);
  load_cost_so_far(code, TOP);
  end_hand_over(code);
}
