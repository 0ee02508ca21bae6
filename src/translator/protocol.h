// The memory that the translator shares with the recorder, and all that the two
// have in common. It is System V shared memory, which needs no descriptor: the
// program may close them all, and sees none of ours.
//
//   Session     one for the run: a doorbell, and tables of function bounds
//   Journal     one for each program image: what was translated, append only
//   ThreadArea  one for each thread: its counters, shadow stack and calling-context tree
//
// The translator never reports a count. The recorder reads them when a thread or
// process has ended, however it ended.
#pragma once
#include "translator/protocol/session.h"
#include "translator/protocol/stacks.h"
