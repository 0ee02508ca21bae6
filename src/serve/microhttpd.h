// libmicrohttpd, loaded when a server starts. It brings GnuTLS along, whose set-up would be half
// of the start of every command.
#pragma once
#include <microhttpd.h>

#define MICROHTTPD_FILE "libmicrohttpd.so.12"

#define MICROHTTPD_FUNCTIONS(EACH)                                                                 \
  EACH(add_response_header)                                                                        \
  EACH(create_response_from_buffer)                                                                \
  EACH(destroy_response)                                                                           \
  EACH(get_connection_values)                                                                      \
  EACH(lookup_connection_value)                                                                    \
  EACH(queue_response)                                                                             \
  EACH(start_daemon)                                                                               \
  EACH(stop_daemon)

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here
#define MICROHTTPD_MEMBER(name) __typeof__(MHD_##name) *name;

typedef struct {
  MICROHTTPD_FUNCTIONS(MICROHTTPD_MEMBER)
} Microhttpd;

// Null if it is not installed. The first call must come before the server's thread.
const Microhttpd *microhttpd(void);
