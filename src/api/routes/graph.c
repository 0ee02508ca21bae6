// The call graph around the selection.
#include "analysis/neighbourhood.h"
#include "api/anchor.h"
#include "api/reply.h"
#include "api/routes/routes.h"

// Beyond these a graph is slow to lay out, and no longer read.
enum { MOST_NODES = 60, MOST_CROSS_ARROWS = 30, USUAL_DEPTH = 2, PERCENT = 100 };

static bool read_request(const Query *query, NeighbourhoodRequest *request) {
  const Arguments *arguments = query->arguments;
  *request = (NeighbourhoodRequest){
      .measure = query->sizing,
      .depths = {USUAL_DEPTH, USUAL_DEPTH},
      .least_node = 1,
      .least_arrow = 1,
      .most_nodes = MOST_NODES,
      .most_cross_arrows = MOST_CROSS_ARROWS,
  };
  if (!arguments_count(arguments, "caller_depth", &request->depths[TO_CALLERS], query->error) ||
      !arguments_count(arguments, "callee_depth", &request->depths[TO_CALLEES], query->error) ||
      !arguments_percent(arguments, "least_node", &request->least_node, query->error) ||
      !arguments_percent(arguments, "least_edge", &request->least_arrow, query->error))
    return false;
  request->least_node /= PERCENT;
  request->least_arrow /= PERCENT;
  return true;
}

static void write_node(const Query *query, const Flow *flow, const Neighbour *node) {
  Row row = node->reached ? anchor_row(query, node->reached) : query->subject->row;
  json_begin_object(query->json);
  reply_row(query, &row);
  if (node->reached) {
    reply_text(query, "side", node->side == TO_CALLERS ? STR("caller") : STR("callee"));
    reply_cost(query, "overall", graph_inclusive(query->graph, row.function),
               query->graph->estimates[row.function] & ESTIMATE_INCLUSIVE);
  }
  if (!row.inlined && flow->functions[row.function].calls_to_itself)
    reply_count(query, "calls_to_itself", flow->functions[row.function].calls_to_itself);
  json_end_object(query->json);
}

static void write_edge(const Query *query, const Arrow *arrow) {
  Json *json = query->json;
  json_begin_object(json);
  json_integer(json_key(json, "caller"), arrow->caller);
  json_integer(json_key(json, "callee"), arrow->callee);
  if (arrow->cost)
    reply_cost(query, "cost", arrow->cost, arrow->is_estimate);
  if (arrow->link->calls && query->graph->profile->flags & PROFILE_HAS_CALL_COUNTS)
    reply_count(query, "calls", arrow->link->calls);
  reply_flag(query, "recursive", !arrow->cost || arrow->link->flags & CALL_REENTERS);
  json_end_object(json);
}

bool route_graph(Query *query) {
  NeighbourhoodRequest request;
  if (!read_request(query, &request))
    return false;
  const Flow *flow = lens_flow(query->lens);
  Neighbourhood found = neighbourhood_find(query->arena, flow, anchor_of_subject(query), &request);
  Json *json = query->json;
  json_begin_array(json_key(json, "nodes"));
  for (size_t i = 0; i < found.node_count; i++)
    write_node(query, flow, &found.nodes[i]);
  json_end_array(json);
  json_begin_array(json_key(json, "edges"));
  for (size_t i = 0; i < found.arrow_count; i++)
    write_edge(query, &found.arrows[i]);
  json_end_array(json);
  json_integer(json_key(json, "nodes_left_out"), (int64_t)found.nodes_left_out);
  json_integer(json_key(json, "edges_left_out"), (int64_t)found.arrows_left_out);
  return true;
}
