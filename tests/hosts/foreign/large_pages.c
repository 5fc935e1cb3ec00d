/* Preloaded, this makes the system's pages seem to have PAGE_SIZE bytes, as they have 16 or 64 KiB
 * on many AArch64 machines. Mappings start at such a page, and each call covers whole ones. Where
 * the kernel would refuse an address, the process ends. */
#include <dlfcn.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef PAGE_SIZE
#define PAGE_SIZE 65536
#endif

int getpagesize(void)
{
    return PAGE_SIZE;
}

long sysconf(int name)
{
    long (*next)(int) = (long (*)(int))(uintptr_t)dlsym(RTLD_NEXT, "sysconf");
    return name == _SC_PAGESIZE ? PAGE_SIZE : next(name);
}

static size_t whole_pages(size_t size)
{
    return size + -size % PAGE_SIZE;
}

static uintptr_t aligned(const char *call, uintptr_t address)
{
    if (address % PAGE_SIZE) {
        fprintf(stderr, "%s is given %#zx, which starts no page\n", call, address);
        abort();
    }
    return address;
}

/* Reserves whole pages, at the hint if there is room. Returns -1 on failure. */
static long find_room(uintptr_t hint, size_t size)
{
    long room = syscall(SYS_mmap, hint - hint % PAGE_SIZE, size + PAGE_SIZE, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (room == -1)
        return room;
    long lead = -room & (PAGE_SIZE - 1);
    if (lead)
        syscall(SYS_munmap, room, lead);
    syscall(SYS_munmap, room + lead + (long)size, PAGE_SIZE - lead);
    return room + lead;
}

void *mmap(void *start, size_t size, int protection, int flags, int file, off_t offset)
{
    size = whole_pages(size);
    long place = flags & MAP_FIXED ? (long)aligned("mmap", (uintptr_t)start)
                                   : find_room((uintptr_t)start, size);
    if (place == -1)
        return MAP_FAILED;
    long mapped = syscall(SYS_mmap, place, size, protection, flags | MAP_FIXED, file,
                          aligned("mmap", (uintptr_t)offset));
    if (mapped == -1 && !(flags & MAP_FIXED))
        syscall(SYS_munmap, place, size);
    return (void *)mapped;
}

void *mremap(void *start, size_t size, size_t new_size, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    new_size = whole_pages(new_size);
    long place = flags & MREMAP_FIXED ? (long)aligned("mremap", va_arg(rest, uintptr_t))
                                      : find_room(0, new_size);
    va_end(rest);
    return (void *)syscall(SYS_mremap, aligned("mremap", (uintptr_t)start), whole_pages(size),
                           new_size, MREMAP_MAYMOVE | MREMAP_FIXED, place);
}

int munmap(void *start, size_t size)
{
    return (int)syscall(SYS_munmap, aligned("munmap", (uintptr_t)start), whole_pages(size));
}

int mprotect(void *start, size_t size, int protection)
{
    return (int)syscall(SYS_mprotect, aligned("mprotect", (uintptr_t)start), whole_pages(size),
                        protection);
}

int madvise(void *start, size_t size, int advice)
{
    return (int)syscall(SYS_madvise, aligned("madvise", (uintptr_t)start), whole_pages(size),
                        advice);
}
