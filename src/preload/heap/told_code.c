#include "preload/heap/told_code.h"

#include "preload/common/system.h"

#include <fcntl.h>
#include <string.h>

enum { MOST_RANGES = 4096, HEXADECIMAL_BITS = 4, LINE_ROOM = 2048 };

typedef struct {
  uintptr_t start, end;
} Range;

static Range told_ranges[MOST_RANGES];
static _Atomic size_t told_count;

static uintptr_t read_hexadecimal(const char **text) {
  static const char DIGITS[] = "0123456789abcdef";
  uintptr_t value = 0;
  for (const char *digit; **text && (digit = strchr(DIGITS, **text)); ++*text)
    value = value << HEXADECIMAL_BITS | (uintptr_t)(digit - DIGITS);
  ++*text;
  return value;
}

// "START-END PERMISSIONS ...". Returns whether it is the code that holds the address.
static bool tell_if_it_holds(Outlet *outlet, const char *line, uintptr_t address) {
  const char *rest = line;
  Range range = {.start = read_hexadecimal(&rest)};
  range.end = read_hexadecimal(&rest);
  if (address < range.start || address >= range.end || rest[strlen("rw")] != 'x')
    return false;
  outlet_send_text(outlet, HEAP_CODE, 0, line, strlen(line));
  told_ranges[told_count++ % MOST_RANGES] = range;
  return true;
}

bool told_code_tell(Outlet *outlet, uintptr_t address) {
  for (size_t i = told_count < MOST_RANGES ? told_count : MOST_RANGES; i--;)
    if (address >= told_ranges[i].start && address < told_ranges[i].end)
      return true;
  long fd = SYSTEM_OPEN("/proc/thread-self/maps");
  char text[LINE_ROOM] = "";
  bool is_found = false;
  for (long held = 0, size; !is_found && (size = SYSTEM_CALL(SYS_read, fd, WORD(text + held),
                                                             sizeof text - held)) > 0;) {
    char *line = text;
    for (char *end; !is_found && (end = memchr(line, '\n', text + held + size - line));
         line = end + 1) {
      *end = '\0';
      is_found = tell_if_it_holds(outlet, line, address);
    }
    held = (text + held + size - line) % LINE_ROOM;
    memmove(text, line, held);
  }
  SYSTEM_CALL(SYS_close, fd);
  return is_found;
}

void told_code_forget(void) {
  told_count = 0;
}
