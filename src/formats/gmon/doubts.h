// Signs that a program which fits a gmon.out file is still not the build that wrote it. They only
// warn, since copying a file or switching stacks by hand can cause them too.
#pragma once
#include "formats/gmon/records.h"
#include "symbols/binary.h"

void gmon_warn_of_doubts(const Input *input, Binary *program, const GmonCounts *arcs,
                         Profile *profile);
