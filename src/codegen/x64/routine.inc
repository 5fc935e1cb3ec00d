/* How the files of assembly open and close a routine that stays inside the library. */
    .intel_syntax noprefix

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
