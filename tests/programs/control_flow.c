// Each kind of control flow that a C compiler makes, for comparing counts with Callgrind's.
#include "check.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 200 };

static unsigned state = 1;
static jmp_buf escape;

KEEP static unsigned next_number(void) {
  state = state * 1103515245 + 12345;
  return state >> 16;
}

KEEP static long fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

KEEP static int is_odd(unsigned n);

KEEP static int is_even(unsigned n) {
  return n == 0 ? 1 : is_odd(n - 1);
}

KEEP static int is_odd(unsigned n) {
  return n == 0 ? 0 : is_even(n - 1);
}

KEEP static long twice(long n) {
  return n * 2;
}

KEEP static long halve(long n) {
  return n / 2;
}

KEEP static long absolute(long n) {
  return n < 0 ? -n : n;
}

KEEP static long apply(unsigned choice, long n) {
  static long (*const operations[])(long) = {twice, halve, absolute};
  return operations[choice % 3](n);
}

KEEP static long choose(unsigned choice, long n) {
  switch (choice % 8) {
  case 0:
    return n + 3;
  case 1:
    return twice(n) + 1;
  case 2:
    n ^= 5;
    __attribute__((fallthrough));
  case 3:
    return n - 7;
  case 4:
    return halve(n);
  case 6:
    return n % 11;
  default:
    return -n;
  }
}

KEEP static long interpret(const unsigned char *code) {
  static const void *const handlers[] = {&&stop, &&add, &&shift, &&negate};
  long value = 0;
  goto *handlers[*code++];
add:
  value += 7;
  goto *handlers[*code++];
shift:
  value /= 2;
  goto *handlers[*code++];
negate:
  value = -value;
  goto *handlers[*code++];
stop:
  return value;
}

KEEP __attribute__((cold)) static void note_rare(unsigned n) {
  printf("rare %u\n", n);
}

KEEP static unsigned with_cold_part(unsigned n) {
  if (n % 64 == 0) {
    note_rare(n);
    n += next_number();
  }
  return n * 3 + next_number();
}

KEEP static double add_all(int count, ...) {
  va_list values;
  va_start(values, count);
  double sum = 0;
  while (count-- > 0)
    sum += va_arg(values, double);
  va_end(values);
  return sum;
}

KEEP static int compare(const void *a, const void *b) {
  return *(const int *)a - *(const int *)b;
}

KEEP static size_t length_of(const char *text) {
  return strlen(text);
}

KEEP static void descend(int depth) {
  if (depth == 0)
    longjmp(escape, 1);
  if (depth > 0)
    descend(depth - 1);
  state++;
}

KEEP static void escape_from(int depth) {
  if (!setjmp(escape))
    descend(depth);
}

int main(void) {
  static int numbers[COUNT];
  static unsigned char code[COUNT + 1];
  long sum = fibonacci(15) + is_even(101);
  for (int i = 0; i < COUNT; i++) {
    numbers[i] = (int)next_number();
    code[i] = 1 + next_number() % 3;
    sum += apply(next_number(), i);
    sum += choose(next_number(), i);
    sum += with_cold_part(i) + (long)length_of(i % 2 ? "odd" : "even");
    escape_from(i % 5);
  }
  qsort(numbers, COUNT, sizeof *numbers, compare);
  printf("%ld %ld %d %g\n", sum, interpret(code), numbers[COUNT / 2], add_all(3, 0.5, 1.5, 2.0));
}
