// Generated code that is named in a perf map or a jitdump. A scenario that leaves a perf map
// prints its path, for the test to remove.
#include "scenario.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <x86intrin.h>

enum { PAGE = 4096, APART = 64, NOP = 0x90, RET = 0xc3, CALL = 0xe8, JMP_SHORT = 0xeb };
enum { MAGIC = 0x4a695444, X86_64 = 62, FLAG_TICKS = 1, LOAD = 0, MOVE = 1, LINES = 2 };

static uint8_t *new_code(size_t size) {
  uint8_t *code =
      mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(code != MAP_FAILED);
  return memset(code, RET, size);
}

KEEP static void run(const uint8_t *code) {
  ((void (*)(void))code)();
}

static FILE *open_map(void) {
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  CHECK(puts(path) >= 0 && fflush(stdout) == 0);
  FILE *map = fopen(path, "w");
  CHECK(map && setvbuf(map, NULL, _IONBF, 0) == 0);
  return map;
}

static void name(FILE *map, const uint8_t *code, const char *text) {
  fprintf(map, "%p %x %s\n", (const void *)code, APART, text);
}

SCENARIO(two_entries) {
  uint8_t *code = new_code(PAGE);
  memcpy(code, (uint8_t[]){CALL, 1, 0, 0, 0, RET, NOP, RET}, 8);
  FILE *map = open_map();
  fputs("not a line\n-1\n\n", map);
  name(map, code, "outer and inner");
  run(code);
}

SCENARIO(jump) {
  uint8_t *code = new_code(PAGE);
  memcpy(code, (uint8_t[]){JMP_SHORT, APART - 2}, 2);
  memset(code + APART, NOP, 3);
  FILE *map = open_map();
  name(map, code, "adapter");
  name(map, code + APART, "method");
  run(code);
}

SCENARIO(stale) {
  uint8_t *code = new_code(PAGE);
  FILE *map = open_map();
  name(map, code, "left_over");
  CHECK(futimens(fileno(map), (struct timespec[]){{1, 0}, {1, 0}}) == 0);
  run(code);
}

SCENARIO(forked) {
  uint8_t *code = new_code(PAGE);
  FILE *map = open_map();
  name(map, code, "inherited");
  pid_t child = fork();
  code[APART] = child ? RET : NOP;
  name(child ? map : open_map(), code + APART, child ? "in_parent" : "in_child");
  run(code);
  run(code + APART);
  if (child)
    CHECK(wait_status(child) == 0);
}

static void put_header(FILE *dump, uint32_t kind, size_t payload_size) {
  uint64_t header[] = {kind | (sizeof header[0] * 2 + payload_size) << 32, __rdtsc()};
  CHECK(fwrite(header, sizeof header, 1, dump));
}

static void put_load(FILE *dump, const uint8_t *code, uint64_t index, const char text[8]) {
  uint64_t load[] = {getpid(), (uintptr_t)code, (uintptr_t)code, APART, index};
  put_header(dump, LOAD, sizeof load + 8 + APART);
  CHECK(fwrite(load, sizeof load, 1, dump) && fwrite(text, 8, 1, dump));
  CHECK(fwrite(code, APART, 1, dump));
}

// Timed by the time stamp counter. With an argument, the file ends in a record of that size.
SCENARIO(moved) {
  FILE *dump = fopen("jit-1.dump", "w+");
  CHECK(dump &&
        mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) != MAP_FAILED);
  uint32_t header[] = {MAGIC, 1, 40, X86_64, 0, getpid(), 0, 0, FLAG_TICKS, 0};
  CHECK(fwrite(header, sizeof header, 1, dump));

  uint8_t *code = new_code(PAGE), *moved = code + APART;
  *code = *moved = NOP;
  uint64_t lines[] = {(uintptr_t)code, 1, (uintptr_t)code, 7};
  put_header(dump, LINES, sizeof lines + sizeof "made.js");
  CHECK(fwrite(lines, sizeof lines, 1, dump) && fwrite("made.js", sizeof "made.js", 1, dump));
  put_load(dump, code, 1, "roaming");
  run(code);
  uint64_t move[] = {getpid(), (uintptr_t)moved, (uintptr_t)code, (uintptr_t)moved, APART, 1};
  put_header(dump, MOVE, sizeof move);
  CHECK(fwrite(move, sizeof move, 1, dump));
  run(moved);
  put_load(dump, code, 2, "too_new");
  if (arguments[0])
    put_header(dump, LOAD, strtoul(arguments[0], NULL, 0));
  fclose(dump);
}

SCENARIO(many) {
  size_t count = strtoul(arguments[0], NULL, 0);
  uint8_t *code = new_code(count);
  for (size_t i = 0; i < count; i++)
    run(code + i);
}
