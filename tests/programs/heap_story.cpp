// Allocates in ways whose figures are known: a peak, a leak, temporaries, and inlined code.
#include <cstdlib>
#include <unistd.h>

#ifdef __clang__
#define APART __attribute__((noinline))
#else
#define APART __attribute__((noipa))
#endif

enum { ROWS = 100, ROW_BYTES = 10000, INDEX_BYTES = 300000, LATE_BYTES = 700000 };
enum { LEAKS = 7, LEAK_BYTES = 8000, SCRATCHES = 500, SCRATCH_BYTES = 24, PAUSE_US = 40000 };

static void *volatile rows[ROWS];
static void *volatile kept;

APART static void load_rows() {
  for (auto &row : rows)
    row = malloc(ROW_BYTES);
}

APART static void drop_rows() {
  for (auto &row : rows)
    free(row);
}

static inline __attribute__((always_inline)) char *make_buffer(size_t size) {
  return new char[size];
}

APART static void build_index() {
  kept = make_buffer(INDEX_BYTES);
}

APART static void leak() {
  for (int i = 0; i < LEAKS; i++)
    kept = calloc(1, LEAK_BYTES);
}

APART static void scratch() {
  for (int i = 0; i < SCRATCHES; i++) {
    kept = malloc(SCRATCH_BYTES);
    free(kept);
  }
}

// Its own peak is not the program's.
APART static void come_late() {
  kept = aligned_alloc(32, LATE_BYTES);
  free(kept);
}

int main() {
  leak();
  scratch();
  load_rows();
  usleep(PAUSE_US);
  build_index();
  delete[] static_cast<char *>(kept);
  drop_rows();
  come_late();
  return 0;
}
