// The labels of pprof samples. Each set of labels becomes a thread, which is named after them.
#pragma once
#include "formats/pprof/tables.h"
#include "formats/stack_rows.h"

// A key with more values, such as a timestamp, would give each sample a thread, and is left out.
enum { LABEL_VALUE_LIMIT = 1024 };

typedef struct {
  PprofTables *tables;
  Profile *profile;
  StackRows *rows;
  Map interned;     // By the file's index of a string.
  Map ids;          // Of distinct labels.
  Map value_counts; // By key.
  Map sets;         // By a set and one more label.
  VEC(Label) of_sample;
} PprofLabels;

void pprof_labels_free(PprofLabels *labels);

// All samples must be surveyed before any gets its thread.
void pprof_labels_survey(PprofLabels *labels, Str sample);
ThreadId pprof_labels_thread(PprofLabels *labels, Str sample);
