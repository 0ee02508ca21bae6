// The findings for the chosen time and threads, whatever is hidden or selected.
#include "api/reply.h"
#include "api/routes/routes.h"
#include "query/finding_text.h"

bool route_findings(Query *query) {
  // Rules look at single instructions, which a lens has added up.
  AUTO_VIEW View view = view_of(query->whole_profile->view.outline->detail);
  if (!lens_filter(&view, query->arguments, query->error))
    return false;
  AUTO_GRAPH Graph graph = graph_new(&view);
  const Profile *profile = graph.profile;
  Findings findings = query->host->base ? (Findings){0} : finding_list(query->arena, &graph);

  Json *json = query->json;
  json_begin_array(json_key(json, "findings"));
  for (const Finding *finding = findings.items; finding < findings.items + findings.count;
       finding++) {
    const OwnPlace *place = &finding->place;
    Row subject = {.function = profile->locations.items[place->location].function,
                   .inlined = place->inlined};
    json_begin_object(json);
    finding_write(json, profile, finding);
    reply_text(query, "place", finding_place(query->arena, profile, finding));
    if (place->function)
      reply_text(query, "key", str_from(subject_key(&subject).text));
    reply_text(query, "percent",
               str_format(query->arena, "%s%.0f%%", finding->is_estimate ? "~" : "",
                          100 * finding->share));
    json_end_object(json);
  }
  json_end_array(json);
  return true;
}
