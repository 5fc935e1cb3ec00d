/* Address space that is reserved first and made usable piece by piece. A core dump holds only the
 * usable pieces. A call that fails leaves the reason in errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From 4 to 64 KiB. A size that must be whole pages everywhere is a multiple of the latter. */
size_t os_page_size(void);

/* Reserves addresses that cannot be accessed yet. Returns NULL on failure. */
uint8_t *os_reserve(size_t size);

/* The same, next to weft's own code if there is room. Processors predict a jump more quickly if its
 * target is within a few gigabytes, which is not so between a program and its usual mappings. */
uint8_t *os_reserve_near_code(size_t size);

/* Makes reserved pages readable and writable. They start as zeros. */
bool os_commit(uint8_t *start, size_t size);

/* Gives up a reservation, or any other mapping. */
void os_release(uint8_t *start, size_t size);

/* Says whether these pages belong in a core dump. */
void os_set_dumped(uint8_t *start, size_t size, bool is_dumped);

/* Zeroed pages that start at a multiple of `alignment`. To have all resident at once costs less
 * than a fault for each. Returns NULL on failure. */
uint8_t *os_map_aligned(size_t size, size_t alignment, bool is_resident);

/* The same for OS_HUGE_PAGE_SIZE bytes, aligned to that size. Where the system allows it they are
 * one page, which the processor finds faster. */
enum { OS_HUGE_PAGE_SIZE = 2 << 20 };
uint8_t *os_map_huge(void);

/* Zeroed pages that take no memory until they are touched. Returns NULL on failure. */
uint8_t *os_map_lazily(size_t size);

/* The start of a file, to be read from end to end. Returns NULL on failure. */
uint8_t *os_map_file(int file, size_t size);

void os_prefer_huge_pages(uint8_t *start, size_t size);

/* Zeroed pages of which few will be touched. They are left out of core dumps, and never made huge.
 * Returns NULL on failure. */
uint8_t *os_map_sparse(size_t size);

/* Takes the memory from the whole pages among these bytes. They stay usable, and lose their
 * contents. */
void os_discard(uint8_t *start, size_t size);
