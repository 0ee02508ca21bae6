// The recorder's side of the session: a thread that answers the translators, and
// reads the counters of each process as it ends.
#pragma once
#include "record/count/process.h"

typedef struct Server Server;

// Only the server may touch `recording` until it has finished.
Server *server_start(const char *translator_path, Recording *recording, Error *error);

int server_session_id(const Server *server);

// Says whether any translator has the session open. One that is in the midst of exec has not.
bool server_is_attended(const Server *server);

// Stops answering, reads what is left, and frees the server. Returns 0, or a status
// with its reason if the first process was given up on or the recording has failed.
int server_finish(Server *server, pid_t first_process, Error *error);
