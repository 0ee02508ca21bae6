// Serves the viewer on loopback: the page at /TOKEN/, and answers at /TOKEN/api/ROUTE.
#pragma once
#include "api/session.h"

typedef struct Server Server;

// Port 0 means any that is free. Requests are answered one at a time, on a thread of the server's.
Server *server_start(Session *session, uint16_t port, Error *error);

const char *server_address(const Server *server);

void server_stop(Server *server);
