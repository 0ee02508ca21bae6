// libFuzzer's way in: quern-fuzz --target=NAME [OPTION...] FOLDER. It ignores options with "--".
#include "harness.h"
#include "mutators.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static Target target;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  const Str option = STR("--target=");
  if (*argc > 1 && str_starts_with(str_from((*argv)[1]), option)) {
    target = targets_find((*argv)[1] + option.size);
    return 0;
  }
  Targets targets = targets_list();
  for (size_t i = 0; i < targets.count; i++)
    puts(targets.items[i].name);
  exit(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  target.run(&target, (Str){(const char *)data, size});
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  return !strcmp(target.name, "quern") ? mutate_quern(data, size, room, seed)
                                       : LLVMFuzzerMutate(data, size, room);
}
