// Turns what the user typed into a view of the profile.
#pragma once
#include "analysis/view.h"
#include "base/error.h"

// Each list ends with a null, or is null for none.
typedef struct {
  char **processes; // A process id, or a pattern for the program's name or command.
  char **threads;   // A number within the process, or a pattern for the name.
  char **parts;     // A number, from 1.
  char **hidden;    // A pattern for a function, class, source file or library.
  bool hides_system;
} Choice;

// Fails if no thread is left. A pattern that hides nothing only adds to the view's warnings.
bool choice_apply(const Choice *choice, View *view, Error *error);
