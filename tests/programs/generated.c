// Code that is written while the program runs, in each of the ways that JIT compilers do it.
#include "scenario.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <time.h>

enum { PAGE = 4096, VERSIONS = 100, CALLS = 10 };
enum { WRITABLE = PROT_READ | PROT_WRITE, RUNNABLE = PROT_READ | PROT_EXEC };
enum { NOP = 0x90, MOV_EAX = 0xb8, MOV_EAX_SIZE = 5, RET = 0xc3, JMP_SHORT = 0xeb };

static uint8_t *map(void *address, int protection, int file) {
  int flags = (file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED) | (address ? MAP_FIXED : 0);
  uint8_t *code = mmap(address, PAGE, protection, flags, file, 0);
  CHECK(code != MAP_FAILED);
  return code;
}

static void write_return(uint8_t *code, int32_t value) {
  code[0] = MOV_EAX;
  memcpy(code + 1, &value, sizeof value);
  code[MOV_EAX_SIZE] = RET;
}

// Even versions are two instructions long and odd ones three.
static void write_version(uint8_t *code, int version) {
  code[0] = NOP;
  write_return(code + version % 2, version);
}

KEEP static void expect(const uint8_t *code, int value, int step) {
  for (int i = 0; i < CALLS; i++)
    if (((int (*)(void))code)() != value + i * step)
      abort();
}

SCENARIO(in_place) {
  uint8_t *code = map(NULL, WRITABLE | RUNNABLE, -1);
  for (int version = 0; version < VERSIONS; version++) {
    write_version(code, version);
    expect(code, version, 0);
  }
}

SCENARIO(flip_protection) {
  uint8_t *code = map(NULL, PROT_NONE, -1);
  for (int version = 0; version < VERSIONS; version++) {
    CHECK(mprotect(code, PAGE, WRITABLE) == 0);
    write_version(code, version);
    CHECK(mprotect(code, PAGE, RUNNABLE) == 0);
    expect(code, version, 0);
  }
}

SCENARIO(map_twice) {
  int file = memfd_create("code", 0);
  CHECK(ftruncate(file, PAGE) == 0);
  uint8_t *code = map(NULL, RUNNABLE, file), *alias = map(NULL, WRITABLE, file);
  for (int version = 0; version < VERSIONS; version++) {
    write_version(alias, version);
    expect(code, version, 0);
  }
}

SCENARIO(move_over) {
  uint8_t *code = map(NULL, PROT_NONE, -1);
  for (int version = 0; version < VERSIONS; version++) {
    uint8_t *draft = map(NULL, WRITABLE, -1);
    write_version(draft, version);
    CHECK(mprotect(draft, PAGE, RUNNABLE) == 0);
    CHECK(mremap(draft, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, code) == code);
    expect(code, version, 0);
  }
}

// What changes is the target of a direct jump, which itself stays as it was.
SCENARIO(behind_jump) {
  enum { DISTANCE = 100 };
  uint8_t *code = map(NULL, WRITABLE | RUNNABLE, -1);
  code[0] = JMP_SHORT;
  code[1] = DISTANCE;
  for (int version = 0; version < VERSIONS; version++) {
    write_version(code + 2 + DISTANCE, version);
    expect(code, version, 0);
  }
}

SCENARIO(next_instruction) {
  static const uint8_t increment_next_operand[] = {0xff, 0x05, 1, 0, 0, 0}; // incl 1(%rip)
  uint8_t *code = map(NULL, WRITABLE | RUNNABLE, -1);
  memcpy(code, increment_next_operand, sizeof increment_next_operand);
  write_return(code + sizeof increment_next_operand, 0);
  expect(code, 1, 1);
}

SCENARIO(next_through_pointer) {
  uint8_t *code = map(NULL, WRITABLE | RUNNABLE, -1);
  const uint8_t increment[] = {0xff, 0x44, 0x77, 1}; // incl 1(%rdi,%rsi,2)
  write_return(mempcpy(code, increment, sizeof increment), 0);
  for (int i = 1; i <= CALLS; i++)
    CHECK(((int (*)(void *, size_t))code)(code, sizeof increment / 2) == i);
}

