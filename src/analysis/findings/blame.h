// Follows cost up through foreign callers to the user's own lines. A foreign function with
// several callers passes it on in proportion to what their calls cost, which is an estimate.
#pragma once
#include "analysis/findings/rule.h"

typedef struct {
  OwnPlace place;
  double share, count;
  bool is_estimate;
} Blame;

typedef struct {
  Blame *items; // The greatest share first.
  size_t count;
} Blames;

typedef struct Ledger Ledger;

Ledger *ledger_new(Inquiry *inquiry);

// `count` is of anything, such as calls, and is divided as the share is.
void ledger_add(Ledger *ledger, LocationId location, double share, double count);

// Ends the ledger. What reaches none of the user's lines is left out.
Blames ledger_settle(Ledger *ledger);

// The lines that lead to one location, each with its fraction of 1 as share and count.
Blames blame_location(Inquiry *inquiry, LocationId location);

// The sum of those that are on one line.
Blame blames_at(Blames blames, const OwnPlace *place);
