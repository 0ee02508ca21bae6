// Copies some bytes. Unlike copy_bytes_slow.c, it moves a buffer's worth with each system call.
//
// Usage: copy_bytes_fast [BYTES]
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

size_t copy(int from, int to, size_t count) {
  size_t done = 0;
  for (char buffer[BUFSIZ]; done < count;) {
    ssize_t size = read(from, buffer, count - done < sizeof buffer ? count - done : sizeof buffer);
    if (size <= 0 || write(to, buffer, (size_t)size) != size)
      break;
    done += (size_t)size;
  }
  return done;
}

int main(int argc, char **argv) {
  size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 20000;
  printf("%zu bytes\n", copy(open("/dev/zero", O_RDONLY), open("/dev/null", O_WRONLY), count));
}
