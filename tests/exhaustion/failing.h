/* Stands between the libraries and their sources of memory, by the linker's --wrap. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Lets `count` requests through, refuses the next, and lets all later ones through. */
void refuse_after(uint64_t count);

/* Lets all through again, and says whether one was refused. */
bool stop_refusing(void);

/* Blocks of the heap, and bytes of mappings, that have been given out and not taken back. */
uint64_t held_blocks(void);
uint64_t held_mappings(void);
