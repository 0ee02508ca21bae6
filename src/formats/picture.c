#include "formats/picture.h"

#include "analysis/own_code.h"
#include "base/amount.h"
#include "base/memory.h"
#include "base/utf8.h"

#include <glib.h>
#include <math.h>

enum { GREY = 0x999999, CHANNEL_BITS = 8, CHANNEL_FULL = 0xff, COLOUR_BITS = 24 };
enum { FIRST_NOT_IN_XML = 0xfffe, LAST_NOT_IN_XML = 0xffff };

static const uint32_t PALETTE[] = {0xe69f00, 0x56b4e9, 0x009e73, 0xcc79a7,
                                   0xf0e442, 0x0072b2, 0xd55e00};

static uint32_t make_drawable(uint32_t character) {
  if (character == UTF8_INVALID || character == FIRST_NOT_IN_XML || character == LAST_NOT_IN_XML)
    return UTF8_REPLACEMENT;
  return utf8_is_control(character) ? ' ' : character;
}

Str picture_text(Arena *arena, Str text, size_t most_columns) {
  g_autoptr(GString) safe = g_string_new(NULL);
  for (size_t columns = 0, fitting = 0; text.size;) {
    if (columns < most_columns)
      fitting = safe->len;
    uint32_t character = make_drawable(utf8_next(&text));
    columns += 1 + g_unichar_iswide(character);
    if (columns > most_columns) {
      g_string_append(g_string_truncate(safe, fitting), "…");
      break;
    }
    g_string_append_unichar(safe, character);
  }
  return str_copy(arena, (Str){safe->str, safe->len});
}

Str picture_subject(const Profile *profile) {
  StringId command = profile->parts.count ? profile->parts.items->command : STRING_EMPTY;
  VEC_EACH (object, &profile->objects)
    if (!command && object->flags & OBJECT_IS_PROGRAM)
      command = object->path;
  return profile_string(profile, command);
}

Str picture_cost(Arena *arena, const Graph *graph, int64_t cost, bool is_estimate) {
  const Event *event = graph->profile->events.items;
  Decimal amount = amount_text(cost, event->decimals, profile_string(graph->profile, event->unit));
  Str figure = str_format(arena, "%s%s", is_estimate ? "~" : "", amount.text);
  if (!*graph->total)
    return figure;
  char percent[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_formatd(percent, sizeof percent, "%.2f", 100 * (double)cost / (double)*graph->total);
  return str_format(arena, "%s (%s%%)", figure.data, percent);
}

Str picture_total(Arena *arena, const Graph *graph) {
  const Event *event = graph->profile->events.items;
  Str name = profile_string(graph->profile, event->name);
  Str unit = profile_string(graph->profile, event->unit);
  Decimal total = amount_text(*graph->total, event->decimals, unit);
  if (amount_has_scale(unit))
    return str_format(arena, "%s (%s)", total.text, name.data);
  if (!unit.size || str_equal(unit, name) || str_equal(unit, STR("count")))
    return str_format(arena, "%s %s", total.text, name.data);
  return str_format(arena, "%s %s (%s)", total.text, unit.data, name.data);
}

typedef struct {
  int64_t cost;
  ObjectId object;
  bool is_system;
} Rank;

static int compare_ranks(const void *left, const void *right) {
  const Rank *a = left, *b = right;
  if (a->is_system != b->is_system)
    return a->is_system - b->is_system;
  if (a->cost != b->cost)
    return a->cost > b->cost ? -1 : 1;
  return a->object > b->object ? 1 : -1;
}

const uint32_t *picture_object_colours(Arena *arena, const Graph *graph) {
  const Profile *profile = graph->profile;
  int64_t *costs = values_new(arena, profile->objects.count, graph->width);
  for (FunctionId id = 0; id < profile->functions.count; id++)
    values_add(costs + profile->functions.items[id].object * graph->width, graph_self(graph, id),
               graph->width);
  AUTO_VEC VEC(Rank) ranks = {0};
  for (ObjectId id = 0; id < profile->objects.count; id++) {
    const Object *object = &profile->objects.items[id];
    bool is_system = object->flags & OBJECT_IS_SYSTEM ||
                     own_code_is_system_path(profile_string(profile, object->path));
    bool is_code = !str_equal(profile_string(profile, object->path), STR(STATES_OBJECT));
    if (object->path && is_code && !values_are_zero(costs + id * graph->width, graph->width))
      VEC_PUSH(&ranks, (Rank){costs[id * graph->width], id, is_system});
  }
  VEC_SORT(&ranks, compare_ranks);
  uint32_t *colours = arena_new(arena, profile->objects.count, sizeof *colours);
  for (ObjectId id = 0; id < profile->objects.count; id++)
    colours[id] = ranks.count ? GREY : PALETTE[0];
  for (size_t rank = 0; rank < ranks.count && rank < COUNT_OF(PALETTE); rank++)
    colours[ranks.items[rank].object] = PALETTE[rank];
  return colours;
}

uint32_t picture_tint(uint32_t colour, double strength) {
  uint32_t tint = 0;
  for (int shift = 0; shift < COLOUR_BITS; shift += CHANNEL_BITS) {
    uint32_t darkness = CHANNEL_FULL - (colour >> shift & CHANNEL_FULL);
    tint |= (CHANNEL_FULL - (uint32_t)lround(darkness * strength)) << shift;
  }
  return tint;
}
