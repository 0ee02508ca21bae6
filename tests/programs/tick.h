// A function whose cost no compiler can change: two instructions a call.
#pragma once

void tick(void) __asm__("tick");
__asm__(".pushsection .text\n"
        ".type tick, @function\n"
        "tick:\n"
        "  .cfi_startproc\n"
        "  nop\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size tick, . - tick\n"
        ".popsection");

static inline void tick_times(long count) {
  for (long i = 0; i < count; i++)
    tick();
}
