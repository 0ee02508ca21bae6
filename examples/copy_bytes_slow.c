// Copies some bytes, with two system calls for each. copy_bytes_fast.c is the cure.
//
// Usage: copy_bytes_slow [BYTES]
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

size_t copy(int from, int to, size_t count) {
  size_t done = 0;
  for (char byte = 0; done < count; done++) {
    if (read(from, &byte, 1) != 1)
      break;
    if (write(to, &byte, 1) != 1)
      break;
  }
  return done;
}

int main(int argc, char **argv) {
  size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 20000;
  printf("%zu bytes\n", copy(open("/dev/zero", O_RDONLY), open("/dev/null", O_WRONLY), count));
}
