// Adds up the numbers in a text. Each sscanf first measures all the text that is left, so the time
// grows with the square of the length. parse_numbers_fast.c is the cure.
//
// Usage: parse_numbers_slow [NUMBERS]
#include <stdio.h>
#include <stdlib.h>

long add_numbers(char *text) {
  long sum = 0, number = 0;
  int length = 0;
  while (sscanf(text, "%ld%n", &number, &length) == 1) { // NOLINT(cert-err34-c): the fault shown
    sum += number;
    text += length;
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
