#include "formats/callgrind/events.h"

#include "base/memory.h"
#include "model/merge_events.h"

#include <string.h>

typedef struct {
  int64_t factor;
  StringId name;
} Term;

typedef VEC(Term) Terms;

void event_list_free(EventList *list) {
  VEC_FREE(&list->columns);
  map_free(&list->by_name);
  VEC_FREE(&list->notes);
  map_free(&list->notes_by_name);
}

static bool fail_limit(Error *error) {
  return error_set(error, "there are more events than the limit of 1,024");
}

static EventId find_event(const EventList *list, StringId name) {
  return map_get(&list->by_name, (MapKey){name, 0});
}

static bool add_event(EventList *list, Event event, Error *error) {
  if (list->profile->events.count == PROFILE_EVENT_LIMIT)
    return fail_limit(error);
  EventId id = (EventId)VEC_PUSH(&list->profile->events, event);
  *map_slot(&list->by_name, (MapKey){event.name, 0}) = id;
  return true;
}

static bool add_columns(EventList *list, Cursor at, Error *error) {
  bool is_listed[PROFILE_EVENT_LIMIT] = {false};
  list->columns.count = 0;
  for (Str word; (word = scan_word(&at, "")).size;) {
    StringId name = profile_intern(list->profile, word);
    if (find_event(list, name) == MAP_ABSENT && !add_event(list, (Event){.name = name}, error))
      return false;
    EventId event = find_event(list, name);
    if (is_listed[event])
      return scan_fail(word.data, "each event once", error);
    is_listed[event] = true;
    VEC_PUSH(&list->columns, event);
  }
  return list->columns.count || scan_fail(at, "the name of an event", error);
}

bool event_list_read_columns(EventList *list, Cursor at, Error *error) {
  size_t old_event_count = list->profile->events.count;
  bool is_read = add_columns(list, at, error);
  merge_widen_values(list->profile, old_event_count);
  return is_read;
}

// "Ir + 10 Bm + 100 * LLm". The specification has no minus, but it can mean only one thing.
static bool read_formula(Profile *profile, Cursor *at, Terms *terms, Error *error) {
  scan_blanks(at);
  bool is_negative = scan_char(at, '-');
  do {
    uint64_t factor = 1;
    scan_blanks(at);
    if (scan_number(at, &factor)) {
      scan_blanks(at);
      scan_char(at, '*');
    }
    Str name = scan_word(at, "+-*:");
    if (!name.size || factor > INT64_MAX)
      return scan_fail(*at, "a formula such as 'Ir + 10 Dr'", error);
    int64_t signed_factor = is_negative ? -(int64_t)factor : (int64_t)factor;
    VEC_PUSH(terms, (Term){signed_factor, profile_intern(profile, name)});
    scan_blanks(at);
    is_negative = **at == '-';
  } while (scan_char(at, '+') || scan_char(at, '-'));
  return **at == '\0' || **at == ':' || scan_fail(*at, "'+' or the end of the formula", error);
}

bool event_list_read_note(EventList *list, Cursor at, Error *error) {
  Profile *profile = list->profile;
  EventNote note = {.name = profile_intern(profile, scan_word(&at, "=:"))};
  if (!note.name)
    return scan_fail(at, "the name of an event", error);
  scan_blanks(&at);
  if (scan_char(&at, '=')) {
    scan_blanks(&at);
    Str formula = {at, 0};
    AUTO_VEC Terms terms = {0};
    if (!read_formula(profile, &at, &terms, error))
      return false;
    for (formula.size = (size_t)(at - formula.data); is_blank(formula.data[formula.size - 1]);)
      formula.size--;
    note.formula = profile_intern(profile, formula);
  }
  scan_char(&at, ':');
  note.description = profile_intern(profile, scan_rest(&at));

  uint32_t *index = map_slot(&list->notes_by_name, (MapKey){note.name, 0});
  if (*index == MAP_ABSENT)
    *index = (uint32_t)VEC_PUSH(&list->notes, note);
  EventNote *known = &list->notes.items[*index];
  known->formula = note.formula ? note.formula : known->formula;
  known->description = note.description ? note.description : known->description;
  return list->notes.count <= PROFILE_EVENT_LIMIT || fail_limit(error);
}

