// The vDSO of a repeatable run. The kernel's differs between machines, and goes round again
// whenever it meets an update of the time. This one reads the time stamp counter, which the
// translator keeps at the nanoseconds since start-up. It is written in assembly so that its
// counts do not depend on the compiler.
#include "vdso/times.h"

#include <sys/syscall.h>

#define NS_IN_SECOND 1000000000
#define NS_IN_MICROSECOND 1000

        .intel_syntax noprefix
        .text

        .macro function name
        .globl __vdso_\name
        .type __vdso_\name, @function
__vdso_\name:
        .cfi_startproc
        .endm

        .macro end name
        .cfi_endproc
        .size __vdso_\name, . - __vdso_\name
        .endm

        // Leaves the uptime in rcx, and its whole seconds in rax. A billion is 2^9 * 5^9, and the
        // factor is 2^75 / 5^9, rounded up.
        .macro read_seconds
        rdtsc
        shl rdx, 32
        lea rcx, [rax + rdx]
        mov rdx, rcx
        shr rdx, 9
        movabs rax, 0x44b82fa09b5a53
        mul rdx
        shr rdx, 11
        mov rax, rdx
        .endm

        // Leaves seconds in rax, and nanoseconds in rdx.
        .macro read_uptime
        read_seconds
        imul rdx, rax, -NS_IN_SECOND
        add rdx, rcx
        .endm

function clock_gettime
        mov eax, UPTIME_CLOCKS | CALENDAR_CLOCKS
        cmp edi, LAST_CLOCK
        ja 2f
        bt eax, edi
        jnc 2f
        read_uptime
        mov ecx, CALENDAR_CLOCKS
        bt ecx, edi
        jnc 1f
        add rax, BOOT_DATE_S
1:      mov [rsi], rax
        mov [rsi + 8], rdx
        xor eax, eax
        ret
2:      mov eax, SYS_clock_gettime
        syscall
        ret
end clock_gettime

function gettimeofday
        test rdi, rdi
        jz 1f
        read_uptime
        add rax, BOOT_DATE_S
        mov [rdi], rax
        mov eax, edx
        xor edx, edx
        mov ecx, NS_IN_MICROSECOND
        div ecx
        mov [rdi + 8], rax
1:      xor eax, eax
        test rsi, rsi
        jz 2f
        mov [rsi], rax
2:      ret
end gettimeofday

function time
        read_seconds
        add rax, BOOT_DATE_S
        test rdi, rdi
        jz 1f
        mov [rdi], rax
1:      ret
end time

function getcpu
        xor eax, eax
        test rdi, rdi
        jz 1f
        mov [rdi], eax
1:      test rsi, rsi
        jz 2f
        mov [rsi], eax
2:      ret
end getcpu

        .section .note.GNU-stack, "", @progbits
