// Finds where threads that present were waiting for events, by the functions that they waited in.
#pragma once
#include "model/profile.h"

// See idle_frames_trim().
void idleness_trim_frames(Profile *profile);
