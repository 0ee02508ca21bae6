// Writes a validated profile in the Callgrind format, as one part, because
// callgrind_annotate reads no more. Sources and machine code are left out.
#pragma once
#include "base/error.h"
#include "formats/callgrind/style.h"
#include "model/profile.h"

#include <stdio.h>

#define CALLGRIND_FIRST_LINES "# callgrind format\nversion: 1\ncreator: quern " QUERN_VERSION "\n"

bool callgrind_write(const Profile *profile, FILE *stream, Error *error);

// For a caller with a header of its own: writes from "positions:" to "totals:". Returns the
// first id that is left for a later part.
uint32_t callgrind_write_part(const Profile *profile, const CallgrindStyle *style, FILE *stream);
