#include "record/valgrind/option_table.h"

#include "base/memory.h"

static void be_quieter(ValgrindOptions *options) {
  options->verbosity--;
}

static void be_louder(ValgrindOptions *options) {
  options->verbosity++;
}

static void forget_log_file(ValgrindOptions *options) {
  options->log_file = NULL;
}

static void start_switched_off(ValgrindOptions *options) {
  options->collects_at_start = false;
}

static void imply_cache_simulation(ValgrindOptions *options) {
  options->simulates_caches |= options->tool == TOOL_CALLGRIND;
}

enum { COUNTING = TOOL_CALLGRIND | TOOL_CACHEGRIND, ALL = COUNTING | TOOL_MASSIF };

#define SETS(value, member) OPTION_WORKS, VALUE_##value, .field = offsetof(ValgrindOptions, member)
#define HARMLESS(option)                                                                           \
  { option, ALL, .treatment = OPTION_HARMLESS }
#define REFUSED(unless, why) OPTION_REFUSED, .choices = (unless), .reason = (why)

static const char NO_DEBUGGER[] = "quern has no server for gdb";
static const char NO_BLOCKS[] = "quern does not count Valgrind's basic blocks";
static const char NO_CONTEXTS[] = "quern keeps contexts apart only by --separate-callers=N";
static const char PLAIN_CACHES[] = "quern simulates only Cachegrind's model of the caches";
static const char USUAL_DEBUG_FILES[] = "quern looks for debug files only in the usual places";

