# Macros for the tests' assembly programs, with the instructions that each one runs.

.macro end_function
.endm

# Ends the function before, and begins one.
.macro function name
  end_function
  .purgem end_function
  .macro end_function
    .text
    .size \name, . - \name
  .endm
  .text
  .globl \name
  .type \name, @function
\name:
.endm

# Three instructions.
.macro exit status=0
  mov $231, %eax
  mov $\status, %edi
  syscall
.endm

# Goes on if the flags meet the condition, and crashes otherwise. One instruction.
.macro require condition
  j\condition .Lmet\@
  ud2
.Lmet\@:
.endm

# Two instructions.
.macro require_equal expected, actual
  cmpq \expected, \actual
  require e
.endm

.section .note.GNU-stack, "", @progbits
.text
