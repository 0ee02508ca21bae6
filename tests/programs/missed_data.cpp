// Streams arrays of each kind of storage through the caches. Each is written once and read twice,
// a byte to a line, and is far larger than the caches that the tests ask for: every access misses.
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <new>
#include <pthread.h>
#include <string>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

constexpr size_t LINE = 64, LINES = 4096, SIZE = LINE * LINES;

namespace tables {
alignas(LINE) char global[SIZE];
}
alignas(LINE) char spoiler[SIZE];
alignas(LINE) thread_local char per_thread[SIZE];

// Only lines that lie wholly within the array are touched.
__attribute__((noinline)) static void stream(void *array) {
  volatile char *start = (char *)array + -(size_t)array % LINE;
  for (size_t at = 0; at < SIZE; at += LINE)
    ((volatile char *)spoiler)[at];
  for (size_t at = 0; at < SIZE; at += LINE)
    start[at] = 1;
  for (int round = 0; round < 2; round++)
    for (size_t at = 0; at < SIZE; at += LINE)
      start[at];
}

__attribute__((noinline)) static void *use_own_storage(void *shared) {
  alignas(LINE) char local[SIZE];
  stream(local);
  stream(per_thread);
  if (shared)
    stream(shared);
  return nullptr;
}

struct alignas(LINE) Aligned {
  char bytes[SIZE];
};

static void stream_and_free(void *block) {
  stream(block);
  free(block);
}

// The same addresses serve one site after another.
__attribute__((noinline)) static void use_heap() {
  mallopt(M_MMAP_THRESHOLD, 4 * SIZE);
  stream_and_free(malloc(SIZE + LINE));         // site: malloc
  stream_and_free(calloc(LINES + 1, LINE));     // site: calloc
  void *small = malloc(1);                      // site: small
  stream_and_free(realloc(small, SIZE + LINE)); // site: realloc
  stream_and_free(aligned_alloc(LINE, SIZE));   // site: aligned_alloc
  void *block = nullptr;
  if (posix_memalign(&block, LINE, SIZE) == 0) // site: posix_memalign
    stream(block);
  volatile size_t too_much = size_t(1) << 60;
  if (!realloc(block, too_much))
    stream_and_free(block);
  try {
    stream(new char[too_much]); // site: throwing new
  } catch (const std::bad_alloc &) {
  }
  char *array = new char[SIZE + LINE];   // site: new[]
  stream(new (array) char[SIZE + LINE]); // NOLINT(clang-analyzer-cplusplus.PlacementNew): it fits
  delete[] array;
  Aligned *aligned = new (std::nothrow) Aligned; // site: aligned new
  stream(aligned);
  delete aligned;
  std::vector<char> vector;
  vector.reserve(SIZE + LINE); // site: vector
  stream(vector.data());
  std::string text(SIZE + LINE, 'x');
  stream_and_free(strdup(text.c_str())); // site: strdup
}

int main(int count, char **words) {
  std::string mode = count > 1 ? words[1] : "";
  if (mode == "heap") {
    use_heap();
    return 0;
  }
  void *shared = malloc(SIZE + LINE); // site: shared
  stream(tables::global);
  stream(mmap(nullptr, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  use_own_storage(shared);
  if (mode == "thread") {
    pthread_t thread;
    pthread_create(&thread, nullptr, use_own_storage, shared);
    pthread_join(thread, nullptr);
  } else if (mode == "fork") {
    if (fork() == 0) {
      stream(shared);
      execl(words[0], words[0], "kill", nullptr);
    }
    wait(nullptr);
  } else if (mode == "flush") {
    // Claiming the addresses of translated code makes it move.
    (void)mmap((void *)0x60000000, LINE, PROT_NONE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    stream(shared);
  } else if (mode == "kill") {
    raise(SIGKILL);
  }
}
