#include "os/memory.h"

#include <sys/mman.h>

uint8_t *os_reserve(size_t size)
{
    uint8_t *start =
        mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    os_set_dumped(start, size, false);
    return start;
}

bool os_commit(uint8_t *start, size_t size)
{
    if (mprotect(start, size, PROT_READ | PROT_WRITE) != 0)
        return false;
    os_set_dumped(start, size, true);
    return true;
}

void os_release(uint8_t *start, size_t size)
{
    munmap(start, size);
}

void os_set_dumped(uint8_t *start, size_t size, bool is_dumped)
{
    madvise(start, size, is_dumped ? MADV_DODUMP : MADV_DONTDUMP);
}
