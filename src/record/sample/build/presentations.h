// Turns what the agent noted of presentations into the frames of a finished profile.
#pragma once
#include "model/profile.h"
#include "preload/frames/protocol.h"

void presentations_add(Profile *profile, const FrameLog *log, bool had_agent);
