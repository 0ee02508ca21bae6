#include "serve/page.h"

__asm__(".pushsection .rodata\n"
        "page_start: .incbin \"" VIEWER_PAGE "\"\n"
        "page_end:\n"
        ".popsection");
extern const char page_start[], page_end[];

Str page_text(void) {
  return (Str){page_start, (size_t)(page_end - page_start)};
}
