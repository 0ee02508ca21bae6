// Text as GitHub's Markdown shows it unchanged: no markup, links or mentions come of it.
#pragma once
#include "base/str.h"

#include <stdio.h>

// Both take clean text. The second sets it as code, and suits a table's cell too.
void markdown_write_text(FILE *stream, Str text);
void markdown_write_code(FILE *stream, Str text);
