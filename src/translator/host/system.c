#include "translator/host/system.h"

#include "translator/host/channel.h"
#include "translator/host/limits.h"
#include "translator/protocol.h"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <link.h>
#include <linux/futex.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum { UNLOCKED, LOCKED, CONTENDED };
enum { MOST_OWN_FILES = 16 };

static struct { uint64_t start, end; } own_files[MOST_OWN_FILES];
static size_t own_file_count;
static _Atomic uint32_t lock;
static uint64_t host_fs_base;
static bool has_base_instructions;

int64_t system_call(const SystemCall *call) {
  const uint64_t *arguments = call->arguments;
  register uint64_t r10 __asm__("r10") = arguments[3];
  register uint64_t r8 __asm__("r8") = arguments[4];
  register uint64_t r9 __asm__("r9") = arguments[5];
  int64_t result;
  __asm__ volatile("syscall"
                   : "=a"(result)
                   : "a"(call->number), "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]),
                     "r"(r10), "r"(r8), "r"(r9)
                   : "rcx", "r11", "memory");
  return result;
}

void *system_reserve(size_t size) {
  limits_note_memory(MEMORY_PRIVATE, (int64_t)size);
  int64_t memory = SYSTEM_CALL(SYS_mmap, 0, size, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, WORD(-1));
  if (system_failed(memory))
    channel_fail("no address space is left for the translator; raise `ulimit -v`");
  return (void *)memory;
}

void system_discard(void *memory, size_t size, int advice) {
  // The program may have locked all memory, ours too.
  SYSTEM_CALL(SYS_munlock, WORD(memory), size);
  SYSTEM_CALL(SYS_madvise, WORD(memory), size, advice);
}

void *system_renew(void *memory, size_t size) {
  if (!memory)
    return system_reserve(size);
  system_discard(memory, size, MADV_DONTNEED);
  return memory;
}

void system_release(void *memory, size_t size) {
  SYSTEM_CALL(SYS_munmap, WORD(memory), size);
  limits_note_memory(MEMORY_PRIVATE, -(int64_t)size);
}

uint64_t page_floor(uint64_t address) {
  return address & ~WORD(PAGE_BYTES - 1);
}

uint64_t page_ceiling(uint64_t address) {
  return page_floor(address + PAGE_BYTES - 1);
}

static uint64_t get_fs_base(void) {
  uint64_t base = 0;
  if (has_base_instructions)
    __asm__ volatile("rdfsbase %0" : "=r"(base));
  else
    SYSTEM_CALL(SYS_arch_prctl, ARCH_GET_FS, WORD(&base));
  return base;
}

static void set_fs_base(uint64_t base) {
  if (has_base_instructions)
    __asm__ volatile("wrfsbase %0" : : "r"(base) : "memory");
  else
    SYSTEM_CALL(SYS_arch_prctl, ARCH_SET_FS, base);
}

static int note_own_file(struct dl_phdr_info *file, size_t size, void *unused) {
  (void)size, (void)unused;
  if (file->dlpi_addr == getauxval(AT_SYSINFO_EHDR) || own_file_count == MOST_OWN_FILES)
    return 0;
  uint64_t end = file->dlpi_addr;
  for (const Elf64_Phdr *segment = file->dlpi_phdr; segment < file->dlpi_phdr + file->dlpi_phnum;
       segment++)
    if (segment->p_type == PT_LOAD)
      end = file->dlpi_addr + segment->p_vaddr + segment->p_filesz;
  own_files[own_file_count].start = file->dlpi_addr;
  own_files[own_file_count++].end = end;
  return 0;
}

bool system_is_own_file(uint64_t address) {
  for (size_t i = 0; i < own_file_count; i++)
    if (own_files[i].start <= address && address < own_files[i].end)
      return true;
  return false;
}

void system_init(void) {
  dl_iterate_phdr(note_own_file, NULL);
  has_base_instructions = getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
  host_fs_base = get_fs_base();
}

uint64_t system_enter_host(void) {
  uint64_t guest_fs_base = get_fs_base();
  set_fs_base(host_fs_base);
  return guest_fs_base;
}

void system_leave_host(uint64_t guest_fs_base) {
  set_fs_base(guest_fs_base);
}

void system_set_gs_base(uint64_t base) {
  if (has_base_instructions)
    __asm__ volatile("wrgsbase %0" : : "r"(base) : "memory");
  else
    SYSTEM_CALL(SYS_arch_prctl, ARCH_SET_GS, base);
}

// It is mostly held for less time than sleeping would take.
void system_lock(void) {
  enum { SPINS = 100 };
  for (int spin = 0; spin < SPINS; spin++) {
    if (atomic_load_explicit(&lock, memory_order_relaxed) == UNLOCKED &&
        atomic_compare_exchange_strong(&lock, &(uint32_t){UNLOCKED}, LOCKED))
      return;
    __builtin_ia32_pause();
  }
  while (atomic_exchange(&lock, CONTENDED) != UNLOCKED)
    SYSTEM_CALL(SYS_futex, WORD(&lock), FUTEX_WAIT_PRIVATE, CONTENDED);
}

void system_unlock(void) {
  if (atomic_exchange(&lock, UNLOCKED) == CONTENDED)
    SYSTEM_CALL(SYS_futex, WORD(&lock), FUTEX_WAKE_PRIVATE, 1);
}

void system_prefer_huge_pages(void *memory, size_t size) {
  SYSTEM_CALL(SYS_madvise, WORD(memory), size, MADV_HUGEPAGE);
}
