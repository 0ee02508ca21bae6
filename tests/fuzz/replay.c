// fuzz-replay TARGET FILE...: runs a target on files, without libFuzzer. With no operands it lists
// the targets.
#include "harness.h"

#include <glib.h>

int main(int argc, char **argv) {
  if (argc < 2) {
    targets_print();
    return 0;
  }
  Target target = targets_find(argv[1]);
  target.is_thorough = true;
  for (int i = 2; i < argc; i++) {
    g_autofree char *content = NULL;
    size_t size;
    if (!g_file_get_contents(argv[i], &content, &size, NULL))
      harness_fault("cannot read %s", argv[i]);
    fprintf(stderr, "%s\n", argv[i]);
    // Without GLib's NUL after it, so that a read past the end is caught.
    g_autofree char *exact = g_memdup2(content, MAX(size, 1));
    target.run(&target, (Str){exact, size});
  }
  return 0;
}
