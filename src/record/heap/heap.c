#include "record/heap/heap.h"

#include "base/decimal.h"
#include "base/radix.h"
#include "record/attachment.h"
#include "record/clock.h"
#include "record/count/translator.h"
#include "record/futex.h"
#include "record/heap/attach/injection.h"
#include "record/heap/rings.h"
#include "record/heap/translation.h"
#include "record/launch.h"
#include "record/preloader.h"
#include "record/proc.h"
#include "record/truncation.h"
#include "symbols/elf_file.h"
#include "translator/protocol/launch.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

enum {
  PAUSE_NS = 1000000,
  BUSY_ROUND_WORDS = HEAP_RING_WORDS / 8,
  SHORTEST_MOMENT_NS = 500000,
  MOMENTS_PER_RUN_SO_FAR = 64,
  LINE_SIZE = 128,
};

#define UNSEEN_REASON                                                                              \
  "a program must be for " PROCESSOR_NAME ", readable, not set-uid and without a sanitizer, run "  \
  "as quern's user and in its namespaces, and have address space to spare"

typedef struct {
  Accountant accountant;
  Rings rings;
  int64_t start_ns, next_moment_ns;
  GThread *thread;
  atomic_bool must_stop;
} Recorder;

// "SIZE RESIDENT ...", in pages. Our own rings are shared pages, the third figure, and are left out
// with the files'.
static int64_t read_resident_bytes(const Accountant *accountant) {
  int64_t pages = 0;
  VEC_EACH (process, &accountant->processes) {
    char text[LINE_SIZE], *rest = text;
    if (!proc_read_start(0, (*process)->id, "statm", text, sizeof text))
      continue;
    strtoll(rest, &rest, DECIMAL);
    pages += strtoll(rest, &rest, DECIMAL);
    pages -= strtoll(rest, &rest, DECIMAL);
  }
  return pages * getpagesize();
}

// Moments come less often as the run goes on, since each costs a pass over all stacks.
static size_t run_round(Recorder *recorder, bool is_last) {
  HeapLedger *ledger = recorder->accountant.books.sites.ledger;
  int64_t now_ns = clock_now_ns(), elapsed_ns = now_ns - recorder->start_ns;
  heap_ledger_pass_time(ledger, elapsed_ns);
  size_t most_words = rings_read(&recorder->rings, now_ns, is_last);
  if (elapsed_ns >= recorder->next_moment_ns && !is_last) {
    recorder->next_moment_ns =
        elapsed_ns + MAX(SHORTEST_MOMENT_NS, MIN(elapsed_ns, NS_PER_S) / MOMENTS_PER_RUN_SO_FAR);
    heap_ledger_set_resident(ledger, read_resident_bytes(&recorder->accountant));
    heap_ledger_set_time(ledger, elapsed_ns);
  }
  return most_words;
}

static void *record(void *context) {
  Recorder *recorder = context;
  HeapSession *session = recorder->rings.session;
  for (uint32_t bell; bell = session->bell, !recorder->must_stop;)
    if (run_round(recorder, false) < BUSY_ROUND_WORDS)
      futex_wait_while(&session->bell, bell, &(struct timespec){.tv_nsec = PAUSE_NS});
  run_round(recorder, true);
  session->is_over = true;
  return NULL;
}

