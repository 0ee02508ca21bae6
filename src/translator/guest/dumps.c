#include "translator/guest/dumps.h"

#include "translator/guest/presence.h"
#include "translator/host/channel.h"

#include <stdio.h>

static void ask(Thread *thread, RequestKind kind, DumpCause cause, const char *name,
                JournalFunction function) {
  presence_stop_all(thread);
  system_lock();
  Request *request = &journal->request;
  request->cause = cause;
  request->thread_number = thread->home->number;
  request->object = function.object;
  request->file_address = function.entry - function.bias;
  snprintf(request->text, sizeof request->text, "%s", name);
  thread->area->is_settled = true;
  channel_request(kind);
  thread->area->is_settled = false;
  system_unlock();
  presence_open_cache();
  presence_enter(thread);
}

void dumps_take(Thread *thread, DumpCause cause, const char *name) {
  ask(thread, REQUEST_DUMP, cause, name, (JournalFunction){0});
}

void dumps_take_at(Thread *thread, DumpCause cause, FunctionId function) {
  ask(thread, REQUEST_DUMP, cause, "", journal->functions[function]);
}

void dumps_zero(Thread *thread) {
  ask(thread, REQUEST_ZERO, CAUSE_PROGRAM, "", (JournalFunction){0});
}
