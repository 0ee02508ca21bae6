// Where baselines are kept: a folder for each, with its results and its profiles.
#pragma once
#include "bench/results.h"

typedef VEC(Results) Baselines;

// The paths that these return are in the arena. `root` is the suite's folder. A null name
// stands for the latest comparison.
const char *shelf_folder(Arena *arena, const char *root, const char *name);
const char *shelf_profile(Arena *arena, const char *folder, const char *benchmark, Method method);

bool shelf_check_name(const char *name, Error *error);

// Start from zeroed results.
bool shelf_read(const char *root, const char *name, Results *results, Error *error);

// The oldest first.
bool shelf_read_all(const char *root, Baselines *baselines, Error *error);
void shelf_free_all(Baselines *baselines);

// A new folder for the profiles of a run: on the shelf, or with no root among the temporary files.
const char *shelf_begin(Arena *arena, const char *root, Error *error);

// Gives that folder the results, and puts it in the place of `folder` in one step.
bool shelf_commit(const char *draft, const char *folder, const Results *results, Error *error);

// Removes such a folder, if it is still there.
void shelf_discard(const char *draft);
