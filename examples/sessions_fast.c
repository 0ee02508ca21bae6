// A server keeps a record of each request, in case it is asked for again, until a thousand more
// have come.
#include <stdio.h>
#include <stdlib.h>

enum { REQUESTS = 20000, RECORD_SIZE = 500, WORK = 2000, KEPT = 1000 };

static char *records[KEPT];

static char *serve(int request) {
  unsigned digest = (unsigned)request;
  for (int i = 0; i < WORK; i++)
    digest = digest * 31 + (digest >> 7);
  char *record = malloc(RECORD_SIZE);
  snprintf(record, RECORD_SIZE, "request %d: %u", request, digest);
  return record;
}

int main(void) {
  for (int request = 0; request < REQUESTS; request++) {
    free(records[request % KEPT]);
    records[request % KEPT] = serve(request);
  }
  puts(records[(REQUESTS - 1) % KEPT]);
}
