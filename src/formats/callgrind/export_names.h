// Names as a Callgrind export writes them: compressed, safe on one line, and
// distinct where other programs would take two things for one.
#pragma once
#include "formats/callgrind/style.h"
#include "model/profile.h"

#include <stdio.h>

typedef struct {
  const Profile *profile;
  CallgrindStyle style;
  FILE *stream;
  Str *event_names, *function_names;
  bool *object_is_defined, *file_is_defined, *function_is_defined;
  Arena arena;
} ExportNames;

void export_names_init(ExportNames *names, const Profile *profile, CallgrindStyle style,
                       FILE *stream);
void export_names_free(ExportNames *names);

// `text` with each control character as a space, and no space at either end.
Str export_names_clean(ExportNames *names, Str text);

// The same, but "???" for none.
Str export_name(ExportNames *names, StringId name);

// Each writes a line such as "fn=(7) main" the first time, and "fn=(7)" later.
void export_object(ExportNames *names, const char *key, ObjectId object);
void export_file(ExportNames *names, const char *key, StringId file);
void export_function(ExportNames *names, const char *key, FunctionId function);
