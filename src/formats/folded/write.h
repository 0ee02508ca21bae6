// Folded stacks, as flame graph tools read them: "main;parse;lex 42". The costs are the first
// event's, and add up to its total. A profile without stacks gives the call graph's estimate.
#pragma once
#include "base/error.h"
#include "model/profile.h"

#include <stdio.h>

bool folded_write(const Profile *profile, FILE *stream, Error *error);
