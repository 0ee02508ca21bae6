#include "record/qml/links.h"

#include "record/clock.h"
#include "symbols/sources.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_SIZE = 256 << 10 };

void links_init(Links *links, const char *command, int listener) {
  *links = (Links){.command = command, .listener = listener};
  Profile *profile = profile_new();
  qml_profile_init(&links->whole, profile);
  profile->creator = profile_intern(profile, STR("quern qml"));
  profile->recorded_s = time(NULL);
}

// A program that has gone is noticed when it is read.
void links_reply(Link *link) {
  GByteArray *replies = link->dialogue.replies;
  if (replies->len)
    send(link->descriptor, replies->data, replies->len, MSG_NOSIGNAL | MSG_DONTWAIT);
  g_byte_array_set_size(replies, 0);
}

// Each program's clock starts about when it connects.
void links_add(Links *links, int descriptor) {
  struct ucred peer = {0};
  getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
  int64_t now_ns = clock_now_ns();
  links->first_ns = links->first_ns ?: now_ns;
  QmlTrace trace = qml_trace_new(&links->whole, (uint32_t)peer.pid, str_from(links->command));
  Link link = {qml_dialogue_new(trace, now_ns - links->first_ns), .descriptor = descriptor};
  links_reply(&link);
  VEC_PUSH(&links->all, link);
}

static void receive(Link *link) {
  g_autofree char *bytes = g_malloc(READ_SIZE);
  ssize_t size = recv(link->descriptor, bytes, READ_SIZE, MSG_DONTWAIT);
  if (size < 0 && (errno == EAGAIN || errno == EINTR))
    return;
  Error error;
  if (size > 0 && qml_dialogue_take(&link->dialogue, (Str){bytes, (size_t)size}, &error)) {
    links_reply(link);
    return;
  }
  link->complaint = size > 0 ? g_strdup(error.message) : NULL;
  close(link->descriptor);
  link->descriptor = -1;
}

LinksNews links_serve(Links *links, int interrupter, int timeout_ms) {
  AUTO_VEC VEC(struct pollfd) watched = {0};
  VEC_EACH (link, &links->all)
    VEC_PUSH(&watched, (struct pollfd){link->descriptor, .events = POLLIN});
  size_t listening = VEC_PUSH(&watched, (struct pollfd){links->listener, .events = POLLIN});
  size_t interrupting = VEC_PUSH(&watched, (struct pollfd){interrupter, .events = POLLIN});
  if (poll(watched.items, watched.count, timeout_ms) == 0)
    return LINKS_QUIET;
  for (size_t i = 0; i < listening; i++)
    if (watched.items[i].revents)
      receive(&links->all.items[i]);
  int descriptor =
      watched.items[listening].revents ? accept4(links->listener, NULL, NULL, SOCK_CLOEXEC) : -1;
  if (descriptor >= 0)
    links_add(links, descriptor);
  return watched.items[interrupting].revents ? LINKS_INTERRUPTED : LINKS_HEARD;
}

static bool finish_link(Profile *profile, Link *link, Error *error) {
  QmlEvents *events = &link->dialogue.events;
  if (link->complaint)
    profile_warn(profile, "the connection to the program was ended, as %s", link->complaint);
  else if (!events->is_complete)
    profile_warn(
        profile,
        "the program ended or its connection dropped before the trace did; what it had not "
        "sent is missing, which is usually the last %d ms and the calls then running",
        QML_FLUSH_MS);
  if (link->complaint || !events->is_complete)
    profile->parts.items[events->trace.part].flags |= PART_IS_CUT_SHORT;
  return qml_events_finish(events, error);
}

Profile *links_finish(Links *links, Error *error) {
  Profile *profile = links->whole.profile;
  bool is_good = error;
  VEC_EACH (link, &links->all) {
    if (link->descriptor >= 0)
      close(link->descriptor);
    is_good = is_good && finish_link(profile, link, error);
    qml_dialogue_free(&link->dialogue);
    g_free(link->complaint);
  }
  if (is_good) {
    qml_profile_finish(&links->whole);
    sources_embed(profile);
  } else {
    profile_free(g_steal_pointer(&profile));
  }
  qml_profile_free(&links->whole);
  VEC_FREE(&links->all);
  return profile;
}
