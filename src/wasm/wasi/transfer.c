/* Reading and writing: files, streams in memory, and pipes, sockets and terminals.
 *
 * No system call here may sleep where an interrupt cannot reach it, and a borrowed descriptor's
 * mode is not ours to change. So a descriptor that can block is polled first, and is then written
 * in a way that takes what fits and returns. */

#include "wasm/wasi/call.h"

#include "os/files.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum { BROKEN_PIPE_STATUS = 128 + SIGPIPE };

static int finish(ssize_t count, guest_u32 *result)
{
    if (count < 0)
        return errno;
    result->value = (uint32_t)count;
    return 0;
}

/* ---- Reading ---- */

static uint32_t read_from_memory(memory_stream *stream, const buffer_list *buffers)
{
    size_t start = stream->position;
    for (uint32_t i = 0; i < buffers->count && stream->position < stream->size; i++) {
        size_t size = MIN(buffers->items[i].iov_len, stream->size - stream->position);
        memcpy(buffers->items[i].iov_base, stream->bytes + stream->position, size);
        stream->position += size;
    }
    return (uint32_t)(stream->position - start);
}

int wasi_fd_read(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, RIGHT_FD_READ);
    buffer_list buffers;
    take_buffer_list(call, &buffers);
    guest_u32 *result = take_pointer(call, guest_u32);
    if (call->failure)
        return call->failure;
    if (file->stream)
        return finish(read_from_memory(file->stream, &buffers), result);

    /* A named pipe that has had no writer is at its end, though poll does not say so. */
    bool can_block = descriptor_can_block(file) && buffers.total > 0;
    for (bool must_wait = can_block && !file->may_read_at_once;; must_wait = true) {
        int failure = must_wait ? wasi_wait_for(call, file, POLLIN) : 0;
        if (failure)
            return failure;
        failure = finish(readv(file->host, buffers.items, (int)buffers.count), result);
        if (!can_block || (failure != EAGAIN && failure != EINTR))
            return failure;
    }
}

int wasi_fd_pread(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, RIGHT_FD_READ | RIGHT_FD_SEEK);
    buffer_list buffers;
    take_buffer_list(call, &buffers);
    off_t offset = take_offset(call);
    guest_u32 *result = take_pointer(call, guest_u32);
    if (call->failure)
        return call->failure;
    return finish(preadv(file->host, buffers.items, (int)buffers.count, offset), result);
}

/* ---- Writing ---- */

static int write_to_memory(memory_stream *stream, const buffer_list *buffers, guest_u32 *written)
{
    if (!stream->is_kept || buffers->total == 0)
        return finish((ssize_t)buffers->total, written);
    size_t taken = MIN(buffers->total, stream->limit - stream->size);
    size_t end = stream->size + taken;
    if (taken == 0)
        return ENOSPC;
    if (!RESERVE(stream->bytes, stream->capacity, end + 1))
        return ENOMEM;
    for (const struct iovec *buffer = buffers->items; stream->size < end; buffer++) {
        size_t size = MIN(buffer->iov_len, end - stream->size);
        memcpy(stream->bytes + stream->size, buffer->iov_base, size);
        stream->size += size;
    }
    stream->bytes[end] = '\0';
    return finish((ssize_t)taken, written);
}

/* Writes the first `limit` bytes of the buffers from `first` on. */
static ssize_t write_at_most(int host, buffer_list *buffers, uint32_t first, size_t limit)
{
    uint32_t last = first;
    for (; last + 1 < buffers->count && buffers->items[last].iov_len < limit; last++)
        limit -= buffers->items[last].iov_len;
    size_t whole = buffers->items[last].iov_len;
    buffers->items[last].iov_len = MIN(whole, limit);
    ssize_t count = writev(host, buffers->items + first, (int)(last - first + 1));
    buffers->items[last].iov_len = whole;
    return count;
}

/* What a ready pipe or terminal is sure to take, though its descriptor blocks. */
static size_t certain_room(const descriptor *file)
{
    int unread;
    if (!file->is_pipe || ioctl(file->host, FIONREAD, &unread) != 0 || unread > 0)
        return PIPE_BUF;
    int capacity = os_pipe_capacity(file->host);
    return (size_t)MAX(capacity, PIPE_BUF);
}

