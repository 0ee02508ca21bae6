#include "translator/guest/memory.h"

#include "translator/protocol.h"

#include <errno.h>
#include <string.h>

int64_t guest_read_string(char *to, uint64_t from, size_t capacity) {
  // A page at a time, since the one after the string's end may be missing.
  for (size_t done = 0; done < capacity;) {
    size_t piece = PAGE_BYTES - (from + done) % PAGE_BYTES;
    if (piece > capacity - done)
      piece = capacity - done;
    if (!guest_read(to + done, from + done, piece))
      return -EFAULT;
    const char *end = memchr(to + done, '\0', piece);
    if (end)
      return end - to;
    done += piece;
  }
  return -ENAMETOOLONG;
}
