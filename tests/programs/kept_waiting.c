// One thread waits for a mutex while its holder sleeps, however the two are scheduled.
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

enum { NAP_US = 300000, CONTENDED = 2 };

static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;

static void *enter(void *unused) {
  pthread_mutex_lock(&gate);
  pthread_mutex_unlock(&gate);
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_mutex_lock(&gate);
  pthread_create(&thread, NULL, enter, NULL);
  while (__atomic_load_n(&gate.__data.__lock, __ATOMIC_RELAXED) != CONTENDED)
    sched_yield();
  usleep(NAP_US);
  pthread_mutex_unlock(&gate);
  return pthread_join(thread, NULL);
}
