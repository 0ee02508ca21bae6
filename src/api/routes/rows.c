// The flat profile, and the groups that it can be narrowed to.
#include "api/reply.h"
#include "api/routes/routes.h"
#include "api/table.h"
#include "query/loop_rows.h"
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

static bool is_narrowed(const Query *query) {
  return arguments_text(query->arguments, "search") || arguments_text(query->arguments, "object") ||
         arguments_text(query->arguments, "file") || arguments_text(query->arguments, "class");
}

// Finding every loop of a large program takes a second, and few people scroll that far.
static RowList find_leading_loops(const Query *query) {
  enum { ROWS_AHEAD = 50 };
  const char *sort = arguments_text(query->arguments, "sort") ?: "self";
  Costliest wanted = {.measure = query->ranking, .is_inclusive = !strcmp(sort, "inclusive")};
  size_t offset = 0, count = 0;
  Error left_to_table;
  if (query->lens->breakdowns[BY_LOOP].items || (!wanted.is_inclusive && strcmp(sort, "self")) ||
      arguments_flag(query->arguments, "reversed") || is_narrowed(query) ||
      !arguments_count(query->arguments, "offset", &offset, &left_to_table) ||
      !arguments_count(query->arguments, "count", &count, &left_to_table) || !count)
    return (RowList){0};
  wanted.more_than = offset + count + ROWS_AHEAD;
  return loop_rows_costliest(query->arena, lens_loops(query->lens), query->graph, wanted);
}

bool route_rows(Query *query) {
  size_t by = BY_FUNCTION;
  if (!arguments_choice(query->arguments, "by", BREAKDOWN_NAMES, BREAKDOWN_COUNT, &by,
                        query->error))
    return false;
  bool may_be_partial = by == BY_LOOP && arguments_flag(query->arguments, "partial");
  RowList leading = may_be_partial ? find_leading_loops(query) : (RowList){0};
  reply_flag(query, "is_partial", leading.count);
  if (leading.count)
    return table_reply(query, (TableRequest){.rows = leading});
  return table_reply(query, (TableRequest){lens_rows(query->lens, (Breakdown)by),
                                           &query->lens->orderings[by], .is_wanted = is_in_groups});
}
