/* What POSIX lacks for files. A call that fails returns -1, and leaves the reason in errno. */
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

/* As a flag for opening: the descriptor only names the file, which need not be readable. */
#define OS_NAME_ONLY O_PATH

/* Like openat. With `is_confined`, no part of the path may lead out of `folder`. */
int os_open(int folder, const char *path, int flags, bool is_confined);

/* Like writev on a descriptor that does not block. EOPNOTSUPP says that this file cannot do it. */
ssize_t os_write_without_waiting(int file, const struct iovec *buffers, int count);

/* How many bytes an empty pipe takes at once. */
int os_pipe_capacity(int pipe);

/* A file without a name, in memory. */
int os_memory_file(const char *purpose);

/* An event is a descriptor that `poll` finds readable from when it is set until it is cleared.
 * Setting one is safe in a signal handler. */
int os_event_new(void);
void os_event_set(int event);
void os_event_clear(int event);

/* Fills some of the bytes with random ones that are fit for keys, and returns how many. */
ssize_t os_random(void *bytes, size_t size);

/* Like scandir on an open folder, with no filter and in no order. */
int os_list_folder(int folder, struct dirent ***entries);
