#include "record/heap/attach/safe_point.h"

#include "base/memory.h"
#include "base/radix.h"
#include "record/clock.h"
#include "record/heap/attach/exports.h"
#include "record/proc.h"
#include "record/sample/build/live_stack.h"
#include "record/traced.h"
#include "symbols/process/symbolizer.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>

enum { PATIENCE_NS = 2 * NS_PER_S, PAUSE_NS = 200000, LINE_SIZE = 256 };
enum { STACK_NEEDED = 48 << 10 }; // For dlopen, and for binding symbols with all registers saved.

typedef struct {
  pid_t process;
  Profile *profile;
  Symbolizer *symbolizer;
  LocationIds frames;
  VEC(const char *) allocators; // The names of the files with a malloc, but for the C library.
} Search;

static const char *file_name_at(const Search *search, size_t frame) {
  const Profile *profile = search->profile;
  const Location *location = &profile->locations.items[search->frames.items[frame]];
  const Object *object =
      &profile->objects.items[profile->functions.items[location->function].object];
  return basename(profile_string(profile, object->path).data);
}

static bool is_c_library(const char *name) {
  return g_str_has_prefix(name, "libc.so") || g_str_has_prefix(name, "libc-");
}

static bool is_delicate(const Search *search, const char *name) {
  VEC_EACH (allocator, &search->allocators)
    if (g_str_equal(name, *allocator))
      return true;
  return g_str_has_prefix(name, "ld-");
}

// The first thread's stack grows as it is needed.
static bool has_stack_to_spare(const Search *search, const BorrowedThread *thread) {
  char room[STACK_NEEDED];
  return thread->id == search->process ||
         proc_read_memory((uint32_t)thread->id, thread->saved.rsp - sizeof room, room,
                          sizeof room) == sizeof room;
}

// malloc blocks only on its own locks, by the plainest futex call. The calls that it makes and that
// return are about memory, or come through a function of its own.
static bool is_safe_in_c_library(const BorrowedThread *thread, size_t depth) {
  const struct user_regs_struct *saved = &thread->saved;
  if (traced_was_waiting(thread->id, saved))
    return saved->orig_rax != SYS_futex || (saved->rsi & FUTEX_CMD_MASK) != FUTEX_WAIT;
  return depth == 1 && (int64_t)saved->orig_rax >= 0 && saved->orig_rax != SYS_futex &&
         saved->orig_rax != SYS_mmap && saved->orig_rax != SYS_vfork;
}

static bool is_safe(Search *search, const BorrowedThread *thread) {
  Registers registers = traced_registers(&thread->saved);
  StackMemory memory = {.start = thread->saved.rsp};
  LiveStack live = {.thread_id = (uint32_t)thread->id};
  live_stack_extend(&live, &memory);
  search->frames.count = 0;
  UnwindEnd end = symbolizer_unwind(search->symbolizer, (uint32_t)search->process, &registers,
                                    &memory, &search->frames);
  live_stack_free(&live);
  size_t count = search->frames.count, depth = 0;
  if (end != UNWIND_WHOLE || symbolizer_last_walk(search->symbolizer).is_in_handler || count < 2 ||
      !is_c_library(file_name_at(search, count - 2)))
    return false;
  for (size_t frame = 0; frame < count; frame++)
    if (is_delicate(search, file_name_at(search, frame)))
      return false;
  while (depth < count && is_c_library(file_name_at(search, depth)))
    depth++;
  return (!depth || is_safe_in_c_library(thread, depth)) && has_stack_to_spare(search, thread);
}

// A stop would end these with a part of their work done.
static bool is_in_transfer(uint32_t id) {
  static const long TRANSFERS[] = {SYS_write,    SYS_writev,  SYS_pwrite64,
                                   SYS_sendto,   SYS_sendmsg, SYS_sendmmsg,
                                   SYS_sendfile, SYS_splice,  SYS_vfork};
  char line[LINE_SIZE];
  if (!proc_read_start(0, id, "syscall", line, sizeof line) || !g_ascii_isdigit(line[0]))
    return false;
  for (size_t i = 0; i < COUNT_OF(TRANSFERS); i++)
    if (strtol(line, NULL, DECIMAL) == TRANSFERS[i])
      return true;
  return false;
}

// Returns 0 on success, and EAGAIN if it is worth another try.
static int try_each_thread(Search *search, BorrowedThread *thread) {
  AUTO_VEC Ids ids = proc_list((uint32_t)search->process);
  VEC_EACH (id, &ids) {
    if (!proc_lives_on(*id) || is_in_transfer(*id))
      continue;
    if (!borrowed_thread_take(thread, (pid_t)*id)) {
      if (errno == EPERM && proc_lives_on(*id))
        return EPERM;
    } else if (is_safe(search, thread)) {
      return 0;
    } else {
      borrowed_thread_return(thread);
    }
  }
  return ids.count ? EAGAIN : ESRCH;
}

bool safe_point_find(pid_t process, const Mappings *mappings, BorrowedThread *thread) {
  AUTO_PROFILE Profile *profile = profile_new();
  Search search = {process, profile, .symbolizer = symbolizer_new(profile, NULL)};
  symbolizer_go_live(search.symbolizer, (struct timespec){0});
  VEC_EACH (mapping, mappings) {
    symbolizer_map(search.symbolizer, (uint32_t)process, mapping);
    const char *name = basename(mapping->path.data);
    if (!is_c_library(name) && exports_find(mapping, "malloc"))
      VEC_PUSH(&search.allocators, name);
  }
  int64_t deadline_ns = clock_now_ns() + PATIENCE_NS;
  int failure;
  while ((failure = try_each_thread(&search, thread)) == EAGAIN && clock_now_ns() < deadline_ns)
    nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
  VEC_FREE(&search.frames);
  VEC_FREE(&search.allocators);
  symbolizer_free(search.symbolizer);
  errno = failure == EAGAIN ? ETIMEDOUT : failure;
  return !failure;
}
