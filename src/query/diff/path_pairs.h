// Pairs the source files, and the programs and libraries, of two builds that lie in other folders.
#pragma once
#include "model/profile.h"
#include "query/diff/unique.h"

// The items are string ids.
Partners path_pairs_of_files(Arena *arena, const Profile *const profiles[SIDE_COUNT]);

// The items are object ids.
Partners path_pairs_of_objects(Arena *arena, const Profile *const profiles[SIDE_COUNT]);
