#include "translator/kernel/exec.h"

#include "translator/guest/collection.h"
#include "translator/guest/memory.h"
#include "translator/host/channel.h"
#include "translator/host/limits.h"
#include "translator/kernel/lifetime.h"
#include "translator/kernel/paths.h"
#include "translator/kernel/signal_actions.h"
#include "translator/repeatable/repeatable.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_SCRIPTS = 5, MOST_POINTERS = 1 << 20, STRINGS_SIZE = 8 * MEBIBYTE };

// Kept with the thread and used again: a vfork child could not give it back.
typedef struct {
  ProgramFile files[MOST_SCRIPTS + 1]; // Each script, then the program.
  ProgramFile loader;
  char path[PATH_MAX], target[PATH_MAX], name[PATH_MAX + sizeof "/dev/fd/-2147483648/"];
  char obstacle[TEXT_SIZE];
  const char *interpreter_arguments[2 * MOST_SCRIPTS]; // Outermost last.
  size_t interpreter_argument_count, pointer_count, strings_size;
  const char *pointers[MOST_POINTERS];
  char strings[STRINGS_SIZE];
} Plan;

static void close_file(const ProgramFile *file) {
  SYSTEM_CALL(SYS_close, file->fd);
}

static int status_for(int error) {
  return error == -ENOENT || error == -ENOTDIR ? FAILURE_NOT_FOUND : FAILURE_CANNOT_RUN;
}

static int check_loader(Plan *plan, const ProgramFile *program) {
  int error =
      program->loader[0] ? program_file_open(&plan->loader, AT_FDCWD, program->loader, 0) : 0;
  if (error)
    snprintf(plan->obstacle, TEXT_SIZE, "its dynamic loader, %.*s: %s", NAME_MAX, program->loader,
             strerrordesc_np(-error));
  else if (program->loader[0])
    close_file(&plan->loader);
  return error;
}

// Returns the open ELF file that would run, or a negative errno with the obstacle described.
static int find_program(Plan *plan, const ExecRequest *request) {
  ProgramFile *file = plan->files;
  plan->interpreter_argument_count = 0;
  int error = program_file_open(file, request->directory,
                                paths_translate(request->directory, request->path, plan->target),
                                request->flags);
  if (error) {
    snprintf(plan->obstacle, TEXT_SIZE, "%s%s", strerrordesc_np(-error),
             error == -EACCES ? "; it must be a file that you may read and execute" : "");
    return error;
  }
  char *interpreter, *argument;
  while (file->kind == PROGRAM_SCRIPT && file < plan->files + MOST_SCRIPTS &&
         program_file_interpreter(file, &interpreter, &argument)) {
    close_file(file++);
    if (argument)
      plan->interpreter_arguments[plan->interpreter_argument_count++] = argument;
    plan->interpreter_arguments[plan->interpreter_argument_count++] = interpreter;
    error = program_file_open(file, AT_FDCWD, interpreter, 0);
    if (error) {
      snprintf(plan->obstacle, TEXT_SIZE, "its interpreter, %s: %s%s", interpreter,
               strerrordesc_np(-error),
               strchr(interpreter, '\r') ? "; the script has Windows line ends" : "");
      return error;
    }
  }
  if (file->kind != PROGRAM_TRANSLATABLE || file->gains_rights) {
    snprintf(
        plan->obstacle, TEXT_SIZE, "%s is %s", file == plan->files ? "it" : "its interpreter",
        file->kind != PROGRAM_TRANSLATABLE
            ? program_kind_description(file->kind)
            : "set-uid, set-gid or has capabilities, and would lack those rights when translated");
    error = file->kind == PROGRAM_TRANSLATABLE || file->kind == PROGRAM_32_BIT ||
                    file->kind == PROGRAM_FOREIGN
                ? -ENOTSUP
                : -ENOEXEC;
  } else {
    error = check_loader(plan, file);
  }
  if (error)
    close_file(file);
  return error ? error : file->fd;
}

static int add_pointer(Plan *plan, const char *pointer) {
  if (plan->pointer_count == MOST_POINTERS)
    return -E2BIG;
  plan->pointers[plan->pointer_count++] = pointer;
  return 0;
}

