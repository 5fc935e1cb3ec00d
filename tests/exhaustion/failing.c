#include "failing.h"

#include "base/common.h"
#include "os/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name
WRAPPED(malloc);
WRAPPED(aligned_alloc);
WRAPPED(calloc);
WRAPPED(realloc);
WRAPPED(reallocarray);
WRAPPED(strdup);
WRAPPED(asprintf);
WRAPPED(vasprintf);
WRAPPED(free);
WRAPPED(mmap);
WRAPPED(munmap);
WRAPPED(mprotect);
WRAPPED(ftruncate);

static _Atomic int64_t requests_left = INT64_MAX;
static _Atomic uint64_t blocks;
static _Atomic uint64_t mapped;

void refuse_after(uint64_t count)
{
    requests_left = (int64_t)count;
}

bool stop_refusing(void)
{
    return atomic_exchange(&requests_left, INT64_MAX) < 0;
}

uint64_t held_blocks(void)
{
    return blocks;
}

uint64_t held_mappings(void)
{
    return mapped;
}

static bool refuses(void)
{
    if (requests_left-- != 0)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    blocks += block != NULL;
    return block;
}

void *__wrap_malloc(size_t size)
{
    return refuses() ? NULL : counted(__real_malloc(size));
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return refuses() ? NULL : counted(__real_aligned_alloc(alignment, size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return refuses() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size)
{
    return __wrap_reallocarray(block, 1, size);
}

void *__wrap_reallocarray(void *block, size_t count, size_t size)
{
    void *moved = refuses() ? NULL : __real_reallocarray(block, count, size);
    return block ? moved : counted(moved);
}

char *__wrap_strdup(const char *text)
{
    return refuses() ? NULL : counted(__real_strdup(text));
}

int __wrap_vasprintf(char **text, const char *format, va_list arguments)
{
    int length = refuses() ? -1 : __real_vasprintf(text, format, arguments);
    blocks += length >= 0;
    return length;
}

int __wrap_asprintf(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = __wrap_vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

void __wrap_free(void *block)
{
    blocks -= block != NULL;
    __real_free(block);
}

static uint64_t whole_pages(size_t size)
{
    return align_up(size, os_page_size());
}

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    void *pages =
        refuses() ? MAP_FAILED : __real_mmap(address, size, protection, flags, file, offset);
    if (pages != MAP_FAILED && !(flags & MAP_FIXED))
        mapped += whole_pages(size);
    return pages;
}

int __wrap_munmap(void *address, size_t size)
{
    mapped -= whole_pages(size);
    return __real_munmap(address, size);
}

int __wrap_mprotect(void *address, size_t size, int protection)
{
    return refuses() ? -1 : __real_mprotect(address, size, protection);
}

int __wrap_ftruncate(int file, off_t size)
{
    return refuses() ? -1 : __real_ftruncate(file, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
