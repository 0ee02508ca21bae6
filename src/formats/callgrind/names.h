// The names in a Callgrind file, and the objects and functions that they stand
// for. A function is known by its object, its file and its name.
#pragma once
#include "formats/callgrind/scan.h"
#include "model/profile.h"

// Each kind has its own ids for compression.
typedef enum { NAME_OF_OBJECT, NAME_OF_FILE, NAME_OF_FUNCTION } NameKind;

typedef struct {
  StringId text; // Empty for an unknown object or file.
  uint32_t id;   // The number in parentheses, or NAME_HAS_NO_ID.
} Name;

#define NAME_HAS_NO_ID UINT32_MAX

typedef struct {
  Name object, file, function;
} FunctionName;

// What the file has told of a function.
typedef struct {
  bool has_lines;       // It has stood in `fn=` above a cost line.
  bool has_stated_file; // A call has named it with `cfi=`.
  bool has_entry_line;  // Its line came from a call's target.
} FunctionFacts;

typedef struct {
  StringId object, file;
  FunctionId id;
} FirstFunction;

// Zeroed, with `profile` set, it is ready.
typedef struct {
  Profile *profile;
  VEC(uint32_t) small_ids[NAME_OF_FUNCTION + 1]; // Ids are mostly dense, and need no hashing.
  Map by_id, objects, functions;
  VEC(FirstFunction) first_functions; // By name. Only later ones of a name are in `functions`.
  VEC(FunctionFacts) facts;
  // The profile's functions were declared by notes, and ids are their rows.
  bool ids_are_rows;
} Names;

void names_free(Names *names);

// "(7) main" defines an id, "(7)" uses it, and "main" needs none.
bool names_read(Names *names, NameKind kind, Cursor at, Name *name, Error *error);

// Gives an id a meaning that its definition in the file will not change.
void names_declare_file(Names *names, uint32_t id, StringId path);

FunctionId names_function(Names *names, const FunctionName *name);
FunctionFacts *names_facts(Names *names, FunctionId function);

// Some writers name a callee in another file without `cfi=`. This joins such a
// callee with the one function of its name that has lines.
void names_join_callees(Names *names);
