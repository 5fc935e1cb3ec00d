/* Reading and writing: files, streams in memory, and pipes, sockets and terminals.
 *
 * No system call here may sleep where an interrupt cannot reach it, and a borrowed descriptor's
 * mode is not ours to change. So a descriptor that can block is polled first, and is then given no
 * more than PIPE_BUF bytes, which is what a ready pipe is sure to take. */

#include "wasm/wasi/call.h"

#include <signal.h>
#include <unistd.h>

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

    for (;;) {
        bool must_wait = descriptor_can_block(file) && buffers.total > 0;
        int failure = must_wait ? wasi_wait_for(call, file, POLLIN) : 0;
        if (failure)
            return failure;
        failure = finish(readv(file->host, buffers.items, (int)buffers.count), result);
        if (!must_wait || (failure != EAGAIN && failure != EINTR))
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

static int write_in_pieces(wasi_call *call, const descriptor *file, buffer_list *buffers,
                           size_t *done)
{
    size_t piece = file->type == FILETYPE_SOCKET_DGRAM ? SIZE_MAX : PIPE_BUF;
    for (uint32_t first = 0; first < buffers->count;) {
        int failure = wasi_wait_for(call, file, POLLOUT);
        if (failure)
            return failure;
        ssize_t count = write_at_most(file->host, buffers, first, piece);
        if (count < 0 && errno != EAGAIN && errno != EINTR)
            return errno;
        buffer_list_advance(buffers, &first, (size_t)MAX(count, 0));
        *done += (size_t)MAX(count, 0);
    }
    return 0;
}

/* The process's handlers are the embedder's, so SIGPIPE is held back on this thread and consumed.
 */
static int write_to_stream(wasi_call *call, const descriptor *file, buffer_list *buffers,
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
    static const int origins[] = {SEEK_SET, SEEK_CUR, SEEK_END};

    const descriptor *file = take_descriptor(call, RIGHT_FD_SEEK);
    off_t offset = (off_t)take_u64(call);
    int whence = origins[take_choice(call, COUNT_OF(origins))];
    guest_u64 *result = take_pointer(call, guest_u64);
    return call->failure ? call->failure : seek(file, offset, whence, result);
}

int wasi_fd_tell(wasi_call *call)
{
    const descriptor *file = take_descriptor(call, RIGHT_FD_TELL);
    guest_u64 *result = take_pointer(call, guest_u64);
    return call->failure ? call->failure : seek(file, 0, SEEK_CUR, result);
}
