// See switch.h. A Thread sits just above its own stack, so one address serves for both.
#include "translator/host/switch.h"

#include <sys/syscall.h>

#define FLAG_TRAP_BIT 8
#define FLAGS_FOR_C 0x202

        .intel_syntax noprefix
        .text

        .macro label name
        .globl \name
        .hidden \name
\name:
        .endm

        // All but rsp, at their places in the processor's numbering.
        .macro each_register operation
        .set place, 0
        .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
        .ifnc \name, rsp
        \operation \name, place
        .endif
        .set place, place + 8
        .endr
        .endm
#define THREAD_RSP 32

        .macro save name, place
        mov [rsp + \place], \name
        .endm

        .macro restore name, place
        mov \name, [rsp + \place]
        .endm

        .macro vector_state operation
        mov eax, SAVED_VECTOR_COMPONENTS
        xor edx, edx
        \operation [rsp + THREAD_VECTOR_STATE]
        .endm

        // Loads the SystemCall at rdi.
        .macro load_system_call
        mov rax, [rdi]
        mov rsi, [rdi + 16]
        mov rdx, [rdi + 24]
        mov r10, [rdi + 32]
        mov r8, [rdi + 40]
        mov r9, [rdi + 48]
        mov rdi, [rdi + 8]
        .endm

label switch_start
        mov rsp, rdi
        jmp .Ldispatch

label switch_leave
        mov gs:[AREA_SAVED_RSP], rsp
        mov rsp, gs:[AREA_THREAD]
        each_register save
        mov rax, gs:[AREA_SAVED_RSP]
        mov [rsp + THREAD_RSP], rax
        pushfq
        pop rax
        mov [rsp + THREAD_FLAGS], rax
        // C needs the direction and alignment-check flags clear; popfq is slow.
        test eax, 0x40400
        jz 1f
        push FLAGS_FOR_C
        popfq
1:      vector_state xsave64
.Ldispatch:
        mov rdi, rsp
        call dispatch
        mov gs:[AREA_RESUME], rax
        vector_state xrstor64
label switch_enter
        mov rsp, gs:[AREA_THREAD]
        xor eax, eax
        cmp dword ptr [rsp + THREAD_PENDING_SIGNAL], eax
        setne al
        shl eax, FLAG_TRAP_BIT
        or rax, [rsp + THREAD_FLAGS]
        mov [rsp - 8], rax
        each_register restore
        sub rsp, 8
        popfq
label switch_entered
        mov rsp, [rsp + THREAD_RSP]
        jmp qword ptr gs:[AREA_RESUME]
label switch_end

        .macro each_value operation, names:vararg
        .irp name, \names
        \operation \name, AREA_VALUES + PLACE_\name
        .endr
        .endm

        .macro save_value name, place
        mov gs:[\place], \name
        .endm

        .macro restore_value name, place
        mov \name, gs:[\place]
        .endm

        .macro name_place name, place
        .set PLACE_\name, \place
        .endm
        each_register name_place
        .set PLACE_rsp, THREAD_RSP

label switch_replay
        each_value save_value, rsp, rsi, rdi, r8, r9, r10
        mov rsp, gs:[AREA_THREAD]
        push rcx
        push r11
        push rax
        push rax
        mov rdi, gs:[AREA_ADDRESS]
        mov rsi, rax
        call miss_settle
        test rax, rax
        jnz 1f
        each_value save_value, rbx, rbp, r12, r13, r14, r15
        mov rdi, gs:[AREA_ADDRESS]
        mov rsi, [rsp]
        mov r8, [rsp + 16]
        mov rcx, [rsp + 24]
        call replay_step
1:      add rsp, 16
        pop r11
        pop rcx
        each_value restore_value, rsi, rdi, r8, r9, r10
label switch_replayed
        cmp dword ptr [rsp + THREAD_PENDING_SIGNAL], 0
        jne 2f
1:      each_value restore_value, rsp
        jmp rax
2:      pushfq
        bts qword ptr [rsp], FLAG_TRAP_BIT
        popfq
        jmp 1b
label switch_replay_end

        // The C code uses no vector register, so the stack need not be aligned.
label switch_find_node
        .irp name, rdx, rsi, rdi, r8, r9, r10, r11
        push \name
        .endr
        mov esi, eax
        mov edx, ecx
        lahf
        seto al
        push rax
        mov rdi, gs:[AREA_ADDRESS]
        lea rcx, [rsp + 9 * 8]
        call stack_tree_settle_miss
        pop rax
        add al, 127
        sahf
        .irp name, r11, r10, r9, r8, rdi, rsi, rdx
        pop \name
        .endr
label switch_found_node
        mov rcx, gs:[AREA_THREAD]
        mov ecx, [rcx + THREAD_PENDING_SIGNAL]
        jrcxz 1f
        pushfq
        bts qword ptr [rsp], FLAG_TRAP_BIT
        popfq
1:      ret
label switch_find_node_end

label switch_system_call
        xor ecx, ecx
        cmp dword ptr [rsi + THREAD_PENDING_SIGNAL], ecx
        jne switch_call_cancelled
        load_system_call
label switch_call_instruction
        syscall
1:      ret
label switch_call_cancelled
        // The instruction leaves its successor's address in rcx, so that tells whether it ran.
        lea rdx, [rip + 1b]
        cmp rcx, rdx
        mov rax, CALL_NOT_STARTED
        mov rdx, CALL_TO_RESTART
        cmove rax, rdx
        ret

label switch_clone
        push rbx
        mov rbx, rsi
        load_system_call
        syscall
        test rax, rax
        jz 1f
        pop rbx
        ret
1:      mov rsp, rbx
        mov rdi, rbx
        call thread_begin

label switch_exit
        mov [rsi], edx
        mov eax, SYS_exit
        syscall

label switch_copy
        mov rcx, rdx
label switch_copy_instruction
        rep movsb
label switch_copy_done
        mov rax, rcx
        ret

label switch_return_from_signal
        mov eax, SYS_rt_sigreturn
        syscall

        .section .note.GNU-stack, "", @progbits
