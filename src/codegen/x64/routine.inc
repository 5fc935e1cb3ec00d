/* What the files of assembly for x86-64 share. */
#include "codegen/routines.inc"

    .intel_syntax noprefix

#define STANDARD_MXCSR 0x1f80
#define MXCSR_CONTROL 0xffc0
