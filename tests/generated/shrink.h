/* Makes a failing program smaller, by leaving out one part after another while it still fails. */
#pragma once

#include "program.h"

/* Runs in a process of its own, so that a crash or a hang counts as a failure too. */
typedef bool failure_test(uint64_t seed, cuts *made);

/* Fills in `made->drawn`. */
void list_parts(uint64_t seed, cuts *made);

/* False if the whole program does not fail. */
bool shrink(uint64_t seed, failure_test *fails, cuts *made);
