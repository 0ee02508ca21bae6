// What users do with a profile: commands, the viewer's requests, and exports.
#pragma once
#include "model/profile.h"

size_t uses_count(void);

// `profile` was read from `path`.
void uses_run(size_t use, const Profile *profile, const char *path);
