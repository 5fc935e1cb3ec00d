/* How the files of assembly open and close a routine that stays inside the library. */
    .intel_syntax noprefix

#define STANDARD_MXCSR 0x1f80
#define MXCSR_CONTROL 0xffc0

.macro routine name
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm
