#include "query/finding_text.h"

#include "analysis/findings/own_place.h"
#include "query/derived.h"

#include <math.h>

Findings finding_list(Arena *arena, const Graph *graph) {
  AUTO_VEC Measures measures = derived_measures(arena, graph->profile, graph->total, NULL);
  return measures.count ? findings_find(arena, graph, derived_usual(&measures)) : (Findings){0};
}

Str finding_place(Arena *arena, const Profile *profile, const Finding *finding) {
  return own_place_text(arena, profile, &finding->place);
}

Str finding_headline(Arena *arena, const Profile *profile, const Finding *finding) {
  Str place = finding_place(arena, profile, finding);
  const char *preposition = finding->place.line ? " at " : " in ";
  return str_format(arena, "%s%s%s: %s%.0f%% of all %.*s", finding->title,
                    place.size ? preposition : "", place.data, finding->is_estimate ? "about " : "",
                    100 * finding->share, STR_ARGS(finding->whole));
}

void finding_write(Json *json, const Profile *profile, const Finding *finding) {
  enum { SHARE_DECIMALS = 4, SHARE_STEPS = 10000 };
  AUTO_ARENA Arena arena = {0};
  Str text = str_format(&arena, "%s. %s %s", finding_headline(&arena, profile, finding).data,
                        finding->evidence.data, finding->remedy.data);
  json_string(json_key(json, "kind"), str_from(finding->kind));
  json_string(json_key(json, "text"), text);
  json_string(json_key(json, "function"), profile_string(profile, finding->place.function));
  json_string(json_key(json, "file"), profile_string(profile, finding->place.file));
  json_integer(json_key(json, "line"), finding->place.line);
  json_string(json_key(json, "title"), str_from(finding->title));
  json_string(json_key(json, "evidence"), finding->evidence);
  json_string(json_key(json, "remedy"), finding->remedy);
  json_decimal(json_key(json, "share"), llround(finding->share * SHARE_STEPS), SHARE_DECIMALS);
  json_string(json_key(json, "share_of"), finding->whole);
  json_bool(json_key(json, "estimated"), finding->is_estimate);
}

void finding_write_all(Json *json, const Profile *profile, const Findings *findings) {
  json_begin_array(json_key(json, "findings"));
  for (size_t i = 0; i < findings->count; i++) {
    json_begin_object(json);
    finding_write(json, profile, &findings->items[i]);
    json_end_object(json);
  }
  json_end_array(json);
}
