#include "translator/repeatable/randomness.h"

#include "translator/guest/memory.h"

#include <errno.h>
#include <limits.h>
#include <sys/random.h>
#include <sys/uio.h>

enum { LONGEST_READ = INT_MAX & -PAGE_BYTES };

static uint64_t state_while_loading;

void random_init(uint64_t state) {
  state_while_loading = state;
}

// Steele, Lea and Flood's SplitMix64. Baselines depend on the numbers, so this must never change.
uint64_t random_next(Thread *thread) {
  uint64_t *state = thread ? &thread->repeat.random_state : &state_while_loading;
  uint64_t word = *state += UINT64_C(0x9e3779b97f4a7c15);
  word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
  return word ^ word >> 31;
}

// Returns how many bytes could be written.
static uint64_t fill(Thread *thread, uint64_t address, uint64_t size) {
  uint64_t words[PAGE_BYTES / sizeof(uint64_t)];
  for (uint64_t done = 0; done < size; done += sizeof words) {
    size_t piece = size - done < sizeof words ? size - done : sizeof words;
    for (size_t i = 0; i * sizeof *words < piece; i++)
      words[i] = random_next(thread);
    size_t left = signal_mask_copy((void *)(address + done), words, piece);
    if (left)
      return done + piece - left;
  }
  return size;
}

static int64_t fill_all(Thread *thread, const struct iovec *parts, size_t count) {
  uint64_t total = 0;
  for (const struct iovec *part = parts; part < parts + count; part++) {
    uint64_t size = part->iov_len < LONGEST_READ - total ? part->iov_len : LONGEST_READ - total;
    uint64_t done = fill(thread, WORD(part->iov_base), size);
    total += done;
    if (done < size)
      return total ? (int64_t)total : -EFAULT;
  }
  return (int64_t)total;
}

int64_t random_get(Thread *thread, const SystemCall *call) {
  enum { INSECURE = 4, KNOWN_FLAGS = GRND_NONBLOCK | GRND_RANDOM | INSECURE };
  uint32_t flags = (uint32_t)call->arguments[2];
  if (flags & ~KNOWN_FLAGS || (flags & GRND_RANDOM && flags & INSECURE))
    return -EINVAL;
  return fill_all(thread, &(struct iovec){(void *)call->arguments[0], call->arguments[1]}, 1);
}

int64_t random_read(Thread *thread, const SystemCall *call) {
  const uint64_t *arguments = call->arguments;
  if (call->number == SYS_read || call->number == SYS_pread64)
    return fill_all(thread, &(struct iovec){(void *)arguments[1], arguments[2]}, 1);
  if (call->number != SYS_readv && call->number != SYS_preadv && call->number != SYS_preadv2)
    return -ENOTSOCK;
  struct iovec parts[IOV_MAX];
  if (arguments[2] > IOV_MAX)
    return -EINVAL;
  if (!guest_read(parts, arguments[1], arguments[2] * sizeof *parts))
    return -EFAULT;
  return fill_all(thread, parts, arguments[2]);
}
