// Callgrind's --separate-callers: a function for each chain of callers, named "f'caller'its
// caller".
#pragma once
#include "model/profile.h"

// Replaces the costs, calls and jumps by what the stacks say, which is nothing of lines.
void contexts_separate(Profile *profile, int64_t callers);
