#include "formats/lookalikes.h"

#include "base/memory.h"

#include <glib.h>

#define CONVERT_WITH_PPROF "convert it with 'pprof -proto -output profile.pb.gz PROGRAM FILE'"

enum { SIGNATURE_REACH = 256 };

// Patterns for a file's first bytes.
static const struct {
  const char *pattern, *advice;
} LOOKALIKES[] = {
    // The words 0, 3, and 0 or for Java 1, of 32 or 64 bits in either byte order.
    {"\\0{4}(\\x03\\0{3}[\\0\\x01]\\0{3}|\\0{3}\\x03\\0{3}[\\0\\x01])|"
     "\\0{8}(\\x03\\0{7}[\\0\\x01]\\0{7}|\\0{7}\\x03\\0{7}[\\0\\x01])",
     "this is a CPU profile in the old format of gperftools; " CONVERT_WITH_PPROF},
    {"heap profile: *\\d+: *\\d+ *\\[|\\S+ profile: total \\d+\\r?\\n|"
     "--- (contention|mutex|heapz|contentionz|threadz)\\b",
     "this is pprof's old text format; fetch it from Go without ?debug=1, or " CONVERT_WITH_PPROF},
    // A byte array of QDataStream with the word QMLPROFILER.
    {"\\0{3}\\x0bQMLPROFILER", "this is a compressed trace of Qt Creator; save it there as .qtd"},
    {"goroutine \\d+ \\[[a-z]",
     "this is a dump of Go's stacks, not a profile; fetch it without ?debug=2"},
    {"heap_v2/\\d+\\r?\\n", "this is a heap profile of jemalloc; convert it with 'jeprof "
                            "--collapsed PROGRAM FILE >stacks.folded'"},
    // The version 0x51879 follows two addresses and a size.
    {"(?s)(.{12}|.{20})(\\x79\\x18\\x05\\0|\\0\\x05\\x18\\x79)",
     "this is a gmon.out in BSD's layout, and quern reads only GNU's; gprof reads both"},
    {"Flat profile:\\r?\\n",
     "this is a report of gprof; give quern the gmon.out itself, with --exe PROGRAM"},
};

const char *lookalike_advice(Str head) {
  for (size_t i = 0; head.size && i < COUNT_OF(LOOKALIKES); i++) {
    g_autoptr(GRegex) pattern =
        g_regex_new(LOOKALIKES[i].pattern, G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
    if (g_regex_match_full(pattern, head.data, (gssize)MIN(head.size, SIGNATURE_REACH), 0, 0, NULL,
                           NULL))
      return LOOKALIKES[i].advice;
  }
  return NULL;
}
