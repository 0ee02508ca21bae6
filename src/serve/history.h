// The saved baselines as one page, with a chart for each measure of each benchmark. It has no
// script.
#pragma once
#include "bench/shelf.h"

#include <stdio.h>

// A failure is left in the stream.
void history_write(const Baselines *baselines, FILE *stream);
