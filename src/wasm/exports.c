#include "wasm/exports.h"

#include "base/memory.h"
#include "wasm/unpack_code.h"
#include "wasm/unpack_tables.h"

#include <string.h>

Session *report_open(const char *pack, size_t size) {
  Cursor cursor = cursor_of((Str){pack, size});
  Host *host = memory_new(1, sizeof *host);
  host->title = cursor_text(&cursor);
  const Profile *profile = unpack_tables(&cursor);
  host->source = memory_new(1, sizeof *host->source);
  host->source->profile = profile;
  host->decode = packed_code_decode;
  Cursor code = cursor_of(cursor_text(&cursor));
  host->decoder_context = unpack_code(&code, profile->functions.count);
  View *notes = memory_new(1, sizeof *notes);
  *notes = view_of(profile);
  host->notes = notes;
  return session_new(profile, host);
}

static const char *after(const char *text) {
  return text + strlen(text) + 1;
}

char *report_answer(Session *session, const char *request, size_t size) {
  AUTO_VEC Arguments arguments = {0};
  for (const char *name = after(request); name < request + size; name = after(after(name)))
    VEC_PUSH(&arguments, (Argument){name, after(name)});
  return session_answer(session, request, &arguments).json;
}
