#include "record/sample/build/builder.h"

#include "base/memory.h"
#include "record/sample/build/census.h"
#include "record/sample/build/holders.h"
#include "record/sample/build/polls.h"
#include "record/sample/build/switches.h"

struct Builder {
  NoteQueue *queue;
  GThread *thread;
  Books books;
  Stacks stacks;
  Census census;
  Notes pending;
  WaitPlace seen; // By the latest look, for the poll that follows it.
  Yield yield;
  unsigned calm_batches; // In a row.
};

static bool has_switches(const Builder *builder) {
  return builder->books.settings->route == ROUTE_PERF;
}

static const Task *holder_of(const Builder *builder, const Task *task) {
  return task->holder ? census_task(&builder->census, task->holder) : NULL;
}

static void add_cpu_sample(Builder *builder, Task *task, const Note *note, PathId place,
                           PathId path, int64_t weight_ns) {
  const SampleSettings *settings = builder->books.settings;
  int64_t unit_ns = settings_period_ns(settings), count = 1;
  if (weight_ns <= 0)
    return;
  // So that `samples` gives true shares, a rarer sample counts for those that it replaces.
  if (note->sample.source == SOURCE_AGENT) {
    unit_ns = has_switches(builder) ? unit_ns : MAX(unit_ns, settings_tick_ns());
    count = MAX(1, (weight_ns + unit_ns / 2) / unit_ns);
  }
  ledger_add_sample(&task->ledger, note->time_ns, place, path, weight_ns, count);
  task->sample_ns = note->time_ns;
}

// The agent applies the same rule, so each moment has one sampler.
static bool is_left_to_agent(const Builder *builder, const Task *task, const Note *note) {
  const Registers *registers = &((const Snapshot *)note->data)->registers;
  return has_switches(builder) && task->ledger.has_agent && registers->machine &&
         stack_depth(task->bounds, registers->values[registers->machine->stack_pointer]) >
             builder->books.settings->perf_copy_size;
}

static void take_sample(Builder *builder, Task *task, const Note *note) {
  bool is_deep = !note->sample.event && is_left_to_agent(builder, task, note);
  PathId place;
  if ((is_deep && note->sample.source == SOURCE_PERF) ||
      !stacks_unwind(&builder->stacks, &task->stack, note, &place))
    return;
  PathId path = stacks_enter_kernel(&builder->stacks, place, note->data)
                    ?: paths_mark(&builder->books.paths, PATH_EMPTY, MARK_KERNEL);
  if (note->sample.event) {
    books_charge(&builder->books, (Charge){task->ledger.thread, path, note->time_ns,
                                           FIRST_CHOSEN_EVENT + note->sample.event - 1,
                                           .value = note->sample.weight});
    return;
  }
  if (note->sample.held_lock)
    holders_note(task, note->sample.held_lock, note->time_ns, place);
  if (!note->sample.weight && !note->sample.system_ns)
    task->ledger.glimpse = place;
  builder->yield.direct_count++;
  builder->yield.deep_ns += is_deep ? note->sample.weight + note->sample.system_ns : 0;
  add_cpu_sample(builder, task, note, place, path, note->sample.weight);
  if (note->sample.system_ns)
    add_cpu_sample(builder, task, note, place,
                   paths_mark(&builder->books.paths, place, MARK_KERNEL), note->sample.system_ns);
  if (has_switches(builder))
    switches_find_running(task, holder_of(builder, task), note->time_ns);
}

static WaitPlace place_wait(Builder *builder, Task *task, const Note *note, Blockage *blockage) {
  WaitPlace wait = {.lock = NO_LOCK};
  stacks_unwind(&builder->stacks, &task->stack, note, &wait.place);
  if (blockage->is_futex)
    wait.lock = locks_identify(&builder->books.locks, task->process->part, note->process_id,
                               wait.place, blockage);
  wait.path = paths_mark(&builder->books.paths, wait.place ?: task->ledger.entry, blockage->cause);
  return wait;
}

static void take_look(Builder *builder, Task *task, const Note *note) {
  if (has_switches(builder) && !switches_admit_look(task, note->time_ns))
    return;
  Blockage blockage = note->blockage;
  builder->seen = place_wait(builder, task, note, &blockage);
  task->holder = blockage.holder;
  task->holder_start_ns = task->holder_seen_ns = note->time_ns;
  if (has_switches(builder)) {
    task->wait = builder->seen;
    task->state_path = task->wait.path;
    task->look_ns = note->time_ns;
    task->holder_start_ns =
        MAX(task->state_start_ns, note->time_ns - 2 * settings_round_ns(builder->books.settings));
  }
}

static void take_poll(Builder *builder, Task *task, const Note *note) {
  polls_apply(task, note, note->poll.is_blocked ? builder->seen : (WaitPlace){.lock = NO_LOCK});
  if (note->poll.is_blocked)
    holders_credit_instant(task, holder_of(builder, task),
                           settings_round_ns(builder->books.settings));
}

static void follow_holder(Builder *builder, Task *task, const Note *note) {
  if (task->state != SPAN_WAITING || task->wait.lock == NO_LOCK ||
      builder->books.profile->locks.items[task->wait.lock].kind != LOCK_MUTEX)
    return;
  holders_follow(task, holder_of(builder, task), note->holder, note->time_ns);
}

