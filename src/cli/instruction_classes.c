#include "cli/instruction_classes.h"

#include "analysis/loops.h"
#include "cli/machine_code.h"
#include "symbols/arithmetic_class.h"
#include "symbols/disassemble.h"

void instruction_classes_complete(Reading *reading, Profile *profile) {
  if (profile->flags & PROFILE_HAS_ARITHMETIC_CLASSES || !loops_are_recorded(profile))
    return;
  AUTO_VIEW View doubts = view_of(profile);
  AUTO_MACHINE_CODE MachineCode machine = machine_code_of(reading);
  machine.view = &doubts;
  bool *is_doubtful = arena_new(&doubts.arena, profile->objects.count, sizeof *is_doubtful);
  uint8_t *classes = arena_new(&doubts.arena, profile->locations.count, sizeof *classes);
  for (LocationId id = 0; id < profile->locations.count; id++) {
    const Location *location = &profile->locations.items[id];
    classes[id] = location->instruction_class;
    bool is_known = location->instruction_class != INSTRUCTION_UNKNOWN &&
                    location->instruction_class != INSTRUCTION_PLAIN;
    if (is_known || !location->address)
      continue;
    size_t old_doubts = doubts.warnings.count;
    Str bytes = machine_code_bytes(&machine, location->function, location->address);
    bool *doubt = &is_doubtful[profile->functions.items[location->function].object];
    *doubt |= doubts.warnings.count > old_doubts;
    classes[id] = *doubt ? INSTRUCTION_UNKNOWN : disassemble_class(bytes);
  }
  // Callgrind lists the instructions between two jumps in their order.
  arithmetic_settle(classes, profile->locations.count);
  for (LocationId id = 0; id < profile->locations.count; id++)
    profile->locations.items[id].instruction_class = classes[id];
  profile->flags |= PROFILE_HAS_ARITHMETIC_CLASSES;
}
