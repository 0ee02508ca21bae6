/* Marks the parts of a program that `quern count` measures. MIT licence.
 *
 *   quern_start();            with `quern count --start-off`, counting begins here
 *   work();
 *   quern_stop();
 *   quern_dump("work");       what was counted so far becomes a part of the profile
 *
 * Copy this file into your project; there is nothing to link. It is for C89 and C++98 on. Each
 * function is one instruction that does nothing without quern, and may be called from any thread
 * and from signal handlers. The compiler moves no memory access across one. With QUERN_DISABLE
 * defined, and for other processors than x86-64, they are empty.
 *
 * A program built with this file works with every later release of quern. */
#ifndef QUERN_H
#define QUERN_H

#if defined(__GNUC__)
#define QUERN_FUNCTION_ static __inline__ __attribute__((__always_inline__, __unused__)) void
#elif defined(_MSC_VER)
#define QUERN_FUNCTION_ static __inline void
#else
#define QUERN_FUNCTION_ static void
#endif

/* The instruction is a long `nop` whose displacement holds a request's number and "QRN". A dump's
 * name is in rax. A release ignores the numbers that it does not know. */
#if defined(__GNUC__) && defined(__x86_64__) && defined(__LP64__) && !defined(QUERN_DISABLE)
#define QUERN_NOP_(number) ".byte 0x0f, 0x1f, 0x80, " #number ", 0x51, 0x52, 0x4e"
#define QUERN_ASK_(number) __asm__ __volatile__(QUERN_NOP_(number) : : : "memory")
#define QUERN_ASK_WITH_(number, text)                                                              \
  __asm__ __volatile__(QUERN_NOP_(number) : : "a"(text) : "memory")
#else
#define QUERN_ASK_(number) ((void)0)
#define QUERN_ASK_WITH_(number, text) ((void)(text))
#endif

/* Switch counting on and off for the calling thread. They do not nest: the last call holds. */
QUERN_FUNCTION_ quern_start(void) {
  QUERN_ASK_(1);
}

QUERN_FUNCTION_ quern_stop(void) {
  QUERN_ASK_(2);
}

/* The same for every thread of the process, and for the threads and children that it starts. */
QUERN_FUNCTION_ quern_start_all(void) {
  QUERN_ASK_(3);
}

QUERN_FUNCTION_ quern_stop_all(void) {
  QUERN_ASK_(4);
}

/* Forgets what the process has counted since its last dump. */
QUERN_FUNCTION_ quern_zero(void) {
  QUERN_ASK_(5);
}

/* Makes a part of the profile of what the process has counted since its last dump or zero. The
 * name may be null; it is copied, up to 4,095 bytes. */
QUERN_FUNCTION_ quern_dump(const char *name) {
  QUERN_ASK_WITH_(6, name);
}

#undef QUERN_FUNCTION_
#undef QUERN_NOP_
#undef QUERN_ASK_
#undef QUERN_ASK_WITH_
#endif
