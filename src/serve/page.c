#include "serve/page.h"

__asm__(".pushsection .rodata\n"
        "page_start: .incbin \"" VIEWER_PAGE "\"\n"
        "page_end:\n"
        "analysis_start: .incbin \"" VIEWER_ANALYSIS "\"\n"
        "analysis_end:\n"
        ".popsection");
// Through a table of addresses, Arm's linker would lose the offsets of such local labels.
extern __attribute__((visibility("hidden"))) const char page_start[], page_end[], analysis_start[],
    analysis_end[];

Str page_text(void) {
  return (Str){page_start, (size_t)(page_end - page_start)};
}

Str page_analysis(void) {
  return (Str){analysis_start, (size_t)(analysis_end - analysis_start)};
}
