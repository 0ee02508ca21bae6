#include "translator/repeatable/start_stack.h"

#include "translator/host/channel.h"
#include "translator/repeatable/addresses.h"
#include "translator/repeatable/caveats.h"
#include "translator/repeatable/processor.h"
#include "translator/repeatable/randomness.h"

#include <sys/mman.h>

// A part that outgrows this moves the later ones by as much again.
enum { ROOM = 16 * 1024, AUXILIARY_ROOM = 32 * sizeof(Elf64_auxv_t) };
enum { SIGNAL_FRAME_BYTES = 3632, TICKS_IN_SECOND = 100 };

typedef struct {
  uint64_t random[2];
  _Alignas(CACHE_LINE) char platform[sizeof "x86_64"];
  _Alignas(CACHE_LINE) char name[];
} Trimmings;

uint64_t start_stack_end, start_stack_vdso, start_stack_loader_entry, start_stack_for_loader;
static char *loader_strings;

static bool is_for_loader(const char *variable) {
  return loader_variable_initial(variable) || strncmp(variable, "MALLOC_", strlen("MALLOC_")) == 0;
}

static bool is_any(const char *string) {
  (void)string;
  return true;
}

static size_t count_of(char *const *list) {
  size_t count = 0;
  while (list[count])
    count++;
  return count;
}

static size_t size_of(char *const *list, bool (*is_wanted)(const char *)) {
  size_t size = 0;
  for (; *list; list++)
    size += is_wanted(*list) ? strlen(*list) + 1 : 0;
  return size;
}

// Returns the end of the new list.
static char **copy_list(char **to, char *strings, char *const *list,
                        bool (*is_wanted)(const char *)) {
  for (; *list; list++)
    if (is_wanted(*list))
      strings = stpcpy(*to++ = strings, *list) + 1;
  return to + 1;
}

static size_t room_for(size_t size) {
  return (size / ROOM + 1) * ROOM;
}

static char *map_at(uint64_t place, uint64_t size, int flags) {
  int64_t start = SYSTEM_CALL(SYS_mmap, place, size, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | flags, WORD(-1));
  if (system_failed(start))
    channel_fail("no address space is left for the program's start; raise `ulimit -v`");
  if (WORD(start) != place)
    caveat_note(CAVEAT_ADDRESSES);
  return (char *)start;
}

static uint64_t map_vdso(void) {
  char *image = map_at(addresses_take(VDSO_SIZE), VDSO_SIZE, 0);
  memcpy(image, channel_session()->vdso, VDSO_SIZE);
  SYSTEM_CALL(SYS_mprotect, WORD(image), VDSO_SIZE, PROT_READ | PROT_EXEC);
  return start_stack_vdso = WORD(image);
}

static Elf64_auxv_t entry_of(const Elf64_auxv_t *vector, uint64_t type) {
  while (vector->a_type != AT_NULL && vector->a_type != type)
    vector++;
  return (Elf64_auxv_t){type, vector->a_un};
}

// The same entries under every kernel. The loader fills in those that describe the program.
static void write_auxiliary_vector(Elf64_auxv_t *to, const Elf64_auxv_t *original,
                                   const Trimmings *trimmings) {
  const Elf64_auxv_t entries[] = {
      {AT_SYSINFO_EHDR, {map_vdso()}},
      {AT_MINSIGSTKSZ, {SIGNAL_FRAME_BYTES}},
      {AT_HWCAP, {processor_describe(LEAF_FEATURES, 0).edx}},
      {AT_PAGESZ, {PAGE_BYTES}},
      {AT_CLKTCK, {TICKS_IN_SECOND}},
      {AT_PHDR, {0}},
      {AT_PHENT, {sizeof(Elf64_Phdr)}},
      {AT_PHNUM, {0}},
      {AT_BASE, {0}},
      {AT_FLAGS, {0}},
      {AT_ENTRY, {0}},
      entry_of(original, AT_UID),
      entry_of(original, AT_EUID),
      entry_of(original, AT_GID),
      entry_of(original, AT_EGID),
      entry_of(original, AT_SECURE),
      {AT_RANDOM, {WORD(trimmings->random)}},
      {AT_HWCAP2, {0}},
      {AT_EXECFN, {0}},
      {AT_PLATFORM, {WORD(trimmings->platform)}},
      {AT_NULL, {0}},
  };
  _Static_assert(sizeof entries <= AUXILIARY_ROOM, "the vector fits");
  memcpy(to, entries, sizeof entries);
}

StartStack start_stack_build(StartStack original) {
  size_t argument_count = count_of(original.arguments);
  size_t pointers = 1 + argument_count + 1 + count_of(original.environment) + 1;
  size_t vector_room = room_for(pointers * sizeof(char *) + AUXILIARY_ROOM);
  size_t loader_size = size_of(original.environment, is_for_loader);
  size_t arguments_size = size_of(original.arguments, is_any);
  size_t strings_room = room_for(sizeof(Trimmings) + strlen(original.name) + 1 + arguments_size);
  size_t size = 2 * vector_room + room_for(loader_size) + strings_room +
                room_for(PAGE_BYTES / 2 + size_of(original.environment, is_any));
  char *start = map_at(FIXED_STACK_POINTER - PAGE_BYTES, PAGE_BYTES + size, MAP_GROWSDOWN);
  start += PAGE_BYTES;
  start_stack_end = WORD(start + size);

  start_stack_for_loader = WORD(start + vector_room);
  loader_strings = start + 2 * vector_room;
  Trimmings *trimmings = (Trimmings *)(loader_strings + room_for(loader_size));
  // Not at a page's end, where string routines take another path.
  char *variables = (char *)trimmings + strings_room + PAGE_BYTES / 2;
  for (size_t i = 0; i < sizeof trimmings->random / sizeof *trimmings->random; i++)
    trimmings->random[i] = random_next(NULL);
  memcpy(trimmings->platform, "x86_64", sizeof trimmings->platform);

  *(uint64_t *)start = argument_count;
  StartStack stack = {.arguments = (char **)start + 1};
  stack.name = memcpy(trimmings->name, original.name, strlen(original.name) + 1);
  stack.environment =
      copy_list(stack.arguments, variables - arguments_size, original.arguments, is_any);
  stack.auxiliary_vector =
      (Elf64_auxv_t *)copy_list(stack.environment, variables, original.environment, is_any);
  write_auxiliary_vector(stack.auxiliary_vector, original.auxiliary_vector, trimmings);
  return stack;
}

void start_stack_shorten_for_loader(StartStack stack, uint64_t first_instruction) {
  static const uint8_t PASS_STACK[] = {0x48, 0x89, 0xe7, 0xe8}; // mov rdi, rsp; call
  if (!entry_of(stack.auxiliary_vector, AT_BASE).a_un.a_val ||
      memcmp((const void *)first_instruction, PASS_STACK, sizeof PASS_STACK) != 0)
    return;
  start_stack_loader_entry = first_instruction;
  char **list = mempcpy((void *)start_stack_for_loader, stack.arguments - 1,
                        (stack.environment - stack.arguments + 1) * sizeof(char *));
  // It gets copies, since some versions cut GLIBC_TUNABLES up where it lies.
  list = copy_list(list, loader_strings, stack.environment, is_for_loader);
  memcpy(list, stack.auxiliary_vector, AUXILIARY_ROOM);
}
