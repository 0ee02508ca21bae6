// The disassembly of a pack. A function's is spelled out when it is first wanted.
#pragma once
#include "query/listing.h"
#include "wasm/cursor.h"

typedef struct PackedCode PackedCode;

// The result borrows from the pack, and is never freed.
PackedCode *unpack_code(Cursor *cursor, size_t function_count);

// A Decoder for a PackedCode.
bool packed_code_decode(void *context, FunctionId function, uint64_t address, Decoded *decoded);
