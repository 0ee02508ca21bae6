// What `quern report` was asked for, and the printing of it. Both forms stop the progress.
#pragma once
#include "cli/report_tree.h"
#include "query/breakdown.h"

enum { ROWS_ON_A_TERMINAL = 20 };

// What --by can name that is no Breakdown, since it does not divide an event into rows.
typedef enum { OF_COSTS, OF_LOCKS, OF_FRAMES, OF_RANKS } Subject;

// The callers or the callees of a function.
typedef struct {
  const char *name; // Null unless they were asked for.
  RowList subjects;
  Page page;
} Relatives;

typedef struct {
  Reading *reading;
  const Graph *graph;
  Breakdown breakdown;
  Paging paging;
  Relatives callers, callees;
  bool wants_findings;
  Subject subject;
  int64_t budget_ns;
  bool has_tree;
  TreeChoice tree_choice;
  CallPaths tree;
} Report;

void report_output_json(const Report *report);
void report_output_text(const Report *report);
