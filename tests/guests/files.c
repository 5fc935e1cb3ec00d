/* The calls on descriptors and paths. */

#include "guest.h"

#include <dirent.h>

static __wasi_fd_t opened;
static __wasi_size_t size;
static __wasi_filesize_t position;
static __wasi_filestat_t status;
static __wasi_fdstat_t state;
static uint8_t buffer[256];
static const __wasi_iovec_t into = {buffer, sizeof buffer};
static const __wasi_ciovec_t from = {(const uint8_t *)"XY", 2};

TEST(scattered_reads_and_gathered_writes)
{
    __wasi_fd_t file = make_file("file", "");
    WORKS(fd_write(file, (__wasi_ciovec_t[]){from, {NULL, 0}, from}, 3, &size));
    EQUAL(size, 4);
    WORKS(fd_seek(file, 0, __WASI_WHENCE_SET, &position));
    WORKS(fd_read(file, (__wasi_iovec_t[]){{buffer, 1}, {NULL, 0}, {buffer + 2, 9}}, 3, &size));
    EQUAL(size, 4);
    EQUAL(memcmp(buffer, "X\0YXY", 5), 0);
    READS(file, "");
}

TEST(positioned_transfers_leave_the_offset)
{
    __wasi_fd_t file = make_file("file", "abcdef");
    WORKS(fd_pwrite(file, &from, 1, 2, &size));
    WORKS(fd_pread(file, &into, 1, 3, &size));
    EQUAL(size, 3);
    EQUAL(memcmp(buffer, "Yef", 3), 0);
    READS(file, "abXYef");
    FAILS(fd_pread(file, &into, 1, -1, &size), INVAL);
}

TEST(seeking)
{
    __wasi_fd_t file = make_file("file", "abcdef");
    WORKS(fd_seek(file, -2, __WASI_WHENCE_END, &position));
    EQUAL(position, 4);
    WORKS(fd_seek(file, -1, __WASI_WHENCE_CUR, &position));
    READS(file, "def");
    WORKS(fd_seek(file, 1LL << 33, __WASI_WHENCE_SET, &position));
    position = 0;
    WORKS(fd_tell(file, &position));
    EQUAL(position, 1LL << 33);
    FAILS(fd_seek(file, -1, __WASI_WHENCE_SET, &position), INVAL);
    FAILS(fd_seek(file, 0, 3, &position), INVAL);
    FAILS(fd_seek(OUTPUT, 0, __WASI_WHENCE_CUR, &position), SPIPE);
    FAILS(fd_seek(BOX, 0, __WASI_WHENCE_CUR, &position), BADF);
}

TEST(sizes)
{
    __wasi_fd_t file = make_file("file", "abcdef");
    WORKS(fd_filestat_set_size(file, 2));
    READS(file, "ab");
    WORKS(fd_allocate(file, 10, 90));
    EQUAL(status_of(file).size, 100);
    WORKS(fd_allocate(file, 0, 10));
    EQUAL(status_of(file).size, 100);
    EQUAL(status_of(open_at(BOX, "file", __WASI_OFLAGS_TRUNC, WRITE)).size, 0);
}

TEST(advice_and_synchronization)
{
    __wasi_fd_t file = make_file("file", "abc");
    WORKS(fd_advise(file, 0, 3, __WASI_ADVICE_NOREUSE));
    FAILS(fd_advise(file, 0, 3, 6), INVAL);
    WORKS(fd_sync(file));
    WORKS(fd_datasync(file));
    WORKS(fd_sync(BOX));
    FAILS(fd_sync(99), BADF);
    FAILS(fd_datasync(99), BADF);
}

