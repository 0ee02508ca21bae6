// A flame graph of the first event, as an SVG file that needs nothing else.
#pragma once
#include "base/error.h"
#include "formats/losses.h"

#include <stdio.h>

bool svg_write(const Profile *profile, FILE *stream, Error *error);

// What is too small or too deep to be drawn, if anything is.
Contents svg_cannot_hold(const Profile *profile);
