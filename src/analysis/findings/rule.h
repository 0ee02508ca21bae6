// A rule is one file in rules/ that defines a Rule, and a row in rules.c. It looks through the
// hot functions and reports where it sees its fault, be that in a library. The rest is done for
// it: finding the user's line, keeping silent about little, and telling each cause once.
#pragma once
#include "analysis/findings/findings.h"
#include "analysis/loops.h"

typedef struct Inquiry Inquiry;
struct HeapSite;

typedef struct {
  const char *kind;   // For JSON, where it never changes.
  const char *title;  // What is wrong, in a few words.
  const char *remedy; // A sentence or two.
  // Whether it helps someone who cannot change the code, as of an installed program.
  bool needs_no_source;
  // Its share is not one line's, and its cause is no other rule's.
  bool is_of_whole_run;
  // Its cost lies in the kernel, and so in no loop.
  bool is_of_kernel;
  // It reads time on and off the CPU. A profile that has those is for such rules alone.
  bool is_of_time;
  // It reads a heap profile, which is likewise for such rules alone.
  bool is_of_heap;
  // It reads frames, QML or ranks, and names its own place. A profile of QML is for such rules
  // alone.
  bool is_of_any_profile;
  void (*find)(Inquiry *inquiry);
} Rule;

struct Inquiry {
  const Graph *graph;
  const Profile *profile;
  const Measure *measure; // Estimated cycles if there are any, and otherwise the first event.
  FunctionList hot;       // Those whose inclusive cost reaches FINDING_LEAST_SHARE.
  LoopFinder *loops;
  Arena *arena; // Outlives the findings.
  struct InquiryState *state;
};

typedef struct {
  LocationId location; // Where the cost arises. Only the part that one own line leads to counts.
  double share;
  bool is_estimate;
  Str evidence;       // What was measured, in whole sentences.
  const char *remedy; // In place of the rule's.
  const char *whole;  // What `share` is a share of, if not of the inquiry's measure.
} Suspicion;

void inquiry_report(Inquiry *inquiry, Suspicion suspicion);

// For the allocation sites of a heap profile that are the user's.
void inquiry_each_site(Inquiry *inquiry, void (*examine)(Inquiry *, const struct HeapSite *));

// The part of the run's cost that a row of values holds.
double inquiry_share(const Inquiry *inquiry, const int64_t *values);

// Whether the first event is Ir. Shares are then of instructions, or of estimated cycles.
bool inquiry_counts_instructions(const Inquiry *inquiry);

// The share of so many of those.
double inquiry_share_of_count(const Inquiry *inquiry, double count);

// The share of a call row; but 0 for a root call, and for a function's calls to itself.
double inquiry_call_weight(const Inquiry *inquiry, size_t row);

// What shares are of: "instructions".
Str inquiry_whole(const Inquiry *inquiry);

// Returns false if the profile has no event of that name.
bool inquiry_event(const Inquiry *inquiry, const char *name, EventId *event);

// For evidence: "1,234,567", "45%", "1.25 s", "2 threads" and "list.c:12".
const char *inquiry_count(Inquiry *inquiry, double count);
const char *inquiry_percent(Inquiry *inquiry, double fraction);
const char *inquiry_time(Inquiry *inquiry, int64_t time_ns);
const char *inquiry_plural(Inquiry *inquiry, size_t count, const char *noun);
const char *inquiry_position(Inquiry *inquiry, StringId file, uint32_t line);

// The name of the function that holds a location, as a symbol.
const char *inquiry_function_name(const Inquiry *inquiry, LocationId location);

// "strlen" for glibc's "__strlen_evex", and otherwise the function's own name.
const char *inquiry_plain_name(Inquiry *inquiry, FunctionId function);

// "the loop at list.c:12", or "a loop in insert" where the user has no line for it.
const char *inquiry_loop_name(Inquiry *inquiry, const Loop *loop);
