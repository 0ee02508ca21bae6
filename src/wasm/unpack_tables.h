// The strings and tables of a pack.
#pragma once
#include "model/profile.h"
#include "wasm/cursor.h"

// The profile borrows its sources' text from the pack.
Profile *unpack_tables(Cursor *cursor);
