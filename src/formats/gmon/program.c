#include "formats/gmon/program.h"

#include "symbols/call_sites.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

#define DEFAULT_PROGRAM "a.out"

// glibc widens a histogram's bounds to multiples of this.
enum { BOUND_ALIGNMENT = 4, PAGE_ALIGNMENT = 4096 };
// Programs with fixed addresses lie lower.
enum { LOWEST_LOAD_BIAS = 0x40000000 };

static char *default_path(const Input *input) {
  if (!input_path(input) || g_file_test(DEFAULT_PROGRAM, G_FILE_TEST_EXISTS))
    return g_strdup(DEFAULT_PROGRAM);
  g_autofree char *folder = g_path_get_dirname(input_path(input));
  return g_build_filename(folder, DEFAULT_PROGRAM, NULL);
}

Binary *gmon_program_open(const Input *input, Error *error) {
  const char *given = input_options(input)->executable;
  g_autofree char *path = given ? g_strdup(given) : default_path(input);
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  ElfFile *file = elf_file_open_path(absolute, error);
  if (file)
    return binary_from_file(file);
  error_prefix(error,
               "%s: gmon.out needs the program that wrote it; give that with --exe PROGRAM: ",
               input_name(input));
  return NULL;
}

size_t gmon_program_slot_size(const Binary *program) {
  return 2 * elf_file_word_size(binary_file(program));
}

bool gmon_program_refuse(const Input *input, const Binary *program, const char *reason,
                         Error *error) {
  return error_set(
      error, "%s does not match the executable %s: %s; give the very build that ran with --exe",
      input_name(input), binary_file(program)->path, reason);
}

static void subtract(GmonCounts *counts, uint64_t bias) {
  VEC_EACH (count, &counts->all) {
    count->from -= bias;
    count->to -= bias;
  }
}

// Before glibc 2.27, a position-independent program wrote the addresses at which it ran.
static void remove_load_bias(const ElfFile *file, GmonRecords *records) {
  LoadedExtent image = elf_file_extent(file);
  uint64_t bias = records->low - image.start;
  if (file->header.e_type != ET_DYN || records->low < image.end || bias % PAGE_ALIGNMENT ||
      records->low < LOWEST_LOAD_BIAS)
    return;
  subtract(&records->bins, bias);
  subtract(&records->arcs, bias);
  subtract(&records->blocks, bias);
  records->low -= bias;
  records->high -= bias;
}

// The start-up code covers all up to `etext`, which each linker puts at one of these ends. A
// program that calls monstartup() itself chooses any range.
static bool histogram_fits(const ElfFile *file, const GmonRecords *records) {
  LoadedExtent image = elf_file_extent(file);
  if (records->low != image.start && file->header.e_entry - records->low >= BOUND_ALIGNMENT)
    return records->low > image.start && records->high < image.end + BOUND_ALIGNMENT;
  VEC_EACH (area, &file->areas)
    if (records->high - area->end < BOUND_ALIGNMENT)
      return true;
  VEC_EACH (segment, &file->segments)
    if ((segment->p_flags & PF_X) &&
        records->high - (segment->p_vaddr + segment->p_memsz) < BOUND_ALIGNMENT)
      return true;
  return false;
}

// A callee's address follows its call of mcount, or in gmon.sum is its entry. It may also lie in
// a shared library that was built with -pg.
static bool arc_fits(Binary *program, const GmonCount *arc) {
  LoadedExtent image = elf_file_extent(binary_file(program));
  if (arc->to < image.start || arc->to >= image.end)
    return elf_file_area(binary_file(program), arc->from) != NULL;
  return elf_file_area(binary_file(program), arc->to) &&
         (binary_range_at(program, arc->to).start == arc->to ||
          call_site_before(program, arc->to).address);
}

bool gmon_program_fit(const Input *input, Binary *program, GmonRecords *records, Error *error) {
  const ElfFile *file = binary_file(program);
  AUTO_ARENA Arena arena = {0};
  remove_load_bias(file, records);
  if (records->histogram_count && !histogram_fits(file, records)) {
    Str reason = str_format(&arena, "it is of a program whose code spans %#" PRIx64 " to %#" PRIx64,
                            records->low, records->high);
    return gmon_program_refuse(input, program, reason.data, error);
  }
  VEC_EACH (arc, &records->arcs.all) {
    if (!arc_fits(program, arc)) {
      Str reason = str_format(
          &arena, "it counts calls at %#" PRIx64 ", where no function does that", arc->to);
      return gmon_program_refuse(input, program, reason.data, error);
    }
  }
  return true;
}
