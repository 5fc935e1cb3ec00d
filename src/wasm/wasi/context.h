/* What one guest has of the world: its arguments, its variables and its descriptors.
 *
 * Its threads share all of that. A call holds the lock, but for the time that it waits. */
#pragma once

#include "wasm/wasi/abi.h"
#include "weft/wasm.h"

#include <dirent.h>
#include <pthread.h>
#include <sys/types.h>

enum { STANDARD_STREAM_COUNT = 3, MOST_DESCRIPTORS = 1 << 16 };

/* A standard stream that is not connected to a descriptor of the host. */
typedef struct memory_stream {
    char *bytes;
    size_t size;
    size_t capacity;
    size_t position; /* of input */
    size_t limit;    /* of output */
    bool is_kept;    /* else output is thrown away */
} memory_stream;

typedef struct descriptor {
    uint64_t serial; /* tells it from what a number stood for before a wait */
    bool is_open;
    bool is_borrowed;  /* the embedder's, and so never closed or reconfigured */
    bool is_read_only; /* it lies in a directory that was given for reading */
    bool is_seekable;
    bool is_pipe;
    bool may_read_at_once;   /* the guest opened it non-blocking, so it awaits no first writer */
    bool writes_always_wait; /* whatever the flags say */
    uint32_t refused_writes; /* because nobody reads any more */
    wasi_filetype type;
    uint16_t flags; /* FD_NONBLOCK is ours to honour, whatever mode the host's descriptor is in */
    wasi_rights rights;
    wasi_rights inherited_rights;

    int host;              /* -1 for a stream in memory */
    memory_stream *stream; /* or NULL */
    char *guest_path;      /* of a directory that the embedder gave */

    struct dirent **entries; /* a directory as it was when the guest last began to list it */
    uint32_t entry_count;
} descriptor;

typedef struct string_list {
    char **items;
    uint32_t count;
    size_t capacity;
} string_list;

typedef struct wasi_binding {
    weft_wasi *wasi;
    const struct wasi_function *function;
    bool is_unstable;
} wasi_binding;

struct weft_wasi {
    weft_wasm_store *store;
    string_list arguments;
    string_list variables; /* each NAME=VALUE */
    memory_stream streams[STANDARD_STREAM_COUNT];

    descriptor *descriptors;
    size_t descriptor_capacity;
    uint32_t descriptor_count;
    uint32_t first_free; /* all below it are open */

    uint32_t broken_pipe_limit; /* 0 for none */

    pthread_mutex_t lock;
    uint64_t last_serial;
    struct wasi_threads *threads; /* NULL unless they are allowed; then descriptors never move */

    wasi_binding *bindings;
};

/* Defines every call in a store. */
weft_error *wasi_define_calls(weft_wasi *wasi, weft_wasm_store *store);

/* Ends them first. */
void wasi_free_threads(weft_wasi *wasi);

/* Makes `*items` hold at least `count` items, doubling it. False if memory ran out. */
bool wasi_reserve(void **items, size_t *capacity, size_t count, size_t item_size);
#define RESERVE(items, capacity, count) \
    wasi_reserve((void **)&(items), &(capacity), count, sizeof *(items))

/* ---- descriptors.c; an int result is 0 or a host's errno ---- */

/* Fills in what the host knows of its descriptor, and grants all rights. */
int wasi_describe(int host, descriptor *file);

/* Gives `file` the lowest free number, or else releases it. Other descriptors may move. */
int wasi_add_descriptor(weft_wasi *wasi, descriptor *file, uint32_t *number);

/* Describes and adds what the guest opened through `origin`, whose restrictions it inherits. */
int wasi_adopt(weft_wasi *wasi, int host, const descriptor *origin, wasi_rights rights,
               uint32_t flags, guest_u32 *result);
void wasi_release_descriptor(descriptor *file);
void wasi_forget_entries(descriptor *directory);

/* Finds an open descriptor on which the guest may use `needed`. */
int wasi_find_descriptor(weft_wasi *wasi, uint32_t number, wasi_rights needed, descriptor **file);

wasi_filetype wasi_filetype_of(mode_t mode);

/* Whether reading or writing may have to wait for another process. */
static inline bool descriptor_can_block(const descriptor *file)
{
    return !file->stream && file->type != FILETYPE_REGULAR_FILE &&
           file->type != FILETYPE_BLOCK_DEVICE;
}

static inline bool descriptor_is_socket(const descriptor *file)
{
    return file->type == FILETYPE_SOCKET_STREAM || file->type == FILETYPE_SOCKET_DGRAM;
}