static int add_variable(Plan *plan, uint64_t address) {
  char *copy = plan->strings + plan->strings_size;
  int64_t length = guest_read_string(copy, address, STRINGS_SIZE - plan->strings_size);
  if (length < 0)
    return length == -EFAULT ? -EFAULT : -E2BIG;
  if (!loader_variable_initial(copy))
    return add_pointer(plan, (const char *)address);
  copy[0] = HIDDEN_VARIABLE_MARK;
  plan->strings_size += length + 1;
  return add_pointer(plan, copy);
}

static int add_list(Plan *plan, uint64_t list, size_t skipped, bool is_environment) {
  for (size_t i = 0; list; i++) {
    uint64_t string;
    if (!guest_read(&string, list + i * sizeof string, sizeof string))
      return -EFAULT;
    if (!string)
      break;
    int error = i < skipped      ? 0
                : is_environment ? add_variable(plan, string)
                                 : add_pointer(plan, (const char *)string);
    if (error)
      return error;
  }
  return 0;
}

// The name that the kernel would give the program, and a script's interpreter.
static void name_program(Plan *plan, const ExecRequest *request) {
  if (request->directory == AT_FDCWD || request->path[0] == '/')
    snprintf(plan->name, sizeof plan->name, "%s", request->path);
  else
    snprintf(plan->name, sizeof plan->name, "/dev/fd/%d%s%s", request->directory,
             request->path[0] ? "/" : "", request->path);
}

static int prepare_call(Plan *plan, const ExecRequest *request, int fd, SystemCall *call) {
  name_program(plan, request);
  plan->pointer_count = 0;
  bool is_script = plan->interpreter_argument_count > 0;
  for (size_t i = plan->interpreter_argument_count; i > 0; i--)
    add_pointer(plan, plan->interpreter_arguments[i - 1]);
  if (is_script)
    add_pointer(plan, plan->name);
  const char *launch = plan->strings;
  const struct rlimit *data = &limits_get()->of[MEMORY_PRIVATE],
                      *space = &limits_get()->of[MEMORY_SHARED];
  Continuation next = repeatable_for_exec(thread_current());
  plan->strings_size =
      1 + snprintf(plan->strings, STRINGS_SIZE,
                   LAUNCH_VARIABLE "=%d:%u:%lu:%lu:%lu,%d,%lu,%lu,%lu,%lu,%s", channel_session_id(),
                   collection_for_exec(thread_current()), next.now_ns, next.idle_ns,
                   next.random_state, fd, data->rlim_cur, data->rlim_max, space->rlim_cur,
                   space->rlim_max, plan->name);

  int error = add_list(plan, request->arguments, is_script, false);
  error = error ? error : add_pointer(plan, NULL);
  *call = (SystemCall){SYS_execve,
                       {WORD(channel_session()->translator_path), WORD(plan->pointers),
                        WORD(plan->pointers + plan->pointer_count)}};
  error = error ? error : add_list(plan, request->environment, 0, true);
  error = error ? error : add_pointer(plan, launch);
  error = error ? error : add_pointer(plan, NULL);
  SYSTEM_CALL(SYS_fcntl, fd, F_SETFD, 0);
  return error;
}

// An ignored signal stays ignored across exec, but the kernel has our handler for this one.
static int64_t execute(Thread *thread, const SystemCall *call) {
  const SignalAction *trap = &thread->actions->of[SIGTRAP];
  if (trap->handler == WORD(SIG_IGN))
    signal_actions_expose(SIGTRAP, trap);
  int64_t result = switch_system_call(call, thread);
  signal_actions_install(SIGTRAP, trap);
  return result;
}

static int64_t execute_natively(Thread *thread, Plan *plan, const ExecRequest *request,
                                const char *reason) {
  if (reason) {
    system_lock();
    channel_warn("%s ran natively and was not counted: %s", plan->path, reason);
    system_unlock();
  }
  limits_expose();
  int64_t result = execute(
      thread, &(SystemCall){SYS_execveat,
                            {request->directory,
                             WORD(paths_translate(request->directory, request->path, plan->target)),
                             request->arguments, request->environment, request->flags}});
  limits_install();
  return result;
}

