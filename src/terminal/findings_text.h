// Findings, a paragraph to each.
#pragma once
#include "query/finding_text.h"
#include "query/source_text.h"
#include "terminal/terminal.h"

// Prints nothing if there are none.
void findings_print(Terminal *terminal, const Findings *findings, SourceText *source);
