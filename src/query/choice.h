// Turns what the user typed into a view of the profile.
#pragma once
#include "analysis/view.h"
#include "base/error.h"
#include "query/time_choice.h"

// Each list ends with a null, or is null for none.
typedef struct {
  char **processes; // A process id, or a pattern for the program's name or command.
  char **threads;   // A number within the process, or a pattern for the name.
  char **parts;     // A number, from 1.
  char **ranks;     // A number, from 0, or a pattern for the host.
  char **hidden;    // A pattern for a function, class, source file or library.
  bool hides_system;
  char *from, *until; // Times, or null for the ends of the recording.
  char *frame;        // In place of those: see screen_rows_find_frame().
} Choice;

// Keeps a range of time, if either end is given. Fails if it is empty, or the profile has no times.
bool choice_keep_time(View *view, TimeBound from, TimeBound until, Error *error);

// Puts the times of `frame`, if there is one, in `from` and `until`. The texts are the arena's.
bool choice_resolve_frame(Arena *arena, const Profile *profile, Choice *choice, Error *error);

// Fails if no time or no thread is left. A pattern that hides nothing only adds to the view's
// warnings, and so does a range, so that its figures are not taken for the whole run's.
bool choice_apply(const Choice *choice, View *view, Error *error);
