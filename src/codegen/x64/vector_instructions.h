/* The rows of instructions.h for packed operations. */
#pragma once

/* clang-format off */
#define X64_VECTOR_INSTRUCTIONS(X) \
    X(VPCMPEQD,    V_RVM,  0x66, 1, 0x76, 0, W0, NO_IMM)
/* clang-format on */
