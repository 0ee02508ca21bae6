// The one-file report: the viewer's page, the analysis as WebAssembly, and a pack.
#pragma once
#include "query/diff/joined.h"
#include "serve/pack.h"

#include <stdio.h>

// Fails for a profile that is too large for a browser.
bool html_can_hold(const Profile *profile, Error *error);

// `code` is from pack_code(), and `base` is null unless the profile is joined. A failure is left
// in the stream.
void html_write(const Profile *profile, Str title, const Base *base, const Pack *code,
                FILE *stream);
