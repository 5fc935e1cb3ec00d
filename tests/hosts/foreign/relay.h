/* Between relay.c and the cases that tests/cli/test_c_types.py generates. */
#pragma once

#include <weft/c_types.h>

/* A function of that prototype, which negates each float and flips the low bit of each integer that
 * passes through it, to or from `target`. */
weft_c_function *relay_to(uintptr_t target, const weft_c_prototype *prototype);

void expect(bool holds, int seed);
void run_cases(void);
