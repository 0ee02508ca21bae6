// Tells the functions among the bare local labels of hand-written assembly from
// its loop heads, by how the code nearby refers to them.
#pragma once
#include "base/map.h"
#include "symbols/elf_file.h"

typedef enum { LABEL_IS_PLAIN, LABEL_HAS_ADDRESS_TAKEN, LABEL_IS_CALLED } LabelUse;

// A zeroed one is ready. Free `targets` afterwards.
typedef struct {
  Map targets;
  uint64_t scanned_to;
} LabelUses;

// Ask in order of address.
LabelUse label_use(LabelUses *uses, const ElfFile *file, const CodeArea *area, uint64_t label);
