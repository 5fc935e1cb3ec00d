/* The calls that take a path: the whole boundary of the guest's file system.
 *
 * The kernel resolves every path, with openat2 and RESOLVE_BENEATH, so that no "..", absolute path
 * or symbolic link leads out, even while another process renames things. A call that makes or
 * removes a name resolves that name's directory so, and then acts on the last component alone,
 * which those system calls never follow. */

#include "wasm/wasi/call.h"

#include "os/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { RACE_RETRIES = 64, MOST_LINKS = 40, OPENING_PATIENCE = NANOSECONDS / 100 };

/* A descriptor of the host that is closed when its variable goes out of scope. */
#define SCOPED __attribute__((cleanup(close_if_open)))

static void close_if_open(const int *host)
{
    if (*host >= 0)
        close(*host);
}

/* Like the take_ functions, this does nothing after a failure and records its own. */
static int open_beneath(wasi_call *call, const descriptor *root, const char *path, int flags)
{
    if (call->failure)
        return -1;
    /* EAGAIN says that a rename raced with "..". */
    for (uint32_t tries = 0; tries < RACE_RETRIES; tries++) {
        int host = os_open(root->host, path, flags, true);
        if (host >= 0)
            return host;
        if (errno != EAGAIN && errno != EINTR)
            break;
    }
    call->failure = errno == EXDEV ? ENOTCAPABLE : errno;
    return -1;
}

static int following(uint32_t lookup)
{
    return lookup & LOOKUP_FOLLOW ? 0 : O_NOFOLLOW;
}

/* Opens the directory that holds the path's last component, and points `name` at that, with any
 * slashes after it. Cuts `path` in two. */
static int open_parent(wasi_call *call, const descriptor *root, guest_path *path, const char **name)
{
    if (call->failure)
        return -1;
    char *text = path->text;
    size_t end = strlen(text);
    while (end > 0 && text[end - 1] == '/')
        end--;
    size_t start = end;
    while (start > 0 && text[start - 1] != '/')
        start--;

    bool is_upward = end - start == 2 && strncmp(text + start, "..", 2) == 0;
    if (is_upward || text[0] == '/') {
        *name = ".";
        return open_beneath(call, root, text, OS_NAME_ONLY | O_DIRECTORY);
    }
    *name = text + start;
    if (start > 0)
        text[start - 1] = '\0';
    return open_beneath(call, root, start > 0 ? text : ".", OS_NAME_ONLY | O_DIRECTORY);
}

/* Takes a directory and a path, and does as open_parent. */
static int take_parent(wasi_call *call, wasi_rights needed, guest_path *path, const char **name)
{
    const descriptor *root = take_descriptor(call, needed);
    take_path(call, path);
    return open_parent(call, root, path, name);
}

/* Takes a directory, lookup flags and a path, and gives a handle on what they name. */
static int take_target(wasi_call *call, wasi_rights needed)
{
    const descriptor *root = take_descriptor(call, needed);
    uint32_t lookup = take_flags(call, LOOKUP_FOLLOW);
    guest_path path;
    take_path(call, &path);
    return open_beneath(call, root, path.text, OS_NAME_ONLY | following(lookup));
}

/* If `name`, which ends `path`, is a link, puts the link's contents in its place. */
static bool expand_link(wasi_call *call, int parent, guest_path *path, const char *name)
{
    guest_path contents;
    ssize_t length = readlinkat(parent, name, contents.text, sizeof contents.text);
    if (length <= 0)
        return false;
    size_t start = (size_t)(name - path->text);
    if (contents.text[0] == '/' || start + (size_t)length >= sizeof path->text) {
        call->failure = contents.text[0] == '/' ? ENOTCAPABLE : ENAMETOOLONG;
        return true;
    }
    if (start > 0)
        path->text[start - 1] = '/'; /* where open_parent cut it */
    memcpy(path->text + start, contents.text, (size_t)length);
    path->text[start + (size_t)length] = '\0';
    return true;
}

/* As take_target, for system calls that take no handle: gives a directory and a name in it, which
 * the call must not follow. A link in the last place is followed here, where the lookup asks. */
