// Threads on one processor add to a plain counter inside a restartable sequence. If a sequence that
// was preempted went on instead of starting again, additions would be lost. Where the kernel
// has no rseq, it adds atomically, as real programs do.
#include "check.h"

#include <pthread.h>
#include <sched.h>
#include <sys/rseq.h>

enum { THREADS = 4, ADDITIONS = 200000 };

static long counter;

KEEP static void add_one(void) {
  if (__rseq_size == 0) {
    __atomic_add_fetch(&counter, 1, __ATOMIC_RELAXED);
    return;
  }
  struct rseq *area = (struct rseq *)((char *)__builtin_thread_pointer() + __rseq_offset);
  __asm__ volatile(".pushsection __rseq_cs, \"aw\"\n"
                   "  .balign 32\n"
                   "3:.long 0, 0\n"
                   "  .quad 1f, 2f - 1f, 4f\n"
                   ".popsection\n"
                   "  jmp 4f\n"
                   "  .long %c[signature]\n"
                   "4:lea 3b(%%rip), %%rax\n"
                   "  mov %%rax, %[sequence]\n"
                   "1:mov %[counter], %%rax\n"
                   "  .rept 8; pause; .endr\n"
                   "  inc %%rax\n"
                   "  mov %%rax, %[counter]\n"
                   "2:"
                   : [counter] "+m"(counter), [sequence] "=m"(area->rseq_cs)
                   : [signature] "i"(RSEQ_SIG)
                   : "rax", "cc");
}

static void *add_many(void *unused) {
  for (int i = 0; i < ADDITIONS; i++)
    add_one();
  return unused;
}

int main(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    CHECK(pthread_create(&threads[i], NULL, add_many, NULL) == 0);
  for (int i = 0; i < THREADS; i++)
    pthread_join(threads[i], NULL);
  printf("%ld, with%s rseq\n", counter, __rseq_size ? "" : "out");
}
