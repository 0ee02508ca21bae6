// How the costliest functions grow with the size of the input.
#include "api/reply.h"
#include "api/routes/routes.h"
#include "query/scaling.h"

#include <math.h>

enum { COSTLIEST_SHOWN = 5, PROJECTED_POINTS = 12 };

// As far as twice the crossover, in equal steps of the logarithm.
static void write_projection(const Query *query, const Scaling *scaling, const Scaled *scaled) {
  const double greatest = 0x1p62;
  double largest = (double)scaling->sizes[scaling->size_count - 1];
  json_begin_array(json_key(query->json, "projected"));
  for (int i = 1; scaling->crossover > largest && i <= PROJECTED_POINTS; i++) {
    double size = largest * pow(2 * scaling->crossover / largest, (double)i / PROJECTED_POINTS);
    double cost = growth_project(&scaled->growth, scaled->series, size);
    if (!(fabs(cost) < greatest && size < greatest))
      break;
    json_begin_array(query->json);
    json_integer(query->json, llround(size));
    json_integer(query->json, llround(cost));
    json_end_array(query->json);
  }
  json_end_array(query->json);
}

bool route_growth(Query *query) {
  Scaling scaling = scaling_find(query->arena, query->graph, query->shown[0]);
  if (scaling.size_count < FEWEST_SIZES)
    return error_set(query->error,
                     "growth needs %d sizes, as 'quern scale' records them, and %zu are chosen",
                     FEWEST_SIZES, scaling.size_count);
  Json *json = query->json;
  scaling_write_outline(json, query->graph->profile, &scaling);
  json_begin_array(json_key(json, "functions"));
  for (size_t i = 0; i < scaling.function_count; i++) {
    const Scaled *scaled = &scaling.functions[i];
    if (i >= COSTLIEST_SHOWN && scaled != scaling.dominant &&
        !subject_holds(query->subject, &scaled->row))
      continue;
    json_begin_object(json);
    reply_name(query, &scaled->row);
    reply_flag(query, "dominant", scaled == scaling.dominant);
    scaling_write_growth(json, &scaling, scaled);
    write_projection(query, &scaling, scaled);
    json_end_object(json);
  }
  json_end_array(json);
  return true;
}
