// Prints what a program can learn of itself, or does what could upset a profiler inside it.
#include "scenario.h"

#include <dirent.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { PAGE = 4096 };

static size_t read_file(const char *path, void *bytes, size_t capacity) {
  FILE *file = fopen(path, "rb");
  CHECK(file);
  size_t size = fread(bytes, 1, capacity, file);
  fclose(file);
  return size;
}

static void print_file(const char *path) {
  static char bytes[1 << 16];
  fwrite(bytes, 1, read_file(path, bytes, sizeof bytes), stdout);
}

SCENARIO(executable) {
  char by_id[64], path[PATH_MAX];
  snprintf(by_id, sizeof by_id, "/proc/%d/exe", getpid());
  const char *links[] = {"/proc/self/exe", "/proc/thread-self/exe", by_id};
  for (size_t i = 0; i < sizeof links / sizeof *links; i++) {
    struct stat named, opened;
    CHECK(stat(links[i], &named) == 0 && fstat(open(links[i], O_RDONLY), &opened) == 0);
    printf("%.*s %lu %lu\n", (int)readlink(links[i], path, sizeof path), path, named.st_ino,
           opened.st_ino);
  }
}

static void print_link(int directory, const char *link) {
  char path[PATH_MAX];
  printf("%.*s\n", (int)readlinkat(directory, link, path, sizeof path), path);
}

SCENARIO(executable_by_other_paths) {
  char path[PATH_MAX];
  print_link(open("/proc/self", O_PATH), "exe");
  puts(realpath("/proc/thread-self/exe", path));
  printf("%d\n", open("/proc/self/exe", O_WRONLY));
  fflush(stdout);
  pid_t child = fork();
  if (child == 0) {
    snprintf(path, sizeof path, "/proc/%d/exe", getppid());
    print_link(AT_FDCWD, path);
    exit(0);
  }
  CHECK(wait_status(child) == 0);
}

SCENARIO(deleted_executable) {
  if (arguments[0]) {
    tick_times(100);
    return;
  }
  CHECK(unlink(own_path) == 0);
  print_link(AT_FDCWD, "/proc/self/exe");
  fflush(stdout);
  CHECK(execl("/proc/self/exe", own_path, "deleted_executable", "again", NULL) == 0);
}

static void print_mappings(const char *path, const void *on_heap) {
  char line[PATH_MAX];
  int files = 0, executable = 0;
  FILE *file = fopen(path, "r");
  while (fgets(line, sizeof line, file)) {
    char *rest;
    uintptr_t start = strtoul(line, &rest, 16);
    if (*rest != '-')
      continue;
    uintptr_t end = strtoul(rest + 1, &rest, 16);
    const char *name = strpbrk(rest, "/[");
    files += name && *name == '/';
    executable += rest[strlen(" rw")] == 'x';
    const void *addresses[] = {line, on_heap, dlsym(RTLD_DEFAULT, "puts"), print_mappings};
    for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++)
      if (start <= (uintptr_t)addresses[i] && (uintptr_t)addresses[i] < end)
        fprintf(stdout, "%s: %zu in %s", path, i, name ? name : "no name\n");
  }
  printf("%d of files, %d executable\n", files, executable);
  fclose(file);
}

static void *print_thread_mappings(void *on_heap) {
  print_mappings("/proc/thread-self/maps", on_heap);
  return NULL;
}

SCENARIO(mappings) {
  void *on_heap = malloc(1), *stack;
  print_mappings("/proc/self/maps", on_heap);
  print_mappings("/proc/self/smaps", on_heap);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, print_thread_mappings, on_heap) == 0 &&
        pthread_join(thread, NULL) == 0);
  pthread_attr_t attributes;
  size_t size;
  CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
  CHECK(pthread_attr_getstack(&attributes, &stack, &size) == 0);
  CHECK((uintptr_t)&size - (uintptr_t)stack < size);
  free(on_heap);
}

static void *try_allocations(void *unused) {
  for (size_t mebibytes = 100; mebibytes < 1000; mebibytes *= 6) {
    void *volatile memory = malloc(mebibytes << 20);
    printf("%zu MiB: %s\n", mebibytes, memory ? "yes" : "no");
    free(memory);
  }
  return unused;
}

SCENARIO(limited_memory) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, try_allocations, NULL) == 0 &&
        pthread_join(thread, NULL) == 0);
  tick_times(100);
}

SCENARIO(command_line) {
  print_file("/proc/self/cmdline");
  print_file("/proc/self/comm");
}

