// Builds the programs in tests/symbols, and asks binutils and our own code about them.
#pragma once
#include "shell.h"
#include "symbols/binary.h"

#include <glib.h>

#define TWO_UNITS "$SRC/first_unit.c $SRC/second_unit.c"

// Moves into a new folder, which is removed at exit, and sets $SRC to tests/symbols.
void binaries_set_up(void);

// Skips the test unless `program` is installed.
bool binaries_need(const char *program);

// The address that nm gives the first symbol of that name.
uint64_t binaries_symbol(const char *path, const char *name);

Binary *binaries_open(const char *path);

// Returns an empty range for code that has no owner.
CodeRange binaries_range_at(Binary *binary, uint64_t address);

// Returns a profile whose only object, 1, is at `path`.
Profile *binaries_new_profile(const char *path);

// Symbolizes every function, with a location at each `step` bytes of it.
Profile *binaries_profile_of(Binary *binary, const char *path, size_t step);
Profile *binaries_profile(const char *path);

const char *binaries_text(const Profile *profile, StringId id);

// Both fail the test if there is none.
const Function *binaries_function(const Profile *profile, const char *name);
const Inline *binaries_inline(const Profile *profile, const char *name);

bool binaries_warns(const Profile *profile, const char *part);
