// Answers the viewer's requests about one profile, as JSON. The server and the one-file report
// both go through here, so they cannot disagree. docs/viewer-api.md lists the routes.
#pragma once
#include "api/arguments.h"
#include "query/diff/joined.h"
#include "query/listing.h"
#include "query/source_text.h"

// What only the host can supply. It must outlive the session.
typedef struct {
  Str title; // The profile's file name.
  SourceText *source;
  Decoder *decode;
  void *decoder_context;
  const View *notes; // Its warnings grow as the two above meet trouble. May be null.
  const Base *base;  // Null unless the profile is a joined one.
} Host;

typedef struct Session Session;

// The profile must outlive the session.
Session *session_new(const Profile *profile, const Host *host);
void session_free(Session *session);

typedef enum { ANSWER_OK, ANSWER_BAD_REQUEST, ANSWER_NO_ROUTE } AnswerStatus;

typedef struct {
  AnswerStatus status;
  char *json; // For free(). Unless all is well, it is {"error": text}.
  size_t size;
} Answer;

Answer session_answer(Session *session, const char *name, const Arguments *arguments);
