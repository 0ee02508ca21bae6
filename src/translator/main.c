// The translator: runs a program in this process, from a cache of its code with
// counting added. It is executed with the program's own arguments, so the kernel
// has already built the program's stack, and /proc shows the right command line.
#include "translator/cache/cache.h"
#include "translator/cache/flush.h"
#include "translator/data/storage.h"
#include "translator/guest/collection.h"
#include "translator/guest/identity.h"
#include "translator/guest/loader.h"
#include "translator/heap/telling.h"
#include "translator/host/channel.h"
#include "translator/host/limits.h"
#include "translator/kernel/exec.h"
#include "translator/kernel/rseq.h"
#include "translator/kernel/signal_actions.h"
#include "translator/repeatable/repeatable.h"
#include "translator/repeatable/start_stack.h"
#include "translator/simulation/simulation.h"
#include "translator/x86/opcodes.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int session, fd;
  uint32_t collection;
  Continuation continuation;
  Limits limits;
  const char *name; // Stays atop the stack, where the kernel too would have put it.
} Launch;

// Passes the separator before it.
static uint64_t read_number(char **text) {
  return **text ? strtoul(*text + 1, text, 0) : 0;
}

static bool read_launch(char *variable, Launch *launch) {
  if (strncmp(variable, LAUNCH_VARIABLE "=", strlen(LAUNCH_VARIABLE "=")) != 0)
    return false;
  char *rest = variable + strlen(LAUNCH_VARIABLE);
  launch->session = (int)read_number(&rest);
  if (*rest == ':') {
    launch->collection = (uint32_t)read_number(&rest);
    launch->continuation.now_ns = read_number(&rest);
    launch->continuation.idle_ns = read_number(&rest);
    launch->continuation.random_state = read_number(&rest);
  }
  launch->fd = (int)read_number(&rest);
  for (MemoryKind kind = MEMORY_PRIVATE; kind <= MEMORY_SHARED; kind++) {
    launch->limits.of[kind].rlim_cur = read_number(&rest);
    launch->limits.of[kind].rlim_max = read_number(&rest);
  }
  if (*rest != ',')
    return false;
  launch->name = rest + 1;
  memset(variable, 0, launch->name - variable);
  return true;
}

// Leaves the environment as the program was given it. Returns the auxiliary
// vector, which must follow it directly, or null if no recorder started us.
static Elf64_auxv_t *restore_environment(char **environment, Launch *launch) {
  char **end = environment;
  for (; *end; end++)
    if (loader_variable_initial(*end))
      **end = loader_variable_initial(*end);
  if (end == environment || !read_launch(end[-1], launch))
    return NULL;
  const Elf64_auxv_t *last = (Elf64_auxv_t *)(end + 1);
  while (last->a_type != AT_NULL)
    last++;
  memmove(end - 1, end, (const char *)(last + 1) - (const char *)end);
  return (Elf64_auxv_t *)end;
}

static _Noreturn void start_first_thread(const LoadedProgram *program, uint64_t stack_pointer,
                                         Legacy legacy) {
  Thread *thread = thread_new();
  telling_start(thread, program->entry, program->loader_bias);
  collection_begin_child(thread, legacy);
  if (is_repeatable)
    repeatable_begin_first(thread);
  thread->pc = program->first_instruction;
  thread->registers[RSP] = stack_pointer;
  thread->flags = FLAGS_AT_START;
  vector_state_reset(&thread->vector_state);
  SignalMask all = ALL_SIGNALS;
  SYSTEM_CALL(SYS_rt_sigprocmask, SIG_SETMASK, WORD(&all), WORD(&thread->mask_at_start),
              sizeof all);
  thread->actions = signal_actions_init();
  thread_begin(thread);
}

int main(int count, char **arguments, char **environment) {
  (void)count;
  static Launch launch;
  system_init();
  rseq_init();
  Elf64_auxv_t *auxiliary_vector = restore_environment(environment, &launch);
  if (!auxiliary_vector)
    channel_fail("this is the translator that `quern count` starts; run that instead");
  if (!channel_open(launch.session)) {
    // The recorder ended while this process was on its way here.
    SYSTEM_CALL(SYS_fcntl, launch.fd, F_SETFD, FD_CLOEXEC);
    SYSTEM_CALL(SYS_execveat, launch.fd, WORD(""), WORD(arguments), WORD(environment),
                AT_EMPTY_PATH);
    SYSTEM_CALL(SYS_execve, WORD(launch.name), WORD(arguments), WORD(environment));
    channel_fail("cannot run %s: the recorder has gone", launch.name);
  }
  if (!vector_state_probe(&vector_support))
    channel_fail("this processor lacks XSAVE, which the translator needs");
  if (launch.fd < 0)
    launch.fd =
        exec_first(&(ExecRequest){AT_FDCWD, 0, launch.name, WORD(arguments), WORD(environment)});

  journal_open(arguments);
  simulation_init(&channel_session()->settings);
  Legacy legacy = collection_init(launch.collection);
  repeatable_init(launch.continuation);
  StartStack stack = {arguments, environment, auxiliary_vector, launch.name};
  if (is_repeatable)
    stack = start_stack_build(stack);
  storage_init(is_repeatable ? start_stack_end : WORD(launch.name + strlen(launch.name) + 1));
  regions_init();
  functions_init();
  // A program at a fixed address has the first choice of addresses.
  LoadedProgram program = loader_load(launch.fd, stack.name, stack.auxiliary_vector);
  if (is_repeatable)
    start_stack_shorten_for_loader(stack, program.first_instruction);
  identity_assume(stack.name, &program, stack.arguments, stack.environment, stack.auxiliary_vector);
  cache_init();
  flush_start_cache();
  limits_note_memory(MEMORY_PRIVATE, (int64_t)(cache_end() - cache_start()));
  limits_adopt(&launch.limits);
  start_first_thread(&program, WORD(stack.arguments - 1), legacy);
}
