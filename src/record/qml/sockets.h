// The two ways to reach a program's debug server.
#pragma once
#include "base/error.h"

// A socket in a folder that only this user can enter.
typedef struct {
  int descriptor;
  char *folder, *path;
} PrivateSocket;

bool private_socket_open(PrivateSocket *private, Error *error);
void private_socket_close(PrivateSocket *private);

// Takes HOST:PORT or [ADDRESS]:PORT apart. Both results are for g_free().
bool sockets_parse_address(const char *address, char **host, char **port, Error *error);

// Returns a descriptor, or -1. It waits a little for a program that is only starting.
int sockets_connect(const char *host, const char *port, Error *error);
