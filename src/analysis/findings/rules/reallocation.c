// A line whose blocks mostly take the place of smaller ones.
#include "analysis/findings/rule.h"
#include "analysis/heap_sites.h"
#include "base/amount.h"

// Sizes that come at random rise half of the time. Doubling is the cure for one buffer, and costs
// much only when there are very many.
static const double LEAST_PART_OF_SITE = 0.6, LEAST_SHARE = 0.10, SMALL_GROWTH = 1.2;
enum { LEAST_SMALL_STEPS = 100, LEAST_LARGE_STEPS = 50000 };

static void examine(Inquiry *inquiry, const HeapSite *site) {
  BlockSum all = site->of_kind[BLOCKS_OF_SIZE], old = site->of_kind[BLOCKS_OUTGROWN];
  bool is_by_small_steps = (double)all.amount < SMALL_GROWTH * (double)old.amount;
  if (old.count < (is_by_small_steps ? LEAST_SMALL_STEPS : LEAST_LARGE_STEPS) ||
      (double)old.count < LEAST_PART_OF_SITE * (double)all.count)
    return;
  const int64_t *total = inquiry->graph->total;
  double of_count =
      (double)old.count / (double)value_max(1, heap_value(inquiry->profile, total, "allocations"));
  double of_bytes = (double)old.amount /
                    (double)value_max(1, heap_value(inquiry->profile, total, "allocated_bytes"));
  bool goes_by_bytes = is_by_small_steps && of_bytes > of_count;
  if ((goes_by_bytes ? of_bytes : of_count) < LEAST_SHARE)
    return;
  Str evidence = str_format(
      inquiry->arena,
      "%s of the line's %s blocks take the place of a smaller one%s, and up to %s are copied.",
      inquiry_count(inquiry, (double)old.count), inquiry_count(inquiry, (double)all.count),
      is_by_small_steps ? " of nearly the same size" : "",
      amount_bytes(inquiry->arena, old.amount).data);
  inquiry_report(
      inquiry,
      (Suspicion){
          site->place.location, goes_by_bytes ? of_bytes : of_count, .evidence = evidence,
          .remedy = is_by_small_steps ? NULL : "Reserve the final size first, or reuse one buffer.",
          .whole = goes_by_bytes ? "allocated bytes" : "allocations"});
}

static void find(Inquiry *inquiry) {
  inquiry_each_site(inquiry, examine);
}

const Rule REALLOCATION_RULE = {
    .kind = "regrowth",
    .title = "Growth by repeated reallocation",
    .remedy = "Reserve the final size first, or double the capacity whenever it runs out.",
    .is_of_heap = true,
    .find = find,
};
