#include "record/qml/sockets.h"

#include "base/radix.h"

#include <errno.h>
#include <glib.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <paths.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define FOLDER_NAME "quern-XXXXXX"
#define SOCKET_NAME "qml"

enum { CONNECT_TIMEOUT_S = 10, RETRY_COUNT = 60, RETRY_PAUSE_US = 50000 };
enum { PROBE_AFTER_S = 5, PROBE_INTERVAL_S = 2, PROBE_COUNT = 5 };

// A socket's path is short, and Qt splits its argument at commas.
static const char *choose_parent(void) {
  const char *wanted = g_get_tmp_dir();
  size_t room = sizeof((struct sockaddr_un){0}.sun_path) - sizeof "/" FOLDER_NAME "/" SOCKET_NAME;
  return wanted[0] == '/' && strlen(wanted) < room && !strchr(wanted, ',') ? wanted : _PATH_TMP;
}

bool private_socket_open(PrivateSocket *private, Error *error) {
  *private = (PrivateSocket){-1, .folder = g_build_filename(choose_parent(), FOLDER_NAME, NULL)};
  if (g_mkdtemp(private->folder)) {
    private->path = g_build_filename(private->folder, SOCKET_NAME, NULL);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_strlcpy(address.sun_path, private->path, sizeof address.sun_path);
    private->descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (private->descriptor >= 0 &&
        bind(private->descriptor, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(private->descriptor, SOMAXCONN) == 0)
      return true;
  }
  error_set(error, "cannot make a socket in %s: %s; set TMPDIR to another folder", choose_parent(),
            strerror(errno));
  private_socket_close(private);
  return false;
}

void private_socket_close(PrivateSocket *private) {
  if (private->descriptor >= 0)
    close(private->descriptor);
  if (private->path) {
    unlink(private->path);
    rmdir(private->folder);
  }
  g_free(private->path);
  g_free(private->folder);
}

bool sockets_parse_address(const char *address, char **host, char **port, Error *error) {
  const char *colon = strrchr(address, ':');
  if (!colon || colon == address ||
      !g_ascii_string_to_unsigned(colon + 1, DECIMAL, 1, UINT16_MAX, NULL, NULL))
    return error_set(error, "--attach takes HOST:PORT, as in localhost:3768, not '%s'", address);
  size_t bracket = address[0] == '[' && colon[-1] == ']';
  *host = g_strndup(address + bracket, (size_t)(colon - address) - 2 * bracket);
  *port = g_strdup(colon + 1);
  return true;
}

// A board that loses its power sends nothing to say so.
static void notice_silence(int descriptor) {
  setsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &(int){true}, sizeof(int));
  setsockopt(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, &(int){PROBE_AFTER_S}, sizeof(int));
  setsockopt(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, &(int){PROBE_INTERVAL_S}, sizeof(int));
  setsockopt(descriptor, IPPROTO_TCP, TCP_KEEPCNT, &(int){PROBE_COUNT}, sizeof(int));
  setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = CONNECT_TIMEOUT_S},
             sizeof(struct timeval));
}

static int connect_to_any(const struct addrinfo *address, int *cause) {
  for (; address; address = address->ai_next) {
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (descriptor < 0)
      continue;
    notice_silence(descriptor);
    if (connect(descriptor, address->ai_addr, address->ai_addrlen) == 0)
      return descriptor;
    if (*cause != ECONNREFUSED)
      *cause = errno == EINPROGRESS ? ETIMEDOUT : errno;
    close(descriptor);
  }
  return -1;
}

int sockets_connect(const char *host, const char *port, Error *error) {
  struct addrinfo *addresses;
  int failure = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &addresses);
  if (failure) {
    error_set(error, "%s", gai_strerror(failure));
    return -1;
  }
  int cause = EAFNOSUPPORT, descriptor = connect_to_any(addresses, &cause);
  for (int retry = 0; descriptor < 0 && cause == ECONNREFUSED && retry < RETRY_COUNT; retry++) {
    g_usleep(RETRY_PAUSE_US);
    descriptor = connect_to_any(addresses, &cause);
  }
  freeaddrinfo(addresses);
  if (descriptor < 0)
    error_set(error, "%s", strerror(cause));
  return descriptor;
}
