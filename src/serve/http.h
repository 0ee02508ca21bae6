// Serves the viewer on loopback: the page at /TOKEN/, and answers at /TOKEN/api/ROUTE.
#pragma once
#include "api/session.h"

typedef struct HttpServer HttpServer;

// Port 0 means any that is free. Requests are answered one at a time, on a thread of the server's.
HttpServer *http_start(Session *session, uint16_t port, Error *error);

const char *http_address(const HttpServer *server);

void http_stop(HttpServer *server);
