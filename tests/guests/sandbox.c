/* What a guest must not reach. After each test, the host checks that nothing changed but the box.
 *
 * Beside the box lies outside/secret. The box holds the links `up` to ../outside, `relative` and
 * `absolute` to the secret, and `dangling` to ../outside/new. The shelf holds inner/book. */

#include "guest.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static __wasi_fd_t opened;
static __wasi_size_t size;
static __wasi_filestat_t status;
static uint8_t buffer[64];

static void expect_unreachable(const char *path)
{
    FAILS(path_open(BOX, FOLLOW, path, 0, READ, 0, 0, &opened), NOTCAPABLE);
    FAILS(path_open(BOX, FOLLOW, path, CREATE, WRITE, 0, 0, &opened), NOTCAPABLE);
    FAILS(path_filestat_get(BOX, FOLLOW, path, &status), NOTCAPABLE);
    FAILS(path_filestat_set_times(BOX, FOLLOW, path, 0, 0, __WASI_FSTFLAGS_MTIM), NOTCAPABLE);
    FAILS(path_link(BOX, FOLLOW, path, BOX, "copy"), NOTCAPABLE);
}

TEST(no_path_leads_out)
{
    static const char *const paths[] = {
        "..",
        "../",
        "../outside/secret",
        "a/../../outside/secret",
        "../box/file",
        "up/secret",
        "up/new",
        "up/..",
        "/",
        "/box/file",
        "a/../..",
    };
    make_file("file", "");
    WORKS(path_create_directory(BOX, "a"));
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        const char *path = paths[i];
        expect_unreachable(path);
        FAILS(path_readlink(BOX, path, buffer, sizeof buffer, &size), NOTCAPABLE);
        FAILS(path_create_directory(BOX, path), NOTCAPABLE);
        FAILS(path_remove_directory(BOX, path), NOTCAPABLE);
        FAILS(path_unlink_file(BOX, path), NOTCAPABLE);
        FAILS(path_rename(BOX, path, BOX, "moved"), NOTCAPABLE);
        FAILS(path_rename(BOX, "file", BOX, path), NOTCAPABLE);
        FAILS(path_link(BOX, 0, "file", BOX, path), NOTCAPABLE);
        FAILS(path_symlink("file", BOX, path), NOTCAPABLE);
    }
}

TEST(no_link_leads_out)
{
    WORKS(path_symlink("../outside/secret", BOX, "own"));
    FAILS(path_symlink("/", BOX, "root"), NOTCAPABLE);
    static const char *const links[] = {"up", "relative", "absolute", "dangling", "own"};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++)
        expect_unreachable(links[i]);

    /* A slash at the end makes the kernel follow a link, whatever the flags say. */
    FAILS(path_filestat_get(BOX, 0, "up/", &status), NOTCAPABLE);
    FAILS(path_filestat_set_times(BOX, 0, "up/", 0, 0, __WASI_FSTFLAGS_MTIM), NOTCAPABLE);
    FAILS(path_remove_directory(BOX, "up/"), NOTDIR);
    FAILS(path_rename(BOX, "up/", BOX, "moved"), NOTDIR);
    FAILS(path_create_directory(BOX, "dangling/"), EXIST);
    WORKS(path_unlink_file(BOX, "relative"));
}

TEST(an_opened_folder_is_a_root_too)
{
    make_file("file", "");
    WORKS(path_create_directory(BOX, "a"));
    __wasi_fd_t folder = open_at(BOX, "a", __WASI_OFLAGS_DIRECTORY, 0);
    FAILS(path_open(folder, 0, "../file", 0, READ, 0, 0, &opened), NOTCAPABLE);
}

