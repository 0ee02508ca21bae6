// How the user's own lines changed, each with the library code that it runs. Where the user has no
// lines they are functions, and where no code is the user's, they are all code's.
#pragma once
#include "query/diff/comparison.h"

// The largest change in self cost first. They last as long as the comparison.
Changes comparison_lines(Comparison *comparison, const CommonEvent *event);

// Of the function whose lines rose most together, the line that rose most; or null. So cost that a
// compiler only moved from one line to the next is not blamed. `rise` is that function's.
const Change *changes_find_culprit(const Comparison *comparison, Changes lines,
                                   const CommonEvent *event, Difference *rise);

// Whether a row is on a line at all.
bool changes_have_lines(Changes changes);
