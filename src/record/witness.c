#include "record/witness.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void testify(int socket) {
  // A signal that is sent by our name is not meant for the group.
  prctl(PR_SET_NAME, "signal-witness");
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  for (int signal; read(socket, &signal, sizeof signal) == sizeof signal;) {
    sigemptyset(&signals);
    sigaddset(&signals, signal);
    bool saw = sigtimedwait(&signals, NULL, &(struct timespec){0}) == signal;
    send(socket, &saw, sizeof saw, MSG_NOSIGNAL);
  }
  _exit(0);
}

Witness witness_start(void) {
  int sockets[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets) != 0)
    return (Witness){-1, -1};
  pid_t process = fork();
  if (process == 0) {
    close(sockets[0]);
    testify(sockets[1]);
  }
  close(sockets[1]);
  return (Witness){process, sockets[0]};
}

bool witness_saw(const Witness *witness, int signal) {
  bool saw = false;
  return send(witness->socket, &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
         read(witness->socket, &saw, sizeof saw) > 0 && saw;
}

void witness_stop(const Witness *witness) {
  close(witness->socket);
  if (witness->process > 0 && kill(witness->process, SIGKILL) == 0)
    waitpid(witness->process, NULL, 0);
}