static void meet_agent(Builder *builder, Task *task, const Note *note) {
  if (has_switches(builder))
    switches_find_running(task, holder_of(builder, task), note->time_ns);
  if (!note->agent.is_active)
    ledger_settle_brief_life(&task->ledger, note->time_ns);
  // perf events that see the kernel cover the same with the agent and without.
  if (!builder->books.settings->sees_kernel)
    ledger_settle_running(&task->ledger, note->time_ns);
  task->ledger.has_agent = note->agent.is_active;
  task->bounds = note->agent.bounds;
  task->stack.signal_stack = note->agent.signal_stack;
  builder->yield.has_agent = true;
  if (note->data)
    stacks_unwind(&builder->stacks, &task->stack, note, &task->ledger.entry);
  if (note->agent.withdraws)
    census_withdraw_agent(&builder->census, task->process);
}

static void apply_to_task(Builder *builder, Task *task, const Note *note) {
  switch (note->kind) {
  case NOTE_SWITCH:
    switches_enter(task, holder_of(builder, task), note->time_ns, note->state);
    break;
  case NOTE_WOKEN:
    switches_wake(task, holder_of(builder, task), note->time_ns - note->delay_ns);
    break;
  case NOTE_CLOCKS:
    take_poll(builder, task, note);
    break;
  case NOTE_LOOK:
    take_look(builder, task, note);
    break;
  case NOTE_HOLDER:
    follow_holder(builder, task, note);
    break;
  case NOTE_SAMPLE:
    take_sample(builder, task, note);
    break;
  case NOTE_AGENT:
    meet_agent(builder, task, note);
    break;
  default:
    break;
  }
}

static void apply_mappings(Builder *builder, const Note *note) {
  const Mapping *mappings = note->data;
  size_t count = note->data_size / sizeof *mappings;
  if (note->mappings.replaces_all && count)
    symbolizer_exec(builder->books.symbolizer, note->process_id);
  for (size_t i = 0; i < count; i++)
    symbolizer_map(builder->books.symbolizer, note->process_id, &mappings[i]);
}

static void apply(Builder *builder, Note *note) {
  Profile *profile = builder->books.profile;
  Task *task = census_task(&builder->census, note->thread_id);
  if (note->kind == NOTE_THREAD) {
    census_begin_thread(&builder->census, note);
  } else if (note->kind == NOTE_EXEC) {
    census_exec(&builder->census, note);
  } else if (note->kind == NOTE_COMMAND) {
    census_set_command(&builder->census, note);
  } else if (note->kind == NOTE_MAPPINGS) {
    apply_mappings(builder, note);
  } else if (task && note->kind == NOTE_EXIT) {
    census_end_thread(&builder->census, task, note->time_ns);
  } else if (task && note->kind == NOTE_NAME) {
    profile->threads.items[task->ledger.thread].name =
        profile_intern(profile, str_from(note->data));
  } else if (task) {
    task->now_ns = note->time_ns = MAX(note->time_ns, task->now_ns);
    apply_to_task(builder, task, note);
  }
}

static void apply_until(Builder *builder, int64_t horizon_ns) {
  Notes *pending = &builder->pending;
  notes_sort(pending->items, pending->count);
  size_t done = 0;
  for (; done < pending->count && pending->items[done].time_ns <= horizon_ns; done++) {
    apply(builder, &pending->items[done]);
    notes_release(builder->queue, &pending->items[done]);
  }
  pending->count -= done;
  memmove(pending->items, pending->items + done, pending->count * sizeof *pending->items);
}

// Reading symbols takes a tenth of a second or more, which a program that fills the machine would
// feel.
static void use_spare_processor(Builder *builder, const Batch *batch) {
  enum { CALM_BATCHES = 2 };
  builder->calm_batches = batch->has_spare_processor ? builder->calm_batches + 1 : 0;
  if (builder->calm_batches >= CALM_BATCHES)
    symbolizer_prepare(builder->books.symbolizer);
}

static void *build(void *context) {
  Builder *builder = context;
  for (bool is_last = false; !is_last;) {
    AUTO_FREE Batch *batch = g_async_queue_pop(builder->queue->batches);
    VEC_EACH (note, &batch->notes)
      VEC_PUSH(&builder->pending, *note);
    VEC_FREE(&batch->notes);
    is_last = batch->is_last;
    apply_until(builder, is_last ? INT64_MAX : batch->horizon_ns);
    if (is_last)
      census_finish(&builder->census, batch->horizon_ns);
    else
      use_spare_processor(builder, batch);
  }
  return NULL;
}

Builder *builder_start(const SampleSettings *settings, NoteQueue *queue, CodeFiles *files) {
  Builder *builder = memory_new(1, sizeof *builder);
  builder->queue = queue;
  books_open(&builder->books, settings);
  builder->stacks = (Stacks){builder->books.symbolizer, &builder->books.paths, files,
                             .may_lack_mappings = settings->route != ROUTE_PERF};
  builder->census.books = &builder->books;
  census_start(&builder->census);
  builder->thread = g_thread_new("builder", build, builder);
  return builder;
}

Profile *builder_finish(Builder *builder, const EventTotal *totals, Yield *yield) {
  g_thread_join(builder->thread);
  *yield = builder->yield;
  yield->borrowed_ns = brief_lives_settle(&builder->books.brief_lives, &builder->books);
  books_reconcile(&builder->books, totals);
  stacks_warn(&builder->stacks, builder->books.profile);
  stacks_free(&builder->stacks);
  VEC_FREE(&builder->pending);
  Profile *profile = books_close(&builder->books);
  free(builder);
  return profile;
}
