/* Tests that run inside WASI. Each is run by name, in a process of its own, by test_wasi.py, which
 * also lays out the two folders that it is given. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wasi/api.h>

enum { INPUT, OUTPUT, ERRORS, BOX, SHELF }; /* the shelf is read-only */
enum { FOLLOW = __WASI_LOOKUPFLAGS_SYMLINK_FOLLOW, CREATE = __WASI_OFLAGS_CREAT };
enum { READ = __WASI_RIGHTS_FD_READ, WRITE = __WASI_RIGHTS_FD_WRITE };
enum { MILLISECOND = 1000000 };

#define OUTSIDE_MEMORY ((void *)0xfffffff0)

void offer(const char *name, void (*body)(void));

/* A TEST needs nothing but the folders. A SCENE has a counterpart on the host. */
#define TEST(name)                                              \
    static void test_##name(void);                              \
    __attribute__((constructor)) static void offer_##name(void) \
    {                                                           \
        offer(#name, test_##name);                              \
    }                                                           \
    static void test_##name(void)
#define SCENE(name) TEST(name)

void expect(long long actual, long long expected, const char *text, const char *file, int line);
#define EQUAL(actual, expected) expect((long long)(actual), expected, #actual, __FILE__, __LINE__)
#define CHECK(condition) EQUAL(!!(condition), true)
#define WORKS(call) EQUAL(__wasi_##call, 0)
#define FAILS(call, error) EQUAL(__wasi_##call, __WASI_ERRNO_##error)

__wasi_fd_t open_at(__wasi_fd_t folder, const char *path, __wasi_oflags_t how,
                    __wasi_rights_t rights);

/* Makes a file in the box, and leaves it open at its start. */
__wasi_fd_t make_file(const char *path, const char *text);
void write_text(__wasi_fd_t file, const char *text);

/* What one fd_read gives; valid until the next call. */
const char *read_text(__wasi_fd_t file);
#define READS(file, text) EQUAL(strcmp(read_text(file), text), 0)

__wasi_filestat_t status_of(__wasi_fd_t file);
__wasi_timestamp_t time_on(__wasi_clockid_t clock);