static int take_named_target(wasi_call *call, wasi_rights needed, guest_path *path,
                             const char **name)
{
    const descriptor *root = take_descriptor(call, needed);
    uint32_t lookup = take_flags(call, LOOKUP_FOLLOW);
    take_path(call, path);
    for (uint32_t links = 0; links <= MOST_LINKS && !call->failure; links++) {
        size_t length = strlen(path->text);
        if (length > 0 && path->text[length - 1] == '/') { /* any system call would follow this */
            *name = ".";
            return open_beneath(call, root, path->text, OS_NAME_ONLY | O_DIRECTORY);
        }
        int parent = open_parent(call, root, path, name);
        if (call->failure || !(lookup & LOOKUP_FOLLOW) || !expand_link(call, parent, path, *name))
            return parent;
        close(parent);
    }
    call_fail(call, ELOOP);
    return -1;
}

/* ---- Opening ---- */

static int host_flags(uint32_t open_flags, uint32_t flags, wasi_rights rights)
{
    int access = !(rights & RIGHT_FD_WRITE) ? O_RDONLY : rights & RIGHT_FD_READ ? O_RDWR : O_WRONLY;
    return access | O_NONBLOCK | O_NOCTTY | (open_flags & OPEN_CREATE ? O_CREAT : 0) |
           (open_flags & OPEN_DIRECTORY ? O_DIRECTORY : 0) |
           (open_flags & OPEN_EXCLUSIVE ? O_EXCL : 0) | (open_flags & OPEN_TRUNCATE ? O_TRUNC : 0) |
           (flags & FD_APPEND ? O_APPEND : 0) | (flags & FD_DSYNC ? O_DSYNC : 0) |
           (flags & (FD_RSYNC | FD_SYNC) ? O_SYNC : 0);
}

static int check_opening(const descriptor *root, uint32_t open_flags, wasi_rights asked)
{
    wasi_rights needed = (open_flags & OPEN_CREATE ? RIGHT_PATH_CREATE_FILE : NO_RIGHTS) |
                         (open_flags & OPEN_TRUNCATE ? RIGHT_PATH_FILESTAT_SET_SIZE : NO_RIGHTS);
    if (open_flags & OPEN_CREATE && open_flags & OPEN_DIRECTORY)
        return EINVAL;
    /* A C library asks for no right that the folder does not pass on, so under a read-only one only
     * the right to allocate shows its wish to write. */
    bool would_write =
        asked & RIGHT_FD_WRITE || (asked & RIGHT_FD_ALLOCATE && !(open_flags & OPEN_DIRECTORY));
    if (root->is_read_only && (needed || would_write))
        return EROFS;
    return needed & ~root->rights ? ENOTCAPABLE : 0;
}

static bool is_named_pipe(wasi_call *call, const descriptor *root, const char *path)
{
    SCOPED int target = open_beneath(call, root, path, OS_NAME_ONLY);
    struct stat status;
    return fstat(target, &status) == 0 && S_ISFIFO(status.st_mode);
}

/* Opening never blocks in the kernel. So a named pipe is tried until it has a reader, and a file
 * that another process has leased until that lets go. */
static int open_patiently(wasi_call *call, const descriptor *root, const char *path, int flags)
{
    for (;;) {
        int host = open_beneath(call, root, path, flags);
        int failure = call->failure;
        if (failure != ENXIO && failure != EAGAIN)
            return host;
        call->failure = 0;
        bool can_wait = failure == EAGAIN || is_named_pipe(call, root, path);
        call->failure = can_wait ? wasi_sleep(call, OPENING_PATIENCE) : failure;
    }
}

/* Of the rights asked for, only reading and writing count: languages ask for fewer than they use.
 */
int wasi_path_open(wasi_call *call)
{
    const descriptor *root = take_descriptor(call, RIGHT_PATH_OPEN);
    uint32_t lookup = take_flags(call, LOOKUP_FOLLOW);
    guest_path path;
    take_path(call, &path);
    uint32_t open_flags = take_flags(call, OPEN_ALL);
    wasi_rights asked = take_u64(call);
    take_u64(call);
    uint32_t flags = take_flags(call, FD_ALL);
    guest_u32 *result = take_pointer(call, guest_u32);
    if (call->failure)
        return call->failure;

    asked &= root->inherited_rights;
    call->failure = check_opening(root, open_flags, asked);
    wasi_rights rights =
        asked | (root->inherited_rights & ~(wasi_rights)(RIGHT_FD_READ | RIGHT_FD_WRITE));
    int how = host_flags(open_flags, flags, rights) | following(lookup);
    int host = flags & FD_NONBLOCK ? open_beneath(call, root, path.text, how)
                                   : open_patiently(call, root, path.text, how);
    return call->failure ? call->failure
                         : wasi_adopt(call->wasi, host, root, rights, flags, result);
}