/* Writes what fits of the buffers from `first` on, to a descriptor that is ready. */
static ssize_t write_what_fits(const descriptor *file, buffer_list *buffers, uint32_t first)
{
    struct iovec *rest = buffers->items + first;
    uint32_t count = buffers->count - first;
    if (descriptor_is_socket(file))
        return sendmsg(file->host, &(struct msghdr){.msg_iov = rest, .msg_iovlen = (uint16_t)count},
                       MSG_DONTWAIT);
    /* What we opened is non-blocking, and a device that seeks, like /dev/null, has no reader. */
    if (!file->is_borrowed || file->is_seekable || buffers->total <= PIPE_BUF)
        return writev(file->host, rest, (int)count);

    ssize_t written = os_write_without_waiting(file->host, rest, (int)count);
    if (written >= 0 || errno != EOPNOTSUPP)
        return written;
    return write_at_most(file->host, buffers, first, certain_room(file));
}

static int write_in_pieces(wasi_call *call, const descriptor *file, buffer_list *buffers,
                           size_t *done)
{
    for (uint32_t first = 0; first < buffers->count;) {
        int failure = wasi_wait_for(call, file, POLLOUT);
        if (failure)
            return failure;
        ssize_t count = write_what_fits(file, buffers, first);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return errno;
        buffer_list_advance(buffers, &first, (size_t)MAX(count, 0));
        *done += (size_t)MAX(count, 0);
    }
    return 0;
}

static void count_refusal(wasi_call *call, descriptor *file)
{
    uint32_t limit = call->wasi->broken_pipe_limit;
    if (file->is_borrowed && limit > 0 && file->refused_writes++ >= limit)
        call->ending = weft_error_set_code(
            weft_error_new(WEFT_EXIT, "the program kept writing to a closed pipe"),
            BROKEN_PIPE_STATUS);
}

/* The process's handlers are the embedder's, so SIGPIPE is held back here and consumed. */
static int write_to_stream(wasi_call *call, descriptor *file, buffer_list *buffers,
                           guest_u32 *written)
{
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    size_t done = 0;
    int failure = write_in_pieces(call, file, buffers, &done);
    if (failure == EPIPE)
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure == EPIPE && done == 0)
        count_refusal(call, file);

    /* After a partial write, the failure waits for the next one. */
    return failure && done == 0 ? failure : finish((ssize_t)done, written);
}

int wasi_write(wasi_call *call, descriptor *file, buffer_list *buffers, guest_u32 *written)
{
    if (file->stream)
        return write_to_memory(file->stream, buffers, written);
    if (descriptor_can_block(file))
        return write_to_stream(call, file, buffers, written);
    return finish(writev(file->host, buffers->items, (int)buffers->count), written);
}

int wasi_fd_write(wasi_call *call)
{
    descriptor *file = take_descriptor(call, RIGHT_FD_WRITE);
    buffer_list buffers;
    take_buffer_list(call, &buffers);
    guest_u32 *result = take_pointer(call, guest_u32);
    return call->failure ? call->failure : wasi_write(call, file, &buffers, result);
}

int wasi_fd_pwrite(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, RIGHT_FD_WRITE | RIGHT_FD_SEEK);
    buffer_list buffers;
    take_buffer_list(call, &buffers);
    off_t offset = take_offset(call);
    guest_u32 *result = take_pointer(call, guest_u32);
    if (call->failure)
        return call->failure;
    return finish(pwritev(file->host, buffers.items, (int)buffers.count, offset), result);
}

/* ---- Seeking ---- */

static int seek(const descriptor *file, off_t offset, int whence, guest_u64 *result)
{
    off_t position = lseek(file->host, offset, whence);
    if (position < 0)
        return errno;
    result->value = (uint64_t)position;
    return 0;
}

int wasi_fd_seek(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, RIGHT_FD_SEEK);
    off_t offset = (off_t)take_u64(call);
    int whence = take_origin(call);
    guest_u64 *result = take_pointer(call, guest_u64);
    return call->failure ? call->failure : seek(file, offset, whence, result);
}

int wasi_fd_tell(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, RIGHT_FD_TELL);
    guest_u64 *result = take_pointer(call, guest_u64);
    return call->failure ? call->failure : seek(file, 0, SEEK_CUR, result);
}
