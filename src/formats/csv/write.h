// A table of functions for spreadsheets, as in RFC 4180. No name can become a formula.
#pragma once
#include "base/error.h"
#include "model/profile.h"

#include <stdio.h>

bool csv_write(const Profile *profile, FILE *stream, Error *error);
