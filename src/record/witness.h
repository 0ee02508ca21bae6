// Tells a signal that was sent to the whole process group, which the program has too, from
// one sent to the recorder alone. Nothing in the signal says, so an idle child in the
// group is asked whether it got one. The kernel signals a group's newest members first.
#pragma once
#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  pid_t process;
  int socket;
} Witness;

// The signals to be asked about must be blocked. A witness that cannot start sees nothing.
Witness witness_start(void);

// Says whether it has got the signal since it was last asked.
bool witness_saw(const Witness *witness, int signal);

void witness_stop(const Witness *witness);
