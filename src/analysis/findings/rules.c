// Where two rules find one cause, the earlier one tells it. So the more particular come first.
#include "analysis/findings/inquiry.h"
#include "base/memory.h"

extern const Rule BINDING_LOOP_RULE;
extern const Rule BUSY_BINDING_RULE;
extern const Rule HITCH_RULE;
extern const Rule IMBALANCE_RULE;
extern const Rule MPI_WAIT_RULE;
extern const Rule LINEAR_SEARCH_RULE;
extern const Rule GROWING_RESCAN_RULE;
extern const Rule SHRINKING_RESCAN_RULE;
extern const Rule MEASURING_CONDITION_RULE;
extern const Rule TINY_READS_RULE;
extern const Rule TINY_WRITES_RULE;
extern const Rule EXCEPTIONS_RULE;
extern const Rule REGROWTH_RULE;
extern const Rule COPYING_RULE;
extern const Rule ALLOCATION_RULE;
extern const Rule SCATTERED_ACCESS_RULE;
extern const Rule BRANCH_RULE;
extern const Rule DIVISION_RULE;
extern const Rule SCALAR_FLOAT_RULE;
extern const Rule UNOPTIMISED_RULE;
extern const Rule DYNAMIC_LINKING_RULE;
extern const Rule CONTENTION_RULE;
extern const Rule SLEEPING_RULE;
extern const Rule IO_WAIT_RULE;
extern const Rule IDLE_CORES_RULE;
extern const Rule OVERSUBSCRIPTION_RULE;
extern const Rule REALLOCATION_RULE;
extern const Rule ONLY_GROWS_RULE;
extern const Rule SHORT_LIVED_RULE;

const Rule *const RULES[] = {
    &BINDING_LOOP_RULE,     &BUSY_BINDING_RULE,     &HITCH_RULE,
    &IMBALANCE_RULE,        &MPI_WAIT_RULE,         &LINEAR_SEARCH_RULE,
    &GROWING_RESCAN_RULE,   &SHRINKING_RESCAN_RULE, &MEASURING_CONDITION_RULE,
    &TINY_READS_RULE,       &TINY_WRITES_RULE,      &EXCEPTIONS_RULE,
    &REGROWTH_RULE,         &COPYING_RULE,          &ALLOCATION_RULE,
    &SCATTERED_ACCESS_RULE, &BRANCH_RULE,           &DIVISION_RULE,
    &SCALAR_FLOAT_RULE,     &UNOPTIMISED_RULE,      &DYNAMIC_LINKING_RULE,
    &CONTENTION_RULE,       &SLEEPING_RULE,         &IO_WAIT_RULE,
    &IDLE_CORES_RULE,       &OVERSUBSCRIPTION_RULE, &REALLOCATION_RULE,
    &ONLY_GROWS_RULE,       &SHORT_LIVED_RULE,
};

const size_t RULE_COUNT = COUNT_OF(RULES);
