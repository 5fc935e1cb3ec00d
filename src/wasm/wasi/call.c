/* Defines the calls in a store, and carries each from the guest to its handler and back. */

#include "wasm/wasi/call.h"

#include "base/error.h"

#include <stdlib.h>

enum { MOST_PARAMETERS = 9 };

typedef struct wasi_function {
    const char *name;
    const char *parameters;
    int (*handler)(wasi_call *call);
} wasi_function;

static const wasi_function functions[] = {
#define X(name, parameters) {#name, parameters, wasi_##name},
    WASI_CALLS(X)
#undef X
};

/* The host's errors, in the order of WASI's numbers. */
// clang-format off
static const uint16_t host_errors[] = {
    0, E2BIG, EACCES, EADDRINUSE, EADDRNOTAVAIL, EAFNOSUPPORT, EAGAIN, EALREADY, EBADF, EBADMSG,
    EBUSY, ECANCELED, ECHILD, ECONNABORTED, ECONNREFUSED, ECONNRESET, EDEADLK, EDESTADDRREQ, EDOM,
    EDQUOT, EEXIST, EFAULT, EFBIG, EHOSTUNREACH, EIDRM, EILSEQ, EINPROGRESS, EINTR, EINVAL, EIO,
    EISCONN, EISDIR, ELOOP, EMFILE, EMLINK, EMSGSIZE, EMULTIHOP, ENAMETOOLONG, ENETDOWN, ENETRESET,
    ENETUNREACH, ENFILE, ENOBUFS, ENODEV, ENOENT, ENOEXEC, ENOLCK, ENOLINK, ENOMEM, ENOMSG,
    ENOPROTOOPT, ENOSPC, ENOSYS, ENOTCONN, ENOTDIR, ENOTEMPTY, ENOTRECOVERABLE, ENOTSOCK, ENOTSUP,
    ENOTTY, ENXIO, EOVERFLOW, EOWNERDEAD, EPERM, EPIPE, EPROTO, EPROTONOSUPPORT, EPROTOTYPE, ERANGE,
    EROFS, ESPIPE, ESRCH, ESTALE, ETIMEDOUT, ETXTBSY, EXDEV, ENOTCAPABLE,
};
// clang-format on

uint16_t wasi_errno_of(int host_errno)
{
    for (uint32_t number = 0; number < COUNT_OF(host_errors); number++) {
        if (host_errors[number] == host_errno)
            return (uint16_t)number;
    }
    return wasi_errno_of(EIO);
}

static weft_error *dispatch(void *data, weft_wasm_instance *caller,
                            const weft_wasm_value *arguments, weft_wasm_value *results)
{
    const wasi_binding *binding = data;
    wasi_call call = {
        .wasi = binding->wasi,
        .store = caller ? weft_wasm_instance_store(caller) : binding->wasi->store,
        .memory = caller ? weft_wasm_instance_memory(caller) : NULL,
        .next_argument = arguments,
        .is_unstable = binding->is_unstable,
    };
    pthread_mutex_lock(&call.wasi->lock);
    int outcome = binding->function->handler(&call);
    pthread_mutex_unlock(&call.wasi->lock);
    if (!call.ending)
        results[0].i32 = wasi_errno_of(outcome);
    return call.ending;
}

static weft_error *define(weft_wasm_store *store, wasi_binding *binding)
{
    static const weft_wasm_type result = WEFT_WASM_I32;

    const wasi_function *function = binding->function;
    weft_wasm_type parameters[MOST_PARAMETERS];
    uint32_t count = 0;
    for (const char *letter = function->parameters; *letter; letter++)
        parameters[count++] = *letter == 'I' ? WEFT_WASM_I64 : WEFT_WASM_I32;
    weft_wasm_signature signature = {parameters, count, &result,
                                     function->handler == wasi_proc_exit ? 0 : 1};
    const char *module = binding->is_unstable ? "wasi_unstable" : "wasi_snapshot_preview1";
    return weft_wasm_define_function(store, module, function->name, signature, dispatch, binding);
}

weft_error *wasi_define_calls(weft_wasi *wasi, weft_wasm_store *store)
{
    uint32_t count = COUNT_OF(functions);
    if (!wasi->bindings) {
        wasi->bindings = calloc(2 * (size_t)count, sizeof(wasi_binding));
        for (uint32_t i = 0; i < 2 * count && wasi->bindings; i++)
            wasi->bindings[i] =
                (wasi_binding){wasi, &functions[i % count], .is_unstable = i >= count};
    }
    weft_error *error = wasi->bindings ? NULL : error_out_of_memory();
    for (uint32_t i = 0; i < 2 * count && !error; i++)
        error = define(store, &wasi->bindings[i]);
    return error;
}
