/* Where the interface of the kernel is spelled out, older headers or musl lack it. */
#include "os/files.h"

#include <stdint.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

int os_open(int folder, const char *path, int flags, bool is_confined)
{
    enum { OPENAT2 = 437, RESOLVE_NO_MAGICLINKS = 0x02, RESOLVE_BENEATH = 0x08, FOR_ALL = 0666 };

    struct {
        uint64_t flags, mode, resolve;
    } how = {.flags = (uint32_t)(flags | O_CLOEXEC),
             .mode = flags & O_CREAT ? FOR_ALL : 0,
             .resolve = is_confined ? RESOLVE_BENEATH | RESOLVE_NO_MAGICLINKS : 0};
    return (int)syscall(OPENAT2, folder, path, &how, sizeof how);
}

/* Of pipes, Linux has this for unnamed ones alone, and only since 6.4. */
ssize_t os_write_without_waiting(int file, const struct iovec *buffers, int count)
{
    enum { AT_CURRENT_OFFSET = -1, NO_WAITING = 0x08 };
    return syscall(SYS_pwritev2, file, buffers, count, (long)AT_CURRENT_OFFSET, 0L, NO_WAITING);
}

int os_memory_file(const char *purpose)
{
    return memfd_create(purpose, MFD_CLOEXEC);
}

int os_event_new(void)
{
    return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void os_event_set(int event)
{
    eventfd_write(event, 1);
}

void os_event_clear(int event)
{
    eventfd_read(event, &(eventfd_t){0});
}

ssize_t os_random(void *bytes, size_t size)
{
    return getrandom(bytes, size, 0);
}
