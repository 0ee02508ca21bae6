#include "record/heap/accountant.h"

#include "base/decimal.h"
#include "base/memory.h"
#include "formats/heap/suppressions.h"

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SHORT_LIFE_ALLOCATIONS = 8, ADDRESS_BITS = 48 };

void accountant_open(Accountant *accountant) {
  Profile *profile = profile_new();
  profile->creator = profile_intern(profile, STR("quern heap"));
  profile->recorded_s = time(NULL);
  StackRows *rows = stack_rows_new(profile);
  *accountant = (Accountant){{profile, rows, symbolizer_new(profile, NULL),
                              .ledger = heap_ledger_new(profile, rows, true)},
                             .files = code_files_new()};
}

static HeapProcess *find_process(const Accountant *accountant, uint32_t id) {
  VEC_EACH (process, &accountant->processes)
    if ((*process)->id == id)
      return *process;
  return NULL;
}

static void forget_process(HeapProcess *process) {
  blocks_free(&process->blocks);
  if (process->exit_fd >= 0)
    close(process->exit_fd);
  process->has_ended = true;
  if (!process->writer_count)
    free(process);
}

void accountant_end_process(Accountant *accountant, HeapProcess *process) {
  for (size_t i = 0; i < process->blocks.capacity; i++) {
    const Block *block = &process->blocks.slots[i];
    if (block->address)
      heap_ledger_abandon(accountant->sites.ledger, block->account, block->size);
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
  writer->thread = (ThreadId)VEC_PUSH(&accountant->sites.profile->threads, thread);
  writer->process = process;
  process->writer_count++;
  VEC_PUSH(&accountant->allocation_counts, 0);
}

static Str text_of(const uint64_t *words) {
  const char *text = (const char *)(words + HEAP_HEAD_WORDS);
  return (Str){text, strnlen(text, heap_extra(words[1]) * sizeof *words)};
}

static Part describe_part(Accountant *accountant, const HeapWriter *writer, const uint64_t *words) {
  Profile *profile = accountant->sites.profile;
  uint64_t value = words[1] >> HEAP_VALUE_SHIFT;
  bool is_fork = heap_kind(words[1]) == HEAP_FORK;
  const HeapProcess *origin =
      find_process(accountant, is_fork ? (uint32_t)value : writer->process_id);
  Part before = origin ? profile->parts.items[origin->part] : (Part){0};
  if (is_fork) {
    symbolizer_fork(accountant->sites.symbolizer, (uint32_t)value, writer->process_id);
    return (Part){writer->process_id, (uint32_t)value, .command = before.command};
  }
  symbolizer_exec(accountant->sites.symbolizer, writer->process_id);
  if (value & HEAP_IS_BYPASSED)
    profile_warn(profile,
                 "%.*s has a malloc of its own, so its allocations cannot be seen; link its "
                 "allocator as a shared library",
                 (int)strcspn(text_of(words).data, " "), text_of(words).data);
  return (Part){writer->process_id, before.parent_process_id,
                .command = profile_intern(profile, text_of(words))};
}

// A thread's first event may also be its program's or its process's.
static bool admit(Accountant *accountant, HeapWriter *writer, const uint64_t *words) {
  HeapProcess *process = find_process(accountant, writer->process_id);
  if (heap_kind(words[1]) == HEAP_PROGRAM || heap_kind(words[1]) == HEAP_FORK) {
    Part part = describe_part(accountant, writer, words);
    if (process)
      accountant_end_process(accountant, process);
    process = memory_new(1, sizeof *process);
    *process =
        (HeapProcess){writer->process_id, (PartId)VEC_PUSH(&accountant->sites.profile->parts, part),
                      .exit_fd = (int)syscall(SYS_pidfd_open, writer->process_id, 0)};
    VEC_PUSH(&accountant->processes, process);
  }
  if (process)
    join(accountant, writer, process);
  return process != NULL;
}

static void release(Accountant *accountant, const Block *block) {
  ThreadId thread = accountant->sites.profile->stack_costs.items[block->account].thread;
  uint32_t age = accountant->allocation_counts.items[thread] - block->serial;
  heap_ledger_release(accountant->sites.ledger, block->account, block->size,
                      !age                            ? LIFE_TEMPORARY
                      : age <= SHORT_LIFE_ALLOCATIONS ? LIFE_SHORT
                                                      : LIFE_LONG);
}

// An address that is given out again was freed in a way that the agent does not see.
static void allocate(Accountant *accountant, HeapWriter *writer, const uint64_t *words) {
  uint64_t address = words[1] >> HEAP_VALUE_SHIFT, size = words[HEAP_HEAD_WORDS];
  AccountId known = writer->known[heap_extra(words[1])];
  if (!known || !address || size >> ADDRESS_BITS) {
    accountant->is_damaged = true;
    return;
  }
  Block *block = blocks_claim(&writer->process->blocks, address);
  if (block->address) {
    accountant->unseen_frees++;
    release(accountant, block);
  }
  *block = (Block){address, (int64_t)size, known - 1,
                   ++accountant->allocation_counts.items[writer->thread]};
  Error overflow;
  accountant->is_damaged |=
      !heap_ledger_allocate(accountant->sites.ledger, block->account, block->size, &overflow);
}

static void add_frames(Accountant *accountant, HeapWriter *writer, const uint64_t *words) {
  writer->trail.count = MIN(writer->trail.count, words[1] >> HEAP_VALUE_SHIFT);
  for (size_t i = 0; i < heap_extra(words[1]); i++)
    allocation_sites_extend(&accountant->sites, &writer->trail, writer->process_id,
                            words[HEAP_HEAD_WORDS + i]);
}

static void add_mapping(Accountant *accountant, const HeapWriter *writer, Str line) {
  AUTO_VEC Mappings mappings = code_files_list(accountant->files, writer->process_id, line);
  VEC_EACH (mapping, &mappings)
    symbolizer_map(accountant->sites.symbolizer, writer->process_id, mapping);
}

static size_t body_size(uint64_t word) {
  HeapEventKind kind = heap_kind(word);
  return kind == HEAP_ALLOCATE ? 1 : kind == HEAP_STACK ? 0 : heap_extra(word);
}

size_t accountant_apply(Accountant *accountant, HeapWriter *writer, const uint64_t *words) {
  size_t size = HEAP_HEAD_WORDS + body_size(words[1]);
  if (size > HEAP_HEAD_WORDS + HEAP_LONGEST_BODY ||
      (!writer->process && !admit(accountant, writer, words)) || writer->process->has_ended) {
    accountant->is_damaged = true;
    return size;
  }
  HeapEventKind kind = heap_kind(words[1]);
  uint64_t value = words[1] >> HEAP_VALUE_SHIFT;
  Block block;
  if (kind == HEAP_ALLOCATE)
    allocate(accountant, writer, words);
  else if (kind == HEAP_FREE && blocks_take(&writer->process->blocks, value, &block))
    release(accountant, &block); // Any other is its parent's.
  else if (kind == HEAP_FRAMES)
    add_frames(accountant, writer, words);
  else if (kind == HEAP_STACK)
    writer->known[heap_extra(words[1])] =
        1 + allocation_sites_account(&accountant->sites, &writer->trail, writer->thread, value);
  else if (kind == HEAP_MAPPING)
    add_mapping(accountant, writer, text_of(words));
  return size;
}

void accountant_dismiss(HeapWriter *writer) {
  VEC_FREE(&writer->trail);
  if (writer->process && !--writer->process->writer_count && writer->process->has_ended)
    free(writer->process);
}

static void warn(const Accountant *accountant, Profile *profile) {
  if (accountant->is_damaged)
    profile_warn(profile, "some events made no sense and were left out; the program may have "
                          "written over quern's memory");
  if (accountant->unseen_frees)
    profile_warn(profile,
                 "some blocks (at least %s) were freed unseen, as by an allocator's own functions, "
                 "so they count as live for too long",
                 decimal_grouped((int64_t)accountant->unseen_frees, 0).text);
  if (accountant->sites.has_cut_stacks)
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
  AllocationSites *sites = &accountant->sites;
  Profile *profile = sites->profile;
  VEC_EACH (process, &accountant->processes)
    forget_process(*process);
  VEC_FREE(&accountant->processes);
  VEC_FREE(&accountant->allocation_counts);
  VEC_FREE(&sites->roles);
  warn(accountant, profile);
  symbolizer_finish(sites->symbolizer);
  symbolizer_free(sites->symbolizer);
  code_files_free(accountant->files);
  drop_foreign_code(profile);
  Error error;
  if (heap_ledger_finish(sites->ledger, &error))
    profile->moments.items[profile->moments.count - 1].suppressed_bytes =
        suppressions_sum(profile, HEAP_LEAKED_BYTES, patterns, pattern_count);
  heap_ledger_free(sites->ledger);
  stack_rows_free(sites->rows);
  return profile;
}
