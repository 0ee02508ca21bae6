#include "formats/gmon/doubts.h"

#include "formats/gmon/program.h"
#include "symbols/call_sites.h"
#include "symbols/file_times.h"

#include <inttypes.h>
#include <sys/stat.h>

// In place of a slot, for the calls from all of them.
enum { ANY_SLOT = 0 };

static bool was_counted(const Map *counted, uint64_t slot, uint64_t entry) {
  return map_get(counted, (MapKey){slot, entry}) != MAP_ABSENT;
}

// A call of another function may have ended in a jump to the arc's callee. If that function counts
// its calls, it has then counted this one.
static bool slot_could_make_arc(Binary *program, uint64_t slot, const Map *counted) {
  size_t size = gmon_program_slot_size(program);
  // Signal handlers return to the start of a function, or a byte into it, that never called them.
  if (binary_range_at(program, slot + size - 1).start + 1 >= slot)
    return true;
  for (size_t i = 0; i < size; i++) {
    CallSite site = call_site_before(program, slot + i);
    if (site.address && (!site.callee || was_counted(counted, slot, site.callee) ||
                         !was_counted(counted, ANY_SLOT, site.callee)))
      return true;
  }
  return false;
}

static const GmonCount *find_impossible_arc(Binary *program, const GmonCounts *arcs) {
  AUTO_MAP Map counted = {0};
  VEC_EACH (arc, &arcs->all) {
    uint64_t entry = binary_range_at(program, arc->to).entry;
    *map_slot(&counted, (MapKey){arc->from, entry}) = true;
    *map_slot(&counted, (MapKey){ANY_SLOT, entry}) = true;
  }
  VEC_EACH (arc, &arcs->all) {
    bool is_of_sum = binary_range_at(program, arc->to).entry == arc->to; // It has no slots.
    if (!is_of_sum && elf_file_area(binary_file(program), arc->from) &&
        !slot_could_make_arc(program, arc->from, &counted))
      return arc;
  }
  return NULL;
}

static bool is_newer(const ElfFile *file, const Input *input) {
  struct stat status;
  return input_path(input) && stat(input_path(input), &status) == 0 &&
         file_time_is_after(file->status.st_mtim, status.st_mtim);
}

void gmon_warn_of_doubts(const Input *input, Binary *program, const GmonCounts *arcs,
                         Profile *profile) {
  const ElfFile *file = binary_file(program);
  const GmonCount *arc = find_impossible_arc(program, arcs);
  if (arc)
    profile_warn(profile,
                 "the executable %s does not match the calls counted near %#" PRIx64
                 ", so names may be wrong; give the very build that ran with --exe",
                 file->path, arc->from);
  else if (is_newer(file, input))
    profile_warn(profile,
                 "%s is newer than the profile; if it was rebuilt since, names and lines may be "
                 "wrong, so run it again",
                 file->path);
}
