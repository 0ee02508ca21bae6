// Listens to the server, and keeps each process's files and log as Valgrind's tools would.
#pragma once
#include "record/count/listener.h"
#include "record/count/server.h"
#include "record/valgrind/options.h"

typedef struct Scribe Scribe;

// `first_process` is about to execute the translator.
Scribe *scribe_new(const ValgrindOptions *options, pid_t first_process);
void scribe_free(Scribe *scribe);

Listener scribe_listener(Scribe *scribe);

// Says whether any process is running translated, or on its way to.
bool scribe_has_work(Scribe *scribe, const Server *server);
