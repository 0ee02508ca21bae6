// A line that allocates again and again, and whose blocks are freed at once.
#include "analysis/findings/rule.h"
#include "analysis/heap_sites.h"
#include "base/amount.h"

static const double LEAST_SHARE = 0.10, LEAST_PART_OF_SITE = 0.5;
enum { LEAST_BLOCKS = 1000 };

static void examine(Inquiry *inquiry, const HeapSite *site) {
  const Profile *profile = inquiry->profile;
  double all = (double)heap_value(profile, inquiry->graph->total, "allocations");
  int64_t count = heap_value(profile, site->values, "allocations");
  int64_t temporary = heap_value(profile, site->values, "temporary");
  int64_t brief = value_max(temporary, heap_value(profile, site->values, "short_lived"));
  if (brief < LEAST_BLOCKS || count < brief || (double)brief < LEAST_SHARE * all ||
      (double)brief < LEAST_PART_OF_SITE * (double)count)
    return;
  Str callee = profile_string(profile, site->callee);
  Str evidence = str_format(
      inquiry->arena, "The line allocates %s blocks%s%s, of %s on average, and %s are freed %s.",
      inquiry_count(inquiry, (double)count), callee.size ? " in " : "", callee.data,
      amount_bytes(inquiry->arena, heap_value(profile, site->values, "allocated_bytes") / count)
          .data,
      inquiry_percent(inquiry, (double)brief / (double)count),
      brief == temporary ? "before the next allocation" : "within eight more allocations");
  inquiry_report(inquiry, (Suspicion){site->place.location, (double)brief / all,
                                      .evidence = evidence, .whole = "allocations"});
}

static void find(Inquiry *inquiry) {
  inquiry_each_site(inquiry, examine);
}

const Rule SHORT_LIVED_RULE = {
    .kind = "short-lived",
    .title = "Short-lived allocations in a loop",
    .remedy = "Allocate once before the loop and reuse the memory, or keep it on the stack. If the "
              "line copies an object, pass it by reference or move it.",
    .is_of_heap = true,
    .find = find,
};
