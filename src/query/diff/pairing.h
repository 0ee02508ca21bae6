// Finds the same function, file and line in two profiles, across a rebuild.
//
// A *family* is one profile's symbols for one function of the source: it and the compiler's clones
// of it, or the instances of a Rust function. A *pair* is a family of each side, or of one alone.
#pragma once
#include "model/profile.h"
#include "query/diff/unique.h"

typedef uint32_t PairId;

typedef struct {
  FunctionId first[SIDE_COUNT]; // Of the family; UNPAIRED where there is none.
  bool is_unnamed;              // It is all the nameless code of an object that was rebuilt.
} Pair;

typedef struct {
  const Profile *profiles[SIDE_COUNT];
  Partners files, objects;           // By string id, and by object id.
  const PairId *pair_of[SIDE_COUNT]; // By function.
  const Pair *pairs;                 // The first is of the unknown function.
  size_t pair_count;
  Arena *arena;
  const Partners **line_maps; // By the base's file, made when they are first wanted.
} Pairing;

// It lasts as long as the arena and the profiles.
Pairing pairing_new(Arena *arena, const Profile *base, const Profile *new);

// Whether a name is of the inner levels of a recursion, which are of the function's family.
bool pairing_is_inner_level(Str name);

// Turns a position of the base into the new profile's, or returns false if it has none there.
// Without both texts, a line keeps its distance from the start of `host`, if that is known.
bool pairing_move(Pairing *pairing, FunctionId host, StringId *file, uint32_t *line);

// A file's text as the profile holds it, or nothing.
Str pairing_text(const Profile *profile, StringId file);
