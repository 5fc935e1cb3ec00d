/* Turns a fault at a registered instruction into a trap, and passes on all others. */
#pragma once

#include "weft/error.h"

#include <pthread.h>

/* Installs the handler, once for the process, and gives this thread a stack for it. */
weft_error *signals_prepare_thread(void);

/* Starts a thread that receives none of the signals that are sent to the process. */
bool start_deaf_thread(pthread_t *thread, void *(*run)(void *), void *data);