TEST(times)
{
    enum { BOTH = __WASI_FSTFLAGS_ATIM | __WASI_FSTFLAGS_MTIM };
    __wasi_fd_t file = make_file("file", "");
    WORKS(fd_filestat_set_times(file, 1000000001, 2000000002, BOTH));
    WORKS(path_filestat_set_times(BOX, 0, "file", 0, 3000000003, __WASI_FSTFLAGS_MTIM));
    EQUAL(status_of(file).atim, 1000000001);
    EQUAL(status_of(file).mtim, 3000000003);
    FAILS(fd_filestat_set_times(file, 0, 0, BOTH | __WASI_FSTFLAGS_MTIM_NOW), INVAL);

    WORKS(path_symlink("file", BOX, "link"));
    WORKS(path_filestat_set_times(BOX, 0, "link", 5, 5, BOTH));
    EQUAL(status_of(file).mtim, 3000000003);
    WORKS(path_filestat_set_times(BOX, FOLLOW, "link", 0, 0, __WASI_FSTFLAGS_MTIM_NOW));
    CHECK(status_of(file).mtim > time_on(__WASI_CLOCKID_REALTIME) - 60000LL * MILLISECOND);
}

TEST(appending)
{
    __wasi_fd_t file = make_file("file", "abc");
    WORKS(fd_fdstat_set_flags(file, __WASI_FDFLAGS_APPEND));
    WORKS(fd_fdstat_get(file, &state));
    EQUAL(state.fs_flags, __WASI_FDFLAGS_APPEND);
    EQUAL(state.fs_filetype, __WASI_FILETYPE_REGULAR_FILE);
    write_text(file, "d");
    WORKS(fd_fdstat_set_flags(file, 0));
    WORKS(fd_pwrite(file, &from, 1, 0, &size));
    WORKS(path_open(BOX, 0, "file", 0, WRITE, 0, __WASI_FDFLAGS_APPEND, &opened));
    write_text(opened, "e");
    READS(open_at(BOX, "file", 0, READ), "XYcde");
}

TEST(appending_leaves_a_file_synchronized)
{
    make_file("file", "abc");
    WORKS(path_open(BOX, 0, "file", 0, WRITE, 0, __WASI_FDFLAGS_SYNC, &opened));
    WORKS(fd_fdstat_set_flags(opened, __WASI_FDFLAGS_APPEND));
    WORKS(fd_fdstat_get(opened, &state));
    EQUAL(state.fs_flags, __WASI_FDFLAGS_APPEND | __WASI_FDFLAGS_SYNC);
    write_text(opened, "d");
    READS(open_at(BOX, "file", 0, READ), "abcd");
}

TEST(times_and_hard_links_follow_a_chain_of_links)
{
    enum { MODIFIED = __WASI_FSTFLAGS_MTIM };
    __wasi_fd_t file = make_file("file", "");
    WORKS(path_create_directory(BOX, "a"));
    WORKS(path_symlink("../file", BOX, "a/second"));
    WORKS(path_symlink("second", BOX, "a/first"));
    WORKS(path_filestat_set_times(BOX, FOLLOW, "a/first", 0, 7, MODIFIED));
    WORKS(path_link(BOX, FOLLOW, "a/first", BOX, "hard"));
    EQUAL(status_of(file).mtim, 7);
    EQUAL(status_of(file).nlink, 2);

    WORKS(path_symlink("a/", BOX, "folder"));
    WORKS(path_filestat_set_times(BOX, FOLLOW, "folder", 0, 9, MODIFIED));
    WORKS(path_filestat_get(BOX, 0, "a", &status));
    EQUAL(status.mtim, 9);
    WORKS(path_symlink("circle", BOX, "circle"));
    FAILS(path_filestat_set_times(BOX, FOLLOW, "circle", 0, 0, MODIFIED), LOOP);
    FAILS(path_filestat_set_times(BOX, 0, "file/", 0, 0, MODIFIED), NOTDIR);
    FAILS(path_filestat_set_times(BOX, 0, "", 0, 0, MODIFIED), NOENT);
}

SCENE(reads_a_leased_file)
{
    READS(open_at(BOX, "leased", 0, READ), "free");
}

