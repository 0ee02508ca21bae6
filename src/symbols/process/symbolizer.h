// Turns the run-time addresses of a recording's processes into locations of a profile, and unwinds
// their stacks. Tell it of mappings, forks and execs in the order in which they happened.
//
// It adds objects, functions and locations, one for each distinct instruction. A location's
// function and address are set at once; names, lines, inlined calls and code follow in
// symbolizer_finish.
#pragma once
#include "model/profile.h"
#include "symbols/process/mapping.h"
#include "symbols/unwind/step.h"
#include "symbols/variables.h"

#include <time.h>

typedef struct Symbolizer Symbolizer;
typedef VEC(LocationId) LocationIds;

// The process that holds the mappings of the kernel and its modules, as in perf's records.
#define KERNEL_PROCESS UINT32_MAX

// `executable`, which may be null, stands in for the file of the same build id, or else name.
Symbolizer *symbolizer_new(Profile *profile, const char *executable);
void symbolizer_free(Symbolizer *symbolizer);

// For a recording that is being made. The kernel and generated code then get their functions only
// at the end, the latter from perf maps written after `since`; and the caller is the one to warn of
// stacks that ended early.
void symbolizer_go_live(Symbolizer *symbolizer, struct timespec since);

// For mappings that come without. Say it early: a file that proves to be of another build after it
// was used gives no names, but stacks were unwound by it.
void symbolizer_expect_build_id(Symbolizer *symbolizer, Str path, Str build_id);

// As `uname -r` prints it. Without a build id, it tells whether kernel and vDSO are this machine's.
void symbolizer_expect_kernel(Symbolizer *symbolizer, Str release);

// Replaces whatever lay there. Leave out mappings that are not executable. In the kernel, a path
// that starts with neither "/" nor "[" names one function, such as a BPF program.
void symbolizer_map(Symbolizer *symbolizer, uint32_t process, const Mapping *mapping);

// For a live process: the id by which it knows itself, and names its perf map.
void symbolizer_set_inner_id(Symbolizer *symbolizer, uint32_t process, uint32_t inner_id);

// Both take constant time. The first file that is mapped after an exec is the program.
void symbolizer_fork(Symbolizer *symbolizer, uint32_t parent, uint32_t child);
void symbolizer_exec(Symbolizer *symbolizer, uint32_t process);

// A return address gives the call before it. An address in no mapping gives a location in the
// function "(unknown)", or "(kernel)" for KERNEL_PROCESS.
LocationId symbolizer_locate(Symbolizer *symbolizer, uint32_t process, uint64_t address,
                             bool is_return_address);

// Appends the frames of a user stack, innermost first: at least the one at `registers->pc`.
UnwindEnd symbolizer_unwind(Symbolizer *symbolizer, uint32_t process, const Registers *registers,
                            const StackMemory *stack, LocationIds *frames);

typedef struct {
  bool has_guessed;    // It was unwound by more than unwind data.
  bool leaves_handler; // Its innermost frame is the return from a signal.
  bool is_in_handler;  // A signal interrupted one of its frames.
} WalkFacts;

WalkFacts symbolizer_last_walk(const Symbolizer *symbolizer);

// These two answer before symbolizer_finish. The symbol is mangled, and empty if there is none.
const char *symbolizer_symbol(const Symbolizer *symbolizer, LocationId location);
FileAddress symbolizer_find_data(Symbolizer *symbolizer, uint32_t process, uint64_t address);

// For a live recording with a processor to spare: does the next piece of what finishing would.
void symbolizer_prepare(Symbolizer *symbolizer);

// Completes the rows, stores the sources, and warns of files that were missing and of stacks that
// ended early, with their number and the reason. Call it once, before anything reads those rows.
void symbolizer_finish(Symbolizer *symbolizer);
