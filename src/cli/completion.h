// Answers the shells' completions, which run `quern --complete WORD...` with the words up to the
// cursor. An answer is candidates, a line each with a tab before any description; or one line:
//
//   :files        complete a file's name
//   :program N    complete a command line that is the last N words
#pragma once
#include "cli/options.h"

#define COMPLETE_OPTION "--complete"
#define COMPLETE_FILES ":files"

// `words` are those after the command, and end with the one at the cursor.
void completion_print(const Usage *usage, char **words);
