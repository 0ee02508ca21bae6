/* Marks the parts of a program that `quern count` measures, the blocks of its own memory pools for
 * `quern heap`, and its frames for `quern sample --frames`. MIT licence.
 *
 *   quern_start();            with `quern count --start-off`, counting begins here
 *   work();
 *   quern_stop();
 *   quern_dump("work");       what was counted so far becomes a part of the profile
 *
 * Copy this file into your project; there is nothing to link. It is for C89 and C++98 on. Each
 * function does nothing without quern, and may be called from any thread. Those for counting are
 * one instruction, and are safe in signal handlers. The compiler moves no memory access across any.
 * With QUERN_DISABLE defined, and for other processors than x86-64, they are empty.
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
/* A pool's request is free(NULL), with "QRNPOOL" and its number as a second argument, and then its
 * own. The mark is wiped, or the program's next free(NULL) could seem to have it. */
#define QUERN_TELL_(number, pool, block, size)                                                     \
  do {                                                                                             \
    void (*quern_free_)(unsigned long, unsigned long, unsigned long, unsigned long,                \
                        unsigned long);                                                            \
    unsigned long quern_mark_, quern_pool_, quern_block_;                                          \
    __asm__ __volatile__("{movq free@GOTPCREL(%%rip), %0|mov %0, [rip + free@GOTPCREL]}\n\t"       \
                         "{movabsq $0x51524e504f4f4c0" #number ", %1"                              \
                         "|movabs %1, 0x51524e504f4f4c0" #number "}"                               \
                         : "=a"(quern_free_), "=S"(quern_mark_), "=d"(quern_pool_),                \
                           "=c"(quern_block_)                                                      \
                         : "d"(pool), "c"(block)                                                   \
                         : "memory");                                                              \
    quern_free_(0, quern_mark_, quern_pool_, quern_block_, size);                                  \
    __asm__ __volatile__("{xorl %%esi, %%esi|xor esi, esi}" : : : "rsi", "cc", "memory");          \
  } while (0)
/* A frame's mark is labs() of "QRNFRAME", in a way that the compiler cannot work out itself. */
#define QUERN_MARK_FRAME_()                                                                        \
  do {                                                                                             \
    long (*quern_labs_)(long);                                                                     \
    __asm__ __volatile__("{movq labs@GOTPCREL(%%rip), %0|mov %0, [rip + labs@GOTPCREL]}"           \
                         : "=a"(quern_labs_)                                                       \
                         :                                                                         \
                         : "memory");                                                              \
    quern_labs_(0x51524e4652414d45L);                                                              \
  } while (0)
#else
#define QUERN_MARK_FRAME_() ((void)0)
#define QUERN_ASK_(number) ((void)0)
#define QUERN_ASK_WITH_(number, text) ((void)(text))
#define QUERN_TELL_(number, pool, block, size) ((void)(pool), (void)(block), (void)(size))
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

/* Otherwise GCC warns that a block which is not yet filled will be read. */
#if defined(__GNUC__) && __GNUC__ >= 11 && !defined(__clang__)
#define QUERN_UNREAD_(argument) __attribute__((__access__(__none__, argument)))
#else
#define QUERN_UNREAD_(argument)
#endif

/* Call these in the functions of a pool or an arena: after it has taken a block, before it takes
 * one back, and when it takes back all that it gave out. `pool` is any address that tells it from
 * other pools. A null block is ignored. Each costs as much as free(NULL), and so needs the C
 * library. */
QUERN_UNREAD_(1)
QUERN_UNREAD_(2)
QUERN_FUNCTION_ quern_pool_allocated(const void *pool, const void *block, unsigned long size) {
  if (block)
    QUERN_TELL_(1, pool, block, size);
}

QUERN_UNREAD_(1)
QUERN_UNREAD_(2) QUERN_FUNCTION_ quern_pool_freed(const void *pool, const void *block) {
  if (block)
    QUERN_TELL_(2, pool, block, 0);
}

QUERN_UNREAD_(1)
QUERN_FUNCTION_ quern_pool_emptied(const void *pool) {
  QUERN_TELL_(3, pool, pool, 0);
}

/* Call this at the end of each frame, or of whatever else comes round and should be on time. It
 * costs a call into the C library. */
QUERN_FUNCTION_ quern_frame(void) {
  QUERN_MARK_FRAME_();
}

#undef QUERN_MARK_FRAME_
#undef QUERN_UNREAD_
#undef QUERN_TELL_
#undef QUERN_FUNCTION_
#undef QUERN_NOP_
#undef QUERN_ASK_
#undef QUERN_ASK_WITH_
#endif
