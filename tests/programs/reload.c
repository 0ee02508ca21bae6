// Usage: reload LIBRARY FUNCTION [LIBRARY FUNCTION]... Loads each library in turn, calls the
// function 10 times from one site, prints the sum, and unloads it to free its address for the next.
#include "check.h"

#include <dlfcn.h>

int main(int argc, char **argv) {
  for (int i = 1; i + 1 < argc; i += 2) {
    void *library = dlopen(argv[i], RTLD_NOW);
    CHECK(library);
    int (*function)(void) = (int (*)(void))dlsym(library, argv[i + 1]);
    CHECK(function);
    int sum = 0;
    for (int call = 0; call < 10; call++)
      sum += function();
    printf("%d\n", sum);
    CHECK(dlclose(library) == 0);
  }
}
