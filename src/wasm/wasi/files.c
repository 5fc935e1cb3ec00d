/* The calls on an open file or directory that move no data: status, size, times and listings. */

#include "os/files.h"
#include "wasm/wasi/call.h"

#include <fcntl.h>
#include <unistd.h>

wasi_filestat wasi_filestat_of(const struct stat *status)
{
    return (wasi_filestat){
        .device = status->st_dev,
        .inode = status->st_ino,
        .type = (uint8_t)wasi_filetype_of(status->st_mode),
        .link_count = status->st_nlink,
        .size = (uint64_t)status->st_size,
        .accessed = nanoseconds_of(status->st_atim),
        .modified = nanoseconds_of(status->st_mtim),
        .changed = nanoseconds_of(status->st_ctim),
    };
}

int wasi_fd_filestat_get(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, RIGHT_FD_FILESTAT_GET);
    uint8_t *result = take_filestat(call);
    if (call->failure)
        return call->failure;
    struct stat status = {0};
    if (!file->stream && fstat(file->host, &status) != 0)
        return errno;
    wasi_filestat record = wasi_filestat_of(&status);
    record.type = (uint8_t)file->type;
    wasi_put_filestat(call, result, record);
    return 0;
}

int wasi_fd_filestat_set_size(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, RIGHT_FD_FILESTAT_SET_SIZE);
    off_t size = take_offset(call);
    return call->failure ? call->failure : errno_if_negative(ftruncate(file->host, size));
}

int wasi_fd_filestat_set_times(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, RIGHT_FD_FILESTAT_SET_TIMES);
    struct timespec times[2];
    take_times(call, times);
    return call->failure ? call->failure : errno_if_negative(futimens(file->host, times));
}

int wasi_fd_advise(wasi_call *call)
{
    static const int advices[] = {POSIX_FADV_NORMAL,   POSIX_FADV_SEQUENTIAL, POSIX_FADV_RANDOM,
                                  POSIX_FADV_WILLNEED, POSIX_FADV_DONTNEED,   POSIX_FADV_NOREUSE};

    const descriptor *file = take_descriptor(call, RIGHT_FD_ADVISE);
    off_t offset = take_offset(call);
    off_t length = take_offset(call);
    int advice = advices[take_choice(call, COUNT_OF(advices))];
    return call->failure ? call->failure : posix_fadvise(file->host, offset, length, advice);
}

int wasi_fd_allocate(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, RIGHT_FD_ALLOCATE);
    off_t offset = take_offset(call);
    off_t length = take_offset(call);
    return call->failure ? call->failure : posix_fallocate(file->host, offset, length);
}

int wasi_fd_sync(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, RIGHT_FD_SYNC);
    if (call->failure || file->stream)
        return call->failure;
    return errno_if_negative(fsync(file->host));
}

int wasi_fd_datasync(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, RIGHT_FD_DATASYNC);
    if (call->failure || file->stream)
        return call->failure;
    return errno_if_negative(fdatasync(file->host));
}

/* ---- Listing ----
 *
 * A cookie is an index into a snapshot, taken when the guest starts from cookie 0. So it fits the
 * 32 bits of a guest's telldir, any entry is found at once, and a guest that deletes files as it
 * lists them misses none. */

static int take_snapshot(descriptor *directory)
{
    wasi_forget_entries(directory);
    struct dirent **entries;
    int count = os_list_folder(directory->host, &entries);
    if (count < 0)
        return errno;
    directory->entries = entries;
    directory->entry_count = (uint32_t)count;
    return 0;
}

static wasi_filetype entry_type(const descriptor *directory, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type == DT_UNKNOWN &&
        fstatat(directory->host, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        return wasi_filetype_of(status.st_mode);
    return wasi_filetype_of((mode_t)DTTOIF(entry->d_type));
}

/* The last entry is cut short, for a full buffer is how the guest learns that more will come. */
static void append_what_fits(guest_buffer *room, const void *bytes, size_t size)
{
    uint32_t part = (uint32_t)MIN(size, room->size);
    memcpy(room->bytes, bytes, part);
    *room = (guest_buffer){room->bytes + part, room->size - part};
}

int wasi_fd_readdir(wasi_call *call)
{
    descriptor *directory = take_descriptor(call, RIGHT_FD_READDIR);
    guest_buffer buffer = take_buffer(call);
    uint64_t cookie = take_u64(call);
    guest_u32 *used = take_pointer(call, guest_u32);
    if (!call->failure && (cookie == 0 || !directory->entries))
        call->failure = take_snapshot(directory);
    if (call->failure)
        return call->failure;

    guest_buffer room = buffer;
    for (; cookie < directory->entry_count && room.size > 0; cookie++) {
        const struct dirent *entry = directory->entries[cookie];
        wasi_dirent header = {.next_cookie = cookie + 1,
                              .inode = entry->d_ino,
                              .name_length = (uint32_t)strlen(entry->d_name),
                              .type = (uint8_t)entry_type(directory, entry)};
        append_what_fits(&room, &header, sizeof header);
        append_what_fits(&room, entry->d_name, header.name_length);
    }
    used->value = buffer.size - room.size;
    return 0;
}
