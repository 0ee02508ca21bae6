// Turns the moments of each scan into series of phases: one for its loop, and one for each call
// that led to it.
#pragma once
#include "record/count/addresses.h"
#include "record/count/tally_evidence.h"

void phases_write(const TallyEvidence *evidence, const Addresses *addresses, Profile *profile);
