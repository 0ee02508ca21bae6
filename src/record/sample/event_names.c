#include "record/sample/event_names.h"

#include "base/memory.h"
#include "base/radix.h"
#include "formats/perf_data/kernel/attribute.h"
#include "query/suggest.h"

#include <glib.h>
#include <limits.h>

static const struct {
  const char *alias, *name;
} ALIASES[] = {{"cpu-cycles", "cycles"},
               {"branch-instructions", "branches"},
               {"faults", "page-faults"},
               {"cs", "context-switches"},
               {"migrations", "cpu-migrations"},
               {"idle-cycles-frontend", "stalled-cycles-frontend"},
               {"idle-cycles-backend", "stalled-cycles-backend"}};

typedef struct {
  Str wanted;
  SampledEvent *event;
  bool is_found;
  Suggestions suggestions;
  Arena arena;
} Search;

static void offer(Search *search, uint32_t type, uint64_t config) {
  Attribute attribute = {type, .config = config, .flags = ATTRIBUTE_EXCLUDE_GUEST};
  Str name = attribute_name(&attribute, &search->arena);
  suggest_offer(&search->suggestions, name, name);
  if (name.size == search->wanted.size &&
      !g_ascii_strncasecmp(name.data, search->wanted.data, name.size)) {
    search->event->type = type;
    search->event->config = config;
    search->is_found = true;
  }
}

static void offer_all(Search *search) {
  for (uint64_t config = 0; config <= PERF_COUNT_HW_REF_CPU_CYCLES; config++)
    offer(search, PERF_TYPE_HARDWARE, config);
  for (uint64_t config = 0; config < PERF_COUNT_SW_DUMMY; config++)
    offer(search, PERF_TYPE_SOFTWARE, config);
  for (uint64_t cache = 0; cache <= PERF_COUNT_HW_CACHE_NODE; cache++)
    for (uint64_t operation = 0; operation < PERF_COUNT_HW_CACHE_OP_MAX; operation++)
      for (uint64_t result = 0; result < PERF_COUNT_HW_CACHE_RESULT_MAX; result++)
        offer(search, PERF_TYPE_HW_CACHE, cache | operation << CHAR_BIT | result << 2 * CHAR_BIT);
}

bool event_names_parse(const char *name, SampledEvent *event, Error *error) {
  g_autofree char *plain = g_strndup(name, strcspn(name, ":"));
  const char *modifier = name + strlen(plain);
  *event = (SampledEvent){name, PERF_TYPE_RAW, .excludes_user = g_str_equal(modifier, ":k"),
                          .excludes_kernel = g_str_equal(modifier, ":u")};
  if (*modifier && !event->excludes_user && !event->excludes_kernel)
    return error_set(error, "the event '%s' may end only in :u or :k", name);
  if (plain[0] == 'r' &&
      g_ascii_string_to_unsigned(plain + 1, HEXADECIMAL, 0, UINT64_MAX, &event->config, NULL))
    return true;
  Search search = {str_from(plain), event, .suggestions.wanted = str_from(plain)};
  for (size_t i = 0; i < COUNT_OF(ALIASES); i++)
    if (g_str_equal(plain, ALIASES[i].alias))
      search.wanted = str_from(ALIASES[i].name);
  offer_all(&search);
  if (!search.is_found)
    error_set(error, "there is no event '%s'; %s", name,
              suggest_text(&search.arena, &search.suggestions,
                           "try cycles, instructions, cache-misses, branch-misses or page-faults"));
  arena_free(&search.arena);
  return search.is_found;
}

bool event_needs_kernel(const SampledEvent *event) {
  return event->excludes_user ||
         (event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                                event->config == PERF_COUNT_SW_CPU_MIGRATIONS));
}