/* ---- What a path names ---- */

int wasi_path_filestat_get(wasi_call *call)
{
    SCOPED int target = take_target(call, RIGHT_PATH_FILESTAT_GET);
    uint8_t *result = take_filestat(call);
    if (call->failure)
        return call->failure;
    struct stat status;
    if (fstat(target, &status) != 0)
        return errno;
    wasi_put_filestat(call, result, wasi_filestat_of(&status));
    return 0;
}

int wasi_path_filestat_set_times(wasi_call *call)
{
    guest_path path;
    const char *name = NULL;
    SCOPED int parent = take_named_target(call, RIGHT_PATH_FILESTAT_SET_TIMES, &path, &name);
    struct timespec times[2];
    take_times(call, times);
    if (call->failure)
        return call->failure;
    return errno_if_negative(utimensat(parent, name, times, AT_SYMLINK_NOFOLLOW));
}

int wasi_path_readlink(wasi_call *call)
{
    const descriptor *root = take_descriptor(call, RIGHT_PATH_READLINK);
    guest_path path;
    take_path(call, &path);
    guest_buffer buffer = take_buffer(call);
    guest_u32 *used = take_pointer(call, guest_u32);
    SCOPED int link = open_beneath(call, root, path.text, OS_NAME_ONLY | O_NOFOLLOW);
    if (call->failure)
        return call->failure;

    /* Given a handle, the kernel says ENOENT of what is not a link. */
    ssize_t length = readlinkat(link, "", path.text, sizeof path.text);
    if (length < 0)
        return errno == ENOENT ? EINVAL : errno;
    uint32_t size = MIN((uint32_t)length, buffer.size);
    memcpy(buffer.bytes, path.text, size);
    used->value = size;
    return 0;
}

/* ---- Making and removing names ---- */

int wasi_path_create_directory(wasi_call *call)
{
    guest_path path;
    const char *name = NULL;
    SCOPED int parent = take_parent(call, RIGHT_PATH_CREATE_DIRECTORY, &path, &name);
    return call->failure ? call->failure : errno_if_negative(mkdirat(parent, name, 0777));
}

static int remove_name(wasi_call *call, wasi_rights needed, int flags)
{
    guest_path path;
    const char *name = NULL;
    SCOPED int parent = take_parent(call, needed, &path, &name);
    return call->failure ? call->failure : errno_if_negative(unlinkat(parent, name, flags));
}

int wasi_path_remove_directory(wasi_call *call)
{
    return remove_name(call, RIGHT_PATH_REMOVE_DIRECTORY, AT_REMOVEDIR);
}

int wasi_path_unlink_file(wasi_call *call)
{
    return remove_name(call, RIGHT_PATH_UNLINK_FILE, 0);
}

int wasi_path_rename(wasi_call *call)
{
    guest_path old_path, new_path;
    const char *old_name = NULL, *new_name = NULL;
    SCOPED int old_parent = take_parent(call, RIGHT_PATH_RENAME_SOURCE, &old_path, &old_name);
    SCOPED int new_parent = take_parent(call, RIGHT_PATH_RENAME_TARGET, &new_path, &new_name);
    if (call->failure)
        return call->failure;
    return errno_if_negative(renameat(old_parent, old_name, new_parent, new_name));
}

int wasi_path_link(wasi_call *call)
{
    guest_path old_path, new_path;
    const char *old_name = NULL, *new_name = NULL;
    SCOPED int old_parent = take_named_target(call, RIGHT_PATH_LINK_SOURCE, &old_path, &old_name);
    SCOPED int new_parent = take_parent(call, RIGHT_PATH_LINK_TARGET, &new_path, &new_name);
    if (call->failure)
        return call->failure;
    return errno_if_negative(linkat(old_parent, old_name, new_parent, new_name, 0));
}

int wasi_path_symlink(wasi_call *call)
{
    guest_path contents, path;
    take_path(call, &contents);
    const char *name = NULL;
    SCOPED int parent = take_parent(call, RIGHT_PATH_SYMLINK, &path, &name);
    if (call->failure)
        return call->failure;
    if (contents.text[0] == '/') /* the guest could never follow it, but the host would */
        return ENOTCAPABLE;
    return errno_if_negative(symlinkat(contents.text, parent, name));
}
