#include "query/formula.h"

#include "analysis/values.h"
#include "base/radix.h"
#include "base/str_ends.h"

#include <ctype.h>
#include <string.h>

enum { DEEPEST_NESTING = 16, MOST_TERMS = 4096 };

typedef struct {
  Str rest;
  const Measures *known;
  VEC(Term) terms;
  uint32_t decimals; // The most of any term so far, to which they are all scaled.
  uint32_t depth;
  Error *error;
} Parser;

const Measure *formula_find(const Measures *measures, Str name) {
  VEC_EACH (measure, measures)
    if (str_equal(measure->name, name))
      return measure;
  return NULL;
}

static void advance(Parser *parser, size_t size) {
  parser->rest = str_trim((Str){parser->rest.data + size, parser->rest.size - size});
}

static bool accept(Parser *parser, char symbol) {
  bool is_next = parser->rest.size && parser->rest.data[0] == symbol;
  advance(parser, is_next);
  return is_next;
}

static bool expect(const Parser *parser, const char *what) {
  if (!parser->rest.size)
    return error_set(parser->error, "expected %s at the end", what);
  return error_set(parser->error, "expected %s at '%.*s'", what, STR_ARGS(parser->rest));
}

static bool multiply(const Parser *parser, int64_t *number, int64_t factor) {
  return !__builtin_mul_overflow(*number, factor, number) ||
         error_set(parser->error, "a factor does not fit in 64 bits");
}

// Events may have any names, such as "cpu-clock:u", so the longest known one wins.
static const Measure *peek_name(const Parser *parser) {
  const Measure *found = NULL;
  VEC_EACH (measure, parser->known) {
    size_t size = measure->name.size;
    if (size && str_starts_with(parser->rest, measure->name) &&
        (size == parser->rest.size || !isalnum((unsigned char)parser->rest.data[size])) &&
        (!found || size > found->name.size))
      found = measure;
  }
  return found;
}

static bool has_number(const Parser *parser) {
  return parser->rest.size && isdigit((unsigned char)parser->rest.data[0]) && !peek_name(parser);
}

static bool read_number(Parser *parser, int64_t *factor) {
  if (!has_number(parser))
    return expect(parser, "a whole number");
  int64_t number = 0;
  size_t size = 0;
  for (; size < parser->rest.size && isdigit((unsigned char)parser->rest.data[size]); size++)
    if (__builtin_mul_overflow(number, DECIMAL, &number) ||
        __builtin_add_overflow(number, parser->rest.data[size] - '0', &number))
      return error_set(parser->error, "a factor does not fit in 64 bits");
  if (size < parser->rest.size && parser->rest.data[size] == '.')
    return expect(parser, "a whole number");
  advance(parser, size);
  return multiply(parser, factor, number);
}

static bool scale_terms(Parser *parser, size_t first, int64_t factor) {
  for (size_t i = first; i < parser->terms.count; i++)
    if (!multiply(parser, &parser->terms.items[i].factor, factor))
      return false;
  return true;
}

static bool read_name(Parser *parser) {
  const Measure *measure = peek_name(parser);
  if (!measure)
    return expect(parser, "the name of an event");
  if (measure_is_ratio(measure))
    return error_set(parser->error, "%.*s is a ratio, which does not add up",
                     STR_ARGS(measure->name));
  if (parser->terms.count + measure->sum.count > MOST_TERMS)
    return error_set(parser->error, "it has over %d terms", MOST_TERMS);
  for (; parser->decimals < measure->sum.decimals; parser->decimals++)
    if (!scale_terms(parser, 0, DECIMAL))
      return false;
  size_t first = parser->terms.count;
  for (size_t i = 0; i < measure->sum.count; i++)
    VEC_PUSH(&parser->terms, measure->sum.terms[i]);
  advance(parser, measure->name.size);
  for (uint32_t place = measure->sum.decimals; place < parser->decimals; place++)
    if (!scale_terms(parser, first, DECIMAL))
      return false;
  return true;
}

static bool read_sum(Parser *parser, size_t *term_count);

static bool read_operand(Parser *parser) {
  if (peek_name(parser) || !accept(parser, '('))
    return read_name(parser);
  if (++parser->depth > DEEPEST_NESTING)
    return error_set(parser->error, "brackets nest over %d deep", DEEPEST_NESTING);
  size_t term_count;
  bool is_read = read_sum(parser, &term_count) && (accept(parser, ')') || expect(parser, "')'"));
  parser->depth--;
  return is_read;
}

// "Ir", "10 Ir", "10 * Ir" or "Ir * 10".
static bool read_term(Parser *parser, int64_t factor) {
  size_t first = parser->terms.count;
  if (has_number(parser)) {
    if (!read_number(parser, &factor))
      return false;
    accept(parser, '*');
  }
  return read_operand(parser) && (!accept(parser, '*') || read_number(parser, &factor)) &&
         scale_terms(parser, first, factor);
}

static bool read_sum(Parser *parser, size_t *term_count) {
  *term_count = 0;
  bool is_negative = accept(parser, '-');
  do {
    if (!read_term(parser, is_negative ? -1 : 1))
      return false;
    ++*term_count;
    is_negative = accept(parser, '-');
  } while (is_negative || accept(parser, '+'));
  return true;
}

static bool take_sum(Arena *arena, Parser *parser, const int64_t *totals, Sum *sum) {
  __int128 magnitude = 0;
  VEC_EACH (term, &parser->terms) {
    magnitude += (__int128)value_magnitude(totals[term->event]) * value_magnitude(term->factor);
    if (magnitude > INT64_MAX)
      return error_set(parser->error, "its total does not fit in 64 bits");
  }
  size_t count = parser->terms.count;
  Term *terms = arena_new(arena, count, sizeof *terms);
  for (size_t i = 0; i < count; i++)
    terms[i] = parser->terms.items[i];
  *sum = (Sum){terms, count, parser->decimals};
  parser->terms.count = parser->decimals = 0;
  return true;
}

static bool read_formula(Arena *arena, Parser *parser, const int64_t *totals, Measure *measure) {
  size_t term_count;
  if (!read_sum(parser, &term_count) || !take_sum(arena, parser, totals, &measure->sum))
    return false;
  if (!accept(parser, '/'))
    return !parser->rest.size || expect(parser, "'+', '-' or '/'");
  if (term_count > 1)
    return error_set(parser->error, "put the sum before '/' in brackets");
  return read_operand(parser) && take_sum(arena, parser, totals, &measure->divisor) &&
         (!parser->rest.size || expect(parser, "nothing after the divisor"));
}

bool formula_define(Arena *arena, Str definition, const int64_t *totals, Measures *measures,
                    Error *error) {
  const char *equals = definition.size ? memchr(definition.data, '=', definition.size) : NULL;
  size_t name_size = equals ? (size_t)(equals - definition.data) : 0;
  Measure measure = {.name = str_copy(arena, str_trim((Str){definition.data, name_size}))};
  if (!equals || !measure.name.size)
    return error_set(error, "write a derived event as NAME = FORMULA");
  if (formula_find(measures, measure.name))
    return error_set(error, "there is already an event named %s", measure.name.data);
  measure.formula = str_copy(arena, str_trim((Str){equals + 1, definition.size - name_size - 1}));

  Parser parser = {.rest = measure.formula, .known = measures, .error = error};
  bool is_read = read_formula(arena, &parser, totals, &measure);
  VEC_FREE(&parser.terms);
  if (!is_read)
    return error_prefix(error, "in the formula of %s: ", measure.name.data);
  VEC_PUSH(measures, measure);
  return true;
}