// A derived event that waits for the events in its formula.
typedef struct {
  const EventNote *note;
  Terms terms;
  size_t known_terms;
} Derivation;

typedef VEC(Derivation) Derivations;

static bool is_ready(const EventList *list, Derivation *derivation) {
  while (derivation->known_terms < derivation->terms.count &&
         find_event(list, derivation->terms.items[derivation->known_terms].name) != MAP_ABSENT)
    derivation->known_terms++;
  return derivation->known_terms == derivation->terms.count;
}

// Adds the derived events so that each follows those that it needs; `order` gets their indexes.
static bool add_derived(EventList *list, Derivations *derivations, size_t *order, Error *error) {
  for (bool has_added = true; has_added;) {
    has_added = false;
    VEC_EACH (derivation, derivations) {
      const EventNote *note = derivation->note;
      if (find_event(list, note->name) != MAP_ABSENT || !is_ready(list, derivation))
        continue;
      if (!add_event(list, (Event){.name = note->name, .formula = note->formula}, error))
        return false;
      order[list->profile->events.count - 1] = (size_t)(derivation - derivations->items);
      has_added = true;
    }
  }
  VEC_EACH (derivation, derivations)
    if (!is_ready(list, derivation))
      profile_warn(
          list->profile, "the event %s is left out: its formula needs %s, which is missing",
          profile_string(list->profile, derivation->note->name).data,
          profile_string(list->profile, derivation->terms.items[derivation->known_terms].name)
              .data);
  return true;
}

static bool add_multiple(Values *values, size_t width, EventId to, EventId from, int64_t factor) {
  for (size_t start = 0; factor && start < values->count; start += width) {
    int64_t *row = values->items + start, product;
    if (__builtin_mul_overflow(row[from], factor, &product) ||
        __builtin_add_overflow(row[to], product, &row[to]))
      return false;
  }
  return true;
}

static bool compute(EventList *list, EventId event, const Terms *terms) {
  Profile *profile = list->profile;
  AUTO_FREE int64_t *factors = memory_new(event, sizeof *factors);
  VEC_EACH (term, terms) {
    int64_t *factor = &factors[find_event(list, term->name)];
    if (__builtin_add_overflow(*factor, term->factor, factor))
      return false;
  }
  for (EventId from = 0; from < event; from++)
    if (!add_multiple(&profile->cost_values, profile->events.count, event, from, factors[from]) ||
        !add_multiple(&profile->call_values, profile->events.count, event, from, factors[from]))
      return false;
  return true;
}

static bool derive(EventList *list, Derivations *derivations, Error *error) {
  Profile *profile = list->profile;
  size_t order[PROFILE_EVENT_LIMIT] = {0};
  size_t stored_count = profile->events.count;
  if (!derivations->count)
    return true;
  if (!add_derived(list, derivations, order, error))
    return false;
  merge_widen_values(profile, stored_count);
  for (EventId event = (EventId)stored_count; event < profile->events.count; event++)
    if (!compute(list, event, &derivations->items[order[event]].terms))
      return error_set(error, "the derived event %s overflows 64 bits",
                       profile_string(profile, profile->events.items[event].name).data);
  return true;
}

bool event_list_finish(EventList *list, Error *error) {
  Profile *profile = list->profile;
  AUTO_VEC Derivations derivations = {0};
  VEC_EACH (note, &list->notes) {
    if (!note->formula || find_event(list, note->name) != MAP_ABSENT)
      continue;
    Derivation derivation = {.note = note};
    Cursor formula = profile_string(profile, note->formula).data;
    read_formula(profile, &formula, &derivation.terms, error); // Checked when it was first read.
    VEC_PUSH(&derivations, derivation);
  }
  bool is_derived = derive(list, &derivations, error);
  VEC_EACH (derivation, &derivations)
    VEC_FREE(&derivation->terms);

  VEC_EACH (note, &list->notes) {
    EventId event = find_event(list, note->name);
    if (event != MAP_ABSENT && !profile->events.items[event].description)
      profile->events.items[event].description = note->description;
  }
  return is_derived;
}
