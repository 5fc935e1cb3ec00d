/* The calls of WASI, and how each takes its arguments.
 *
 * A handler takes its arguments in order with the take_ functions, which check them against the
 * guest's memory and descriptors. The first failure sticks in `call->failure`, so a handler tests
 * that once, before it has any effect. It returns 0 or an errno of the host, which is translated.
 */
#pragma once

#include "wasm/wasi/context.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>

/* WASI's one error that the system lacks; past all of the kernel's. */
enum { ENOTCAPABLE = 4096 };

/* X(name, parameters), where i is an i32 and I an i64. All but proc_exit return an i32. */
// clang-format off
#define WASI_CALLS(X)                       \
    X(args_get, "ii")                       \
    X(args_sizes_get, "ii")                 \
    X(environ_get, "ii")                    \
    X(environ_sizes_get, "ii")              \
    X(clock_res_get, "ii")                  \
    X(clock_time_get, "iIi")                \
    X(fd_advise, "iIIi")                    \
    X(fd_allocate, "iII")                   \
    X(fd_close, "i")                        \
    X(fd_datasync, "i")                     \
    X(fd_fdstat_get, "ii")                  \
    X(fd_fdstat_set_flags, "ii")            \
    X(fd_fdstat_set_rights, "iII")          \
    X(fd_filestat_get, "ii")                \
    X(fd_filestat_set_size, "iI")           \
    X(fd_filestat_set_times, "iIIi")        \
    X(fd_pread, "iiiIi")                    \
    X(fd_prestat_get, "ii")                 \
    X(fd_prestat_dir_name, "iii")           \
    X(fd_pwrite, "iiiIi")                   \
    X(fd_read, "iiii")                      \
    X(fd_readdir, "iiiIi")                  \
    X(fd_renumber, "ii")                    \
    X(fd_seek, "iIii")                      \
    X(fd_sync, "i")                         \
    X(fd_tell, "ii")                        \
    X(fd_write, "iiii")                     \
    X(path_create_directory, "iii")         \
    X(path_filestat_get, "iiiii")           \
    X(path_filestat_set_times, "iiiiIIi")   \
    X(path_link, "iiiiiii")                 \
    X(path_open, "iiiiiIIii")               \
    X(path_readlink, "iiiiii")              \
    X(path_remove_directory, "iii")         \
    X(path_rename, "iiiiii")                \
    X(path_symlink, "iiiii")                \
    X(path_unlink_file, "iii")              \
    X(poll_oneoff, "iiii")                  \
    X(proc_exit, "i")                       \
    X(proc_raise, "i")                      \
    X(random_get, "ii")                     \
    X(sched_yield, "")                      \
    X(sock_accept, "iii")                   \
    X(sock_recv, "iiiiii")                  \
    X(sock_send, "iiiii")                   \
    X(sock_shutdown, "ii")
// clang-format on

typedef struct wasi_call {
    weft_wasi *wasi;
    weft_wasm_store *store;   /* of the calling thread */
    weft_wasm_memory *memory; /* the caller's, or NULL */
    const descriptor *file;   /* the last that it took, or NULL */
    const weft_wasm_value *next_argument;
    bool is_unstable; /* it came through wasi_unstable */
    int failure;
    weft_error *ending; /* set to end the guest's run in place of returning */
} wasi_call;

#define X(name, parameters) int wasi_##name(wasi_call *call);
WASI_CALLS(X)
#undef X

uint16_t wasi_errno_of(int host_errno);

/* For the result of a system call that returns -1 on failure. */
static inline int errno_if_negative(int64_t result)
{
    return result < 0 ? errno : 0;
}

/* ---- Arguments ---- */

static inline void call_fail(wasi_call *call, int failure)
{
    if (!call->failure)
        call->failure = failure;
}

static inline uint32_t take_u32(wasi_call *call)
{
    return (uint32_t)call->next_argument++->i32;
}

static inline uint64_t take_u64(wasi_call *call)
{
    return (uint64_t)call->next_argument++->i64;
}

typedef struct guest_buffer {
    uint8_t *bytes;
    uint32_t size;
} guest_buffer;

typedef struct guest_path {
    char text[PATH_MAX];
} guest_path;

/* Buffers past the first IOV_MAX that are not empty, or past 2 GiB, are left for the next call. */
typedef struct buffer_list {
    uint32_t count;
    size_t total;
    struct iovec items[IOV_MAX];
} buffer_list;

uint8_t *call_span(wasi_call *call, uint32_t address, uint64_t size);
#define take_pointer(call, type) ((type *)call_span(call, take_u32(call), sizeof(type)))

uint32_t take_flags(wasi_call *call, uint32_t known);

/* An index into a table of `count` entries. */
uint32_t take_choice(wasi_call *call, uint32_t count);
off_t take_offset(wasi_call *call);
descriptor *take_descriptor(wasi_call *call, wasi_rights needed);

/* Each of these takes an address and a length. */
guest_buffer take_buffer(wasi_call *call);
void take_path(wasi_call *call, guest_path *path);
void take_buffer_list(wasi_call *call, buffer_list *buffers);

/* Takes two times and their flags, and gives them as utimensat wants them. */
void take_times(wasi_call *call, struct timespec times[2]);

/* ---- versions.c: where wasi_unstable differs ---- */

int take_origin(wasi_call *call); /* of a seek, as lseek names it */
uint8_t *take_filestat(wasi_call *call);
void wasi_put_filestat(const wasi_call *call, uint8_t *result, wasi_filestat status);
size_t wasi_subscription_size(const wasi_call *call);
wasi_subscription wasi_subscription_at(const wasi_call *call, const uint8_t *list, uint32_t index);

/* ---- Shared by the handlers ---- */

enum { NANOSECONDS = 1000000000 };
#define NEVER UINT64_MAX

static inline struct timespec timespec_of(uint64_t time)
{
    return (struct timespec){(time_t)(time / NANOSECONDS), (long)(time % NANOSECONDS)};
}

static inline uint64_t nanoseconds_of(struct timespec time)
{
    return time.tv_sec < 0 ? 0 : (uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_nsec;
}

wasi_filestat wasi_filestat_of(const struct stat *status);

/* Becomes readable when the calling thread should stop waiting. */
int wasi_interrupt_descriptor(const wasi_call *call);

/* The two ways to wait. An interrupt of the store sets `call->ending` and gives EINTR. A descriptor
 * that the guest made non-blocking gives EAGAIN in place of waiting. If another thread has closed
 * `call->file` meanwhile, the result is EBADF. */
int wasi_wait_for(wasi_call *call, const descriptor *file, short event);
int wasi_sleep(wasi_call *call, uint64_t nanoseconds);

/* Drops the first `size` bytes of the buffers that start at `*first`. */
void buffer_list_advance(buffer_list *buffers, uint32_t *first, size_t size);

/* Writes as fd_write does. */
int wasi_write(wasi_call *call, descriptor *file, buffer_list *buffers, guest_u32 *written);
