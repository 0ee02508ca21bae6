// The linker drops this function and moves its lines to address 0, from where they
// reach over the code that it keeps.
#include "include/steps.h"

#define FOUR(statement) statement statement statement statement

void discarded(int count);

void discarded(int count) {
  FOUR(FOUR(FOUR(FOUR(FOUR(store_twice(count++);)))))
}