SCENE(finds_a_named_pipe_at_its_end)
{
    WORKS(path_open(BOX, 0, "queue", 0, READ, 0, __WASI_FDFLAGS_NONBLOCK, &opened));
    READS(opened, "");
    __wasi_fd_t writer = open_at(BOX, "queue", 0, WRITE);
    uint8_t byte;
    FAILS(fd_read(opened, &(__wasi_iovec_t){&byte, 1}, 1, &size), AGAIN);
    write_text(writer, "news");
    READS(opened, "news");
}

TEST(rights_only_shrink)
{
    __wasi_fd_t file = make_file("file", "abc");
    WORKS(fd_fdstat_set_rights(file, READ, 0));
    READS(file, "abc");
    FAILS(fd_write(file, &from, 1, &size), BADF);
    FAILS(fd_filestat_set_size(file, 0), NOTCAPABLE);
    FAILS(fd_fdstat_set_rights(file, READ | WRITE, 0), NOTCAPABLE);

    WORKS(fd_fdstat_set_rights(BOX, __WASI_RIGHTS_PATH_OPEN, READ));
    FAILS(path_open(BOX, 0, "new", CREATE, READ, 0, 0, &opened), NOTCAPABLE);
    FAILS(fd_write(open_at(BOX, "file", 0, READ | WRITE), &from, 1, &size), BADF);
}

TEST(closing_and_renumbering)
{
    __wasi_fd_t first = make_file("first", "1"), second = make_file("second", "2");
    WORKS(fd_renumber(first, second));
    READS(second, "1");
    FAILS(fd_close(first), BADF);
    FAILS(fd_renumber(second, first), BADF);
    EQUAL(open_at(BOX, "second", 0, READ), first);
    WORKS(fd_close(second));
    FAILS(fd_read(second, &into, 1, &size), BADF);
    for (int i = 0; i < 5000; i++)
        WORKS(fd_close(open_at(BOX, "first", 0, READ)));
}

TEST(preopened_folders)
{
    __wasi_prestat_t folder;
    WORKS(fd_prestat_get(SHELF, &folder));
    EQUAL(folder.u.dir.pr_name_len, 6);
    WORKS(fd_prestat_dir_name(SHELF, buffer, 6));
    EQUAL(strcmp((char *)buffer, "/shelf"), 0);
    FAILS(fd_prestat_dir_name(SHELF, buffer, 5), NAMETOOLONG);
    FAILS(fd_prestat_get(SHELF + 1, &folder), BADF);
    FAILS(fd_prestat_get(INPUT, &folder), BADF);
}

TEST(opening)
{
    __wasi_fd_t file = make_file("file", "");
    FAILS(path_open(BOX, 0, "none", 0, READ, 0, 0, &opened), NOENT);
    FAILS(path_open(BOX, 0, "", 0, READ, 0, 0, &opened), NOENT);
    FAILS(path_open(BOX, 0, "file", CREATE | __WASI_OFLAGS_EXCL, READ, 0, 0, &opened), EXIST);
    FAILS(path_open(BOX, 0, "file", __WASI_OFLAGS_DIRECTORY, READ, 0, 0, &opened), NOTDIR);
    FAILS(path_open(BOX, 0, "file/", 0, READ, 0, 0, &opened), NOTDIR);
    FAILS(path_open(file, 0, "x", 0, READ, 0, 0, &opened), NOTDIR);
    FAILS(path_open(BOX, 0, ".", 0, WRITE, 0, 0, &opened), ISDIR);
    FAILS(fd_read(open_at(BOX, ".", 0, READ), &into, 1, &size), ISDIR);
    FAILS(fd_read(open_at(BOX, "file", 0, WRITE), &into, 1, &size), BADF);
}

TEST(folders)
{
    WORKS(path_create_directory(BOX, "a/"));
    FAILS(path_create_directory(BOX, "a"), EXIST);
    FAILS(path_create_directory(BOX, "b/c"), NOENT);
    make_file("a/file", "");
    FAILS(path_remove_directory(BOX, "a"), NOTEMPTY);
    FAILS(path_remove_directory(BOX, "a/file"), NOTDIR);
    FAILS(path_unlink_file(BOX, "a"), ISDIR);
    FAILS(path_unlink_file(BOX, "a/file/"), NOTDIR);
    WORKS(path_unlink_file(BOX, "a/../a//file"));
    WORKS(path_remove_directory(BOX, "a"));
    FAILS(path_filestat_get(BOX, 0, "a", &status), NOENT);
}

