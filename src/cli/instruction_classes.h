// Other tools' files, and those of earlier releases, do not say which instructions are vector ones.
#pragma once
#include "cli/reading.h"

// Takes the classes from the machine code, where that is at hand, and says nothing where it is not.
// `profile` is the reading's own or that of its view.
void instruction_classes_complete(Reading *reading, Profile *profile);
