// The costliest part of the call graph in the first event, for Graphviz.
#pragma once
#include "base/error.h"
#include "formats/losses.h"

#include <stdio.h>

bool dot_write(const Profile *profile, FILE *stream, Error *error);

// What is too small to be drawn, if anything is.
Contents dot_cannot_hold(const Profile *profile);