SCENARIO(next_by_constant) {
  uint8_t *code = map(NULL, WRITABLE | RUNNABLE, -1);
  uint8_t *next = mempcpy(code, (uint8_t[]){0x48, 0xb9}, 2); // movabs $code, %rcx
  next = mempcpy(next, (void *)&code, sizeof code);
  write_return(mempcpy(next, (uint8_t[]){0xff, 0x41, 14}, 3), 0); // incl 14(%rcx)
  expect(code, 1, 1);
}

static void *run(void *code) {
  ((void (*)(void))code)();
  return NULL;
}

// Frees another thread from a jump to itself.
SCENARIO(running_elsewhere) {
  uint8_t *code = map(NULL, WRITABLE | RUNNABLE, -1);
  memcpy(code, (uint8_t[]){JMP_SHORT, (uint8_t)-2, RET}, 3);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, run, code) == 0);
  usleep(50000);
  atomic_store((_Atomic uint8_t *)code + 1, 0);
  CHECK(pthread_join(thread, NULL) == 0);
}

// Prints the map's path, for the test to remove.
SCENARIO(perf_map) {
  uint8_t *code = map(NULL, WRITABLE | RUNNABLE, -1);
  char path[64];
  snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
  FILE *names = fopen(path, "w");
  CHECK(names);
  write_return(code, 1);
  fprintf(names, "%lx %x compiled_answer\n", (uintptr_t)code, MOV_EAX_SIZE + 1);
  CHECK(fclose(names) == 0);
  expect(code, 1, 0);
  puts(path);
}

// One address holds two functions in turn, as after a JIT has collected its garbage.
SCENARIO(jitdump) {
  enum { MAGIC = 0x4a695444, X86_64 = 62, CODE_LOAD = 0, CODE_SIZE = MOV_EAX_SIZE + 1 };
  struct {
    uint32_t magic, version, size, machine, padding, process;
    uint64_t time_ns, flags;
  } header = {MAGIC, 1, sizeof header, X86_64, 0, getpid(), 0, 0};
  char path[64];
  snprintf(path, sizeof path, "jit-%d.dump", getpid());
  FILE *dump = fopen(path, "w+");
  CHECK(dump && fwrite(&header, sizeof header, 1, dump) == 1 && fflush(dump) == 0);
  // Mapping the file is how a runtime announces it.
  CHECK(mmap(NULL, PAGE, RUNNABLE, MAP_PRIVATE, fileno(dump), 0) != MAP_FAILED);

  uint8_t *code = map(NULL, WRITABLE | RUNNABLE, -1);
  for (int index = 0; index < 2; index++) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    write_return(code, index);
    struct {
      uint32_t kind, size;
      uint64_t time_ns;
      uint32_t process, thread;
      uint64_t virtual_address, address, code_size, index;
      char name[8];
    } load = {CODE_LOAD,
              sizeof load + CODE_SIZE,
              now.tv_sec * 1000000000UL + now.tv_nsec,
              getpid(),
              gettid(),
              (uintptr_t)code,
              (uintptr_t)code,
              CODE_SIZE,
              index,
              "jitted0"};
    load.name[sizeof load.name - 2] += index;
    CHECK(fwrite(&load, sizeof load, 1, dump) && fwrite(code, CODE_SIZE, 1, dump) && !fflush(dump));
    expect(code, index, 0);
  }
  fclose(dump);
}

// As a Java virtual machine does, to tell old processors apart. Eight instructions a call.
SCENARIO(alignment_check) {
  // pushf; pushf; orl $0x40000, (%rsp); popf; jmp next; mov $7, %eax; popf; ret
  const uint8_t bytes[] = {0x9c, 0x9c, 0x81, 0x0c, 0x24, 0, 0, 4,    0,   0x9d,
                           0xeb, 0,    0xb8, 7,    0,    0, 0, 0x9d, 0xc3};
  uint8_t *code = map(NULL, WRITABLE | RUNNABLE, -1);
  expect(memcpy(code + 1, bytes, sizeof bytes), 7, 0);
}
