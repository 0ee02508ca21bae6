#include "serve/html.h"

#include "formats/gzip.h"
#include "model/schema.h"
#include "serve/page.h"

#include <assert.h>
#include <glib.h>

enum {
  MEBIBYTE = 1 << 20,
  // WebAssembly addresses 4 GiB, and the analysis needs room beside the tables.
  TABLES_LIMIT_MIB = 1024,
  PIECE_BYTES = 3 << 18, // A multiple of three, so that no piece but the last is padded.
};

bool html_can_hold(const Profile *profile, Error *error) {
  size_t size = 0;
  for (const Table *table = TABLES; table < TABLES + TABLE_COUNT; table++) {
    const Values *values = table_values(table, profile);
    size += table_rows(table, profile).count * table->row_size;
    size += values ? values->count * sizeof(int64_t) : 0;
  }
  VEC_EACH (source, &profile->sources)
    size += source->text.size;
  return size / MEBIBYTE < TABLES_LIMIT_MIB ||
         error_set(error,
                   "the profile takes %zu MiB of memory, and a page can hold %d; use 'quern view', "
                   "or keep less of it with --process or --thread",
                   size / MEBIBYTE, TABLES_LIMIT_MIB);
}

// Base64 has no "<", so nothing in a profile can end the element. Pieces keep each text far
// below the longest string that a browser can make.
static void write_data(FILE *stream, const char *name, Str bytes) {
  AUTO_ARENA Arena arena = {0};
  Str gzip = gzip_compress(&arena, bytes);
  for (size_t start = 0; start < gzip.size; start += PIECE_BYTES) {
    g_autofree char *text =
        g_base64_encode((const guchar *)gzip.data + start, MIN(gzip.size - start, PIECE_BYTES));
    fprintf(stream, "<script type=\"text/plain\" data-%s>%s</script>\n", name, text);
  }
}

static void pack_base(Pack *pack, const Base *base, size_t function_count) {
  pack_text(pack, base ? base->title : STR(""));
  size_t count = base && base->calls ? function_count : 0;
  pack_integer(pack, count);
  for (size_t id = 0; id < count; id++)
    pack_integer(pack, (uint64_t)base->calls[id]);
}

void html_write(const Profile *profile, Str title, const Base *base, const Pack *code,
                FILE *stream) {
  AUTO_VEC Pack pack = {0};
  Profile carried = *profile;
  carried.code.count = 0; // The page cannot decode it.
  pack_text(&pack, title);
  pack_tables(&pack, &carried);
  pack_text(&pack, pack_bytes(code));
  pack_base(&pack, base, profile->functions.count);

  Str page = page_text();
  // The page's script stands between the two, and starts work before the profile has been parsed.
  const char *body = g_strstr_len(page.data, (gssize)page.size, "<noscript>");
  const char *end = g_strrstr_len(page.data, (gssize)page.size, "</body>");
  assert(body && end);
  fwrite(page.data, 1, (size_t)(body - page.data), stream);
  write_data(stream, "analysis", page_analysis());
  fwrite(body, 1, (size_t)(end - body), stream);
  write_data(stream, "profile", pack_bytes(&pack));
  fwrite(end, 1, (size_t)(page.data + page.size - end), stream);
}
