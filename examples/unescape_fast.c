// Decodes %XX escapes. Unlike unescape_slow.c, it remembers where the output ends.
//
// Usage: unescape_fast [WORDS]
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int hex_value(char digit) {
  return digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10;
}

void unescape(char *out, const char *in) {
  while (*in) {
    char next = *in++;
    if (next == '%' && in[0] && in[1]) {
      next = (char)(hex_value(in[0]) * 16 + hex_value(in[1]));
      in += 2;
    }
    *out++ = next;
  }
  *out = '\0';
}

int main(int argc, char **argv) {
  static const char word[] = "one%2Ftwo%20";
  size_t words = argc > 1 ? strtoul(argv[1], NULL, 10) : 10000;
  char *escaped = calloc(words + 1, sizeof word);
  char *plain = calloc(words + 1, sizeof word);
  if (!escaped || !plain)
    abort();
  for (size_t i = 0; i < words; i++)
    memcpy(escaped + i * strlen(word), word, sizeof word);
  unescape(plain, escaped);
  printf("%zu characters, beginning \"%.15s\"\n", strlen(plain), plain);
  free(escaped);
  free(plain);
}
