// Carries out `quern control` in the recorder. It closes the process's code cache and nudges out
// the threads that are in it. Those that wait in the kernel are left alone, and catch up later.
#pragma once
#include "record/count/process.h"

typedef struct {
  Processes *processes;
  // A thread may need an answer before it can stop. This can add and remove processes.
  void (*answer_requests)(void *context);
  void *context;
} Controlled;

void control_serve(Control *control, const Controlled *controlled);
