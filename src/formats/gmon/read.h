// Reads gmon.out, which a program built with -pg writes, and gprof's gmon.sum.
#pragma once
#include "formats/gmon/records.h"

// Calls get their cost only from gmon_finish().
bool gmon_read(Input *input, Profile *profile, Error *error);

// Makes one run of all files, and estimates the cost of each call.
bool gmon_finish(Profile *profile, Error *error);
