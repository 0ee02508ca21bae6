// The connections of one recording, each to a program, and the profile that they make.
#pragma once
#include "record/qml/dialogue.h"

typedef struct {
  Dialogue dialogue;
  int descriptor;  // -1 once it has ended.
  char *complaint; // Why we ended it.
} Link;

typedef struct {
  QmlProfile whole;
  const char *command;
  int listener; // -1 if no more can come.
  int64_t first_ns;
  VEC(Link) all;
} Links;

typedef enum { LINKS_HEARD, LINKS_QUIET, LINKS_INTERRUPTED } LinksNews;

// It must not move afterwards.
void links_init(Links *links, const char *command, int listener);
void links_add(Links *links, int descriptor);

// Handles what comes next, unless `interrupter` can be read first or the time is up. Either may be
// -1.
LinksNews links_serve(Links *links, int interrupter, int timeout_ms);

void links_reply(Link *link);

// Frees the links, and with `error` null only that.
Profile *links_finish(Links *links, Error *error);
