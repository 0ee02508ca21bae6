// The translator's own use of the kernel. Its threads are the program's, unknown
// to our libc and all sharing one FS base, so nothing here may touch errno,
// malloc or stdio streams.
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

typedef struct {
  uint64_t number;
  uint64_t arguments[6];
} SystemCall;

enum { SYSTEM_CALL_LENGTH = 2 }; // Of `syscall`, and of `int $0x80`.

// Returns a negative errno on failure.
int64_t system_call(const SystemCall *call);

// Pointers are passed as WORD(pointer); missing arguments are zero.
#define SYSTEM_CALL(number, ...) system_call(&(SystemCall){number, {__VA_ARGS__}})
#define WORD(value) ((uint64_t)(value))

static inline bool system_failed(int64_t result) {
  enum { LARGEST_ERRNO = 4095 };
  return result < 0 && result >= -LARGEST_ERRNO;
}

// Returns zeroed pages that cost nothing until they are touched.
void *system_reserve(size_t size);
void system_prefer_huge_pages(void *memory, size_t size);
// Like system_reserve if `memory` is null; otherwise makes it as good as new.
void *system_renew(void *memory, size_t size);
// Zeroes pages by giving them back: MADV_DONTNEED for private ones, MADV_REMOVE for shared.
void system_discard(void *memory, size_t size, int advice);
void system_release(void *memory, size_t size);

uint64_t page_floor(uint64_t address);
uint64_t page_ceiling(uint64_t address);

// Notes where our own files lie, and our libc's FS base, which the stack checks in libraries read.
void system_init(void);

// Says whether an address is in the translator's executable or one of its libraries.
bool system_is_own_file(uint64_t address);

// Switch the FS base from the program's, which the first returns, to ours and back.
uint64_t system_enter_host(void);
void system_leave_host(uint64_t guest_fs_base);

void system_set_gs_base(uint64_t base);

// The one lock, over all that threads share: tables, code cache and journal. It
// is never held while the program runs or waits, nor taken in a signal handler.
void system_lock(void);
void system_unlock(void);
