#include "os/threads.h"

#include <linux/membarrier.h>
#include <signal.h>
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
    bool is_started = pthread_create(thread, NULL, run, data) == 0;
    pthread_sigmask(SIG_SETMASK, &former, NULL);
    return is_started;
}

static bool membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0) == 0;
}

/* Registering can take milliseconds, so it waits until the barrier is first needed. */
void os_publish_code(void)
{
    if (!membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE) &&
        membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED_SYNC_CORE))
        membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE);
}
