#include "formats/pprof/schema.h"

#include <string.h>

// A letter for each field, from number 1: Number, Repeated number, Text or Message.
typedef struct Shape {
  const char *name, *fields;
  const struct Shape *inner; // No message but the profile has more than one kind within it.
} Shape;

static const Shape LABEL = {"a label", "NNNN", NULL}, LINE = {"a line", "NNN", NULL};

static const char PROFILE_FIELDS[] = "MMMMMTNNNNMNRNN";
static const Shape MESSAGES[] = {
    [PPROF_SAMPLE_TYPE] = {"a sample type", "NN", NULL},
    [PPROF_SAMPLE] = {"a sample", "RRM", &LABEL},
    [PPROF_MAPPING] = {"a mapping", "NNNNNNNNNN", NULL},
    [PPROF_LOCATION] = {"a location", "NNNMN", &LINE},
    [PPROF_FUNCTION] = {"a function", "NNNNN", NULL},
    [PPROF_PERIOD_TYPE] = {"the period's type", "NN", NULL},
};

static int kind_of(const char *fields, const Field *field) {
  return field->number <= strlen(fields) ? fields[field->number - 1] : '?';
}

static bool has_kind(const Field *field, int kind) {
  if (kind == '?' || field->type == WIRE_VARINT)
    return kind == '?' || kind == 'N' || kind == 'R';
  if (field->type != WIRE_BYTES || kind == 'N')
    return false;
  uint64_t value;
  for (Str packed = field->bytes; kind == 'R' && packed.size;)
    if (wire_next_varint(&packed, &value) != WIRE_OK)
      return false;
  return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the shapes are two deep
static void check_message(Str rest, const Shape *shape, Fault *fault) {
  while (rest.size && !fault->at) {
    const char *start = rest.data;
    Field field;
    if (wire_next_field(&rest, &field) != WIRE_OK ||
        !has_kind(&field, kind_of(shape->fields, &field)))
      *fault = (Fault){.at = start, .part = shape->name};
    else if (kind_of(shape->fields, &field) == 'M')
      check_message(field.bytes, shape->inner, fault);
    else if (kind_of(shape->fields, &field) == '?')
      fault->has_unknown_fields = true;
  }
}

Fault pprof_check_field(const Field *field) {
  int kind = kind_of(PROFILE_FIELDS, field);
  if (!has_kind(field, kind))
    return (Fault){.at = field->bytes.data, .part = "the profile"};
  Fault fault = {.has_unknown_fields = kind == '?'};
  if (kind == 'M')
    check_message(field->bytes, &MESSAGES[field->number], &fault);
  return fault;
}
