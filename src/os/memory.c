#include "os/memory.h"

#include "os/program.h"

#include <sys/mman.h>
#include <unistd.h>

/* The system takes another place if the wanted one is 0, or in use. */
static uint8_t *reserve_at(uintptr_t wanted, size_t size)
{
    uint8_t *start =
        mmap((void *)wanted, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    os_set_dumped(start, size, false);
    return start;
}

size_t os_page_size(void)
{
    return (size_t)getpagesize();
}

uint8_t *os_reserve(size_t size)
{
    return reserve_at(0, size);
}

uint8_t *os_reserve_near_code(size_t size)
{
    uintptr_t end = (uintptr_t)os_own_start();
    return reserve_at(end > size ? end - size : 0, size);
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

/* Maps fresh pages over reserved ones, or if `start` is NULL anywhere. */
static uint8_t *map_writable(uint8_t *start, size_t size, int flags)
{
    flags |= MAP_PRIVATE | MAP_ANONYMOUS | (start ? MAP_FIXED : 0);
    uint8_t *mapped = mmap(start, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

uint8_t *os_map_aligned(size_t size, size_t alignment, bool is_resident)
{
    alignment = alignment < os_page_size() ? os_page_size() : alignment;
    uint8_t *room = map_writable(NULL, size + alignment, MAP_NORESERVE);
    if (!room)
        return NULL;
    /* The system hands out addresses downwards, so the highest start leaves no gap. */
    size_t lead = alignment - (uintptr_t)room % alignment;
    if (!map_writable(room + lead, size, is_resident ? MAP_POPULATE : 0)) {
        munmap(room, size + alignment);
        return NULL;
    }
    munmap(room, lead);
    if (lead < alignment)
        munmap(room + lead + size, alignment - lead);
    return room + lead;
}

uint8_t *os_map_lazily(size_t size)
{
    return map_writable(NULL, size, MAP_NORESERVE);
}

uint8_t *os_map_file(int file, size_t size)
{
    uint8_t *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

void os_prefer_huge_pages(uint8_t *start, size_t size)
{
    madvise(start, size, MADV_HUGEPAGE);
}

uint8_t *os_map_huge(void)
{
    uint8_t *start = os_map_aligned(OS_HUGE_PAGE_SIZE, OS_HUGE_PAGE_SIZE, false);
    if (start) {
        madvise(start, OS_HUGE_PAGE_SIZE, MADV_HUGEPAGE);
        *(volatile uint8_t *)start = 0;
        /* The page stays whole, but Linux will not fill it up again after a part is discarded. */
        madvise(start, OS_HUGE_PAGE_SIZE, MADV_NOHUGEPAGE);
    }
    return start;
}

uint8_t *os_map_sparse(size_t size)
{
    uint8_t *start = map_writable(NULL, size, MAP_NORESERVE);
    if (start) {
        madvise(start, size, MADV_NOHUGEPAGE);
        os_set_dumped(start, size, false);
    }
    return start;
}

void os_discard(uint8_t *start, size_t size)
{
    size_t page = os_page_size();
    size_t lead = -(uintptr_t)start % page;
    if (size >= lead + page)
        madvise(start + lead, (size - lead) / page * page, MADV_DONTNEED);
}
