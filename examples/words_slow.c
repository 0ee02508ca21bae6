// Counts the words that are "the" in any case. Each gets a block of its own for its lower-case
// copy, and the allocator costs more than the comparison. words_fast.c is the cure.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 100000 };

static void lower(char *out, const char *in) {
  for (; *in; in++)
    *out++ = (char)(*in | ' ');
  *out = '\0';
}

int main(void) {
  static const char *const text[] = {"The", "cat", "sat", "on", "the", "mat"};
  int found = 0;
  for (int i = 0; i < WORDS; i++) {
    const char *word = text[i % 6];
    char *copy = malloc(strlen(word) + 1);
    if (!copy)
      abort();
    lower(copy, word);
    found += !strcmp(copy, "the");
    free(copy);
  }
  printf("%d\n", found);
}
