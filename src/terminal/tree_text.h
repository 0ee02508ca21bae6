// A tree of call paths, for `quern report --tree`.
#pragma once
#include "query/call_paths.h"
#include "terminal/figures.h"

void tree_print(Figures *figures, const CallPaths *paths);
