#include "serve/http.h"

#include "base/memory.h"
#include "serve/microhttpd.h"
#include "serve/page.h"

#include <arpa/inet.h>
#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

enum {
  TOKEN_BYTES = 16,
  PREFIX_SIZE = 1 + 2 * TOKEN_BYTES,
  REQUEST_ROOM_BYTES = 1 << 20, // A request may name thousands of threads.
  IDLE_TIMEOUT_S = 300,
};

struct HttpServer {
  int socket; // The daemon's, once there is one.
  uint16_t port;
  char prefix[PREFIX_SIZE + 1]; // "/TOKEN"
  char *address;
  Session *session;
  struct MHD_Daemon *daemon;
};

// The port is any, since that of an ssh tunnel's near end is not ours.
static bool is_loopback_host(const char *host) {
  return host && g_regex_match_simple("^(localhost|127\\.0\\.0\\.1|\\[::1\\])(:[0-9]{1,5})?$", host,
                                      G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

// Takes the same time however much of a guess is right.
static bool has_token(const HttpServer *server, const char *path) {
  if (strlen(path) < PREFIX_SIZE)
    return false;
  volatile int difference = 0;
  for (size_t i = 0; i < PREFIX_SIZE; i++)
    difference |= path[i] ^ server->prefix[i];
  return !difference;
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               Str body, const char *location) {
  // The page states the rest of its policy itself, since it must also hold in a file.
  const char *const headers[][2] = {
      {"Content-Type", type},
      {"Location", location},
      {"Allow", "GET, HEAD"},
      {"Cache-Control", "no-store"},
      {"Content-Security-Policy", "frame-ancestors 'none'"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"Referrer-Policy", "no-referrer"},
      {"X-Content-Type-Options", "nosniff"},
  };
  struct MHD_Response *response = microhttpd()->create_response_from_buffer(
      body.size, (void *)body.data, MHD_RESPMEM_MUST_COPY);
  if (!response)
    return MHD_NO;
  for (size_t i = 0; i < COUNT_OF(headers); i++)
    if (headers[i][1])
      microhttpd()->add_response_header(response, headers[i][0], headers[i][1]);
  enum MHD_Result result = microhttpd()->queue_response(connection, status, response);
  microhttpd()->destroy_response(response);
  return result;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why) {
  return respond(connection, status, "text/plain; charset=utf-8", str_from(why), NULL);
}

static enum MHD_Result add_argument(void *arguments, enum MHD_ValueKind kind, const char *name,
                                    const char *value) {
  (void)kind;
  VEC_PUSH((Arguments *)arguments, (Argument){name, value ? value : ""});
  return MHD_YES;
}

static enum MHD_Result answer_query(HttpServer *server, struct MHD_Connection *connection,
                                    const char *route) {
  static const unsigned statuses[] = {[ANSWER_OK] = MHD_HTTP_OK,
                                      [ANSWER_BAD_REQUEST] = MHD_HTTP_BAD_REQUEST,
                                      [ANSWER_NO_ROUTE] = MHD_HTTP_NOT_FOUND};
  AUTO_VEC Arguments arguments = {0};
  microhttpd()->get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_argument, &arguments);
  Answer answer = session_answer(server->session, route, &arguments);
  AUTO_FREE char *json = answer.json;
  return respond(connection, statuses[answer.status], "application/json", (Str){json, answer.size},
                 NULL);
}

static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request) {
  (void)version, (void)upload;
  HttpServer *server = context;
  if (!is_loopback_host(microhttpd()->lookup_connection_value(connection, MHD_HEADER_KIND, "Host")))
    return refuse(connection, MHD_HTTP_FORBIDDEN, "Ask for localhost or 127.0.0.1.\n");
  if (!has_token(server, path))
    return refuse(connection, MHD_HTTP_FORBIDDEN,
                  "Open the whole address that quern view printed. It is new for each run.\n");
  if (strcmp(method, MHD_HTTP_METHOD_GET) && strcmp(method, MHD_HTTP_METHOD_HEAD))
    return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET and HEAD are answered.\n");
  // To answer before the request has ended would close the connection.
  if (!*request || *upload_size) {
    *request = server;
    *upload_size = 0;
    return MHD_YES;
  }
  const char *rest = path + PREFIX_SIZE;
  if (!*rest) {
    g_autofree char *folder = g_strconcat(server->prefix, "/", NULL);
    return respond(connection, MHD_HTTP_FOUND, NULL, STR(""), folder);
  }
  if (!strcmp(rest, "/"))
    return respond(connection, MHD_HTTP_OK, "text/html; charset=utf-8", page_text(), NULL);
  if (g_str_has_prefix(rest, "/api/"))
    return answer_query(server, connection, rest + strlen("/api/"));
  return refuse(connection, MHD_HTTP_NOT_FOUND, "There is no such page.\n");
}

static bool make_token(HttpServer *server, Error *error) {
  uint8_t token[TOKEN_BYTES];
  if (getentropy(token, sizeof token) != 0)
    return error_set(error, "cannot make a random address: %s", strerror(errno));
  server->prefix[0] = '/';
  for (size_t i = 0; i < sizeof token; i++)
    snprintf(server->prefix + 1 + 2 * i, sizeof "ff", "%02x", token[i]);
  return true;
}

static bool open_socket(HttpServer *server, uint16_t port, Error *error) {
  struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
  socklen_t size = sizeof address;
  const int yes = 1;
  server->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (server->socket < 0 ||
      setsockopt(server->socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) != 0 ||
      bind(server->socket, (struct sockaddr *)&address, size) != 0 ||
      listen(server->socket, SOMAXCONN) != 0 ||
      getsockname(server->socket, (struct sockaddr *)&address, &size) != 0)
    return error_set(error, "cannot listen on port %u: %s%s", port, strerror(errno),
                     port ? "; choose another, or leave out --port to get a free one" : "");
  server->port = ntohs(address.sin_port);
  return true;
}

HttpServer *http_listen(uint16_t port, Error *error) {
  HttpServer *server = g_new0(HttpServer, 1);
  if (open_socket(server, port, error) && make_token(server, error))
    server->address = g_strdup_printf("http://127.0.0.1:%u%s/", server->port, server->prefix);
  else
    http_close(&server);
  return server;
}

uint16_t http_port(const HttpServer *server) {
  return server->port;
}

const char *http_address(const HttpServer *server) {
  return server->address;
}

bool http_serve(HttpServer *server, Session *session, Error *error) {
  if (!microhttpd())
    return error_set(error, "cannot start the server: " MICROHTTPD_FILE
                            " is not installed; `quern convert --to html` needs none");
  server->session = session;
  server->daemon = microhttpd()->start_daemon(
      MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, handle, server,
      MHD_OPTION_LISTEN_SOCKET, server->socket, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
      (size_t)REQUEST_ROOM_BYTES, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_TIMEOUT_S, MHD_OPTION_END);
  return server->daemon || error_set(error, "cannot start the server: %s", strerror(errno));
}

void http_close(HttpServer **server) {
  HttpServer *closed = g_steal_pointer(server);
  if (!closed)
    return;
  if (closed->daemon)
    microhttpd()->stop_daemon(closed->daemon);
  else if (closed->socket >= 0)
    close(closed->socket);
  g_free(closed->address);
  g_free(closed);
}
