/* Address space that is reserved first and made usable piece by piece. A core dump holds only the
 * usable pieces. A call that fails leaves the reason in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reserves addresses that cannot be accessed yet. Returns NULL on failure. */
uint8_t *os_reserve(size_t size);

/* Makes reserved pages readable and writable. They start as zeros. */
bool os_commit(uint8_t *start, size_t size);

/* Gives up a reservation, or any other mapping. */
void os_release(uint8_t *start, size_t size);

/* Says whether these pages belong in a core dump. */
void os_set_dumped(uint8_t *start, size_t size, bool is_dumped);
