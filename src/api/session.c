#include "api/session.h"

#include "api/routes/routes.h"
#include "api/sides.h"
#include "base/memory.h"
#include "query/derived.h"

#include <string.h>

static const struct {
  const char *name;
  Route *answer;
} ROUTES[] = {
    {"profile", route_profile},
    {"subject", route_subject},
    {"rows", route_rows},
    {"callers", route_callers},
    {"callees", route_callees},
    {"all_callers", route_all_callers},
    {"all_callees", route_all_callees},
    {"graph", route_graph},
    {"tree", route_tree},
    {"tree_rows", route_tree_rows},
    {"source", route_source},
    {"sources", route_sources},
    {"code", route_code},
    {"loops", route_loops},
    {"growth", route_growth},
    {"findings", route_findings},
    {"heap", route_heap},
    {"held", route_held},
    {"blocks", route_blocks},
    {"timeline", route_timeline},
    {"activity", route_activity},
    {"locks", route_locks},
    {"frames", route_frames},
    {"ranks", route_ranks},
};

struct Session {
  Outline outline;
  const Host *host;
  Lens *whole_profile;
  Lens *chosen;             // The latest other lens, or null.
  const Lens *subject_lens; // Null unless `subject` is good.
  Subject subject;          // Every view asks about the same one.
};

Session *session_new(const Profile *profile, const Host *host) {
  Session *session = memory_new(1, sizeof *session);
  Error error;
  *session = (Session){.outline = outline_new(profile), .host = host};
  session->whole_profile = lens_new(&session->outline, NULL, &(Arguments){0}, &error);
  return session;
}

void session_free(Session *session) {
  arena_free(&session->subject.arena);
  lens_free(session->chosen);
  lens_free(session->whole_profile);
  outline_free(&session->outline);
  free(session);
}

// Findings have a view of their own, and must not displace the lens that the other routes share.
static bool choose_lens(Session *session, Route *route, Query *query) {
  Str key = route == route_findings ? STR("") : lens_key(query->arena, query->arguments);
  if (key.size && !(session->chosen && str_equal(key, session->chosen->key))) {
    session->subject_lens = NULL;
    lens_free(session->chosen);
    session->chosen =
        lens_new(&session->outline, session->whole_profile, query->arguments, query->error);
    if (!session->chosen)
      return false;
  }
  query->whole_profile = session->whole_profile;
  query->lens = key.size ? session->chosen : session->whole_profile;
  query->graph = &query->lens->graph;
  return true;
}

static bool define_measures(Query *query) {
  char **formulas = arguments_list(query->arena, query->arguments, "formula");
  Profile measured = sides_first_half(query);
  query->measures =
      derived_measures(query->arena, &measured, query->whole_profile->graph.total, formulas);
  query->first_formula = query->measures.count;
  for (char **formula = formulas; formula && *formula; formula++)
    if (!formula_define(query->arena, str_from(*formula), query->whole_profile->graph.total,
                        &query->measures, query->error))
      return false;
  return true;
}

static bool show(Query *query, const char *name) {
  const Measure *measure = name ? formula_find(&query->measures, str_from(name)) : query->usual;
  if (!measure)
    return error_set(query->error, "no event is named '%s'", name);
  if (!query->shown_count && measure_is_ratio(measure))
    return error_set(query->error, "%s is a ratio, so it can only be the second event", name);
  query->shown[query->shown_count++] = measure;
  return true;
}

// A count of samples says less than the time that they stand for.
static const Measure *find_usual(const Query *query) {
  const Graph *graph = &query->whole_profile->graph;
  if (!graph->times.exist || !graph->sampling.exists || graph->sampling.samples)
    return derived_usual(&query->measures);
  EventId event = graph->total[graph->times.cpu] ? graph->times.cpu : graph->times.off_cpu;
  return &query->measures.items[event];
}

static bool choose_measures(Query *query) {
  const char *second = arguments_text(query->arguments, "second");
  if (!define_measures(query))
    return false;
  query->usual = find_usual(query);
  if (!show(query, arguments_text(query->arguments, "event")))
    return false;
  query->ranking = sides_change(query, query->shown[0]);
  query->sizing = sides_together(query, query->shown[0]);
  return !second || show(query, second);
}

static bool choose_subject(Session *session, Query *query) {
  SubjectKey usual;
  const char *key = arguments_text(query->arguments, "select");
  if (!key) {
    usual = subject_default(query->lens, query->ranking, query->host->base);
    key = usual.text;
  }
  if (session->subject_lens != query->lens ||
      strcmp(key, subject_key(&session->subject.row).text)) {
    session->subject_lens = NULL;
    arena_free(&session->subject.arena);
    if (!subject_find(query->graph, key, &session->subject))
      return error_set(query->error, "the profile has no function '%s'", key);
    session->subject_lens = query->lens;
  }
  query->subject = &session->subject;
  query->whole = arguments_flag(query->arguments, "relative") ? query->subject->row.inclusive
                                                              : query->graph->total;
  return true;
}

static Route *find_route(const char *name) {
  for (size_t i = 0; i < COUNT_OF(ROUTES); i++)
    if (!strcmp(name, ROUTES[i].name))
      return ROUTES[i].answer;
  return NULL;
}

static Json begin_answer(Answer *answer) {
  Json json = {.stream = open_memstream(&answer->json, &answer->size)};
  if (!json.stream)
    memory_exhausted();
  json_begin_object(&json);
  return json;
}

static void end_answer(Json *json) {
  json_end_object(json);
  if (fclose(json->stream) != 0)
    memory_exhausted();
}

static Answer refuse(AnswerStatus status, const Error *error) {
  Answer answer = {.status = status};
  Json json = begin_answer(&answer);
  json_string(json_key(&json, "error"), str_from(error->message));
  end_answer(&json);
  return answer;
}

Answer session_answer(Session *session, const char *name, const Arguments *arguments) {
  Error error;
  Route *route = find_route(name);
  if (!route) {
    error_set(&error, "there is no route '%s'", name);
    return refuse(ANSWER_NO_ROUTE, &error);
  }
  AUTO_ARENA Arena arena = {0};
  Answer answer = {.status = ANSWER_OK};
  Json json = begin_answer(&answer);
  Query query = {arguments, session->host, .json = &json, .arena = &arena, .error = &error};
  bool is_answered = choose_lens(session, route, &query) && choose_measures(&query) &&
                     choose_subject(session, &query) && route(&query);
  end_answer(&json);
  VEC_FREE(&query.measures);
  if (is_answered)
    return answer;
  free(answer.json);
  return refuse(ANSWER_BAD_REQUEST, &error);
}
