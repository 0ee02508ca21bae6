#include "record/valgrind/stand_in.h"

#include "record/count/cache_shapes.h"
#include "record/count/translator.h"
#include "record/valgrind/file_name.h"
#include "record/valgrind/scribe.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// How soon the recorder, and its hold on the log, ends after the last process.
enum { LOOK_INTERVAL_US = 5000 };

typedef struct {
  const ValgrindOptions *options;
  Settings settings;
  const char *translator;
  pid_t process_id;
} Plan;

// The recorder's one message to the launcher.
typedef struct {
  int session_id; // -1 with an error.
  Error error;
} Greeting;

static bool choose_settings(const ValgrindOptions *options, Settings *settings, Error *error) {
  bool is_callgrind = options->tool == TOOL_CALLGRIND;
  *settings =
      (Settings){.events = (options->simulates_caches ? CACHE_EVENTS : 0) |
                           (options->simulates_branches ? BRANCH_EVENTS : 0) |
                           (g_str_equal(options->system_time, "no") ? 0 : SYSTEM_CALL_EVENTS),
                 .stand_in = is_callgrind ? STAND_IN_CALLGRIND : STAND_IN_CACHEGRIND,
                 .collection = {.starts_off = !options->collects_at_start,
                                .starts_disabled = !options->instruments_at_start},
                 .stack_limit = options->separated_callers > 0 ? MOST_STACKS : 0,
                 .counts_modify_as_write = is_callgrind};
  return !options->simulates_caches || cache_shapes_choose(options->caches, settings, error);
}

static bool can_write(const char *pattern, Error *error) {
  NameOrigin origin = name_origin_of(getpid());
  g_autofree char *path = file_name_expand(pattern, &origin, error);
  name_origin_free(&origin);
  if (!path)
    return false;
  g_autofree char *folder = g_path_get_dirname(path);
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    errno = EISDIR;
  else if (access(path, W_OK) == 0 || (errno == ENOENT && access(folder, W_OK | X_OK) == 0))
    return true;
  return error_set(error, "cannot write %s: %s", path, strerror(errno));
}

bool stand_in_check_outputs(const ValgrindOptions *options, Error *error) {
  if (!options->log_file && options->log_fd > STDERR_FILENO &&
      (options->log_fd > INT_MAX || fcntl((int)options->log_fd, F_GETFD) < 0))
    return error_set(error, "--log-fd=%ld: no such descriptor is open", options->log_fd);
  return can_write(options->out_file, error) &&
         (!options->log_file || can_write(options->log_file, error));
}

bool stand_in_set_stack_size(int64_t size, Error *error) {
  struct rlimit limit;
  if (size <= 0 || getrlimit(RLIMIT_STACK, &limit) != 0)
    return true;
  limit.rlim_cur = (rlim_t)size;
  return setrlimit(RLIMIT_STACK, &limit) == 0 ||
         error_set(error, "--main-stacksize=%ld is over the hard limit; see `ulimit -Hs`", size);
}

// A reader of the program's pipes must not wait for us. Returns the new `greeting_fd`.
static int drop_descriptors(int greeting_fd, ValgrindOptions *options) {
  enum { GREETING_FD = STDERR_FILENO + 1, LOG_FD, FIRST_UNUSED_FD };
  int greeting = fcntl(greeting_fd, F_DUPFD, FIRST_UNUSED_FD);
  int log =
      options->log_fd == greeting_fd ? -1 : fcntl((int)options->log_fd, F_DUPFD, FIRST_UNUSED_FD);
  int nothing = open("/dev/null", O_RDWR);
  for (int fd = 0; fd < FIRST_UNUSED_FD; fd++)
    dup2(nothing, fd);
  dup2(greeting, GREETING_FD);
  dup2(log, LOG_FD);
  closefrom(FIRST_UNUSED_FD);
  options->log_fd = LOG_FD;
  return GREETING_FD;
}

// What is left in `profile` is about processes that never got a log of their own.
static void finish(Server *server, const Profile *profile, int log_fd) {
  Error error;
  if (server_finish(server, 0, &error))
    dprintf(log_fd, "quern: %s\n", error.message);
  VEC_EACH (warning, &profile->warnings)
    dprintf(log_fd, "quern: %s\n", profile_string(profile, *warning).data);
}

static void record(const Plan *plan, int greeting_fd) {
  ValgrindOptions options = *plan->options;
  greeting_fd = drop_descriptors(greeting_fd, &options);
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);

  Scribe *scribe = scribe_new(&options, plan->process_id);
  Listener listener = scribe_listener(scribe);
  Watches *watches = watches_new(
      &(WatchPatterns){.of = {[WATCH_COLLECT] = (char **)options.toggled->pdata,
                              [WATCH_DUMP_BEFORE] = (char **)options.dumped_before->pdata,
                              [WATCH_DUMP_AFTER] = (char **)options.dumped_after->pdata,
                              [WATCH_ZERO_BEFORE] = (char **)options.zeroed_before->pdata},
                       .skipped = (char **)options.skipped->pdata});
  Objects *objects = objects_new(watches);
  Recording recording = recording_new(&plan->settings, objects);
  recording.listener = &listener;
  Greeting greeting = {0};
  Server *server = server_start(plan->translator, &recording, &greeting.error);
  greeting.session_id = server ? server_session_id(server) : -1;
  if (write(greeting_fd, &greeting, sizeof greeting) > 0 && server) {
    while (scribe_has_work(scribe, server))
      g_usleep(LOOK_INTERVAL_US);
    finish(server, recording.tally.profile, (int)options.log_fd);
  }
  close((int)options.log_fd);
  recording_abandon(&recording);
  objects_free(objects);
  watches_free(watches);
  scribe_free(scribe);
}

// The program must not find that we had a child, even if it starts with SIGCHLD blocked.
static void reap(pid_t child) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, SIGCHLD);
  waitpid(child, NULL, 0);
  sigtimedwait(&only, NULL, &(struct timespec){0});
}

// Returns the session's id, or -1. The recorder is no child of ours, and in a session of its own,
// where the terminal's signals do not reach it.
static int start_recorder(const Plan *plan, Error *error) {
  int ends[2];
  pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) {
    error_set(error, "cannot start the recorder: %s", strerror(errno));
    return -1;
  }
  if (child == 0) {
    close(ends[0]);
    setsid();
    if (fork() == 0)
      record(plan, ends[1]);
    _exit(0);
  }
  close(ends[1]);
  reap(child);
  Greeting greeting = {-1, {"the recorder ended before the program began"}};
  bool is_heard = TEMP_FAILURE_RETRY(read(ends[0], &greeting, sizeof greeting)) >= 0;
  close(ends[0]);
  *error = greeting.error;
  return is_heard ? greeting.session_id : -1;
}

void stand_in_exec(const ValgrindOptions *options, const char *program, Error *error) {
  g_autofree char *translator = translator_find(error);
  Plan plan = {.options = options, .translator = translator, .process_id = getpid()};
  if (!translator || !choose_settings(options, &plan.settings, error) ||
      !stand_in_check_outputs(options, error))
    return;
  int session_id = start_recorder(&plan, error);
  if (session_id < 0 || !stand_in_set_stack_size(options->stack_size, error))
    return;
  g_auto(GStrv) environment = translator_environment(environ, session_id, program);
  execve(translator, options->command, environment);
  error_set(error, "cannot start %s: %s", translator, strerror(errno));
}
