/* weft_set_float_mode, and the two routines by which compiled code does the same around a call of
 * C. A mode is the control bits of MXCSR together with the x87's control word, from which the libc
 * takes its direction of rounding. Writing either is slow, so neither is written for a host whose
 * mode is the standard one already. */
#include "codegen/x64/routine.inc"

#define STANDARD_X87 0x37f

#define HOST_X87 HOST_MODE
#define HOST_MXCSR (HOST_MODE + 2)

    .section .rodata
    .p2align 2
standard_mxcsr:
    .long STANDARD_MXCSR
standard_x87:
    .short STANDARD_X87

    .text

/* Changes rax alone. An exception that the x87 has noted meanwhile must not reach the host. */
routine host_floats_routine
    mov rax, [rip + this_thread@gottpoff]
    mov byte ptr fs:[rax + MODE], 0
    cmp byte ptr fs:[rax + IS_DISPLACED], 0
    jne 1f
    ret
1:  mov byte ptr fs:[rax + IS_DISPLACED], 0
    ldmxcsr fs:[rax + HOST_MXCSR]
    fnclex
    fldcw fs:[rax + HOST_X87]
    ret
end host_floats_routine

/* Changes rcx and rsi alone. */
routine standard_floats_routine
    mov rcx, [rip + this_thread@gottpoff]
    cmp byte ptr fs:[rcx + MODE], 0
    jne 1f
    mov byte ptr fs:[rcx + MODE], 1
    stmxcsr fs:[rcx + HOST_MXCSR]
    fnstcw fs:[rcx + HOST_X87]
    mov esi, fs:[rcx + HOST_MXCSR]
    and esi, MXCSR_CONTROL
    cmp esi, STANDARD_MXCSR
    jne 2f
    cmp word ptr fs:[rcx + HOST_X87], STANDARD_X87
    jne 2f
1:  ret
2:  mov byte ptr fs:[rcx + IS_DISPLACED], 1
    ldmxcsr [rip + standard_mxcsr]
    fnclex
    fldcw [rip + standard_x87]
    ret
end standard_floats_routine

    .globl weft_set_float_mode
    .type weft_set_float_mode, @function
    .p2align 4
weft_set_float_mode:
    .cfi_startproc
    mov rcx, [rip + this_thread@gottpoff]
    movzx eax, byte ptr fs:[rcx + MODE]
    test edi, edi
    jnz standard_floats_routine
    mov byte ptr fs:[rcx + MODE], 0
    cmp byte ptr fs:[rcx + IS_DISPLACED], 0
    je 1f
    call host_floats_routine
    mov eax, 1
1:  ret
end weft_set_float_mode

    .section .note.GNU-stack, "", @progbits
