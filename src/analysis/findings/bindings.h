// For the rules about QML: which functions are bindings.
#pragma once
#include "analysis/findings/rule.h"

// By function. Qt 6 reports some bindings by their JavaScript alone, and that then stands for them.
const bool *bindings_mark(Inquiry *inquiry);

// By function: where it is defined, for a suspicion.
const LocationId *bindings_locate(Inquiry *inquiry);
