/* Which CPU the code is for, and the numbers about it that size arrays and loops elsewhere. That is
 * the CPU on which weft runs, except where the tests compile the other back end for its warnings.
 */
#pragma once

#if !defined(TARGET_X64) && !defined(TARGET_ARM64)
#if defined(__x86_64__)
#define TARGET_X64
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#define TARGET_ARM64
#else
#error "weft runs on x86-64 and on little-endian AArch64"
#endif
#endif

#ifdef TARGET_X64
enum {
    TARGET_NUMBER = 1,
    LARGEST_CLASS = 16, /* the span of the numbers of the integer, or the vector, registers */
    WIDEST_VECTOR = 32,
    SMALLEST_LITERAL = 16, /* since a packed instruction may read a scalar's */
    INTEGER_ARGUMENT_COUNT = 6,
    VECTOR_RESULT_COUNT = 2,
    TARGET_ROUTINE_COUNT = 0,
    LOOP_ALIGNMENT = 16,
    STUB_SIZE = 16,
    PRELUDE_SIZE = 32,
};
#else
enum {
    TARGET_NUMBER = 2,
    LARGEST_CLASS = 32,
    WIDEST_VECTOR = 16,
    SMALLEST_LITERAL = 8,
    INTEGER_ARGUMENT_COUNT = 8,
    VECTOR_RESULT_COUNT = 4,
    TARGET_ROUTINE_COUNT = 3,
    LOOP_ALIGNMENT = 8,
    STUB_SIZE = 20,
    PRELUDE_SIZE = 64,
};
#endif
