// Allocates in ways whose figures can be worked out from this text.
#include "check.h"
#include "quern.h"

#include <alloca.h>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <functional>
#include <malloc.h>
#include <map>
#include <new>
#include <pthread.h>
#include <string_view>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <vector>

#define NO_TAIL_CALL __asm__ volatile("" ::: "memory")

// NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-cplusplus.NewDeleteLeaks): leaks are meant
static void *volatile sink;

static void *kept(void *block) {
  sink = block;
  return block;
}

extern "C" {
KEEP void each_function() {
  void *blocks[] = {kept(malloc(1)),
                    kept(calloc(2, 5)),
                    kept(realloc(nullptr, 100)),
                    kept(aligned_alloc(64, 1024)),
                    kept(memalign(64, 10000)),
                    kept(reallocarray(nullptr, 1000, 100)),
                    nullptr};
  CHECK(posix_memalign(&blocks[6], 64, 1000000) == 0);
  static volatile size_t too_much = SIZE_MAX / 2;
  CHECK(!kept(malloc(too_much)) && !kept(realloc(blocks[0], too_much)));
  for (void *block : blocks)
    free(block);
}

KEEP void each_operator() {
  struct alignas(256) Wide {
    char bytes[256];
  };
  delete static_cast<int *>(kept(new int));
  delete[] static_cast<char *>(kept(new char[30]));
  delete static_cast<long *>(kept(new (std::nothrow) long));
  delete static_cast<Wide *>(kept(new Wide));
  NO_TAIL_CALL;
}

KEEP void temporaries() {
  for (int i = 0; i < 100000; i++)
    free(kept(malloc(16)));
  NO_TAIL_CALL;
}

KEEP void pairs() {
  for (int i = 0; i < 1000; i++) {
    void *first = kept(malloc(16));
    free(kept(malloc(16)));
    free(first);
  }
}

KEEP void growth() {
  void *block = nullptr;
  for (size_t size = 1000; size <= 10000; size += 1000)
    block = kept(realloc(block, size));
  free(block);
  NO_TAIL_CALL;
}

KEEP void leak(size_t size) {
  kept(malloc(size));
}

KEEP void spike() {
  free(kept(malloc(50000000)));
  NO_TAIL_CALL;
}

KEEP void below_alloca(size_t size) {
  memset(kept(alloca(size)), 0, size);
  leak(1);
  NO_TAIL_CALL;
}

KEEP void left(size_t size) {
  below_alloca(size);
  NO_TAIL_CALL;
}

KEEP void right(size_t size) {
  below_alloca(size + 1);
  NO_TAIL_CALL;
}

KEEP void descend(int depth) { // NOLINT(misc-no-recursion)
  depth ? descend(depth - 1) : leak(7);
  NO_TAIL_CALL;
}

KEEP void handler(int) {
  leak(11); // NOLINT(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c): it is raised at a safe
            // point
  NO_TAIL_CALL;
}

KEEP void get_signal() {
  CHECK(signal(SIGUSR1, handler) != SIG_ERR && raise(SIGUSR1) == 0);
}

struct Arena {
  char *start;
  size_t used;
};

KEEP void *take(Arena *arena, size_t size) {
  void *block = arena->start + arena->used;
  arena->used += size;
  quern_pool_allocated(arena, block, size);
  return block;
}

KEEP void take_many(Arena *arena, int count) {
  for (int i = 0; i < count; i++)
    kept(take(arena, 100));
}

KEEP void take_briefly(Arena *arena) {
  quern_pool_freed(arena, take(arena, 30));
  free(kept(nullptr));
  NO_TAIL_CALL;
}

KEEP char *make_chunk() {
  return static_cast<char *>(kept(malloc(100000)));
}

KEEP void use_pools() {
  Arena arena = {make_chunk(), 0};
  take_many(&arena, 200);
  take_briefly(&arena);
  quern_pool_emptied(&arena);
  arena.used = 0;
  take_many(&arena, 300);
  free(arena.start);
  static char room[1000];
  Arena fixed = {room, 0};
  kept(take(&fixed, 70));
}

KEEP void use_mappings() {
  const size_t mebibyte = 1 << 20;
  char *start = static_cast<char *>(
      mmap(nullptr, 64 * mebibyte, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  CHECK(start != MAP_FAILED && munmap(start + 8 * mebibyte, 16 * mebibyte) == 0);
  CHECK(mremap(start, 8 * mebibyte, 32 * mebibyte, MREMAP_MAYMOVE) != MAP_FAILED);
  CHECK(munmap(start + 54 * mebibyte, 10 * mebibyte - 1) == 0);
  spike();
}

KEEP void live_for(int allocations) {
  void *block = kept(malloc(3000));
  for (int i = 0; i < allocations; i++)
    free(kept(malloc(1 + i % 32)));
  free(block);
  NO_TAIL_CALL;
}

KEEP void fill_vector() {
  std::vector<int> numbers;
  for (int i = 0; i < 1000; i++)
    numbers.push_back(i); // NOLINT(performance-inefficient-vector-operation): it is to regrow
}

static int ends[2];
enum { HANDED_OVER = 20000, BATCH = 100 };

KEEP void *produce(void *) {
  for (int i = 0; i < HANDED_OVER / BATCH; i++) {
    void *blocks[BATCH];
    for (void *&block : blocks)
      block = malloc(50);
    CHECK(write(ends[1], blocks, sizeof blocks) == sizeof blocks);
  }
  return nullptr;
}

KEEP void *take_turn(void *) {
  free(kept(malloc(10000000)));
  return nullptr;
}
}

static sigjmp_buf landing;

// The allocator aborts on a pointer that it never gave out.
static void jump_out_of_allocator() {
  CHECK(signal(SIGABRT, [](int) { siglongjmp(landing, 1); }) !=
        SIG_ERR); // NOLINT(cert-err52-cpp,bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c)
  alignas(16) static char wrong[32];
  if (!sigsetjmp(landing, 1)) // NOLINT(cert-err52-cpp)
    free(kept(wrong + 16));
  descend(3);
}

static void confine_memory() {
  const rlimit space = {200 << 20, 200 << 20};
  pthread_t thread;
  CHECK(!setrlimit(RLIMIT_AS, &space) && !pthread_create(&thread, nullptr, take_turn, nullptr) &&
        !pthread_join(thread, nullptr) && sink);
}

static void await(pid_t child) {
  int status;
  CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static const std::map<std::string_view, std::function<void(char **)>> &scenarios() {
  static const std::map<std::string_view, std::function<void(char **)>> all = {
      {"events",
       [](char **) {
         each_function();
         each_operator();
         temporaries();
         pairs();
         growth();
         leak(1234);
         spike();
       }},
      {"stacks",
       [](char **) {
         for (size_t i = 0; i < 3000; i++)
           (i % 3 ? left : right)(1 + i % 70 * 16);
         descend(5000);
         get_signal();
       }},
      {"threads",
       [](char **) {
         CHECK(pipe(ends) == 0);
         pthread_t threads[2];
         for (pthread_t &thread : threads)
           CHECK(pthread_create(&thread, nullptr, produce, nullptr) == 0);
         for (int i = 0; i < 2 * HANDED_OVER / BATCH; i++) {
           void *blocks[BATCH];
           CHECK(read(ends[0], blocks, sizeof blocks) == sizeof blocks);
           for (void *block : blocks)
             free(block);
         }
         for (pthread_t thread : threads)
           pthread_join(thread, nullptr);
         for (int i = 0; i < 1500; i++)
           CHECK(!pthread_create(threads, nullptr, take_turn, nullptr) &&
                 !pthread_join(*threads, nullptr));
       }},
      {"pools", [](char **) { use_pools(); }},
      {"mappings", [](char **) { use_mappings(); }},
      {"sites",
       [](char **) {
         for (int allocations : {0, 8, 9, 64, 65})
           live_for(allocations);
         fill_vector();
         growth();
       }},
      {"jump", [](char **) { jump_out_of_allocator(); }},
      {"confined", [](char **) { confine_memory(); }},
      {"child", [](char **) { leak(3000000); }},
      {"children",
       [](char **arguments) {
         void *inherited = kept(malloc(5000));
         for (int i = 0; i < 4; i++) {
           pid_t child = fork();
           if (!child) {
             free(inherited);
             growth();
             _exit(execl(arguments[0], arguments[0], "child", nullptr));
           }
           await(child);
         }
       }},
      {"killed",
       [](char **) {
         temporaries();
         leak(99);
         raise(SIGKILL);
       }},
      {"plugins",
       [](char **arguments) {
         for (char **name = arguments + 2; *name; name += 2) {
           void *library = dlopen(name[0], RTLD_NOW | (getenv("DEEP") ? RTLD_DEEPBIND : 0));
           CHECK(library);
           reinterpret_cast<void (*)()>(dlsym(library, name[1]))();
           dlclose(library);
         }
       }},
  };
  return all;
}

int main(int argc, char **argv) { // NOLINT(bugprone-exception-escape)
  CHECK(argc > 1);
  scenarios().at(argv[1])(argv);
}
// NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-cplusplus.NewDeleteLeaks)
