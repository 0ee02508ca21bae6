#include "translator/repeatable/caveats.h"

#include "translator/host/channel.h"
#include "translator/host/system.h"

static const char *const CAUSES[] = {
    [CAVEAT_THREADS] = "the program started threads, which the kernel schedules",
    [CAVEAT_CHILDREN] = "several child processes ran at once, and the kernel schedules them",
    [CAVEAT_SIGNALS] = "a handler ran for a signal that can arrive at any moment",
    [CAVEAT_STREAMS] = "the program read from a pipe, socket or terminal, where timing decides "
                       "how much each read gets",
    [CAVEAT_WAITS] = "the program waited for something outside it, so its clock had to follow the "
                     "real one",
    [CAVEAT_RINGS] = "the program used io_uring, whose work is done out of quern's sight",
    [CAVEAT_ADDRESSES] = "some memory did not fit at its fixed address, and the kernel chose one",
    [CAVEAT_PROCESSOR] = "this processor lacks part of the baseline (x86-64-v3 with AES, PCLMUL, "
                         "ADX, RDRAND, RDSEED and XSAVEC), so other machines pick other routines",
};

static _Atomic uint32_t noted;
static _Atomic int32_t child_count;

void caveat_note(Caveat caveat) {
  if (noted >> caveat & 1)
    return;
  noted |= 1U << caveat;
  system_lock();
  channel_warn("counts may not repeat: %s", CAUSES[caveat]);
  system_unlock();
}

void caveats_note_clone(bool is_thread) {
  if (is_thread)
    caveat_note(CAVEAT_THREADS);
  else if (++child_count > 1)
    caveat_note(CAVEAT_CHILDREN);
}

void caveats_note_reaped(void) {
  child_count -= child_count > 0;
}

void caveats_begin_process(void) {
  child_count = 0;
}
