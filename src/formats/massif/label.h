// What a node of a Massif tree says after its size.
#pragma once
#include "base/str.h"

#include <stdint.h>

// Whatever is unknown is zero. The texts are parts of the label.
typedef struct {
  uint64_t address;
  Str name, object, file;
  uint32_t line;
  bool is_below_threshold;
} MassifLabel;

// Takes "0x4005DB: main (a.c:31)", "0x4C2: f(int) (in /lib/b.so)", "0x4C2: (within /lib/b.so)",
// "0x4C2: ???" and "in 3 places, all below massif's threshold (1.00%)". Other text is a name.
MassifLabel massif_label_parse(Str text);

// Whether it ends as Valgrind's labels do, and so was not cut short.
bool massif_label_is_whole(Str text);
