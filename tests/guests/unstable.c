/* The calls in which wasi_unstable differs, with its records spelled out as 64-bit words. */

#include "guest.h"

#define UNSTABLE(name) __attribute__((import_module("wasi_unstable"), import_name(name))) int32_t

UNSTABLE("fd_seek") old_seek(__wasi_fd_t file, int64_t offset, int32_t origin, uint64_t *position);
UNSTABLE("fd_filestat_get") old_status(__wasi_fd_t file, uint64_t *status);
UNSTABLE("poll_oneoff")
old_poll(const uint64_t *wishes, __wasi_event_t *events, size_t count, size_t *event_count);

TEST(unstable_seeking)
{
    enum { CURRENT, END, START };
    __wasi_fd_t file = make_file("file", "abcdef");
    uint64_t position;
    EQUAL(old_seek(file, -1, END, &position), 0);
    EQUAL(old_seek(file, -1, CURRENT, &position), 0);
    EQUAL(position, 4);
    EQUAL(old_seek(file, 3, START, &position), 0);
    READS(file, "def");
}

TEST(unstable_status)
{
    uint64_t status[8] = {[7] = 77};
    __wasi_fd_t file = make_file("file", "abc");
    EQUAL(old_status(file, status), 0);
    EQUAL(status[2], 1LL << 32 | __WASI_FILETYPE_REGULAR_FILE);
    EQUAL(status[3], 3);
    EQUAL(status[5], status_of(file).mtim);
    EQUAL(status[7], 77);
}

TEST(unstable_polling)
{
    const uint64_t wishes[][7] = {
        {1, __WASI_EVENTTYPE_CLOCK, 99, __WASI_CLOCKID_MONOTONIC, UINT64_MAX},
        {2, __WASI_EVENTTYPE_CLOCK, 99, __WASI_CLOCKID_MONOTONIC, 0},
        {3, __WASI_EVENTTYPE_FD_WRITE, OUTPUT},
    };
    __wasi_event_t events[3];
    size_t count;
    EQUAL(old_poll(wishes[0], events, 3, &count), 0);
    EQUAL(count, 2);
    for (size_t i = 0; i < count; i++) {
        EQUAL(events[i].userdata, i + 2);
        EQUAL(events[i].error, 0);
    }
}
