// What opreport's XML holds. It gives counts first, and only then their symbols' names and the
// addresses that they divide among, so all is gathered before the profile is built.
#pragma once
#include "formats/stack_rows.h"

// Rows of `symbols` and of `classes`. Class 0 is that of a count that names none.
typedef uint32_t SymbolRow;
typedef uint32_t ClassRow;

typedef struct {
  uint64_t id, address;
  StringId name, file;
  uint32_t line;
  ObjectId object;
  bool is_listed;      // In the table of symbols.
  bool has_own_object; // Else it is only that of a caller or callee.
} OpreportSymbol;

// One <symbol> with its own counts, which the details of its range divide by address.
typedef struct {
  uint64_t first_detail, last_detail;
  SymbolRow symbol;
  bool has_details;
} Mention;

typedef struct {
  int64_t count;
  uint32_t mention;
  ClassRow class;
  ThreadId thread;
} OwnCount;

typedef struct {
  int64_t count;
  uint64_t id, address;
  SymbolRow symbol;
  StringId file;
  uint32_t line;
  ClassRow class;
} Detail;

// Samples that had this call on their stack. Both ends list it, unless a threshold hid one.
typedef struct {
  int64_t by_caller, by_callee;
  SymbolRow caller, callee;
  ClassRow class;
  ThreadId thread;
} Arc;

typedef struct {
  EventId event; // 0, which is `samples`, unless there are several.
  StringId cpu;
} CountClass;

// No sum of its counts overflows.
typedef struct {
  Profile *profile;
  StackRows *rows;
  VEC(OpreportSymbol) symbols;
  VEC(CountClass) classes;
  VEC(Mention) mentions;
  VEC(OwnCount) counts;
  VEC(Detail) details;
  VEC(Arc) arcs;
} Opreport;

void opreport_build_profile(Opreport *report);
void opreport_free(Opreport *report);
