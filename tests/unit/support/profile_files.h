// Profiles to and from files, in a scratch folder that goes when the test program ends.
#pragma once
#include "formats/formats.h"

#include <glib.h>

char *profile_files_path(const char *name);

// Reads `content` as a file named "input". Null, with an error, if it is refused.
Profile *profile_files_try(Str content, Error *error);

// These fail the test if the content is refused, or is not refused with `cause` in the error.
Profile *profile_files_read(Str content);
void profile_files_assert_refused(Str content, const char *cause);

GString *profile_files_write(const Profile *profile, const char *format);

static inline Str profile_files_str(const GString *text) {
  return (Str){text->str, text->len};
}

void profile_files_assert_contains(const char *text, const char *part);
