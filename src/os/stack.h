/* Where a thread's stack lies. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct stack_bounds {
    uintptr_t lowest;
    size_t size;
} stack_bounds;

/* Finds the calling thread's own stack, with or without /proc. Returns 0, or an errno. */
int os_find_stack(stack_bounds *stack);

/* Zeroes so many bytes below the caller's frame, where frames that have returned leave their words.
 * The size is at most a few pages. */
void os_wipe_stack(size_t size);
