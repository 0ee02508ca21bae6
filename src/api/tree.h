// What the routes about call paths share.
#pragma once
#include "api/query.h"
#include "query/call_paths.h"

// Reads the arguments `direction` and `root`, and sets no limits.
bool tree_read_request(const Query *query, TreeRequest *request);

// Exact where the profile has stacks, which must be whole if the root is inlined code.
CallTree tree_find(Arena *arena, const Query *query, const TreeRequest *request);

Row tree_row(const Query *query, const TreeRequest *request, const TreeNode *node);

// Says whether the tree is an estimate, and what cost an exact one cannot place.
void tree_reply_accuracy(const Query *query, const CallTree *tree);

// The flags of a node that is more than a function.
void tree_reply_kind(const Query *query, const TreeNode *node);
