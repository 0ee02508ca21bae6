#include "formats/pprof/labels.h"

#include <glib.h>
#include <inttypes.h>

enum { LONGEST_PART = 200, LONGEST_NAME = 1000 }; // Of a thread's name, in bytes.

void pprof_labels_free(PprofLabels *labels) {
  map_free(&labels->interned);
  map_free(&labels->ids);
  map_free(&labels->value_counts);
  map_free(&labels->sets);
  VEC_FREE(&labels->of_sample);
}

static StringId intern(PprofLabels *labels, uint64_t index, Str user) {
  Str text = pprof_string(labels->tables, index, user);
  if (!text.size)
    return STRING_EMPTY;
  uint32_t *id = map_slot(&labels->interned, (MapKey){index, 0});
  if (*id == MAP_ABSENT)
    *id = profile_intern(labels->profile, text);
  return *id;
}

// Passes over labels that have no key or, as pprof does, no value.
static bool next_label(PprofLabels *labels, Str *sample, Label *label) {
  for (Field field; wire_find(sample, SAMPLE_LABEL, &field);) {
    uint64_t numbers[LABEL_FIELDS];
    wire_numbers(field.bytes, numbers, LABEL_FIELDS);
    *label = (Label){.key = intern(labels, numbers[LABEL_KEY], field.bytes),
                     .text = intern(labels, numbers[LABEL_TEXT], field.bytes)};
    if (!numbers[LABEL_TEXT]) {
      label->number = (int64_t)numbers[LABEL_NUMBER];
      label->unit = intern(labels, numbers[LABEL_UNIT], field.bytes);
    }
    if (label->key && (label->text || label->number || label->unit))
      return true;
  }
  return false;
}

static MapKey key_of(const Label *label) {
  return label->text ? (MapKey){map_pack(label->key, MAP_ABSENT), label->text}
                     : (MapKey){map_pack(label->key, label->unit), (uint64_t)label->number};
}

void pprof_labels_survey(PprofLabels *labels, Str sample) {
  for (Label label; next_label(labels, &sample, &label);) {
    uint32_t *count = map_slot(&labels->value_counts, (MapKey){label.key, 0});
    if (*count == MAP_ABSENT)
      *count = 0;
    if (*count > LABEL_VALUE_LIMIT || map_get(&labels->ids, key_of(&label)) != MAP_ABSENT)
      continue;
    uint32_t id = (uint32_t)labels->ids.count;
    *map_slot(&labels->ids, key_of(&label)) = id;
    if (++*count > LABEL_VALUE_LIMIT)
      profile_warn(labels->profile, "the label %.*s is left out: it has more than 1,024 values",
                   LONGEST_PART, profile_string(labels->profile, label.key).data);
  }
}

static int compare_labels(const void *left, const void *right) {
  MapKey a = key_of(left), b = key_of(right);
  if (a.first != b.first)
    return a.first < b.first ? -1 : 1;
  return (a.second > b.second) - (a.second < b.second);
}

// "handler=/login, size=208 bytes"
static StringId name_set(PprofLabels *labels) {
  Profile *profile = labels->profile;
  g_autoptr(GString) name = g_string_new(NULL);
  VEC_EACH (label, &labels->of_sample) {
    if (name->len > LONGEST_NAME)
      break;
    g_string_append_printf(name, "%s%.*s=%.*s", name->len ? ", " : "", LONGEST_PART,
                           profile_string(profile, label->key).data, LONGEST_PART,
                           profile_string(profile, label->text).data);
    if (!label->text)
      g_string_append_printf(name, "%" PRId64 "%s%.*s", label->number, label->unit ? " " : "",
                             LONGEST_PART, profile_string(profile, label->unit).data);
  }
  return profile_intern(profile, name->len ? (Str){name->str, name->len} : STR("no labels"));
}

ThreadId pprof_labels_thread(PprofLabels *labels, Str sample) {
  if (!labels->ids.count)
    return stack_rows_only_thread(labels->rows);
  labels->of_sample.count = 0;
  for (Label label; next_label(labels, &sample, &label);)
    if (map_get(&labels->value_counts, (MapKey){label.key, 0}) <= LABEL_VALUE_LIMIT)
      VEC_PUSH(&labels->of_sample, label);
  VEC_SORT(&labels->of_sample, compare_labels);
  uint32_t set = 0;
  VEC_EACH (label, &labels->of_sample) {
    uint32_t *larger = map_slot(&labels->sets, (MapKey){set, map_get(&labels->ids, key_of(label))});
    if (*larger == MAP_ABSENT)
      *larger = (uint32_t)labels->sets.count;
    set = *larger;
  }
  Profile *profile = labels->profile;
  PartId part = stack_rows_part(labels->rows, 0, STR(""));
  ThreadId thread = stack_rows_thread(labels->rows, part, set, STR(""));
  if (!profile->threads.items[thread].name) {
    profile->threads.items[thread].name = name_set(labels);
    VEC_EACH (label, &labels->of_sample) {
      label->thread = thread;
      VEC_PUSH(&profile->labels, *label);
    }
  }
  return thread;
}
