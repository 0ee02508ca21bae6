#include "record/heap/accountant.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "formats/heap/suppressions.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ADDRESS_BITS = 48 };

void accountant_open(Accountant *accountant, const HeapObserver *observer, int64_t since_s) {
  Profile *profile = profile_new();
  profile->creator = profile_intern(profile, STR("quern heap"));
  profile->recorded_s = time(NULL);
  StackRows *rows = stack_rows_new(profile);
  stack_rows_await_functions(rows);
  AllocationSites sites = {profile, rows, symbolizer_new(profile, NULL),
                           .ledger = heap_ledger_new(profile, rows, true)};
  symbolizer_go_live(sites.symbolizer, (struct timespec){.tv_sec = since_s});
  *accountant = (Accountant){{sites, .observer = observer}, .files = code_files_new()};
}

static HeapProcess *find_process(const Accountant *accountant, uint32_t id) {
  VEC_EACH (process, &accountant->processes)
    if ((*process)->id == id)
      return *process;
  return NULL;
}

static void forget_process(HeapProcess *process) {
  blocks_free(&process->blocks);
  mapped_free(&process->mapped);
  if (process->pools)
    pools_free(process->pools, false);
  if (process->exit_fd >= 0)
    close(process->exit_fd);
  process->has_ended = true;
  if (!process->writer_count)
    free(process);
}

void accountant_end_process(Accountant *accountant, HeapProcess *process) {
  if (process->pools)
    pools_free(g_steal_pointer(&process->pools), true);
  heap_ledger_add_mapped(accountant->books.sites.ledger, -process->mapped.bytes);
  for (size_t i = 0; i < process->blocks.capacity; i++) {
    const Block *block = &process->blocks.slots[i];
    if (block->address)
      heap_ledger_abandon(accountant->books.sites.ledger, block->account, block->size);
  }
  size_t kept = 0;
  VEC_EACH (other, &accountant->processes)
    if (*other != process)
      accountant->processes.items[kept++] = *other;
  accountant->processes.count = kept;
  forget_process(process);
}

static void join(Accountant *accountant, HeapWriter *writer, HeapProcess *process) {
  Thread thread = {process->part, ++process->thread_count, .system_id = writer->thread_id};
  writer->thread = (ThreadId)VEC_PUSH(&accountant->books.sites.profile->threads, thread);
  writer->process = process;
  process->writer_count++;
  VEC_PUSH(&accountant->books.threads, (ThreadBooks){0});
}

static Str text_of(const uint64_t *words) {
  const char *text = (const char *)(words + HEAP_HEAD_WORDS);
  return (Str){text, strnlen(text, heap_extra(words[1]) * sizeof *words)};
}

static void warn_of_program(Profile *profile, uint64_t flags, Str command) {
  const char *space = memchr(command.data, ' ', command.size);
  Str name = {command.data, space ? (size_t)(space - command.data) : command.size};
  if (flags & HEAP_IS_BYPASSED)
    profile_warn(profile,
                 "%.*s has a malloc of its own, whose allocations only the translator can see",
                 STR_ARGS(name));
  if (flags & HEAP_LACKS_ALLOCATOR)
    profile_warn(profile, "the allocations of %.*s cannot be seen: " NO_ALLOCATOR_REASON,
                 STR_ARGS(name));
}

static Part describe_part(Accountant *accountant, const HeapWriter *writer, const uint64_t *words) {
  AllocationSites *sites = &accountant->books.sites;
  uint64_t value = words[1] >> HEAP_VALUE_SHIFT;
  if (heap_kind(words[1]) == HEAP_FORK) {
    const HeapProcess *parent = find_process(accountant, (uint32_t)value);
    symbolizer_fork(sites->symbolizer, (uint32_t)value, writer->process_id);
    return (Part){writer->process_id, (uint32_t)value,
                  .command = parent ? sites->profile->parts.items[parent->part].command : 0};
  }
  symbolizer_exec(sites->symbolizer, writer->process_id);
  warn_of_program(sites->profile, value, text_of(words));
  return (Part){writer->process_id, (uint32_t)(value >> HEAP_PARENT_SHIFT),
                .command = profile_intern(sites->profile, text_of(words))};
}

