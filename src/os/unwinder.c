/* A program may have two unwinders: the one that it was linked with, and libgcc_s, which the C
 * library loads at the first backtrace() or pthread_cancel. Mostly they are the same. */
#include "os/unwinder.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>

typedef void *open_function(const char *name, int flags);
typedef void frame_function(const void *description);
typedef const void *find_function(uintptr_t address, void *bases[3]);

/* They are weak, so that weft needs no library but C's. */
extern frame_function linked_add __asm__("__register_frame") __attribute__((weak));
extern frame_function linked_remove __asm__("__deregister_frame") __attribute__((weak));
extern find_function linked_find __asm__("_Unwind_Find_FDE") __attribute__((weak));

typedef struct unwinder {
    frame_function *add;
    frame_function *remove;
    find_function *find;
} unwinder;

static unwinder unwinders[2];
static size_t unwinder_count;

static void consider(unwinder found)
{
    if (found.add && found.remove && found.find &&
        (unwinder_count == 0 || found.add != unwinders[0].add))
        unwinders[unwinder_count++] = found;
}

static void find_unwinders(void)
{
    consider((unwinder){linked_add, linked_remove, linked_find});
    /* A static program finds no dlopen in this way, and has only the one unwinder. */
    open_function *open_library = (open_function *)(uintptr_t)dlsym(RTLD_DEFAULT, "dlopen");
    void *library = open_library ? open_library("libgcc_s.so.1", RTLD_LAZY) : NULL;
    if (library)
        consider((unwinder){(frame_function *)(uintptr_t)dlsym(library, "__register_frame"),
                            (frame_function *)(uintptr_t)dlsym(library, "__deregister_frame"),
                            (find_function *)(uintptr_t)dlsym(library, "_Unwind_Find_FDE")});
}

void os_find_unwinders(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_unwinders);
}

/* libgcc allocates at its first search, which had better not be in a profiler's signal handler. */
void os_register_unwinding(const uint8_t *description, uintptr_t start)
{
    for (size_t i = 0; i < unwinder_count; i++) {
        unwinders[i].add(description);
        unwinders[i].find(start, (void *[3]){NULL});
    }
}

void os_withdraw_unwinding(const uint8_t *description)
{
    for (size_t i = 0; i < unwinder_count; i++)
        unwinders[i].remove(description);
}
