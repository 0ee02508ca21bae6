#include "formats/csv/write.h"

#include "base/decimal.h"
#include "formats/picture.h"
#include "query/breakdown.h"

#include <string.h>

// A spreadsheet may trim the spaces before a formula, and takes an apostrophe to mean text.
static void write_text(Str text, const char *suffix, FILE *stream) {
  AUTO_ARENA Arena scratch = {0};
  const char *safe = picture_text(&scratch, text, SIZE_MAX).data;
  fputs(*safe && strchr("=+-@ ", *safe) ? "\"'" : "\"", stream);
  for (; *safe; safe++) {
    if (*safe == '"')
      putc_unlocked('"', stream);
    putc_unlocked(*safe, stream);
  }
  fprintf(stream, "%s\",", suffix);
}

static void write_header(const Profile *profile, FILE *stream) {
  fputs("name,full_name,file,line,object,calls,", stream);
  VEC_EACH (event, &profile->events) {
    write_text(profile_string(profile, event->name), " self", stream);
    write_text(profile_string(profile, event->name), " inclusive", stream);
  }
  fputs("estimated\r\n", stream);
}

static void write_row(const Profile *profile, const Row *row, FILE *stream) {
  static const char *const ESTIMATED[] = {
      [0] = "",
      [ESTIMATE_SELF] = "self",
      [ESTIMATE_INCLUSIVE] = "inclusive",
      [ESTIMATE_SELF | ESTIMATE_INCLUSIVE] = "self inclusive",
  };
  write_text(row->name, "", stream);
  write_text(row->full_name, "", stream);
  write_text(row->file, "", stream);
  fprintf(stream, "%s,", row->line ? decimal_plain(row->line, 0).text : "");
  write_text(row->object, "", stream);
  fprintf(stream, "%s,", row->calls == CALLS_UNKNOWN ? "" : decimal_plain(row->calls, 0).text);
  for (EventId event = 0; event < profile->events.count; event++) {
    uint32_t decimals = profile->events.items[event].decimals;
    fprintf(stream, "%s,%s,", decimal_plain(row->self[event], decimals).text,
            decimal_plain(row->inclusive[event], decimals).text);
  }
  fprintf(stream, "%s\r\n", ESTIMATED[row->estimates & (ESTIMATE_SELF | ESTIMATE_INCLUSIVE)]);
}

bool csv_write(const Profile *profile, FILE *stream, Error *error) {
  (void)error;
  AUTO_ARENA Arena arena = {0};
  View view = {.profile = *profile, .original = profile};
  AUTO_GRAPH Graph graph = graph_new(&view);
  Paging all = {.sort = SORT_SELF, .top = SIZE_MAX};
  RowList rows = rows_page(&arena, &graph, breakdown_rows(&arena, &graph, BY_FUNCTION), &all).rows;
  write_header(profile, stream);
  for (size_t i = 0; i < rows.count; i++)
    write_row(profile, &rows.items[i], stream);
  return true;
}
