#include "wasm/exports.h"

#include "base/memory.h"
#include "wasm/unpack_code.h"
#include "wasm/unpack_tables.h"

#include <string.h>

static const Base *unpack_base(Cursor *cursor) {
  Str title = cursor_text(cursor);
  size_t count = (size_t)cursor_integer(cursor);
  if (!title.size)
    return NULL;
  int64_t *calls = count ? memory_new(count, sizeof *calls) : NULL;
  for (size_t id = 0; id < count; id++)
    calls[id] = (int64_t)cursor_integer(cursor);
  Base *base = memory_new(1, sizeof *base);
  *base = (Base){title, calls};
  return base;
}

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
  host->base = unpack_base(&cursor);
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
