/* Checks a call's arguments. After a failure, what these return must not be used. */

#include "wasm/wasi/call.h"

uint8_t *call_span(wasi_call *call, uint32_t address, uint64_t size)
{
    uint8_t *bytes = call->memory ? weft_wasm_memory_span(call->memory, address, size) : NULL;
    if (!bytes)
        call_fail(call, EFAULT);
    return bytes;
}

uint32_t take_flags(wasi_call *call, uint32_t known)
{
    uint32_t flags = take_u32(call);
    if (flags & ~known)
        call_fail(call, EINVAL);
    return flags;
}

uint32_t take_choice(wasi_call *call, uint32_t count)
{
    uint32_t choice = take_u32(call);
    if (choice < count)
        return choice;
    call_fail(call, EINVAL);
    return 0;
}

off_t take_offset(wasi_call *call)
{
    off_t offset = (off_t)take_u64(call);
    if (offset < 0)
        call_fail(call, EINVAL);
    return offset;
}

descriptor *take_descriptor(wasi_call *call, wasi_rights needed)
{
    descriptor *file = NULL;
    call_fail(call, wasi_find_descriptor(call->wasi, take_u32(call), needed, &file));
    call->file = file;
    return file;
}

guest_buffer take_buffer(wasi_call *call)
{
    uint32_t address = take_u32(call);
    uint32_t size = take_u32(call);
    return (guest_buffer){call_span(call, address, size), size};
}

void take_path(wasi_call *call, guest_path *path)
{
    guest_buffer given = take_buffer(call);
    if (given.size >= sizeof path->text)
        call_fail(call, ENAMETOOLONG);
    if (call->failure)
        return;
    memcpy(path->text, given.bytes, given.size);
    path->text[given.size] = '\0';
    if (strlen(path->text) != given.size)
        call_fail(call, EINVAL);
}

void take_buffer_list(wasi_call *call, buffer_list *buffers)
{
    uint32_t address = take_u32(call);
    uint32_t count = take_u32(call);
    const volatile wasi_iovec *given =
        (wasi_iovec *)call_span(call, address, count * sizeof(wasi_iovec));
    buffers->count = 0;
    buffers->total = 0;
    for (uint32_t i = 0; i < count && buffers->count < IOV_MAX && !call->failure; i++) {
        wasi_iovec buffer = given[i]; /* read once, since another thread may change it */
        size_t size = MIN(buffer.size, INT32_MAX - buffers->total);
        if (size == 0)
            continue;
        uint8_t *bytes = call_span(call, buffer.address, buffer.size);
        buffers->items[buffers->count++] = (struct iovec){bytes, size};
        buffers->total += size;
    }
}

void buffer_list_advance(buffer_list *buffers, uint32_t *first, size_t size)
{
    while (size > 0 && *first < buffers->count) {
        struct iovec *buffer = &buffers->items[*first];
        size_t part = MIN(size, buffer->iov_len);
        *buffer = (struct iovec){(uint8_t *)buffer->iov_base + part, buffer->iov_len - part};
        *first += buffer->iov_len == 0;
        size -= part;
    }
}

static struct timespec chosen_time(wasi_call *call, uint64_t time, bool is_given, bool is_now)
{
    if (is_given && is_now)
        call_fail(call, EINVAL);
    return is_given ? timespec_of(time) : (struct timespec){0, is_now ? UTIME_NOW : UTIME_OMIT};
}

void take_times(wasi_call *call, struct timespec times[2])
{
    uint64_t accessed = take_u64(call);
    uint64_t modified = take_u64(call);
    uint32_t flags = take_flags(call, SET_ALL);
    times[0] = chosen_time(call, accessed, flags & SET_ATIME, flags & SET_ATIME_NOW);
    times[1] = chosen_time(call, modified, flags & SET_MTIME, flags & SET_MTIME_NOW);
}
