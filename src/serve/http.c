#include "serve/http.h"

#include "serve/page.h"

#include <arpa/inet.h>
#include <glib.h>
#include <microhttpd.h>

struct HttpServer {
  Session *session;
  struct MHD_Daemon *daemon;
  char *address;
};

static enum MHD_Result add_argument(void *arguments, enum MHD_ValueKind kind, const char *name,
                                    const char *value) {
  (void)kind;
  VEC_PUSH((Arguments *)arguments, (Argument){name, value ? value : ""});
  return MHD_YES;
}

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               Str body) {
  struct MHD_Response *response =
      MHD_create_response_from_buffer(body.size, (void *)body.data, MHD_RESPMEM_MUST_COPY);
  MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
  enum MHD_Result result = MHD_queue_response(connection, status, response);
  MHD_destroy_response(response);
  return result;
}

static enum MHD_Result handle(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **request) {
  (void)method, (void)version, (void)upload, (void)upload_size, (void)request;
  HttpServer *server = context;
  const char *route = strstr(path, "/api/");
  if (!route)
    return respond(connection, MHD_HTTP_OK, "text/html", page_text());
  AUTO_VEC Arguments arguments = {0};
  MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_argument, &arguments);
  Answer answer = session_answer(server->session, route + strlen("/api/"), &arguments);
  enum MHD_Result result = respond(connection, answer.status ? MHD_HTTP_BAD_REQUEST : MHD_HTTP_OK,
                                   "application/json", (Str){answer.json, answer.size});
  free(answer.json);
  return result;
}

HttpServer *http_start(Session *session, uint16_t port, Error *error) {
  HttpServer *server = g_new0(HttpServer, 1);
  server->session = session;
  struct sockaddr_in loopback = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
  server->daemon = MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD, port, NULL, NULL, handle, server,
                                    MHD_OPTION_SOCK_ADDR, &loopback, MHD_OPTION_END);
  if (!server->daemon) {
    g_free(server);
    error_set(error, "cannot listen on port %u", port);
    return NULL;
  }
  server->address = g_strdup_printf(
      "http://127.0.0.1:%u/", MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
  return server;
}

const char *http_address(const HttpServer *server) {
  return server->address;
}

void http_stop(HttpServer *server) {
  MHD_stop_daemon(server->daemon);
  g_free(server->address);
  g_free(server);
}
