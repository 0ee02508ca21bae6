// The frame rules of one binary, from .eh_frame and .debug_frame. libdw decodes a row in about a
// microsecond, so callers keep the rule of each address that they ask for.
#pragma once
#include "symbols/binary.h"
#include "symbols/unwind/frame_rule.h"

typedef struct UnwindRules UnwindRules;

// Returns null for an instruction set that cannot be unwound. The binary must outlive the result.
UnwindRules *unwind_rules_open(Binary *binary);
void unwind_rules_close(UnwindRules *rules);

// For a caller, `address` lies within its call. Code that has no unwind data gets a guess. Equal
// rules are shared, and last until `rules` is closed.
const FrameRule *unwind_rules_find(UnwindRules *rules, uint64_t address);

// The rule of code that keeps a frame pointer.
const FrameRule *unwind_rule_guess(Arena *arena, const Machine *machine);

// The rule of code that has left the stack as its call did.
void unwind_rule_make_frameless(FrameRule *rule, const Machine *machine);
