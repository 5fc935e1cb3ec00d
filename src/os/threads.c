#include "os/threads.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

bool os_start_thread(pthread_t *thread, void *(*run)(void *), void *data)
{
    sigset_t blocked;
    sigset_t former;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &former);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
#ifndef __GLIBC__
    enum { USUAL_STACK_SIZE = 8 << 20 }; /* musl would give 128 KiB */
    pthread_attr_setstacksize(&attributes, USUAL_STACK_SIZE);
#endif
    bool is_started = pthread_create(thread, &attributes, run, data) == 0;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    return is_started;
}

void os_yield(void)
{
    sched_yield();
}

static bool membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0) == 0;
}

/* Registering can take milliseconds, so it waits until the barrier is first needed. */
static bool registered_membarrier(int command, int registration)
{
    return membarrier(command) || (membarrier(registration) && membarrier(command));
}

/* Where a sandbox forbids the call, time does its work: a store leaves its buffer in microseconds.
 */
void os_fence_threads(void)
{
    int former_errno = errno;
    if (!registered_membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED,
                               MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED))
        nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
    errno = former_errno;
}

/* To run on a processor is to have put off it whichever thread was there. */
static bool visit_each_processor(void)
{
    cpu_set_t former;
    cpu_set_t all;
    memset(&all, UINT8_MAX, sizeof all);
    if (sched_getaffinity(0, sizeof former, &former) != 0 ||
        sched_setaffinity(0, sizeof all, &all) != 0)
        return false;
    sched_getaffinity(0, sizeof all, &all);
    for (size_t processor = 0; processor < CPU_SETSIZE; processor++) {
        if (!CPU_ISSET(processor, &all))
            continue;
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(processor, &one);
        sched_setaffinity(0, sizeof one, &one);
    }
    sched_setaffinity(0, sizeof former, &former);
    return true;
}

/* Sandboxes forbid some of these. Each of the first three takes every running thread through the
 * kernel, and a core fetches anew when it returns from there. */
void os_publish_code(void)
{
    if (!registered_membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE,
                               MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE) &&
        !registered_membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED,
                               MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) &&
        !visit_each_processor())
        os_fence_threads();
}
