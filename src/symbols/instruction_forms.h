// Notes how the much-run instructions of the user's own objects use memory and registers, since
// findings need that and the analysis knows no instruction set.
#pragma once
#include "model/profile.h"

// Fills `forms` from the profile's machine code. Its first event must count instructions.
void instruction_forms_add(Profile *profile);
