// Hand-written code: bare labels, and symbols that are sizeless, nested or overlapping.
	.text
	.globl _start
_start:
	mov $3, %ecx
again:
	call helper
	lea handler(%rip), %rax
	dec %ecx
	jnz again
helper:
	jmp helper_tail
helper_tail:
	ret
handler:
	ret

	.type outer, @function
outer:
	nop
outer_loop:
	call outer_loop
	.type inner, @function
inner:
	ret
	.size inner, . - inner
after_inner:
	nop
	ret
	.size outer, . - outer

	.type sizeless, @function
sizeless:
	nop
	ret

	.globl chosen
	.type chosen, @gnu_indirect_function
chosen:
	ret
	.size chosen, . - chosen

	.globl __GI_known, __known, known
	.type __GI_known, @function
	.type __known, @function
	.type known, @function
__GI_known:
__known:
known:
	ret
	.size known, . - known

	.type left, @function
left:
	nop
	.type right, @function
right:
	nop
	.size left, . - left
	ret
	.size right, . - right
text_end:

	.section .note.GNU-stack, "", @progbits
