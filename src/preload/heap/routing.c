#include "preload/heap/routing.h"

#include "preload/common/system.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum {
  HAS_OWN_ALLOCATOR = 1 << 0, // Or it calls a library's by names that the agent must not define.
  HAS_OWN_NEW = 1 << 1,
  HAS_CXX_LIBRARY = 1 << 2,
  HAS_SANITIZER = 1 << 3,
} Trait;

static const struct {
  const char *name;
  Trait trait;
  bool may_be_imported;
} SIGNS[] = {
    {"malloc", HAS_OWN_ALLOCATOR, false},
    {"mallocx", HAS_OWN_ALLOCATOR, true},
    {"je_malloc", HAS_OWN_ALLOCATOR, true},
    {"_rjem_malloc", HAS_OWN_ALLOCATOR, true},
    {"_rjem_mallocx", HAS_OWN_ALLOCATOR, true},
    {"mi_malloc", HAS_OWN_ALLOCATOR, true},
    {"mi_malloc_aligned", HAS_OWN_ALLOCATOR, true},
    {"tc_malloc", HAS_OWN_ALLOCATOR, true},
    {"_Znwm", HAS_OWN_NEW, false},
    {"_ZSt15get_new_handlerv", HAS_CXX_LIBRARY, false},
    {"__asan_init", HAS_SANITIZER, true},
    {"__lsan_init", HAS_SANITIZER, true},
    {"__msan_init", HAS_SANITIZER, true},
    {"__tsan_init", HAS_SANITIZER, true},
};

typedef struct {
  const char *bytes;
  size_t size;
  Elf64_Sym new_operator, new_handler; // If it defines them.
} Mapped;

static bool holds(Mapped *file, uint64_t offset, uint64_t size) {
  return offset <= file->size && size <= file->size - offset;
}

static unsigned traits_of_symbol(const Elf64_Sym *symbol, const char *name) {
  bool is_imported = symbol->st_shndx == SHN_UNDEF;
  if (is_imported && ELF64_ST_BIND(symbol->st_info) == STB_WEAK)
    return 0;
  for (size_t i = 0; i < sizeof SIGNS / sizeof *SIGNS; i++)
    if (name[0] == SIGNS[i].name[0] && name[1] == SIGNS[i].name[1] && !strcmp(name, SIGNS[i].name))
      return !is_imported || SIGNS[i].may_be_imported ? SIGNS[i].trait : 0;
  return 0;
}

static unsigned traits_of_table(Mapped *file, const Elf64_Shdr *table, const Elf64_Shdr *names) {
  if (!holds(file, table->sh_offset, table->sh_size) || !names->sh_size ||
      !holds(file, names->sh_offset, names->sh_size) ||
      file->bytes[names->sh_offset + names->sh_size - 1])
    return 0;
  unsigned traits = 0;
  for (size_t i = 0; i < table->sh_size / sizeof(Elf64_Sym); i++) {
    Elf64_Sym symbol;
    memcpy(&symbol, file->bytes + table->sh_offset + i * sizeof symbol, sizeof symbol);
    unsigned own = symbol.st_name < names->sh_size
                       ? traits_of_symbol(&symbol, file->bytes + names->sh_offset + symbol.st_name)
                       : 0;
    if (own & (HAS_OWN_NEW | HAS_CXX_LIBRARY))
      *(own & HAS_OWN_NEW ? &file->new_operator : &file->new_handler) = symbol;
    traits |= own;
  }
  return traits;
}

static Elf64_Shdr section_of(Mapped *file, const Elf64_Ehdr *header, size_t index) {
  Elf64_Shdr section = {0};
  if (index < header->e_shnum && holds(file, header->e_shoff, (index + 1) * sizeof section))
    memcpy(&section, file->bytes + header->e_shoff + index * sizeof section, sizeof section);
  return section;
}