static void expect_read_only(__wasi_fd_t folder, const char *book)
{
    __wasi_fd_t file = open_at(folder, book, 0, READ);
    READS(file, "words");
    FAILS(fd_write(file, &(__wasi_ciovec_t){buffer, 1}, 1, &size), BADF);
    FAILS(fd_filestat_set_size(file, 0), ROFS);
    FAILS(fd_filestat_set_times(file, 0, 0, __WASI_FSTFLAGS_MTIM), ROFS);
    FAILS(fd_allocate(file, 0, 99), ROFS);
    FAILS(path_open(folder, 0, book, 0, WRITE, 0, 0, &opened), ROFS);
    FAILS(path_open(folder, 0, book, __WASI_OFLAGS_TRUNC, READ, 0, 0, &opened), ROFS);
    FAILS(path_open(folder, 0, "new", CREATE, READ, 0, 0, &opened), ROFS);
    FAILS(path_filestat_set_times(folder, 0, book, 0, 0, __WASI_FSTFLAGS_MTIM), ROFS);
    FAILS(path_create_directory(folder, "new"), ROFS);
    FAILS(path_remove_directory(folder, "inner"), ROFS);
    FAILS(path_unlink_file(folder, book), ROFS);
    FAILS(path_symlink(book, folder, "new"), ROFS);
    FAILS(path_rename(folder, book, BOX, "moved"), ROFS);
    FAILS(path_rename(BOX, "up", folder, "new"), ROFS);
    FAILS(path_link(folder, 0, book, BOX, "copy"), ROFS);
    FAILS(path_link(BOX, 0, "up", folder, "new"), ROFS);
}

TEST(a_read_only_folder_stays_as_it_is)
{
    expect_read_only(SHELF, "inner/book");
    expect_read_only(open_at(SHELF, "inner", __WASI_OFLAGS_DIRECTORY, 0), "book");
}

TEST(the_c_library_knows_a_read_only_folder)
{
    EQUAL(access("/shelf/inner/book", R_OK), 0);
    EQUAL(access("/shelf/inner/book", W_OK), -1);
    EQUAL(access("/box", W_OK), 0);
    EQUAL(open("/shelf/inner/book", O_WRONLY), -1);
    EQUAL(errno, EROFS);
    READS(open("/shelf/inner/book", O_RDONLY), "words");
}

TEST(pointers_stay_inside_memory)
{
    __wasi_fd_t file = make_file("file", "abc");
    uint8_t *last = (uint8_t *)(__builtin_wasm_memory_size(0) * 65536 - 1);
    FAILS(fd_read(file, &(__wasi_iovec_t){last, 2}, 1, &size), FAULT);
    FAILS(fd_read(file, &(__wasi_iovec_t){buffer, UINT32_MAX}, 1, &size), FAULT);
    FAILS(fd_read(file, &(__wasi_iovec_t){buffer, 1}, 1, OUTSIDE_MEMORY), FAULT);
    FAILS(fd_read(file, (__wasi_iovec_t *)buffer, 1 << 29, &size), FAULT);
    FAILS(fd_write(file, OUTSIDE_MEMORY, 1, &size), FAULT);
    FAILS(fd_filestat_get(file, OUTSIDE_MEMORY), FAULT);
    FAILS(fd_readdir(BOX, last, 2, 0, &size), FAULT);
    FAILS(args_get(OUTSIDE_MEMORY, buffer), FAULT);
    FAILS(random_get(last, 2), FAULT);
    FAILS(poll_oneoff(OUTSIDE_MEMORY, OUTSIDE_MEMORY, 1, &size), FAULT);
    FAILS(path_open(BOX, 0, "new", CREATE, WRITE, 0, 0, OUTSIDE_MEMORY), FAULT);

    /* None of those had any effect. */
    READS(file, "abc");
    FAILS(path_filestat_get(BOX, 0, "new", &status), NOENT);
}

__attribute__((import_module("wasi_snapshot_preview1"), import_name("path_unlink_file"))) int32_t
unlink_counted(int32_t folder, const char *path, size_t length);

TEST(odd_paths)
{
    make_file("file", "");
    EQUAL(unlink_counted(BOX, "file\0x", 6), __WASI_ERRNO_INVAL);
    static char path[5000];
    memset(path, 'a', sizeof path);
    EQUAL(unlink_counted(BOX, path, sizeof path), __WASI_ERRNO_NAMETOOLONG);
}
