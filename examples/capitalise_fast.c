// Capitalises each word. Unlike capitalise_slow.c, it stops at the terminator.
//
// Usage: capitalise_fast [WORDS]
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void capitalise(char *text) {
  for (size_t i = 0; text[i]; i++)
    if ((i == 0 || text[i - 1] == ' ') && text[i] >= 'a' && text[i] <= 'z')
      text[i] = (char)(text[i] - 'a' + 'A');
}

int main(int argc, char **argv) {
  static const char word[] = "word ";
  size_t words = argc > 1 ? strtoul(argv[1], NULL, 10) : 4000;
  char *text = calloc(words + 1, sizeof word);
  if (!text)
    abort();
  for (size_t i = 0; i < words; i++)
    memcpy(text + i * strlen(word), word, sizeof word);
  capitalise(text);
  printf("%.15s\n", text);
  free(text);
}
