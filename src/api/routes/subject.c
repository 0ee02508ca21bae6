// The selection itself, with its cost in every event.
#include "api/reply.h"
#include "api/routes/routes.h"

// Returns why the subject has no cost under this lens, or nothing if it has.
static Str explain_absence(const Query *query) {
  const Row *row = &query->subject->row;
  const View *view = query->graph->view;
  if (row->inlined ? !values_are_zero(row->inclusive, query->graph->width)
                   : graph_has(query->graph, row->function))
    return STR("");
  bool lacks_time = view->range_text.size;
  if (view->unhidden &&
      (row->inlined ? !view->lacks_threads && !lacks_time : view->hidden_functions[row->function]))
    return STR("hidden");
  if (lacks_time)
    return STR("other_times");
  return view->lacks_threads ? STR("other_threads") : STR("no_cost");
}

static void write_events(const Query *query) {
  const Row *row = &query->subject->row;
  Json *json = query->json;
  json_begin_array(json_key(json, "events"));
  VEC_EACH (measure, &query->measures) {
    json_begin_object(json);
    json_string(json_key(json, "name"), measure->name);
    json_key(json, "self");
    reply_figure(query, measure, row->self, row->estimates & ESTIMATE_SELF);
    json_key(json, "inclusive");
    reply_figure(query, measure, row->inclusive, row->estimates & ESTIMATE_INCLUSIVE);
    json_end_object(json);
  }
  json_end_array(json);
}

bool route_subject(Query *query) {
  query->whole = query->graph->total;
  reply_row(query, &query->subject->row);
  reply_text(query, "absent", explain_absence(query));
  write_events(query);
  return true;
}
