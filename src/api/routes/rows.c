// The flat profile, and the groups that it can be narrowed to.
#include "api/routes/routes.h"
#include "api/table.h"
#include "query/names.h"

static Str or_else(Str text, Str otherwise) {
  return text.size ? text : otherwise;
}

static bool is_within(const Query *query, const char *argument, Str group) {
  const char *wanted = arguments_text(query->arguments, argument);
  return !wanted || str_equal(str_from(wanted), group);
}

static bool is_in_groups(const Query *query, const Row *row) {
  return is_within(query, "object", or_else(row->object, NAME_UNKNOWN)) &&
         is_within(query, "file", or_else(row->file, NAME_UNKNOWN)) &&
         (!arguments_text(query->arguments, "class") ||
          is_within(query, "class", or_else(name_class(row->name), NAME_NO_CLASS)));
}

bool route_rows(Query *query) {
  size_t by = BY_FUNCTION;
  return arguments_choice(query->arguments, "by", BREAKDOWN_NAMES, BREAKDOWN_COUNT, &by,
                          query->error) &&
         table_reply(query, (TableRequest){lens_rows(query->lens, (Breakdown)by),
                                           &query->lens->orderings[by], .is_wanted = is_in_groups});
}