TEST(renaming)
{
    make_file("old", "text");
    WORKS(path_create_directory(BOX, "a"));
    WORKS(path_rename(BOX, "old", open_at(BOX, "a", __WASI_OFLAGS_DIRECTORY, 0), "new"));
    WORKS(path_rename(BOX, "a/", BOX, "b"));
    READS(open_at(BOX, "b/new", 0, READ), "text");
    FAILS(path_rename(BOX, "old", BOX, "other"), NOENT);
    FAILS(path_rename(BOX, "b/new", BOX, "b"), NOTEMPTY);
}

TEST(links)
{
    __wasi_fd_t file = make_file("file", "text");
    WORKS(path_symlink("file", BOX, "soft"));
    WORKS(path_readlink(BOX, "soft", buffer, 3, &size));
    EQUAL(strcmp((char *)buffer, "fil"), 0);
    FAILS(path_readlink(BOX, "file", buffer, 3, &size), INVAL);
    FAILS(path_open(BOX, 0, "soft", 0, READ, 0, 0, &opened), LOOP);
    WORKS(path_filestat_get(BOX, 0, "soft", &status));
    EQUAL(status.filetype, __WASI_FILETYPE_SYMBOLIC_LINK);

    WORKS(path_link(BOX, 0, "file", BOX, "hard"));
    WORKS(path_link(BOX, FOLLOW, "soft", BOX, "harder"));
    FAILS(path_link(BOX, 0, "file", BOX, "hard"), EXIST);
    WORKS(path_filestat_get(BOX, FOLLOW, "soft", &status));
    EQUAL(status.nlink, 3);
    EQUAL(status.ino, status_of(file).ino);

    WORKS(path_symlink("circle", BOX, "circle"));
    FAILS(path_filestat_get(BOX, FOLLOW, "circle", &status), LOOP);
}

TEST(a_listing_misses_nothing_while_files_are_removed)
{
    enum { FILES = 300 };
    WORKS(path_create_directory(BOX, "a"));
    for (int i = 0; i < FILES; i++) {
        char path[32];
        snprintf(path, sizeof path, "a/file-%d", i);
        WORKS(fd_close(make_file(path, "")));
    }

    __wasi_fd_t folder = open_at(BOX, "a", __WASI_OFLAGS_DIRECTORY, 0);
    __wasi_dirent_t entry = {0};
    int removed = 0, dots = 0;
    for (;;) {
        WORKS(fd_readdir(folder, buffer, 40, entry.d_next, &size));
        if (size == 0)
            break;
        memcpy(&entry, buffer, sizeof entry);
        char *name = (char *)buffer + sizeof entry;
        name[entry.d_namlen] = '\0';
        dots += entry.d_type == __WASI_FILETYPE_DIRECTORY;
        if (entry.d_type == __WASI_FILETYPE_REGULAR_FILE)
            removed += __wasi_path_unlink_file(folder, name) == 0;
    }
    EQUAL(removed, FILES);
    EQUAL(dots, 2);
    WORKS(fd_readdir(folder, buffer, 5, 0, &size));
    EQUAL(size, 5);
}

TEST(the_c_library_lists_a_long_folder_whole)
{
    enum { FILES = 1000 };
    static int seen[FILES];
    for (int i = 0; i < FILES; i++) {
        char path[32];
        snprintf(path, sizeof path, "%d-entry", i);
        WORKS(fd_close(make_file(path, "")));
    }
    DIR *folder = opendir("/box");
    CHECK(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strstr(entry->d_name, "-entry"))
            seen[strtol(entry->d_name, NULL, 10)]++;
    }
    for (int i = 0; i < FILES; i++)
        EQUAL(seen[i], 1);
}
