// Records the QML of a program that it starts, or of one that has a debug port open.
#pragma once
#include "base/error.h"
#include "model/profile.h"

#define QML_DEBUGGING_ADVICE                                                                       \
  "build it with -DQT_QML_DEBUG (in CMake, target_compile_definitions(app PRIVATE QT_QML_DEBUG); " \
  "in qmake, CONFIG+=qml_debug), and install Qt's qmltooling plugins"

typedef struct {
  const char *path; // Of the program to start; or else these say where one listens.
  char **arguments;
  const char *host, *port;
  int64_t duration_ns; // For that one; 0 to go on until a signal.
  void (*attached)(void *context);
  void (*is_late)(void *context); // The program has yet to connect. Called on another thread.
  void *context;
} QmlOptions;

typedef struct {
  int wait_status;
  int start_failure; // The error number, if the program could not be executed.
} QmlOutcome;

Profile *qml_run(const QmlOptions *options, QmlOutcome *outcome, Error *error);