const Option VALGRIND_OPTIONS[] = {
    // These two are looked for before the rest.
    {"--tool", ALL, .treatment = OPTION_WORKS},
    {"--command-line-only", ALL, OPTION_WORKS, .choices = "no|yes"},

    {"-h", ALL, SETS(NONE, wants_help)},
    {"--help", ALL, SETS(NONE, wants_help)},
    {"--help-debug", ALL, SETS(NONE, wants_help)},
    {"--help-dyn-options", ALL, SETS(NONE, wants_help)},
    {"--version", ALL, SETS(NONE, wants_version)},
    {"-q", ALL, OPTION_WORKS, .side_effect = be_quieter},
    {"--quiet", ALL, OPTION_WORKS, .side_effect = be_quieter},
    {"-v", ALL, OPTION_WORKS, .side_effect = be_louder},
    {"--verbose", ALL, OPTION_WORKS, .side_effect = be_louder},
    {"--log-fd", ALL, SETS(NUMBER, log_fd), forget_log_file},
    {"--log-file", ALL, SETS(TEXT, log_file)},
    {"--time-stamp", ALL, SETS(YES_NO, stamps_time)},
    {"--child-silent-after-fork", ALL, SETS(YES_NO, silences_forks)},
    {"--trace-children", ALL, SETS(YES_NO, traces_children)},
    {"--trace-children-skip", COUNTING, SETS(TEXT, skipped_programs)},
    {"--trace-children-skip-by-arg", COUNTING, SETS(TEXT, skipped_arguments)},
    {"--main-stacksize", ALL, SETS(NUMBER, stack_size)},
    {"--show-below-main", ALL, SETS(YES_NO, shows_below_main)},
    {"--cache-sim", COUNTING, SETS(YES_NO, simulates_caches)},
    {"--branch-sim", COUNTING, SETS(YES_NO, simulates_branches)},
    {"--I1", COUNTING, SETS(TEXT, caches[CACHE_I1]), imply_cache_simulation},
    {"--D1", COUNTING, SETS(TEXT, caches[CACHE_D1]), imply_cache_simulation},
    {"--LL", COUNTING, SETS(TEXT, caches[CACHE_LL]), imply_cache_simulation},
    {"--L2", COUNTING, SETS(TEXT, caches[CACHE_LL]), imply_cache_simulation},

    {"--cachegrind-out-file", TOOL_CACHEGRIND, SETS(TEXT, out_file)},
    {"--instr-at-start", TOOL_CACHEGRIND, SETS(YES_NO, instruments_at_start)},

    {"--callgrind-out-file", TOOL_CALLGRIND, SETS(TEXT, out_file)},
    {"--simulate-cache", TOOL_CALLGRIND, SETS(YES_NO, simulates_caches)},
    {"--dump-line", TOOL_CALLGRIND, SETS(YES_NO, dumps_lines)},
    {"--dump-instr", TOOL_CALLGRIND, SETS(YES_NO, dumps_instructions)},
    {"--compress-strings", TOOL_CALLGRIND, SETS(YES_NO, compresses_names)},
    {"--compress-pos", TOOL_CALLGRIND, SETS(YES_NO, compresses_positions)},
    {"--combine-dumps", TOOL_CALLGRIND, SETS(YES_NO, combines_dumps)},
    {"--separate-threads", TOOL_CALLGRIND, SETS(YES_NO, separates_threads)},
    {"--separate-callers", TOOL_CALLGRIND, SETS(NUMBER, separated_callers)},
    {"--collect-jumps", TOOL_CALLGRIND, SETS(YES_NO, dumps_jumps)},
    {"--trace-jump", TOOL_CALLGRIND, SETS(YES_NO, dumps_jumps)},
    {"--collect-systime", TOOL_CALLGRIND, SETS(TEXT, system_time),
     .choices = "no|yes|msec|usec|nsec"},
    {"--instr-atstart", TOOL_CALLGRIND, SETS(YES_NO, instruments_at_start)},
    {"--collect-atstart", TOOL_CALLGRIND, SETS(YES_NO, collects_at_start)},
    {"--toggle-collect", TOOL_CALLGRIND, SETS(PATTERN, toggled), start_switched_off},
    {"--fn-skip", TOOL_CALLGRIND, SETS(PATTERN, skipped)},
    {"--dump-before", TOOL_CALLGRIND, SETS(PATTERN, dumped_before)},
    {"--dump-after", TOOL_CALLGRIND, SETS(PATTERN, dumped_after)},
    {"--zero-before", TOOL_CALLGRIND, SETS(PATTERN, zeroed_before)},

    {"--massif-out-file", TOOL_MASSIF, SETS(TEXT, out_file)},
    {"--time-unit", TOOL_MASSIF, SETS(TEXT, massif.time_unit), .choices = "i|ms|B"},
    {"--threshold", TOOL_MASSIF, SETS(TEXT, massif.threshold)},
    {"--heap-admin", TOOL_MASSIF, SETS(NUMBER, massif.admin_bytes)},
    {"--alignment", ALL, SETS(NUMBER, massif.alignment)},
    {"--depth", TOOL_MASSIF, SETS(NUMBER, massif.depth)},
    {"--detailed-freq", TOOL_MASSIF, SETS(NUMBER, massif.detail_interval)},
    {"--max-snapshots", TOOL_MASSIF, SETS(NUMBER, massif.most_snapshots)},
    {"--stacks", TOOL_MASSIF, SETS(YES_NO, massif.measures_stacks)},
    {"--alloc-fn", TOOL_MASSIF, SETS(PATTERN, massif.allocators)},
    {"--ignore-fn", TOOL_MASSIF, SETS(PATTERN, massif.ignored)},

    {"--heap", TOOL_MASSIF, REFUSED("yes", "quern measures stacks only beside the heap")},
    {"--pages-as-heap", TOOL_MASSIF,
     REFUSED("no", "`quern heap` tracks mapped and resident memory")},
    {"--log-socket", ALL, REFUSED(NULL, "use --log-file or --log-fd")},
    {"--xml", ALL, REFUSED("no", "these tools write no XML")},
    {"--track-fds", ALL, REFUSED("no", "quern does not watch descriptors")},
    {"--modify-fds", ALL, REFUSED("no", "quern does not watch descriptors")},
    {"--xtree-memory", ALL, REFUSED("none", "use `quern heap`, and convert its profile")},
    {"--vgdb-error", ALL, REFUSED("999999999", NO_DEBUGGER)},
    {"--vgdb-stop-at", ALL, REFUSED("none", NO_DEBUGGER)},
    {"--wait-for-gdb", ALL, REFUSED("no", NO_DEBUGGER)},
    {"--demangle", ALL, REFUSED("yes", "quern always demangles")},
    {"--sym-offsets", ALL, REFUSED("no", "use --dump-instr=yes")},
    {"--require-text-symbol", ALL, REFUSED(NULL, "quern does not check for symbols")},
    {"--extra-debuginfo-path", ALL, REFUSED(NULL, USUAL_DEBUG_FILES)},
    {"--debuginfo-server", ALL, REFUSED(NULL, USUAL_DEBUG_FILES)},
    {"--dump-every-bb", TOOL_CALLGRIND, REFUSED("0", NO_BLOCKS)},
    {"--dump-bb", TOOL_CALLGRIND, REFUSED("no", NO_BLOCKS)},
    {"--dump-bbs", TOOL_CALLGRIND, REFUSED("no", NO_BLOCKS)},
    {"--separate-callersN", TOOL_CALLGRIND, REFUSED(NULL, NO_CONTEXTS)},
    {"--separate-recs", TOOL_CALLGRIND, REFUSED("1", NO_CONTEXTS)},
    {"--separate-recsN", TOOL_CALLGRIND, REFUSED(NULL, NO_CONTEXTS)},
    {"--fn-groupN", TOOL_CALLGRIND, REFUSED(NULL, NO_CONTEXTS)},
    {"--mangle-names", TOOL_CALLGRIND, REFUSED("yes", NO_CONTEXTS)},
    {"--compress-mangled", TOOL_CALLGRIND, REFUSED("no", NO_CONTEXTS)},
    {"--skip-direct-rec", TOOL_CALLGRIND, REFUSED("yes", NO_CONTEXTS)},
    {"--skip-plt", TOOL_CALLGRIND, REFUSED("yes", "quern charges the PLT to its callers")},
    {"--pop-on-jump", TOOL_CALLGRIND, REFUSED("no", "quern counts a tail call as a call")},
    {"--collect-bus", TOOL_CALLGRIND, REFUSED("no", "quern does not count atomic instructions")},
    {"--collect-alloc", TOOL_CALLGRIND, REFUSED("no", "these tools do not watch the heap")},
    {"--simulate-wb", TOOL_CALLGRIND, REFUSED("no", PLAIN_CACHES)},
    {"--simulate-hwpref", TOOL_CALLGRIND, REFUSED("no", PLAIN_CACHES)},
    {"--simulate-sectors", TOOL_CALLGRIND, REFUSED("no", PLAIN_CACHES)},
    {"--cacheuse", TOOL_CALLGRIND, REFUSED("no", PLAIN_CACHES)},

    // They are about error reports, other tools or systems, or Valgrind's own workings.
    HARMLESS("-s"),
    HARMLESS("-d"),
    HARMLESS("--vgdb"),
    HARMLESS("--vgdb-poll"),
    HARMLESS("--vgdb-prefix"),
    HARMLESS("--vgdb-shadow-registers"),
    HARMLESS("--xml-fd"),
    HARMLESS("--xml-file"),
    HARMLESS("--xml-socket"),
    HARMLESS("--xml-user-comment"),
    HARMLESS("--num-callers"),
    HARMLESS("--error-limit"),
    HARMLESS("--exit-on-first-error"),
    HARMLESS("--error-exitcode"),
    HARMLESS("--error-markers"),
    HARMLESS("--show-error-list"),
    HARMLESS("--keep-debuginfo"),
    HARMLESS("--default-suppressions"),
    HARMLESS("--suppressions"),
    HARMLESS("--gen-suppressions"),
    HARMLESS("--input-fd"),
    HARMLESS("--dsymutil"),
    HARMLESS("--max-stackframe"),
    HARMLESS("--peak-inaccuracy"),
    HARMLESS("--redzone-size"),
    HARMLESS("--realloc-zero-bytes-frees"),
    HARMLESS("--xtree-memory-file"),
    HARMLESS("--xtree-compress-strings"),
    HARMLESS("--fullpath-after"),
    HARMLESS("--allow-mismatched-debuginfo"),
    HARMLESS("--enable-debuginfod"),
    HARMLESS("--smc-check"),
    HARMLESS("--read-inline-info"),
    HARMLESS("--read-var-info"),
    HARMLESS("--run-libc-freeres"),
    HARMLESS("--run-cxx-freeres"),
    HARMLESS("--sim-hints"),
    HARMLESS("--fair-sched"),
    HARMLESS("--scheduling-quantum"),
    HARMLESS("--kernel-variant"),
    HARMLESS("--merge-recursive-frames"),
    HARMLESS("--num-transtab-sectors"),
    HARMLESS("--avg-transtab-entry-size"),
    HARMLESS("--aspace-minaddr"),
    HARMLESS("--valgrind-stacksize"),
    HARMLESS("--show-emwarns"),
    HARMLESS("--soname-synonyms"),
    HARMLESS("--sigill-diagnostics"),
    HARMLESS("--unw-stack-scan-thresh"),
    HARMLESS("--unw-stack-scan-frames"),
    HARMLESS("--resync-filter"),
    HARMLESS("--max-threads"),
    HARMLESS("--max-guard-pages"),
    HARMLESS("--stats"),
    HARMLESS("--sanity-level"),
    HARMLESS("--trace-flags"),
    HARMLESS("--profile-flags"),
    HARMLESS("--profile-interval"),
    HARMLESS("--trace-notbelow"),
    HARMLESS("--trace-notabove"),
    HARMLESS("--trace-syscalls"),
    HARMLESS("--trace-signals"),
    HARMLESS("--trace-symtab"),
    HARMLESS("--trace-symtab-patt"),
    HARMLESS("--trace-cfi"),
    HARMLESS("--debug-dump"),
    HARMLESS("--trace-redir"),
    HARMLESS("--trace-sched"),
    HARMLESS("--trace-malloc"),
    HARMLESS("--profile-heap"),
    HARMLESS("--core-redzone-size"),
    HARMLESS("--progress-interval"),
    HARMLESS("--dump-error"),
    HARMLESS("--vex-iropt-verbosity"),
    HARMLESS("--vex-iropt-level"),
    HARMLESS("--vex-iropt-fold-expr"),
    HARMLESS("--vex-iropt-unroll-thresh"),
    HARMLESS("--vex-iropt-register-updates"),
    HARMLESS("--vex-guest-max-insns"),
    HARMLESS("--vex-guest-chase"),
    HARMLESS("--vex-regalloc-version"),
    HARMLESS("--px-default"),
    HARMLESS("--px-file-backed"),
    HARMLESS("--ct-verbose"),
    HARMLESS("--ct-verboseN"),
    HARMLESS("--ct-vstart"),
};
const size_t VALGRIND_OPTION_COUNT = COUNT_OF(VALGRIND_OPTIONS);
