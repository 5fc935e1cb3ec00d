/* The system's threads. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread that receives none of the signals that are sent to the process. */
bool os_start_thread(pthread_t *thread, void *(*run)(void *), void *data);

void os_yield(void);

/* Has the effect of a full memory fence on every thread of the process, so that code which races
 * with the caller needs none of its own. Safe in a signal handler. */
void os_fence_threads(void);

/* Returns once every thread of the process has dropped the instructions that it had fetched, so
 * that none runs code as it was before a patch. It is also a fence, as the one above. */
void os_publish_code(void);
