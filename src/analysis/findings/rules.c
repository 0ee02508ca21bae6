// Where two rules find one cause, the earlier one tells it. So the more particular come first.
#include "analysis/findings/inquiry.h"
#include "base/memory.h"

extern const Rule EXCEPTIONS_RULE;
extern const Rule ALLOCATION_RULE;

const Rule *const RULES[] = {
    &EXCEPTIONS_RULE,
    &ALLOCATION_RULE,
};

const size_t RULE_COUNT = COUNT_OF(RULES);
