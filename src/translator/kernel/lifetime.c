#include "translator/kernel/lifetime.h"

#include "translator/guest/memory.h"
#include "translator/guest/presence.h"
#include "translator/host/channel.h"

static bool is_watched(void) {
  return channel_is_heard() && channel_session()->settings.stand_in;
}

static void announce(RequestKind kind) {
  system_lock();
  channel_request(kind);
  system_unlock();
}

void lifetime_announce_end(Thread *thread) {
  if (!is_watched())
    return;
  presence_stop_all(thread);
  announce(REQUEST_END);
  presence_open_cache();
}

static bool is_skipped(uint64_t text, bool is_program) {
  Request *request = &journal->request;
  system_lock();
  request->is_program = is_program;
  request->text[0] = '\0';
  guest_read_string(request->text, text, TEXT_SIZE);
  bool answer = channel_request(REQUEST_MAY_FOLLOW) && request->is_skipped;
  system_unlock();
  return answer;
}

bool lifetime_may_follow(const char *path, uint64_t arguments) {
  if (!is_watched())
    return true;
  if (is_skipped(WORD(path), true))
    return false;
  for (uint64_t at = arguments, argument;
       at && guest_read(&argument, at, sizeof argument) && argument; at += sizeof argument)
    if (at != arguments && is_skipped(argument, false))
      return false;
  return true;
}

void lifetime_announce_exec(void) {
  if (is_watched())
    announce(REQUEST_EXEC);
}
