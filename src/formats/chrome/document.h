// Finds the events, samples and stack frames in a trace's JSON.
#pragma once
#include "formats/chrome/sampled.h"
#include "formats/input.h"

// An error names the file and the position.
bool document_read(Input *input, Sampled *sampled, Error *error);
