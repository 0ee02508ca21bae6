#include "translator/repeatable/caveats.h"

#include "translator/host/channel.h"
#include "translator/host/system.h"

static const char *const CAUSES[] = {
    [CAVEAT_THREADS] = "the program started threads, which the kernel schedules",
    [CAVEAT_CHILDREN] = "several child processes ran at once, and the kernel schedules them",
    [CAVEAT_POLLED_CHILD] = "the program asked after a child that was still running",
    [CAVEAT_PROCESS_ID] = "the program asked for its process id, which differs between runs",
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
  // What a thread waits for is most likely another thread.
  if (noted >> caveat & 1 || (caveat == CAVEAT_WAITS && noted >> CAVEAT_THREADS & 1))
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

// An id that goes straight back to the kernel, as in raise(), changes nothing.
void caveats_note_call(int number) {
  static _Atomic bool has_id;
  bool asks = number == SYS_getpid || number == SYS_getppid;
  if (has_id && number != SYS_tgkill && number != SYS_kill)
    caveat_note(CAVEAT_PROCESS_ID);
  if (has_id != asks)
    has_id = asks;
}

void caveats_note_reaped(void) {
  child_count -= child_count > 0;
}

void caveats_begin_process(void) {
  child_count = 0;
}