// A thread's first event may also be its program's or its process's.
static bool admit(Accountant *accountant, HeapWriter *writer, const uint64_t *words) {
  HeapProcess *process = find_process(accountant, writer->process_id);
  if (heap_kind(words[1]) == HEAP_PROGRAM || heap_kind(words[1]) == HEAP_FORK) {
    Part part = describe_part(accountant, writer, words);
    if (process)
      accountant_end_process(accountant, process);
    process = memory_new(1, sizeof *process);
    *process = (HeapProcess){writer->process_id,
                             (PartId)VEC_PUSH(&accountant->books.sites.profile->parts, part),
                             .exit_fd = (int)syscall(SYS_pidfd_open, writer->process_id, 0)};
    VEC_PUSH(&accountant->processes, process);
    const HeapObserver *observer = accountant->books.observer;
    if (observer)
      observer->began(observer->context, process->part, heap_kind(words[1]) == HEAP_FORK);
  }
  if (process)
    join(accountant, writer, process);
  return process != NULL;
}

static void release(HeapBooks *books, const HeapWriter *writer, const Block *block,
                    bool is_replaced) {
  if (writer->process->pools)
    pools_remove_host(writer->process->pools, block);
  heap_books_close(books, block);
  heap_books_note_free(books, writer->thread, block, is_replaced);
}

// An address that is given out again was freed in a way that the agent does not see.
static void allocate(HeapBooks *books, HeapWriter *writer, const uint64_t *words) {
  uint64_t address = words[1] >> HEAP_VALUE_SHIFT, size = words[HEAP_HEAD_WORDS];
  AccountId known = writer->known[heap_extra(words[1])];
  if (!known || !address || size >> ADDRESS_BITS) {
    books->is_damaged = true;
    return;
  }
  Block *block = blocks_claim(&writer->process->blocks, address);
  if (block->address) {
    books->unseen_frees++;
    release(books, writer, block, false);
  }
  *block = heap_books_open(books, writer->thread, address, (int64_t)size, known - 1);
  heap_books_note_allocation(books, writer->thread, block);
  if (writer->process->pools)
    pools_add_host(writer->process->pools, block);
}

static void apply_to_pool(HeapBooks *books, HeapWriter *writer, const uint64_t *words) {
  PoolRequest request = words[1] >> HEAP_VALUE_SHIFT;
  const HeapPoolCall *call = (const HeapPoolCall *)(words + HEAP_HEAD_WORDS);
  AccountId known = writer->known[heap_extra(words[1])];
  HeapProcess *process = writer->process;
  if (request == POOL_ALLOCATED && (!known || call->size >> ADDRESS_BITS)) {
    books->is_damaged = true;
    return;
  }
  process->pools = process->pools ?: pools_new(books, &process->blocks);
  if (request == POOL_ALLOCATED)
    allocation_sites_note_pool(&books->sites, known - 1);
  pools_apply(process->pools, writer->thread, request, call, known - 1);
}

static void add_frames(Accountant *accountant, HeapWriter *writer, const uint64_t *words) {
  writer->trail.count = MIN(writer->trail.count, words[1] >> HEAP_VALUE_SHIFT);
  for (size_t i = 0; i < heap_extra(words[1]); i++)
    allocation_sites_extend(&accountant->books.sites, &writer->trail, writer->process_id,
                            words[HEAP_HEAD_WORDS + i]);
}

static void add_code(Accountant *accountant, const HeapWriter *writer, Str line) {
  AUTO_VEC Mappings mappings = code_files_list(accountant->files, writer->process_id, line);
  VEC_EACH (mapping, &mappings)
    symbolizer_map(accountant->books.sites.symbolizer, writer->process_id, mapping);
}

