#include "translator/evidence/transfers.h"

#include "base/hash.h"
#include "model/evidence.h"
#include "translator/guest/shadow.h"
#include "translator/protocol/evidence.h"

// Event, timer and signal descriptors, whose messages have a fixed size.
static _Atomic bool carries_messages[PAGE_BYTES];

typedef enum { NO_TRANSFER, SIZED_READ, OTHER_READ, ANY_WRITE } TransferCall;

static TransferCall classify(int number) {
  switch (number) {
  case SYS_read:
  case SYS_pread64:
  case SYS_recvfrom:
    return SIZED_READ;
  case SYS_readv:
  case SYS_preadv:
  case SYS_preadv2:
  case SYS_recvmsg:
    return OTHER_READ;
  case SYS_write:
  case SYS_pwrite64:
  case SYS_writev:
  case SYS_pwritev:
  case SYS_pwritev2:
  case SYS_sendto:
  case SYS_sendmsg:
    return ANY_WRITE;
  default:
    return NO_TRANSFER;
  }
}

static size_t frames_kept(const Thread *thread) {
  return shadow_depth(thread) < TRANSFER_DEPTH ? shadow_depth(thread) : TRANSFER_DEPTH;
}

static void add_row(const Thread *thread, uint64_t key, bool is_write) {
  Evidence *evidence = AREA_EVIDENCE(thread->area);
  NotedTransfer row = {.key = key,
                       .address = thread->pc - SYSTEM_CALL_LENGTH,
                       .function = thread->function,
                       .is_write = is_write};
  system_lock();
  for (size_t i = 0, count = 0; i < frames_kept(thread); i++)
    if (frame_is_call(shadow_top(thread) + i))
      row.calls[count++] = (CallId)(frame_call(shadow_top(thread) + i) - journal->calls);
  system_unlock();
  evidence->transfers[evidence->transfer_count] = row;
  evidence->transfer_count++;
}

// Returns null if the table is full.
static NotedTransfer *find_row(const Thread *thread, bool is_write) {
  Evidence *evidence = AREA_EVIDENCE(thread->area);
  uint64_t key = hash_word(thread->pc << 1 | is_write);
  for (size_t i = 0; i < frames_kept(thread); i++)
    key = hash_word(key + shadow_top(thread)[i].landing);
  for (uint64_t at = key;; at++) {
    uint16_t *bucket = &evidence->transfer_buckets[at % TRANSFER_BUCKETS];
    if (!*bucket && evidence->transfer_count == NOTED_TRANSFER_LIMIT)
      return NULL;
    if (!*bucket) {
      add_row(thread, key, is_write);
      *bucket = (uint16_t)evidence->transfer_count;
    }
    if (evidence->transfers[*bucket - 1].key == key)
      return &evidence->transfers[*bucket - 1];
  }
}

static void note_descriptor(const SystemCall *call, int64_t result) {
  int number = (int)call->number;
  uint64_t fd = number == SYS_close ? call->arguments[0] : (uint64_t)result;
  bool is_made = number == SYS_eventfd2 || number == SYS_timerfd_create || number == SYS_signalfd4;
  if ((is_made || number == SYS_close) && fd < sizeof carries_messages)
    carries_messages[fd] = is_made;
}

void transfers_note(Thread *thread, const SystemCall *call, int64_t result) {
  note_descriptor(call, result);
  TransferCall kind = classify((int)call->number);
  uint64_t fd = call->arguments[0];
  if (!kind || result <= 0 || (fd < sizeof carries_messages && carries_messages[fd]))
    return;
  NotedTransfer *row = find_row(thread, kind == ANY_WRITE);
  if (!row)
    return;
  row->count++;
  row->bytes += result;
  // A read that asked for much and got little is not the reader's fault.
  uint64_t asked = kind == SIZED_READ ? call->arguments[2] : (uint64_t)result;
  row->small_count += kind != OTHER_READ && asked <= SMALL_TRANSFER_BYTES;
}
