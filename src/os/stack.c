#include "os/stack.h"

#include "os/program.h"

#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SMALLEST_UNLIMITED_STACK = 1 << 30 };

/* The kernel puts the program's path at the very top of the first stack, and lets that stack grow
 * to its limit. */
static stack_bounds first_stack(void)
{
    const char *path = os_program_path();
    uintptr_t top =
        ((uintptr_t)path + strlen(path) + sizeof(uintptr_t)) | ((uintptr_t)getpagesize() - 1);
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    size_t size =
        limit.rlim_cur < SMALLEST_UNLIMITED_STACK ? limit.rlim_cur : SMALLEST_UNLIMITED_STACK;
    return (stack_bounds){top + 1 - size, size};
}

int os_find_stack(stack_bounds *stack)
{
    pthread_attr_t attributes;
    int failure = pthread_getattr_np(pthread_self(), &attributes);
    if (!failure) {
        void *lowest;
        pthread_attr_getstack(&attributes, &lowest, &stack->size);
        pthread_attr_destroy(&attributes);
        stack->lowest = (uintptr_t)lowest;
#ifndef __GLIBC__
        /* Of the first stack, musl reports only the part that is in use so far. */
        stack_bounds first = first_stack();
        if (stack->lowest + stack->size - 1 - first.lowest < first.size)
            *stack = first;
#endif
        return 0;
    }

    /* For the first thread alone, the libc reads a file in /proc. */
    if (syscall(SYS_gettid) != getpid())
        return failure;
    *stack = first_stack();
    return 0;
}

__attribute__((noinline, no_sanitize("address"))) void os_wipe_stack(size_t size)
{
    uint8_t *room = memset(__builtin_alloca(size), 0, size);
    __asm__ volatile("" : : "r"(room) : "memory");
}
