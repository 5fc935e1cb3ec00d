#include "os/threads.h"

#include <signal.h>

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