// The kernel keeps time by them only if it has found them to agree.
static bool time_stamps_agree(void) {
  g_autofree char *source = NULL;
  return g_file_get_contents("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                             &source, NULL, NULL) &&
         g_str_equal(source, "tsc\n");
}

static void warn(Recorder *recorder, bool is_attached) {
  Profile *profile = recorder->accountant.books.sites.profile;
  const HeapSession *session = recorder->rings.session;
  if (session->unseen_count)
    profile_warn(profile, "the allocations of %.*s%s cannot be seen: " UNSEEN_REASON, NAME_MAX,
                 session->first_unseen, session->unseen_count > 1 ? " and other programs" : "");
  uint64_t lost = session->lost_count;
  if (lost)
    profile_warn(profile,
                 "at least %s calls of the allocator are missing: over %d threads allocated at "
                 "once, one had no address space left, or a child had a PID namespace of its own",
                 decimal_grouped((int64_t)lost, 0).text, HEAP_RING_COUNT);
  VEC_EACH (process, &recorder->accountant.processes)
    if ((*process)->id != recorder->rings.first_process_id)
      profile->parts.items[(*process)->part].flags |= PART_IS_CUT_SHORT;
  // A child that has not allocated yet is known only by its hold on the shared memory.
  struct shmid_ds segment;
  if (recorder->accountant.processes.count > 1 ||
      (!is_attached && shmctl(session->preloading.session_id, IPC_STAT, &segment) == 0 &&
       segment.shm_nattch > 1))
    profile_warn(profile, "some processes were still running when the program ended; all that they "
                          "held counts as leaked, and what they did later is missing");
}

static void begin(Recorder *recorder, const HeapOptions *options, pid_t process) {
  elf_file_allow_many();
  truncation_tolerate();
  accountant_open(&recorder->accountant, options->observer, options->process ? 0 : time(NULL) - 1);
  recorder->rings.accountant = &recorder->accountant;
  recorder->rings.first_process_id = (uint32_t)process;
  recorder->thread = g_thread_new("recorder", record, recorder);
}

static Profile *finish(Recorder *recorder, const HeapOptions *options) {
  recorder->must_stop = true;
  recorder->rings.session->bell++;
  futex_wake_all(&recorder->rings.session->bell);
  g_thread_join(recorder->thread);
  options->ended(options->context);
  warn(recorder, options->process);
  rings_free(&recorder->rings);
  return accountant_close(&recorder->accountant, options->suppressions, options->suppression_count);
}

// Returns HEAP_ROUTE_NONE with an error. One that cannot run is left to fail as it would.
static HeapRoute choose_route(const HeapOptions *options, const HeapSession *session,
                              Error *error) {
  HeapRoute route = routing_choose(session, options->path);
  bool is_chosen = options->route != HEAP_ROUTE_AUTO;
  const char *reason = NULL;
  if (route == HEAP_ROUTE_AUTO)
    return route;
  if (route == HEAP_ROUTE_NONE)
    reason = UNSEEN_REASON;
  else if (options->route == HEAP_ROUTE_PRELOAD &&
           !preloading_suits(&session->preloading, options->path))
    reason = "nothing can be preloaded into it; leave out --route";
  else if (!is_chosen && route == HEAP_ROUTE_TRANSLATOR && !translation_can_see(options->path))
    reason = NO_ALLOCATOR_REASON;
  if (!reason)
    return is_chosen ? options->route : route;
  error_set(error, "the allocations of %s cannot be seen: %s", options->path, reason);
  return HEAP_ROUTE_NONE;
}

static bool start(const HeapOptions *options, const HeapSession *session, Launch *launch,
                  HeapOutcome *outcome, Error *error) {
  HeapRoute route = choose_route(options, session, error);
  if (route == HEAP_ROUTE_NONE)
    return false;
  bool is_translated = outcome->was_translated = route == HEAP_ROUTE_TRANSLATOR;
  g_auto(GStrv) environment =
      is_translated ? translator_environment(environ, session->translator.session_id, options->path)
                    : preloader_environment(&session->preloading, options->path);
  return launch_start(launch, is_translated ? session->translator.path : options->path,
                      options->arguments, environment ?: environ, error);
}

static bool start_program(const HeapOptions *options, const HeapSession *session, Launch *launch,
                          HeapOutcome *outcome, Error *error) {
  if (start(options, session, launch, outcome, error))
    return true;
  g_auto(GStrv) script = launch_as_script(launch, options->path, options->arguments);
  if (!script)
    return false;
  HeapOptions in_shell = *options;
  in_shell.path = *script;
  in_shell.arguments = script;
  return start(&in_shell, session, launch, outcome, error);
}

static Profile *run_program(const HeapOptions *options, Recorder *recorder, HeapOutcome *outcome,
                            Error *error) {
  HeapSession *session = recorder->rings.session;
  Launch launch = {0};
  launch_prepare(&launch);
  Translation *translation =
      options->route == HEAP_ROUTE_PRELOAD ? NULL : translation_start(session, error);
  recorder->start_ns = clock_now_ns();
  Profile *profile = NULL;
  if ((translation || options->route != HEAP_ROUTE_TRANSLATOR) &&
      start_program(options, session, &launch, outcome, error)) {
    begin(recorder, options, launch.process);
    outcome->wait_status = launch_wait(&launch);
    profile = finish(recorder, options);
    error_set(error,
              "the allocations of %s could not be seen: it has a sanitizer, or no room for "
              "quern's shared memory",
              options->path);
  } else {
    witness_stop(&launch.witness);
  }
  int failure = translation ? translation_finish(translation, launch.process, profile, error) : 0;
  outcome->process = launch.process;
  outcome->start_failure = failure == FAILURE_NOT_FOUND    ? ENOENT
                           : failure == FAILURE_CANNOT_RUN ? ENOEXEC
                                                           : launch.failure;
  if (profile && !profile->threads.count)
    g_clear_pointer(&profile, profile_free);
  return profile;
}

static Profile *run_attached(const HeapOptions *options, Recorder *recorder, Error *error) {
  pid_t process = options->process, thread;
  attachment_prepare();
  if (!attachment_find(&process, &thread, error) ||
      !injection_run(process, thread, &recorder->rings.session->preloading, error))
    return NULL;
  recorder->start_ns = clock_now_ns();
  begin(recorder, options, process);
  options->began(options->context);
  attachment_await_end(process, options->duration_ns);
  Profile *profile = finish(recorder, options);
  profile_warn(profile, "quern attached to a running program, so earlier blocks are missing, and "
                        "leaked_bytes is whatever was still live when it left");
  return profile;
}

Profile *heap_run(const HeapOptions *options, HeapOutcome *outcome, Error *error) {
  *outcome = (HeapOutcome){0};
  HeapSession *session = preloader_open(HEAP_AGENT_FILE, sizeof *session, error);
  if (!session)
    return NULL;
  session->preloading.goes_first = true;
  session->translator.session_id = -1;
  session->wants_progress = options->observer && options->observer->progressed;
  session->recorder_id = (uint32_t)getpid();
  session->trusts_time_stamps = time_stamps_agree();
  Recorder recorder = {.rings.session = session};
  Profile *profile = options->process ? run_attached(options, &recorder, error)
                                      : run_program(options, &recorder, outcome, error);
  // Processes that live on keep the memory attached, but need not keep its pages.
  session->is_over = true;
  madvise(session->rings, sizeof session->rings, MADV_REMOVE);
  shmdt(session);
  return profile;
}
