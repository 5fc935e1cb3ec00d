/* Advice to the kernel on large ranges of memory. */
#pragma once

#include "base/common.h"

#include <sys/mman.h>

enum { HUGE_PAGE_SIZE = 2 << 20 };

/* For the huge pages that lie wholly within the range, if there are any. */
static inline void prefer_huge_pages(uint8_t *start, size_t size)
{
    size_t skipped = -(uintptr_t)start % HUGE_PAGE_SIZE;
    if (size >= skipped + HUGE_PAGE_SIZE)
        madvise(start + skipped, (size - skipped) / HUGE_PAGE_SIZE * HUGE_PAGE_SIZE, MADV_HUGEPAGE);
}