SCENARIO(environment) {
  print_file("/proc/self/environ");
  for (char **variable = environ; *variable; variable++)
    puts(*variable);
}

SCENARIO(auxiliary_vector) {
  extern const char _start[];
  extern const Elf64_Ehdr __ehdr_start;
  CHECK(getauxval(AT_ENTRY) == (uintptr_t)_start && getauxval(AT_RANDOM));
  CHECK(getauxval(AT_PHDR) == (uintptr_t)&__ehdr_start + __ehdr_start.e_phoff);
  CHECK(getauxval(AT_BASE) == _r_debug.r_ldbase);
  printf("%s %s\n", (char *)getauxval(AT_EXECFN), (char *)getauxval(AT_PLATFORM));
  CHECK(getauxval(AT_EXECFN) > (uintptr_t)own_path);
  const int kinds[] = {AT_PHNUM, AT_PAGESZ, AT_HWCAP2,     AT_CLKTCK,
                       AT_UID,   AT_SECURE, AT_MINSIGSTKSZ};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
    printf("%d %lx\n", kinds[i], getauxval(kinds[i]));

  Elf64_auxv_t entries[64] = {0};
  read_file("/proc/self/auxv", entries, sizeof entries);
  for (const Elf64_auxv_t *entry = entries; entry->a_type != AT_NULL; entry++)
    CHECK(entry->a_type != AT_ENTRY || entry->a_un.a_val == (uintptr_t)_start);
}

SCENARIO(code_range) {
  enum { START_CODE_FIELD = 26 };
  char status[PAGE] = {0}, *field = status;
  read_file("/proc/self/stat", status, sizeof status - 1);
  for (int i = 1; i < START_CODE_FIELD; i++)
    field = strchr(field, ' ') + 1;
  uintptr_t start = strtoul(field, &field, 10), end = strtoul(field, NULL, 10);
  printf("%lx %lx\n", (uintptr_t)main - start, end - start);
}

SCENARIO(descriptors) {
  DIR *folder = opendir("/proc/self/fd");
  CHECK(folder);
  for (const struct dirent *entry; (entry = readdir(folder));)
    puts(entry->d_name);
  for (int i = 0; i < 100; i++)
    printf("%d\n", dup(STDOUT_FILENO));
  closedir(folder);
}

SCENARIO(inheritance) {
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  for (int number = 1; number < SIGSYS; number++) {
    struct sigaction action;
    CHECK(sigaction(number, NULL, &action) == 0);
    printf("%d %d %d\n", number, sigismember(&blocked, number), action.sa_handler == SIG_IGN);
  }
  print_file("/proc/self/limits");
}

static void use_new_library(void) {
  void *library = dlopen("libm.so.6", RTLD_NOW);
  CHECK(library && ((double (*)(double))dlsym(library, "cbrt"))(8) == 2);
  tick_times(100);
}

SCENARIO(close_everything) {
  for (int descriptor = 0; descriptor < 2048; descriptor++)
    close(descriptor);
  closefrom(0);
  use_new_library();
}

SCENARIO(many_mappings) {
  for (int i = 0; i < 30000; i++) // Neighbours differ, so the kernel cannot join them.
    CHECK(mmap(NULL, PAGE, i % 2 ? PROT_READ : PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
               -1, 0) != MAP_FAILED);
  use_new_library();
}

static void *tick_on(void *unused) {
  tick_times(1000000);
  return unused;
}

SCENARIO(fixed_mappings) {
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | (arguments[0] ? MAP_FIXED : MAP_FIXED_NOREPLACE);
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, tick_on, NULL) == 0);
  for (char *at = (char *)0x60000000; at < (char *)0x80000000; at += 0x8000000) {
    CHECK(mmap(at, PAGE, PROT_READ | PROT_WRITE, flags, -1, 0) == at && *at == 0);
    tick_times(100);
  }
  CHECK(pthread_join(thread, NULL) == 0);
}

KEEP static int descend(int depth) {
  return depth == 1 ? 1 : descend(depth - 1) + 1;
}

SCENARIO(deep_recursion) {
  CHECK(descend(100000) == 100000);
}

KEEP static void print_backtrace(void) {
  void *frames[16];
  int count = backtrace(frames, 16);
  CHECK(count > 3);
  for (int i = 0; i < count; i++) {
    Dl_info info;
    CHECK(dladdr(frames[i], &info));
    printf("%s+%tx\n", info.dli_fname, (char *)frames[i] - (char *)info.dli_fbase);
  }
}

SCENARIO(trace_back) {
  print_backtrace();
}
