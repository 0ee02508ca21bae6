// Usage: unwinding throw|longjmp. 100 times, `catcher` calls `descend`, which recurses to a depth
// of 5 and leaves for `catcher` in that way. `catcher` then spins, and main calls `afterwards`.
#include "check.h"
#include "tick.h"

#include <csetjmp>
#include <cstring>

static bool throwing;
static jmp_buf escape;
static volatile int unwound;

struct Guard {
  KEEP ~Guard() {
    unwound = unwound + 1;
  }
};

KEEP static void leave() {
  if (throwing)
    throw 1;
  longjmp(escape, 1);
}

KEEP static void descend(int depth) {
  depth == 1 ? leave() : descend(depth - 1);
  unwound = -1;
}

KEEP static void guarded() {
  Guard guard;
  descend(5);
}

KEEP static void catcher() {
  try {
    if (throwing)
      guarded();
    else if (!setjmp(escape))
      descend(5);
  } catch (int) {
  }
  // Costs much more than unwinding, and makes no call by which to notice that frames have gone.
  for (int i = 0; i < 500000; i++)
    __asm__ volatile("nop");
}

KEEP static void afterwards() {
  tick();
}

int main(int argc, char **argv) {
  throwing = argc > 1 && strcmp(argv[1], "throw") == 0;
  for (int i = 0; i < 100; i++) {
    catcher();
    afterwards();
  }
  printf("%d\n", unwound);
}
