// Code that runs on stacks of the program's own making.
#include "scenario.h"

#include <pthread.h>
#include <ucontext.h>

enum { STACK_SIZE = 1 << 16, ROUNDS = 1000 };

typedef struct {
  ucontext_t context;
  _Alignas(16) char stack[STACK_SIZE];
} Fiber;

static ucontext_t scheduler;
static Fiber fibers[2];

static void prepare(Fiber *fiber, void (*function)(void)) {
  CHECK(getcontext(&fiber->context) == 0);
  fiber->context.uc_stack = (stack_t){.ss_sp = fiber->stack, .ss_size = STACK_SIZE};
  fiber->context.uc_link = &scheduler;
  makecontext(&fiber->context, function, 0);
}

static void resume(Fiber *fiber) {
  CHECK(swapcontext(&scheduler, &fiber->context) == 0);
}

KEEP static void light(void) {
  for (;;) {
    tick_times(1000);
    swapcontext(&fibers[0].context, &scheduler);
  }
}

KEEP static void heavy(void) {
  for (;;) {
    tick_times(10000);
    swapcontext(&fibers[1].context, &scheduler);
  }
}

SCENARIO(take_turns) {
  prepare(&fibers[0], light);
  prepare(&fibers[1], heavy);
  for (int i = 0; i < ROUNDS; i++) {
    resume(&fibers[0]);
    resume(&fibers[1]);
  }
}

KEEP static void brief(void) {
  tick();
}

KEEP static void abandoned(void) {
  tick();
  setcontext(&scheduler);
}

SCENARIO(come_and_go) {
  for (int i = 0; i < 100 * ROUNDS; i++) {
    prepare(&fibers[0], i % 2 ? brief : abandoned);
    resume(&fibers[0]);
  }
}

static void *resume_light(void *unused) {
  resume(&fibers[0]);
  return unused;
}

SCENARIO(migrate) {
  prepare(&fibers[0], light);
  for (int i = 0; i < 100; i++) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, resume_light, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
  }
}
