// The dumps of a run whose files were joined in any order, as a shell's pattern gives them.
#pragma once
#include "model/profile.h"

// Orders the parts by process and dump, if any process was split.
void merge_order_dumps(Profile *profile);
