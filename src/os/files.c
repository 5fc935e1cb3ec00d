/* Where the interface of the kernel is spelled out, older headers or musl lack it. */
#include "os/files.h"

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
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
    ssize_t written =
        syscall(SYS_pwritev2, file, buffers, count, (long)AT_CURRENT_OFFSET, 0L, NO_WAITING);
    if (written < 0 && errno == ENOSYS) /* as under QEMU */
        errno = EOPNOTSUPP;
    return written;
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

static bool add_entry(struct dirent ***entries, size_t count, const struct dirent *entry)
{
    bool is_full = (count & (count - 1)) == 0;
    struct dirent **grown =
        is_full ? reallocarray(*entries, 2 * count + 1, sizeof(struct dirent *)) : *entries;
    if (!grown)
        return false;
    *entries = grown;
    size_t size = offsetof(struct dirent, d_name) + strlen(entry->d_name) + 1;
    grown[count] = malloc(size);
    return grown[count] && memcpy(grown[count], entry, size);
}

int os_list_folder(int folder, struct dirent ***entries)
{
    int own = openat(folder, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (own < 0)
        return -1;
    DIR *stream = fdopendir(own);
    size_t count = 0;
    *entries = NULL;
    while (stream) {
        errno = 0;
        const struct dirent *entry = readdir(stream);
        if (!entry || !add_entry(entries, count, entry))
            break;
        count++;
    }

    int failure = errno;
    if (stream)
        closedir(stream);
    else
        close(own);
    if (!failure)
        return (int)count;
    while (count > 0)
        free((*entries)[--count]);
    free(*entries);
    errno = failure;
    return -1;
}

int os_pipe_capacity(int pipe)
{
    return fcntl(pipe, F_GETPIPE_SZ);
}
