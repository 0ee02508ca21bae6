// Serves the viewer on loopback: the page at /TOKEN/, and answers at /TOKEN/api/ROUTE.
//
// Other users of the machine are kept out by the token, and web pages that point their own name
// at loopback by the check of Host as well.
#pragma once
#include "api/session.h"

typedef struct HttpServer HttpServer;

#define AUTO_HTTP_SERVER __attribute__((cleanup(http_close)))

// Port 0 means any that is free. Connections wait until http_serve().
HttpServer *http_listen(uint16_t port, Error *error);

uint16_t http_port(const HttpServer *server);
const char *http_address(const HttpServer *server);

// Requests are answered one at a time, on a thread of the server's.
bool http_serve(HttpServer *server, Session *session, Error *error);

// Leaves null behind, and does nothing for null.
void http_close(HttpServer **server);
