/* The guest's table of descriptors, their rights, and the calls about a descriptor itself. */

#include "wasm/wasi/call.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    SEEKING_RIGHTS = RIGHT_FD_SEEK | RIGHT_FD_TELL,
    SOCKET_RIGHTS = RIGHT_SOCK_SHUTDOWN | RIGHT_SOCK_ACCEPT,
    CONTENT_RIGHTS = RIGHT_FD_READ | RIGHT_FD_WRITE | SEEKING_RIGHTS | RIGHT_FD_ALLOCATE |
                     RIGHT_FD_FILESTAT_SET_SIZE | RIGHT_POLL_FD_READWRITE,
    RESHAPING_RIGHTS = RIGHT_PATH_CREATE_DIRECTORY | RIGHT_PATH_CREATE_FILE |
                       RIGHT_PATH_LINK_SOURCE | RIGHT_PATH_LINK_TARGET | RIGHT_PATH_RENAME_SOURCE |
                       RIGHT_PATH_RENAME_TARGET | RIGHT_PATH_FILESTAT_SET_SIZE |
                       RIGHT_PATH_FILESTAT_SET_TIMES | RIGHT_PATH_SYMLINK |
                       RIGHT_PATH_REMOVE_DIRECTORY | RIGHT_PATH_UNLINK_FILE,
    DIRECTORY_RIGHTS = RESHAPING_RIGHTS | RIGHT_PATH_OPEN | RIGHT_FD_READDIR | RIGHT_PATH_READLINK |
                       RIGHT_PATH_FILESTAT_GET,

    /* Being a link's source is among these: the file could be written under its new name. */
    CHANGING_RIGHTS = RESHAPING_RIGHTS | RIGHT_FD_ALLOCATE | RIGHT_FD_FILESTAT_SET_SIZE |
                      RIGHT_FD_FILESTAT_SET_TIMES,
};

wasi_filetype wasi_filetype_of(mode_t mode)
{
    static const wasi_filetype types[IFTODT(S_IFMT) + 1] = {
        [DT_BLK] = FILETYPE_BLOCK_DEVICE,   [DT_CHR] = FILETYPE_CHARACTER_DEVICE,
        [DT_DIR] = FILETYPE_DIRECTORY,      [DT_REG] = FILETYPE_REGULAR_FILE,
        [DT_SOCK] = FILETYPE_SOCKET_STREAM, [DT_LNK] = FILETYPE_SYMBOLIC_LINK,
    };
    return types[IFTODT(mode)];
}

static bool keeps_message_bounds(int socket)
{
    int type = SOCK_STREAM;
    getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    return type != SOCK_STREAM;
}

int wasi_describe(int host, descriptor *file)
{
    *file = (descriptor){.is_open = true, .rights = ALL_RIGHTS, .host = host};
    struct stat status;
    if (fstat(host, &status) != 0)
        return errno;
    file->type = wasi_filetype_of(status.st_mode);
    if (file->type == FILETYPE_SOCKET_STREAM && keeps_message_bounds(host))
        file->type = FILETYPE_SOCKET_DGRAM;
    if (file->type == FILETYPE_DIRECTORY)
        file->inherited_rights = ALL_RIGHTS;
    file->is_pipe = S_ISFIFO(status.st_mode);
    file->is_seekable = !descriptor_can_block(file) || lseek(host, 0, SEEK_CUR) >= 0;
    file->flags = fcntl(host, F_GETFL) & O_APPEND ? FD_APPEND : 0;
    return 0;
}

void wasi_forget_entries(descriptor *directory)
{
    for (uint32_t i = 0; i < directory->entry_count; i++)
        free(directory->entries[i]);
    free(directory->entries);
    directory->entries = NULL;
    directory->entry_count = 0;
}

void wasi_release_descriptor(descriptor *file)
{
    if (file->is_open && !file->is_borrowed && !file->stream)
        close(file->host);
    wasi_forget_entries(file);
    free(file->guest_path);
    *file = (descriptor){0};
}

int wasi_add_descriptor(weft_wasi *wasi, descriptor *file, uint32_t *number)
{
    uint32_t slot = wasi->first_free;
    while (slot < wasi->descriptor_count && wasi->descriptors[slot].is_open)
        slot++;
    if (slot == MOST_DESCRIPTORS ||
        !RESERVE(wasi->descriptors, wasi->descriptor_capacity, slot + 1)) {
        wasi_release_descriptor(file);
        return slot == MOST_DESCRIPTORS ? EMFILE : ENOMEM;
    }
    file->serial = ++wasi->last_serial;
    wasi->descriptors[slot] = *file;
    wasi->descriptor_count = MAX(wasi->descriptor_count, slot + 1);
    wasi->first_free = slot + 1;
    *number = slot;
    return 0;
}

int wasi_adopt(weft_wasi *wasi, int host, const descriptor *origin, wasi_rights rights,
               uint32_t flags, guest_u32 *result)
{
    descriptor file;
    int failure = wasi_describe(host, &file);
    if (failure) {
        wasi_release_descriptor(&file);
        return failure;
    }
    file.is_read_only = origin->is_read_only;
    file.flags = (uint16_t)flags;
    file.may_read_at_once = flags & FD_NONBLOCK;
    file.rights = rights;
    file.inherited_rights &= origin->inherited_rights;
    uint32_t number = 0;
    failure = wasi_add_descriptor(wasi, &file, &number);
    if (!failure)
        result->value = number;
    return failure;
}