static void apply_rare(Accountant *accountant, HeapWriter *writer, const uint64_t *words) {
  HeapBooks *books = &accountant->books;
  const HeapObserver *observer = books->observer;
  HeapEventKind kind = heap_kind(words[1]);
  uint64_t value = words[1] >> HEAP_VALUE_SHIFT;
  const uint64_t *body = words + HEAP_HEAD_WORDS;
  if (kind == HEAP_POOL)
    apply_to_pool(books, writer, words);
  else if (kind == HEAP_MAP)
    heap_ledger_add_mapped(books->sites.ledger, mapped_apply(&writer->process->mapped, value,
                                                             (const HeapMapCall *)body));
  else if (kind == HEAP_PROGRESS && observer && observer->progressed)
    observer->progressed(observer->context, &books->sites, writer->thread, (int64_t)value,
                         (uint32_t)*body);
  else if (kind == HEAP_FRAMES)
    add_frames(accountant, writer, words);
  else if (kind == HEAP_STACK)
    writer->known[heap_extra(words[1])] =
        1 + allocation_sites_account(&books->sites, &writer->trail, writer->thread, value);
  else if (kind == HEAP_CODE)
    add_code(accountant, writer, text_of(words));
}

size_t accountant_apply(Accountant *accountant, HeapWriter *writer, const uint64_t *words) {
  size_t size = HEAP_HEAD_WORDS + heap_body_words(words[1]);
  if (size > HEAP_HEAD_WORDS + HEAP_LONGEST_BODY ||
      (!writer->process && !admit(accountant, writer, words)) || writer->process->has_ended) {
    accountant->books.is_damaged = true;
    return size;
  }
  HeapEventKind kind = heap_kind(words[1]);
  Block block;
  if (kind == HEAP_ALLOCATE)
    allocate(&accountant->books, writer, words);
  else if (kind != HEAP_FREE)
    apply_rare(accountant, writer, words);
  else if (blocks_take(&writer->process->blocks, words[1] >> HEAP_VALUE_SHIFT, &block))
    release(&accountant->books, writer, &block, heap_extra(words[1])); // Any other is its parent's.
  return size;
}

void accountant_dismiss(HeapWriter *writer) {
  VEC_FREE(&writer->trail);
  if (writer->process && !--writer->process->writer_count && writer->process->has_ended)
    free(writer->process);
}

static void warn(const Accountant *accountant, Profile *profile) {
  if (accountant->books.is_damaged)
    profile_warn(profile, "some events made no sense and were left out; the program may have "
                          "written over quern's memory");
  if (accountant->books.unseen_frees)
    profile_warn(profile,
                 "some blocks (at least %s) were freed unseen, as by an allocator's own functions "
                 "or a pool, "
                 "so they count as live for too long",
                 decimal_grouped((int64_t)accountant->books.unseen_frees, 0).text);
  if (accountant->books.sites.has_cut_stacks)
    profile_warn(profile,
                 "some stacks are cut short: code on the way has neither unwind data nor a "
                 "frame pointer");
}

// It would be most of the file, and says little about an allocation. It can be read from its
// object.
static void drop_foreign_code(Profile *profile) {
  size_t kept = 0;
  VEC_EACH (code, &profile->code)
    if (!(profile->objects.items[profile->functions.items[code->function].object].flags &
          (OBJECT_IS_SYSTEM | OBJECT_LACKS_LINES)))
      profile->code.items[kept++] = *code;
  profile->code.count = kept;
}

Profile *accountant_close(Accountant *accountant, const Str *patterns, size_t pattern_count) {
  AllocationSites *sites = &accountant->books.sites;
  Profile *profile = sites->profile;
  VEC_EACH (process, &accountant->processes)
    forget_process(*process);
  VEC_FREE(&accountant->processes);
  VEC_FREE(&accountant->books.threads);
  VEC_FREE(&accountant->books.last_blocks);
  VEC_FREE(&sites->roles);
  warn(accountant, profile);
  symbolizer_finish(sites->symbolizer);
  symbolizer_free(sites->symbolizer);
  code_files_free(accountant->files);
  drop_foreign_code(profile);
  Error error;
  if (heap_ledger_finish(sites->ledger, &error))
    suppressions_apply(profile, patterns, pattern_count);
  heap_ledger_free(sites->ledger);
  stack_rows_free(sites->rows);
  return profile;
}
