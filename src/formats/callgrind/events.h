// The events of a Callgrind file: its `events:` lines, which may differ from
// part to part, and the long names and formulas of its `event:` lines.
#pragma once
#include "formats/callgrind/scan.h"
#include "model/profile.h"

typedef struct {
  StringId name, description, formula;
} EventNote;

// Zeroed, with `profile` set, it is ready.
typedef struct {
  Profile *profile;
  VEC(EventId) columns; // What the numbers of a cost line stand for.
  Map by_name;
  VEC(EventNote) notes;
  Map notes_by_name;
} EventList;

void event_list_free(EventList *list);

// "Ir Dr Dw"
bool event_list_read_columns(EventList *list, Cursor at, Error *error);

// "Sum = Ir + 10 Dr : A long name"
bool event_list_read_note(EventList *list, Cursor at, Error *error);

// Applies the long names, and adds each derived event with its values.
bool event_list_finish(EventList *list, Error *error);
