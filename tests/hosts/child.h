/* Runs part of a test in a child process, where it may change what a process has only once. */
#pragma once

#include "test.h"

/* The child's exit status, which is what `work` returns, or the negated signal that killed it. */
int status_in_child(int (*work)(void));

/* From now on, this process's calls of that number end in that SECCOMP_RET_ action. */
void filter_system_call(uint32_t number, uint32_t action);
