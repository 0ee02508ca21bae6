// The executable that wrote a gmon.out file. The file does not name it, nor has it a build id.
#pragma once
#include "formats/gmon/records.h"
#include "symbols/binary.h"

// Opens --exe, or else a.out in the working folder or beside the input.
Binary *gmon_program_open(const Input *input, Error *error);

// glibc rounds a return address down to a multiple of this many bytes.
size_t gmon_program_slot_size(const Binary *program);

// Sets an error that says that the input is not of this program, and why. Returns false.
bool gmon_program_refuse(const Input *input, const Binary *program, const char *reason,
                         Error *error);

// Makes the addresses those of the file, and checks that this program could have written them.
bool gmon_program_fit(const Input *input, Binary *program, GmonRecords *records, Error *error);