// Not so after chroot, in a new user's hands, or under a limit on memory that was set from outside.
static bool can_start_translator(void) {
  return SYSTEM_CALL(SYS_access, WORD(channel_session()->translator_path), X_OK) == 0 &&
         channel_can_be_opened() && limits_fit_translator();
}

// Returns the error that the kernel has for a sound program, or 0.
static int kernel_refusal(const Plan *plan, const ExecRequest *request, int fd) {
  // The interpreter could not open a script by a descriptor that exec closes.
  if (plan->interpreter_argument_count > 0 && request->directory != AT_FDCWD &&
      request->path[0] != '/' && SYSTEM_CALL(SYS_fcntl, request->directory, F_GETFD) == FD_CLOEXEC)
    return -ENOENT;
  // This exec must fail, but since Linux 6.8 it looks at the file before the arguments.
  const uint64_t bad_address = UINT64_MAX;
  int64_t result = SYSTEM_CALL(SYS_execveat, fd, WORD(""), bad_address, bad_address, AT_EMPTY_PATH);
  return result == -ETXTBSY ? -ETXTBSY : 0;
}

int64_t exec_run(Thread *thread, const SystemCall *call) {
  if (!thread->exec_buffer)
    thread->exec_buffer = system_reserve(sizeof(Plan));
  Plan *plan = thread->exec_buffer;
  bool is_at = call->number == SYS_execveat;
  const uint64_t *arguments = call->arguments + is_at;
  ExecRequest request = {is_at ? (int)call->arguments[0] : AT_FDCWD,
                         is_at ? (int)call->arguments[4] : 0, plan->path, arguments[1],
                         arguments[2]};
  int64_t length = guest_read_string(plan->path, arguments[0], sizeof plan->path);
  if (length < 0)
    return length;
  // Other flags are wrong, or ask only whether the file could be executed.
  if (!channel_is_heard() || request.flags & ~(AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW) ||
      !lifetime_may_follow(request.path, request.arguments))
    return execute_natively(thread, plan, &request, NULL);

  int fd = find_program(plan, &request);
  if (fd < 0) {
    // Only an unreadable program, or one of another kind, will run all the same.
    bool may_run = fd == -ENOTSUP || fd == -EMFILE ||
                   (fd == -EACCES &&
                    SYSTEM_CALL(SYS_faccessat, request.directory, WORD(request.path), X_OK) == 0);
    return execute_natively(thread, plan, &request, may_run ? plan->obstacle : NULL);
  }
  int refusal = kernel_refusal(plan, &request, fd);
  if (refusal) {
    SYSTEM_CALL(SYS_close, fd);
    return refusal;
  }
  if (!can_start_translator()) {
    SYSTEM_CALL(SYS_close, fd);
    return execute_natively(thread, plan, &request, "the translator was out of its reach");
  }
  SystemCall translated;
  int64_t result = prepare_call(plan, &request, fd, &translated);
  if (result == 0) {
    lifetime_announce_exec();
    result = execute(thread, &translated);
  }
  SYSTEM_CALL(SYS_close, fd);
  return result;
}

int exec_first(const ExecRequest *request) {
  Plan *plan = system_reserve(sizeof *plan);
  int fd = find_program(plan, request);
  if (fd == -ENOEXEC && plan->files->kind == PROGRAM_TEXT) {
    fd = find_program(plan, &(ExecRequest){.directory = AT_FDCWD, .path = _PATH_BSHELL});
    if (plan->interpreter_argument_count == 0)
      plan->interpreter_arguments[plan->interpreter_argument_count++] = _PATH_BSHELL;
  }
  int error = fd < 0 ? fd : 0;
  if (!error && plan->interpreter_argument_count > 0) {
    SystemCall call;
    error = prepare_call(plan, request, fd, &call);
    error = error ? error : (int)system_call(&call);
    snprintf(plan->obstacle, TEXT_SIZE, "%s", strerrordesc_np(-error));
  }
  if (error) {
    snprintf(plan->strings, STRINGS_SIZE, "cannot run %s: %s", request->path, plan->obstacle);
    channel_refuse(status_for(error), plan->strings);
  }
  system_release(plan, sizeof *plan);
  return fd;
}
