// The code between blocks. What a jump counts as is decided here, once its target
// is known: a jump within the function, a tail call, or a way through a stub.
// Everything is written at the end of the hot code, and needs the lock.
#pragma once
#include "translator/cache/emit.h"
#include "translator/cache/translate.h"
#include "translator/guest/shadow.h"

// The instruction that an exit's calls come from: for a stub, the one that used it.
CallSite edge_site(const Exit *exit);

// While translating: writes a direct jump, linked already if that is best.
void edge_jump(Exit exit, Condition condition);

// Writes a call and its landing, which ends saved. Returns the exit from there.
Exit edge_call(const Exit *exit, uint64_t target, FunctionId callee, EdgeState state);

// Goes on from a landing. Returns true if it is for the caller to translate the
// block that `next` describes, right here.
bool edge_after_call(const Exit *returned, bool may_translate, BlockRequest *next);

// Writes down the uncounted edge into a new block.
void edge_found(const BlockRequest *request, BlockId block);

// Writes the way from `exit` to `target`, translating what it needs.
void edge_write(const Exit *exit, uint64_t target, Saved saved);

// Takes back an exit's jump if it is the last thing written, so that the exit
// can run straight into what comes next.
bool edge_take_back_jump(const Exit *exit);

// Links a direct exit, and returns where a thread that took it goes on.
const uint8_t *edge_link(Exit *exit);
