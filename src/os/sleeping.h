/* Sleeping until a word changes. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* Sleeps while `*word` is `seen`, at most until `deadline` on the clock of clock.h. It may also
 * return for no reason. */
void os_sleep_on(atomic_uint *word, uint32_t seen, uint64_t deadline);

/* Changes the word, and wakes those that sleep on it. A signal handler may call this. */
void os_wake(atomic_uint *word);