// The standard library's `new`, which ends in malloc, is known by its call for the new-handler.
static bool has_standard_new(Mapped *file, const Elf64_Ehdr *header) {
  enum { CALL_OPCODE = 0xe8, CALL_SIZE = 5 };
  const Elf64_Sym *symbol = &file->new_operator;
  Elf64_Shdr section = section_of(file, header, symbol->st_shndx);
  uint64_t offset = symbol->st_value - section.sh_addr + section.sh_offset;
  for (uint64_t at = 0; at + CALL_SIZE <= symbol->st_size && holds(file, offset, symbol->st_size);
       at++) {
    int32_t distance;
    memcpy(&distance, file->bytes + offset + at + 1, sizeof distance);
    if ((uint8_t)file->bytes[offset + at] == CALL_OPCODE &&
        symbol->st_value + at + CALL_SIZE + distance == file->new_handler.st_value)
      return true;
  }
  return false;
}

static unsigned read_traits(long fd, const Elf64_Ehdr *header) {
  struct stat status = {0};
  SYSTEM_CALL(SYS_fstat, fd, WORD(&status));
  long address = SYSTEM_CALL(SYS_mmap, 0, status.st_size, PROT_READ, MAP_PRIVATE, fd);
  if (address < 0)
    return 0;
  Mapped *file = &(Mapped){(const char *)address, .size = status.st_size};
  unsigned traits = 0;
  for (size_t i = 0; i < header->e_shnum; i++) {
    Elf64_Shdr table = section_of(file, header, i), names = section_of(file, header, table.sh_link);
    if (table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM)
      traits |= traits_of_table(file, &table, &names);
  }
  if (traits & HAS_CXX_LIBRARY && has_standard_new(file, header))
    traits &= ~HAS_OWN_NEW;
  SYSTEM_CALL(SYS_munmap, address, file->size);
  return traits;
}

// Not as another user, nor in another IPC namespace.
static bool can_attach(const HeapSession *session, int id) {
  struct shmid_ds segment = {0};
  return SYSTEM_CALL(SYS_shmctl, id, IPC_STAT, WORD(&segment)) == 0 &&
         (uint32_t)segment.shm_cpid == session->recorder_id;
}

// In another PID namespace, ids would mean nothing to the recorder.
static bool can_join(const HeapSession *session) {
  struct stat namespace = {0};
  SYSTEM_STAT("/proc/self/ns/pid", &namespace);
  return namespace.st_ino == session->preloading.pid_namespace &&
         can_attach(session, session->preloading.session_id);
}

// The translator reserves many gigabytes, and a program would lose its capabilities under it.
static bool can_translate(const HeapSession *session, long fd) {
  struct rlimit space = {0};
  SYSTEM_CALL(SYS_getrlimit, RLIMIT_AS, WORD(&space));
  return space.rlim_cur == RLIM_INFINITY && preloading_has_one_identity() &&
         can_attach(session, session->translator.session_id) &&
         SYSTEM_ACCESS(session->translator.path, X_OK) == 0 &&
         SYSTEM_CALL(SYS_fgetxattr, fd, WORD("security.capability")) < 0;
}

HeapRoute routing_choose(const HeapSession *session, const char *program) {
  Elf64_Ehdr header;
  long fd = preloading_open_program(program, &header);
  if (fd < 0)
    return fd == PROGRAM_CANNOT_RUN ? HEAP_ROUTE_AUTO : HEAP_ROUTE_NONE;
  unsigned traits = read_traits(fd, &header);
  bool suits = preloading_suits(&session->preloading, program);
  bool needs_translator = !suits || traits & (HAS_OWN_ALLOCATOR | HAS_OWN_NEW);
  HeapRoute route = traits & HAS_SANITIZER || !can_join(session)     ? HEAP_ROUTE_NONE
                    : needs_translator && can_translate(session, fd) ? HEAP_ROUTE_TRANSLATOR
                    : suits                                          ? HEAP_ROUTE_PRELOAD
                                                                     : HEAP_ROUTE_NONE;
  SYSTEM_CALL(SYS_close, fd);
  return route;
}
