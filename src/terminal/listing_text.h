// Machine code with its costs, jumps and calls, under the source lines that it came from.
#pragma once
#include "query/listing.h"
#include "query/source_text.h"
#include "terminal/figures.h"

void listing_print(Figures *figures, Listing listing, SourceText *source);
