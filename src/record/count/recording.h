// Counts on their way to a profile.
#pragma once
#include "record/count/data_symbols.h"
#include "record/count/generated.h"
#include "record/count/generated_rows.h"
#include "record/count/objects.h"

typedef struct Listener Listener;

typedef struct {
  const Settings *settings;
  const Listener *listener; // Without one, all processes add to the same recording.
  Tally tally;
  Objects *objects; // Borrowed.
  ObjectIds object_ids;
  DataSymbols data_symbols;
  GeneratedRows generated_rows;
  GeneratedBudget generated_budget;
  bool has_failed; // Counts were lost, so there must be no profile.
  Error failure;
} Recording;

Recording recording_new(const Settings *settings, Objects *objects);

// Both end the recording. With `is_last`, no other will need the objects' names.
Profile *recording_finish(Recording *recording, bool is_last);
void recording_abandon(Recording *recording);
