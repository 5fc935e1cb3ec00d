/* weft_set_float_mode, and the two routines by which compiled code does the same around a call of
 * C. A mode is the contents of FPCR, and the standard one is zero. Writing it is slow, so it is not
 * written for a host whose mode is the standard one already. */
#include "codegen/arm64/routine.inc"

#define HOST_FPCR (HOST_MODE + 2)

    .text

/* These two have the thread_words in `words`, and change x16 alone. */
.macro to_host_mode words
    strb wzr, [\words, #MODE]
    ldrb w16, [\words, #IS_DISPLACED]
    cbz w16, 1f
    strb wzr, [\words, #IS_DISPLACED]
    ldr w16, [\words, #HOST_FPCR]
    msr fpcr, x16
1:  ret
.endm

.macro to_standard_mode words
    ldrb w16, [\words, #MODE]
    cbnz w16, 1f
    mov w16, #1
    strb w16, [\words, #MODE]
    mrs x16, fpcr
    cbz w16, 1f
    str w16, [\words, #HOST_FPCR]
    mov w16, #1
    strb w16, [\words, #IS_DISPLACED]
    msr fpcr, xzr
1:  ret
.endm

routine host_floats_routine
    to_host_mode x27
end host_floats_routine

routine standard_floats_routine
    to_standard_mode x27
end standard_floats_routine

    .globl weft_set_float_mode
    .type weft_set_float_mode, %function
    .p2align 4
weft_set_float_mode:
    .cfi_startproc
    find_thread x1
    mov w2, w0
    ldrb w0, [x1, #MODE]
    cbnz w2, 2f
    to_host_mode x1
2:  to_standard_mode x1
end weft_set_float_mode

    .section .note.GNU-stack, "", %progbits
