/* The calls about the process: its arguments and variables, its exit, and random bytes. */

#include "wasm/wasi/call.h"

#include "os/files.h"

#include <sched.h>

static uint64_t total_size(const string_list *list)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < list->count; i++)
        size += strlen(list->items[i]) + 1;
    return size;
}

static int measure_strings(wasi_call *call, const string_list *list)
{
    guest_u32 *count = take_pointer(call, guest_u32);
    guest_u32 *size = take_pointer(call, guest_u32);
    if (call->failure)
        return call->failure;
    uint64_t total = total_size(list);
    if (total > UINT32_MAX)
        return EOVERFLOW;
    count->value = list->count;
    size->value = (uint32_t)total;
    return 0;
}

static int copy_strings(wasi_call *call, const string_list *list)
{
    guest_u32 *pointers =
        (guest_u32 *)call_span(call, take_u32(call), list->count * sizeof *pointers);
    uint32_t address = take_u32(call);
    uint8_t *characters = call_span(call, address, total_size(list));
    if (call->failure)
        return call->failure;
    uint32_t offset = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        size_t size = strlen(list->items[i]) + 1;
        pointers[i].value = address + offset;
        memcpy(characters + offset, list->items[i], size);
        offset += (uint32_t)size;
    }
    return 0;
}

int wasi_args_sizes_get(wasi_call *call)
{
    return measure_strings(call, &call->wasi->arguments);
}

int wasi_args_get(wasi_call *call)
{
    return copy_strings(call, &call->wasi->arguments);
}

int wasi_environ_sizes_get(wasi_call *call)
{
    return measure_strings(call, &call->wasi->variables);
}

int wasi_environ_get(wasi_call *call)
{
    return copy_strings(call, &call->wasi->variables);
}

int wasi_proc_exit(wasi_call *call)
{
    uint32_t status = take_u32(call);
    weft_error *ending = weft_error_new(WEFT_EXIT, "the program exited with status %u", status);
    call->ending = weft_error_set_code(ending, status);
    return 0;
}

/* A guest has no handlers, and the host's signals are not its to raise. */
int wasi_proc_raise(wasi_call *call)
{
    (void)call;
    return ENOTSUP;
}

int wasi_sched_yield(wasi_call *call)
{
    pthread_mutex_unlock(&call->wasi->lock);
    int failure = errno_if_negative(sched_yield());
    pthread_mutex_lock(&call->wasi->lock);
    return failure;
}

int wasi_random_get(wasi_call *call)
{
    guest_buffer buffer = take_buffer(call);
    for (size_t done = 0; done < buffer.size && !call->failure;) {
        ssize_t count = os_random(buffer.bytes + done, buffer.size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return errno;
    }
    return call->failure;
}
