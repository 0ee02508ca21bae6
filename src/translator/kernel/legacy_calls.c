#include "translator/kernel/legacy_calls.h"

#include "translator/guest/memory.h"
#include "translator/host/channel.h"

// The first numbers are those of <asm/unistd_32.h>, which cannot be included beside ours.
static const struct {
  uint16_t legacy, twin;
} CALLS[] = {
    {1, SYS_exit},        {2, SYS_fork},          {3, SYS_read},      {4, SYS_write},
    {5, SYS_open},        {6, SYS_close},         {8, SYS_creat},     {9, SYS_link},
    {10, SYS_unlink},     {12, SYS_chdir},        {15, SYS_chmod},    {20, SYS_getpid},
    {27, SYS_alarm},      {29, SYS_pause},        {33, SYS_access},   {37, SYS_kill},
    {38, SYS_rename},     {39, SYS_mkdir},        {40, SYS_rmdir},    {41, SYS_dup},
    {42, SYS_pipe},       {57, SYS_setpgid},      {60, SYS_umask},    {63, SYS_dup2},
    {64, SYS_getppid},    {65, SYS_getpgrp},      {66, SYS_setsid},   {83, SYS_symlink},
    {85, SYS_readlink},   {91, SYS_munmap},       {118, SYS_fsync},   {122, SYS_uname},
    {125, SYS_mprotect},  {158, SYS_sched_yield}, {168, SYS_poll},    {183, SYS_getcwd},
    {199, SYS_getuid},    {200, SYS_getgid},      {201, SYS_geteuid}, {202, SYS_getegid},
    {224, SYS_gettid},    {252, SYS_exit_group},  {270, SYS_tgkill},  {295, SYS_openat},
    {355, SYS_getrandom},
};

bool legacy_calls_convert(const Thread *thread, SystemCall *call) {
  enum { LEGACY_VECTOR = 0x80 };
  static const int ARGUMENTS[] = {RBX, RCX, RDX, RSI, RDI, RBP};
  uint8_t last_byte;
  if (!guest_read(&last_byte, thread->pc - 1, sizeof last_byte) || last_byte != LEGACY_VECTOR)
    return false;
  for (size_t i = 0; i < sizeof ARGUMENTS / sizeof *ARGUMENTS; i++)
    call->arguments[i] = (uint32_t)thread->registers[ARGUMENTS[i]];
  uint32_t number = (uint32_t)thread->registers[RAX];
  for (size_t i = 0; i < sizeof CALLS / sizeof *CALLS; i++) {
    if (CALLS[i].legacy == number) {
      call->number = CALLS[i].twin;
      return true;
    }
  }
  channel_fail("cannot follow the 32-bit system call %u, made with `int $0x80` before %#lx", number,
               thread->pc);
}
