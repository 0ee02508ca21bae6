// The routes, each in the file of its name or its group's. session.c has the table.
#pragma once
#include "api/query.h"

Route route_profile;
Route route_subject;
Route route_rows;
Route route_callers, route_callees;
Route route_all_callers, route_all_callees;
Route route_graph;
Route route_tree;
Route route_tree_rows;
Route route_source, route_sources;
Route route_code;
Route route_loops;
Route route_growth;
Route route_findings;
Route route_heap, route_held, route_blocks;
Route route_timeline, route_activity;
Route route_locks, route_frames, route_ranks;
