// 40 frames that are marked with quern.h. Arguments:
//   worker   the hitches are another thread's, which each frame waits for
//   idle     before frame 10 it waits 300 ms for events, in a function with the name of GLFW's
//   wakeups  no frames: it sleeps 50 times in one function, and 400 times briefly in another
#include "hitches.h"

#include <poll.h>
#include <pthread.h>
#include <quern.h>
#include <semaphore.h>
#include <string.h>

enum { FRAME_COUNT = 40, IDLE_FRAME = 10 };

static sem_t wanted, done;

static void *work(void *unused) {
  for (int frame = 1; frame <= FRAME_COUNT; frame++) {
    sem_wait(&wanted);
    update(frame);
    sem_post(&done);
  }
  return unused;
}

// NOLINTNEXTLINE(readability-identifier-naming): it is GLFW's
static KEEP int glfwWaitEvents(void) {
  int ends[2];
  return pipe(ends) + poll(&(struct pollfd){ends[0], .events = POLLIN}, 1, 300);
}

static KEEP void doze(void) {
  for (int i = 0; i < 50; i++)
    usleep(10000);
}

static KEEP void fidget(void) {
  for (int i = 0; i < 400; i++)
    usleep(500);
}

int main(int argc, char **argv) {
  const char *mode = argc > 1 ? argv[1] : "";
  int has_worker = !strcmp(mode, "worker");
  if (!strcmp(mode, "wakeups")) {
    doze();
    fidget();
    return 0;
  }
  sem_init(&wanted, 0, 0);
  sem_init(&done, 0, 0);
  if (has_worker)
    pthread_create(&(pthread_t){0}, NULL, work, NULL);
  for (int frame = 1; frame <= FRAME_COUNT; frame++) {
    if (frame == IDLE_FRAME && !strcmp(mode, "idle"))
      glfwWaitEvents();
    if (has_worker) {
      sem_post(&wanted);
      sem_wait(&done);
    } else {
      update(frame);
    }
    quern_frame();
  }
}
