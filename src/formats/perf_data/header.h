// The header of a perf.data file, and the sections that it points to. Linux describes the format
// in tools/perf/Documentation/perf.data-file-format.txt.
#pragma once
#include "formats/perf_data/recording.h"
#include "formats/perf_data/stream.h"

// Fills `recording`, and sets `stream`, which starts zeroed, to the records.
bool perf_data_header_read(Input *input, Recording *recording, RecordStream *stream, Error *error);
