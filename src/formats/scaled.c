#include "formats/scaled.h"

#include "base/radix.h"

enum { EXPONENT_LIMIT = 100000000 };

static bool take(Str *text, char wanted) {
  if (!text->size || *text->data != wanted)
    return false;
  *text = (Str){text->data + 1, text->size - 1};
  return true;
}

static bool take_minus(Str *text) {
  return !take(text, '+') && take(text, '-');
}

static Str take_digits(Str *text) {
  Str digits = {text->data, 0};
  while (digits.size < text->size && digits.data[digits.size] >= '0' &&
         digits.data[digits.size] <= '9')
    digits.size++;
  if (digits.size)
    *text = (Str){text->data + digits.size, text->size - digits.size};
  return digits;
}

static bool take_exponent(Str *text, int64_t *exponent) {
  if (!take(text, 'e') && !take(text, 'E'))
    return true;
  bool is_negative = take_minus(text);
  Str digits = take_digits(text);
  for (size_t i = 0; i < digits.size && *exponent < EXPONENT_LIMIT; i++)
    *exponent = *exponent * DECIMAL + (digits.data[i] - '0');
  *exponent = is_negative ? -*exponent : *exponent;
  return digits.size;
}

static int digit_at(Str whole, Str fraction, size_t index) {
  if (index < whole.size)
    return whole.data[index] - '0';
  return index - whole.size < fraction.size ? fraction.data[index - whole.size] - '0' : 0;
}

bool scaled_parse(Str text, int decimals, int64_t *value) {
  bool is_negative = take_minus(&text);
  Str whole = take_digits(&text), fraction = take(&text, '.') ? take_digits(&text) : STR("");
  int64_t exponent = 0, sum = 0, given = (int64_t)(whole.size + fraction.size);
  if (!given || !take_exponent(&text, &exponent) || text.size)
    return false;
  int64_t wanted = (int64_t)whole.size + decimals + exponent;
  for (int64_t i = 0; i < wanted && (sum || i < given); i++)
    if (__builtin_mul_overflow(sum, DECIMAL, &sum) ||
        __builtin_add_overflow(sum, digit_at(whole, fraction, (size_t)i), &sum))
      return false;
  if (wanted >= 0 && digit_at(whole, fraction, (size_t)wanted) >= DECIMAL / 2 &&
      __builtin_add_overflow(sum, 1, &sum))
    return false;
  *value = is_negative ? -sum : sum;
  return true;
}
