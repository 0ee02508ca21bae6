// The profile's tables and columns, described as data, so that validation and
// the file formats follow the model without listing it again.
//
// Names are stored in files and never change. New columns go at the end of
// their table, and zero must mean that their value is unknown.
#pragma once
#include "model/profile.h"

typedef enum {
  TABLE_PROFILE, // One row: the fields of Profile itself.
  TABLE_EVENTS,
  TABLE_OBJECTS,
  TABLE_FUNCTIONS,
  TABLE_INLINES,
  TABLE_PARTS,
  TABLE_THREADS,
  TABLE_WARNINGS,
  TABLE_LOCATIONS,
  TABLE_COSTS,
  TABLE_CALLS,
  TABLE_JUMPS,
  TABLE_SOURCES,
  TABLE_CODE,
  TABLE_DATA,
  TABLE_DATA_COSTS,
  TABLE_STACKS,
  TABLE_STACK_COSTS,
  TABLE_FORMS,
  TABLE_COPIES,
  TABLE_PHASES,
  TABLE_TRANSFERS,
  TABLE_SAMPLES,
  TABLE_SPANS,
  TABLE_TRACKS,
  TABLE_TRACK_POINTS,
  TABLE_MOMENTS,
  TABLE_HOLDINGS,
  TABLE_LABELS,
  TABLE_BASE_COSTS,
  TABLE_LOCKS,
  TABLE_LOCK_WAITS,
  TABLE_BLOCK_GROUPS,
  TABLE_SURFACES,
  TABLE_SCREEN_FRAMES,
  TABLE_COUNT,
} TableId;

typedef enum {
  COLUMN_NUMBER, // Unsigned if it has 32 bits; either, or a double's bits, if it has 64.
  COLUMN_STRING, // A StringId.
  COLUMN_ID,     // A row of the table `target`.
  COLUMN_BYTES,  // A Str whose bytes are in the profile's arena.
} ColumnKind;

typedef struct {
  const char *name;
  ColumnKind kind;
  TableId target;
  size_t offset, size; // Within a row.
  bool is_optional;    // A release that does not know it may still read the file.
} Column;

typedef struct {
  const char *name;
  const Column *columns;
  size_t column_count;
  size_t offset; // Of its VEC within Profile.
  size_t row_size;
  size_t values_offset; // Of its Values within Profile; 0 if it has none.
  bool has_unknown_row; // Row 0 is all zeroes.
  bool is_optional;     // As for a column.
} Table;

extern const Table TABLES[TABLE_COUNT];

typedef struct {
  char *first;
  size_t count;
} Rows;

Rows table_rows(const Table *table, const Profile *profile);

// Adds zeroed rows until there are at least `count`. Not for TABLE_PROFILE.
void table_grow(const Table *table, Profile *profile, size_t count);

// Drops the rows from `count` on, but not their values.
void table_truncate(const Table *table, Profile *profile, size_t count);

// Null for a table whose rows have no values.
Values *table_values(const Table *table, const Profile *profile);

// These two are for every kind of column but COLUMN_BYTES.
static inline uint64_t column_get(const Column *column, const char *row) {
  if (column->size == sizeof(uint32_t))
    return *(const uint32_t *)(row + column->offset);
  return *(const uint64_t *)(row + column->offset);
}

// Returns false if the value is too wide for the column.
static inline bool column_set(const Column *column, char *row, uint64_t value) {
  if (column->size == sizeof(uint32_t)) {
    *(uint32_t *)(row + column->offset) = (uint32_t)value;
    return value <= UINT32_MAX;
  }
  *(uint64_t *)(row + column->offset) = value;
  return true;
}

static inline Str *column_bytes(const Column *column, char *row) {
  return (Str *)(row + column->offset);
}
