// Picks, from the names that exist, the few nearest to one that does not.
#pragma once
#include "base/str.h"

enum { SUGGESTION_LIMIT = 4 };

// Set `wanted` and zero the rest. The names offered must outlive it.
typedef struct {
  Str wanted;
  size_t count;
  struct {
    Str name;
    size_t distance;
  } best[SUGGESTION_LIMIT];
} Suggestions;

// Keeps `name` if `spelling`, which is that name or a part of it, is near enough.
void suggest_offer(Suggestions *suggestions, Str name, Str spelling);

// Returns "did you mean 'a' or 'b'?", or `otherwise` if nothing was near.
const char *suggest_text(Arena *arena, const Suggestions *suggestions, const char *otherwise);
