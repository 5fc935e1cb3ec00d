/* The system's threads. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Starts a thread that receives none of the signals that are sent to the process. */
bool os_start_thread(pthread_t *thread, void *(*run)(void *), void *data);
