// The field numbers of pprof's profile.proto, and a check that bytes have its shape.
#pragma once
#include "formats/pprof/wire.h"

enum {
  PPROF_SAMPLE_TYPE = 1,
  PPROF_SAMPLE,
  PPROF_MAPPING,
  PPROF_LOCATION,
  PPROF_FUNCTION,
  PPROF_STRING,
  PPROF_DROP_FRAMES,
  PPROF_KEEP_FRAMES,
  PPROF_TIME_NS,
  PPROF_DURATION_NS,
  PPROF_PERIOD_TYPE,
  PPROF_PERIOD,
  PPROF_COMMENT,
  PPROF_DEFAULT_SAMPLE_TYPE,
  PPROF_DOC_URL,
  PPROF_FIELDS,
};

enum { VALUE_TYPE_NAME = 1, VALUE_TYPE_UNIT, VALUE_TYPE_FIELDS };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER, LABEL_UNIT, LABEL_FIELDS };

// Mappings, locations and functions all begin with their id.
enum { PPROF_ID = 1 };

enum {
  MAPPING_START = 2,
  MAPPING_LIMIT,
  MAPPING_OFFSET,
  MAPPING_PATH,
  MAPPING_BUILD_ID,
  MAPPING_HAS_FUNCTIONS,
  MAPPING_HAS_FILES,
  MAPPING_HAS_LINES,
  MAPPING_HAS_INLINES,
  MAPPING_FIELDS,
};

enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS, LOCATION_LINE, LOCATION_FIELDS };
enum { LINE_FUNCTION = 1, LINE_NUMBER, LINE_FIELDS };
enum { FUNCTION_NAME = 2, FUNCTION_SYMBOL, FUNCTION_FILE, FUNCTION_LINE, FUNCTION_FIELDS };

// Comments that begin so are a profile's command and its warnings.
#define PPROF_COMMAND_MARK "Command: "
#define PPROF_WARNING_MARK "Warning: "

// Begins the unit of an event with so many decimals.
#define PPROF_DECIMALS_MARK "10^-%u "

typedef struct {
  const char *at;   // Null if there is no fault.
  const char *part; // Such as "a sample".
  bool has_unknown_fields;
} Fault;

// Checks one field of a profile, with all that is in it. Unknown fields are no fault.
Fault pprof_check_field(const Field *field);
