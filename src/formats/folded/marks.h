// The names and suffixes that have a meaning in folded stacks.
#pragma once
#include "base/str.h"

#define FOLDED_NO_STACK STR("[no stack]")
#define FOLDED_INLINED STR("_[i]")
#define FOLDED_IN_KERNEL STR("_[k]")