static void vacate(weft_wasi *wasi, descriptor *file)
{
    *file = (descriptor){0};
    wasi->first_free = MIN(wasi->first_free, (uint32_t)(file - wasi->descriptors));
}

/* The error that POSIX would give comes before WASI's own. */
int wasi_find_descriptor(weft_wasi *wasi, uint32_t number, wasi_rights needed, descriptor **found)
{
    if (number >= wasi->descriptor_count || !wasi->descriptors[number].is_open)
        return EBADF;
    descriptor *file = *found = &wasi->descriptors[number];
    bool is_directory = file->type == FILETYPE_DIRECTORY;
    if (needed & DIRECTORY_RIGHTS && !is_directory)
        return ENOTDIR;
    if (needed & CONTENT_RIGHTS && is_directory)
        return needed & RIGHT_FD_READ ? EISDIR : EBADF;
    if (needed & SOCKET_RIGHTS && !descriptor_is_socket(file))
        return ENOTSOCK;
    if (needed & SEEKING_RIGHTS && !file->is_seekable)
        return ESPIPE;
    if (needed & CHANGING_RIGHTS && file->is_read_only)
        return EROFS;
    if (needed & ~file->rights & (RIGHT_FD_READ | RIGHT_FD_WRITE))
        return EBADF;
    return needed & ~file->rights ? ENOTCAPABLE : 0;
}

/* A C library takes a character device that cannot seek for a terminal. */
static wasi_rights usable_rights(const descriptor *file)
{
    wasi_rights useless = file->type == FILETYPE_DIRECTORY ? CONTENT_RIGHTS : DIRECTORY_RIGHTS;
    useless |= file->is_seekable ? NO_RIGHTS : SEEKING_RIGHTS;
    useless |= descriptor_is_socket(file) ? NO_RIGHTS : SOCKET_RIGHTS;
    return file->rights & ~useless;
}

/* A C library answers access(W_OK) from these. */
static wasi_rights usable_inheritance(const descriptor *folder)
{
    return folder->inherited_rights & ~(wasi_rights)(folder->is_read_only ? RIGHT_FD_WRITE : 0);
}

int wasi_fd_fdstat_get(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, NO_RIGHTS);
    wasi_fdstat *result = take_pointer(call, wasi_fdstat);
    if (call->failure)
        return call->failure;
    *result = (wasi_fdstat){.type = (uint8_t)file->type,
                            .flags = file->flags,
                            .rights = usable_rights(file),
                            .inherited_rights = usable_inheritance(file)};
    return 0;
}

int wasi_fd_fdstat_set_flags(wasi_call *call)
{
    descriptor *file = take_descriptor(call, RIGHT_FD_FDSTAT_SET_FLAGS);
    uint32_t flags = take_flags(call, FD_ALL);
    if (call->failure)
        return call->failure;

    /* As with F_SETFL, an open file stays synchronized as it was. */
    uint32_t changed = (flags ^ file->flags) & (FD_APPEND | FD_NONBLOCK);
    if (changed & FD_APPEND && file->type == FILETYPE_REGULAR_FILE) {
        if (file->is_borrowed)
            return ENOTSUP;
        if (fcntl(file->host, F_SETFL, fcntl(file->host, F_GETFL) ^ O_APPEND) != 0)
            return errno;
    }
    file->flags ^= (uint16_t)changed;
    return 0;
}

int wasi_fd_fdstat_set_rights(wasi_call *call)
{
    descriptor *file = take_descriptor(call, NO_RIGHTS);
    wasi_rights rights = take_u64(call);
    wasi_rights inherited = take_u64(call);
    if (call->failure)
        return call->failure;
    if (rights & ~file->rights || inherited & ~file->inherited_rights)
        return ENOTCAPABLE;
    file->rights = rights;
    file->inherited_rights = inherited;
    return 0;
}

int wasi_fd_close(wasi_call *call)
{
    descriptor *file = take_descriptor(call, NO_RIGHTS);
    if (call->failure)
        return call->failure;
    wasi_release_descriptor(file);
    vacate(call->wasi, file);
    return 0;
}

int wasi_fd_renumber(wasi_call *call)
{
    descriptor *from = take_descriptor(call, NO_RIGHTS);
    descriptor *to = take_descriptor(call, NO_RIGHTS);
    if (call->failure || from == to)
        return call->failure;
    wasi_release_descriptor(to);
    *to = *from;
    vacate(call->wasi, from);
    return 0;
}

static const char *take_preopened_name(wasi_call *call)
{
    const descriptor *directory = take_descriptor(call, NO_RIGHTS);
    if (call->failure || !directory->guest_path)
        call_fail(call, EBADF);
    return call->failure ? NULL : directory->guest_path;
}

int wasi_fd_prestat_get(wasi_call *call)
{
    const char *name = take_preopened_name(call);
    wasi_prestat *result = take_pointer(call, wasi_prestat);
    if (call->failure)
        return call->failure;
    *result = (wasi_prestat){PRESTAT_DIRECTORY, (uint32_t)strlen(name)};
    return 0;
}

int wasi_fd_prestat_dir_name(wasi_call *call)
{
    const char *name = take_preopened_name(call);
    guest_buffer buffer = take_buffer(call);
    if (call->failure)
        return call->failure;
    if (strlen(name) > buffer.size)
        return ENAMETOOLONG;
    memcpy(buffer.bytes, name, strlen(name));
    return 0;
}
