// Questions that take one pass over a table of the profile.
#pragma once
#include "model/profile.h"

// Null unless the profile holds that file's text.
const Source *profile_find_source(const Profile *profile, StringId file);

size_t profile_count_processes(const Profile *profile);
