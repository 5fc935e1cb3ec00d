/* Reading and writing whole files. */

#include "cli/files.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_INPUT = 1 << 30, READ_SIZE = 1 << 16 };

static bool is_standard_stream(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* After a failed read or write: waits if the stream was only not ready. */
static bool can_retry(int file, short event)
{
    return errno == EAGAIN && poll(&(struct pollfd){.fd = file, .events = event}, 1, -1) > 0;
}

static weft_error *unreadable(void)
{
    return weft_error_new(WEFT_SYSTEM, "cannot read the file: %s", strerror(errno));
}

static weft_error *too_large(void)
{
    return weft_error_new(WEFT_LIMIT, "the file is larger than the limit of 1 GiB");
}

static weft_error *read_all(arena *memory, int file, input_file *input)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return unreadable();
    if (status.st_size > LARGEST_INPUT)
        return too_large();

    byte_vector bytes = {0};
    vector_reserve(memory, &bytes,
                   S_ISREG(status.st_mode) ? (size_t)status.st_size + 1 : READ_SIZE);
    for (;;) {
        vector_reserve(memory, &bytes, 1);
        size_t room = MIN(bytes.capacity, LARGEST_INPUT + 1) - bytes.count;
        ssize_t count = read(file, bytes.items + bytes.count, room);
        if (count == 0)
            break;
        if (count < 0 && !can_retry(file, POLLIN))
            return unreadable();
        bytes.count += (uint32_t)MAX(count, 0);
        if (bytes.count > LARGEST_INPUT)
            return too_large();
    }
    bytes.items[bytes.count] = 0;
    input->bytes = bytes.items;
    input->size = bytes.count;
    return NULL;
}

weft_error *file_read(arena *memory, const char *path, input_file *input)
{
    *input = (input_file){.path = path, .name = is_standard_stream(path) ? "<stdin>" : path};
    if (is_standard_stream(path))
        return read_all(memory, STDIN_FILENO, input);

    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return unreadable();
    weft_error *error = read_all(memory, file, input);
    close(file);
    return error;
}

static bool are_one_file(const struct stat *first, const struct stat *second)
{
    return S_ISREG(first->st_mode) && first->st_dev == second->st_dev &&
           first->st_ino == second->st_ino;
}

static bool is_behind_stream(const char *path, int stream)
{
    struct stat file;
    struct stat opened;
    return stat(path, &file) == 0 && fstat(stream, &opened) == 0 && are_one_file(&file, &opened);
}

bool file_is_same(const char *path, const char *other)
{
    struct stat first;
    struct stat second;
    if (is_standard_stream(path) || is_standard_stream(other))
        return false;
    if (stat(path, &first) != 0 || stat(other, &second) != 0)
        return strcmp(path, other) == 0;
    return are_one_file(&first, &second);
}

bool file_replaces(const char *output, const char *input)
{
    if (is_standard_stream(output))
        return false;
    if (is_standard_stream(input))
        return is_behind_stream(output, STDIN_FILENO);
    return access(input, F_OK) == 0 && file_is_same(output, input);
}

/* The stream that a path stands for, or -1. Replacing the file behind a stream, as
 * `-o /dev/stdout >>log` would, loses what has been written there. */
static int output_stream_of(const char *path)
{
    if (is_standard_stream(path) || is_behind_stream(path, STDOUT_FILENO))
        return STDOUT_FILENO;
    return is_behind_stream(path, STDERR_FILENO) ? STDERR_FILENO : -1;
}

static bool write_all(int file, const uint8_t *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file, bytes + done, size - done);
        if (count < 0 && !can_retry(file, POLLOUT))
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

static bool write_and_close(int file, const uint8_t *bytes, size_t size)
{
    bool written = write_all(file, bytes, size);
    return close(file) == 0 && written;
}

static bool write_in_place(const char *path, const uint8_t *bytes, size_t size)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    return file >= 0 && write_and_close(file, bytes, size);
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* A finished copy, to be renamed over the file or over the one that it links to. Streams and
 * devices have none, and are written in place. */
typedef struct draft {
    const char *path;
    const char *target;
} draft;

static bool write_draft(arena *memory, const output_file *output, draft *made)
{
    struct stat status;
    bool exists = stat(output->path, &status) == 0;
    if (output_stream_of(output->path) >= 0 || (exists && !S_ISREG(status.st_mode)))
        return true;
    if (exists && access(output->path, W_OK) != 0)
        return false;

    char *resolved = arena_array(memory, char, PATH_MAX);
    made->target = realpath(output->path, resolved) ? resolved : output->path;
    const char *slash = strrchr(made->target, '/');
    text_buffer copy = {0};
    text_print(memory, &copy, "%.*s.weft-XXXXXX", slash ? (int)(slash + 1 - made->target) : 0,
               made->target);
    int file = mkostemp(copy.items, O_CLOEXEC);
    if (file < 0)
        return false;
    made->path = copy.items;
    fchmod(file, exists ? status.st_mode & 0777 : new_file_mode());
    return write_and_close(file, output->bytes, output->size);
}

static bool write_stream(const output_file *output)
{
    int stream = output_stream_of(output->path);
    if (stream >= 0)
        return fflush(stdout) == 0 && write_all(stream, output->bytes, output->size);
    return write_in_place(output->path, output->bytes, output->size);
}

static weft_error *unwritable(const char *path)
{
    return weft_error_new(WEFT_SYSTEM, "cannot write %s: %s",
                          is_standard_stream(path) ? "to standard output" : path, strerror(errno));
}

weft_error *files_write(arena *memory, const output_file *outputs, uint32_t count)
{
    draft *drafts = arena_zeroed(memory, draft, count);
    weft_error *error = NULL;
    for (uint32_t i = 0; i < count && !error; i++) {
        if (!write_draft(memory, &outputs[i], &drafts[i]))
            error = unwritable(outputs[i].path);
    }
    for (uint32_t i = 0; i < count && !error; i++) {
        if (!drafts[i].path && !write_stream(&outputs[i]))
            error = unwritable(outputs[i].path);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (drafts[i].path && !error && rename(drafts[i].path, drafts[i].target) != 0)
            error = unwritable(outputs[i].path);
        if (drafts[i].path && error)
            unlink(drafts[i].path);
    }
    return error;
}

weft_error *file_write(arena *memory, const char *path, const void *bytes, size_t size)
{
    return files_write(memory, &(output_file){path, bytes, size}, 1);
}
