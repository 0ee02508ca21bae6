#include "translator/host/maps_reader.h"

#include "base/radix.h"
#include "translator/host/system.h"

#include <stdlib.h>
#include <string.h>

static char *next_text(MapsReader *reader) {
  for (;;) {
    char *start = reader->buffer + reader->next;
    size_t left = reader->end - reader->next;
    char *end = memchr(start, '\n', left);
    if (end) {
      *end = '\0';
      reader->next = end + 1 - reader->buffer;
      return start;
    }
    memmove(reader->buffer, start, left);
    int64_t size = SYSTEM_CALL(SYS_read, reader->fd, WORD(reader->buffer + left),
                               sizeof reader->buffer - left);
    if (size <= 0)
      return NULL;
    reader->next = 0;
    reader->end = left + size;
  }
}

// "START-END PERMISSIONS OFFSET DEVICE INODE    NAME"
bool maps_reader_next(MapsReader *reader, MapsLine *line) {
  enum { FIELDS_BEFORE_INODE = 3 };
  *line = (MapsLine){.text = next_text(reader), .name = ""};
  if (!line->text)
    return false;
  char *rest;
  uint64_t start = strtoul(line->text, &rest, HEXADECIMAL);
  if (*rest != '-')
    return true;
  line->start = start;
  line->end = strtoul(rest + 1, &rest, HEXADECIMAL);
  for (int i = 0; i < FIELDS_BEFORE_INODE && *rest; i++)
    rest = strchrnul(rest + 1, ' ');
  line->inode = strtoul(rest, &rest, DECIMAL);
  line->name = rest + strspn(rest, " ");
  return true;
}
