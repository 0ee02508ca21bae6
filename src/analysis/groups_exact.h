// The inclusive costs of groups, from stacks instead of the graph.
#pragma once
#include "analysis/groups.h"

// Replaces the figures that are estimates, if the profile has whole stacks.
void groups_settle_by_stacks(GroupCosts costs, const Graph *graph, FunctionList within,
                             Classify *classify, void *context);
