// The cure for words_slow.c: one buffer serves every word.
#include <stdio.h>
#include <string.h>

enum { WORDS = 100000, LONGEST_WORD = 15 };

static void lower(char *out, const char *in) {
  for (; *in; in++)
    *out++ = (char)(*in | ' ');
  *out = '\0';
}

int main(void) {
  static const char *const text[] = {"The", "cat", "sat", "on", "the", "mat"};
  char copy[LONGEST_WORD + 1];
  int found = 0;
  for (int i = 0; i < WORDS; i++) {
    lower(copy, text[i % 6]);
    found += !strcmp(copy, "the");
  }
  printf("%d\n", found);
}
