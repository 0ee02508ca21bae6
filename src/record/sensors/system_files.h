// The files of /sys and /proc that sensors are read from. QUERN_SYSTEM_ROOT names another tree.
#pragma once
#include "base/str.h"

#include <glib.h>

// Such as "/sys/class/drm", within that tree. The results of these functions are in the arena.
const char *system_path(Arena *arena, const char *path);

// Each takes a file within a folder. The text is trimmed, and empty if it cannot be read.
const char *system_text(Arena *arena, const char *folder, const char *name);
const char *system_link_name(Arena *arena, const char *folder, const char *name);

// NAN if it cannot be read, as for a sensor that is asleep or absent.
double system_number(const char *folder, const char *name);

// The paths of the entries whose names match a pattern, in their natural order. They end with a
// null.
char **system_list(Arena *arena, const char *folder, const char *pattern);
