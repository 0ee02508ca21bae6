// How many bytes a call hands to OpenGL.
#pragma once
#include "preload/frames/hooks.h"

int64_t uploads_size(const Hook *hook, const Word *arguments);
