// Adds up the numbers in a text. Unlike parse_numbers_slow.c, it reads only as far as each number.
//
// Usage: parse_numbers_fast [NUMBERS]
#include <stdio.h>
#include <stdlib.h>

long add_numbers(char *text) {
  long sum = 0;
  for (const char *start = NULL; start != text;) {
    start = text;
    sum += strtol(start, &text, 10);
  }
  return sum;
}

int main(int argc, char **argv) {
  enum { WIDTH = 8 };
  unsigned count = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 30000;
  char *text = calloc((size_t)count + 1, WIDTH);
  if (!text)
    abort();
  for (size_t i = 0; i < count; i++)
    snprintf(text + i * WIDTH, WIDTH + 1, "%*zu", WIDTH, i % 100000);
  printf("%ld\n", add_numbers(text));
  free(text);
}
