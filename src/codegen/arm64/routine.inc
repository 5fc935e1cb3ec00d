/* What the files of assembly for AArch64 share. */
#include "codegen/routines.inc"

/* Puts the address of the thread_words in a register, and changes x16. */
.macro find_thread to
    adrp x16, :gottprel:this_thread
    ldr x16, [x16, #:gottprel_lo12:this_thread]
    mrs \to, tpidr_el0
    add \to, \to, x16
.endm
