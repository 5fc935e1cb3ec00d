/* The public functions, with which an embedder furnishes a guest's world and starts it. */

#include "wasm/wasi/context.h"

#include "base/error.h"
#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool wasi_reserve(void **items, size_t *capacity, size_t count, size_t item_size)
{
    if (count <= *capacity)
        return true;
    size_t larger = MAX(count, 2 * *capacity);
    void *moved = reallocarray(*items, larger, item_size);
    if (!moved)
        return false;
    *items = moved;
    *capacity = larger;
    return true;
}

/* ---- Standard streams ---- */

static void replace_stream(weft_wasi *wasi, weft_wasi_stream stream, descriptor file,
                           memory_stream contents)
{
    if (!descriptor_is_socket(&file))
        file.rights &= ~(wasi_rights)(stream == WEFT_WASI_STDIN ? RIGHT_FD_WRITE : RIGHT_FD_READ);
    wasi_release_descriptor(&wasi->descriptors[stream]);
    file.serial = ++wasi->last_serial;
    wasi->descriptors[stream] = file;
    free(wasi->streams[stream].bytes);
    wasi->streams[stream] = contents;
}

static void keep_in_memory(weft_wasi *wasi, weft_wasi_stream stream, memory_stream contents)
{
    descriptor file = {
        .is_open = true, .rights = ALL_RIGHTS, .host = -1, .stream = &wasi->streams[stream]};
    replace_stream(wasi, stream, file, contents);
}

static bool is_output(weft_wasi_stream stream)
{
    return stream == WEFT_WASI_STDOUT || stream == WEFT_WASI_STDERR;
}

weft_error *weft_wasi_connect(weft_wasi *wasi, weft_wasi_stream stream, int host)
{
    if (stream != WEFT_WASI_STDIN && !is_output(stream))
        return weft_error_new(WEFT_INVALID, "%d is not a standard stream", stream);
    descriptor file;
    int failure = wasi_describe(host, &file);
    if (!failure && file.type == FILETYPE_DIRECTORY)
        failure = EISDIR;
    if (failure)
        return weft_error_new(WEFT_SYSTEM, "cannot use descriptor %d as a standard stream: %s",
                              host, strerror(failure));
    file.is_borrowed = true;
    file.is_read_only = stream == WEFT_WASI_STDIN && !descriptor_is_socket(&file);
    /* Go makes this stream non-blocking, yet cannot handle EAGAIN while it prints a panic. */
    file.writes_always_wait = stream == WEFT_WASI_STDERR;
    replace_stream(wasi, stream, file, (memory_stream){0});
    return NULL;
}

void weft_wasi_set_broken_pipe_limit(weft_wasi *wasi, uint32_t limit)
{
    wasi->broken_pipe_limit = limit;
}

weft_error *weft_wasi_set_input(weft_wasi *wasi, const void *bytes, size_t size)
{
    memory_stream contents = {.size = size};
    if (!RESERVE(contents.bytes, contents.capacity, size))
        return error_out_of_memory();
    if (size > 0)
        memcpy(contents.bytes, bytes, size);
    keep_in_memory(wasi, WEFT_WASI_STDIN, contents);
    return NULL;
}

weft_error *weft_wasi_capture(weft_wasi *wasi, weft_wasi_stream stream, size_t limit)
{
    if (!is_output(stream))
        return weft_error_new(WEFT_INVALID, "only standard output and error can be captured");
    keep_in_memory(wasi, stream, (memory_stream){.is_kept = true, .limit = limit});
    return NULL;
}

const char *weft_wasi_captured(const weft_wasi *wasi, weft_wasi_stream stream, size_t *size)
{
    bool has_bytes = is_output(stream) && wasi->streams[stream].size > 0;
    if (size)
        *size = has_bytes ? wasi->streams[stream].size : 0;
    return has_bytes ? wasi->streams[stream].bytes : "";
}

/* ---- Arguments, variables and directories ---- */

/* Takes `text`, which is NULL if memory ran out. */
static weft_error *append(string_list *list, char *text)
{
    if (!text || !RESERVE(list->items, list->capacity, list->count + 1)) {
        free(text);
        return error_out_of_memory();
    }
    list->items[list->count++] = text;
    return NULL;
}

static void free_strings(string_list *list)
{
    for (uint32_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
}

weft_error *weft_wasi_add_argument(weft_wasi *wasi, const char *argument)
{
    return append(&wasi->arguments, strdup(argument));
}

weft_error *weft_wasi_set_variable(weft_wasi *wasi, const char *name, const char *value)
{
    if (!*name || strchr(name, '='))
        return weft_error_new(WEFT_INVALID, "'%s' cannot be the name of a variable", name);
    char *text;
    if (asprintf(&text, "%s=%s", name, value) < 0)
        return error_out_of_memory();
    size_t prefix_length = strlen(name) + 1;
    for (uint32_t i = 0; i < wasi->variables.count; i++) {
        if (strncmp(wasi->variables.items[i], text, prefix_length) == 0) {
            free(wasi->variables.items[i]);
            wasi->variables.items[i] = text;
            return NULL;
        }
    }
    return append(&wasi->variables, text);
}

static int add_directory(weft_wasi *wasi, int host, const char *guest_path, bool is_writable)
{
    descriptor directory;
    int failure = wasi_describe(host, &directory);
    directory.is_read_only = !is_writable;
    directory.guest_path = strdup(guest_path);
    if (failure || !directory.guest_path) {
        wasi_release_descriptor(&directory);
        return failure ? failure : ENOMEM;
    }
    uint32_t number;
    return wasi_add_descriptor(wasi, &directory, &number);
}

weft_error *weft_wasi_add_directory(weft_wasi *wasi, const char *host_path, const char *guest_path,
                                    bool is_writable)
{
    /* By the call that the guest's paths will need, so that its absence shows now. */
    int host = os_open(AT_FDCWD, host_path, O_RDONLY | O_DIRECTORY, false);
    if (host < 0 && (errno == ENOSYS || errno == EPERM))
        return weft_error_new(WEFT_SYSTEM,
                              "cannot share the directory %s: that needs openat2, "
                              "which this kernel or sandbox refuses",
                              host_path);
    int failure = host < 0 ? errno : add_directory(wasi, host, guest_path, is_writable);
    if (failure)
        return weft_error_new(failure == ENOMEM ? WEFT_OUT_OF_MEMORY : WEFT_SYSTEM,
                              "cannot open the directory %s: %s", host_path, strerror(failure));
    return NULL;
}

/* ---- Beginning and end ---- */

weft_error *weft_wasi_new(weft_wasm_store *store, weft_wasi **result)
{
    *result = NULL;
    weft_wasi *wasi = calloc(1, sizeof *wasi);
    if (!wasi || !RESERVE(wasi->descriptors, wasi->descriptor_capacity, STANDARD_STREAM_COUNT)) {
        free(wasi);
        return error_out_of_memory();
    }
    wasi->store = store;
    wasi->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    for (weft_wasi_stream stream = 0; stream <= WEFT_WASI_STDERR; stream++) {
        wasi->descriptors[wasi->descriptor_count++] = (descriptor){0};
        keep_in_memory(wasi, stream, (memory_stream){0});
    }

    weft_error *error = wasi_define_calls(wasi, store);
    if (error)
        weft_wasi_free(wasi);
    else
        *result = wasi;
    return error;
}

void weft_wasi_free(weft_wasi *wasi)
{
    if (!wasi)
        return;
    wasi_free_threads(wasi);
    for (uint32_t i = 0; i < wasi->descriptor_count; i++)
        wasi_release_descriptor(&wasi->descriptors[i]);
    for (uint32_t i = 0; i < STANDARD_STREAM_COUNT; i++)
        free(wasi->streams[i].bytes);
    free_strings(&wasi->arguments);
    free_strings(&wasi->variables);
    free(wasi->descriptors);
    free(wasi->bindings);
    free(wasi);
}

static weft_error *call_entry(weft_wasm_function *function, const char *name)
{
    weft_wasm_signature signature = weft_wasm_function_signature(function);
    if (signature.parameter_count > 0 || signature.result_count > 0)
        return weft_error_new(WEFT_INVALID, "%s must have no parameters and no results", name);
    return weft_wasm_call(function, NULL, 0, NULL, 0);
}

weft_error *weft_wasi_instantiate(weft_wasi *wasi, weft_wasm_module *module,
                                  const weft_wasm_limits *limits, weft_wasm_instance **instance)
{
    weft_error *error = weft_wasm_instantiate(wasi->store, module, limits, instance);
    if (error)
        return error;
    weft_wasm_function *initialize = weft_wasm_find_function(*instance, "_initialize");
    return initialize ? call_entry(initialize, "_initialize") : NULL;
}

weft_error *weft_wasi_start(weft_wasm_instance *instance, uint32_t *status)
{
    *status = 0;
    weft_wasm_function *start = weft_wasm_find_function(instance, "_start");
    if (!start)
        return weft_error_new(WEFT_INVALID, "the module exports no function _start");
    weft_error *error = call_entry(start, "_start");
    if (!error || weft_error_status(error) != WEFT_EXIT)
        return error;
    *status = (uint32_t)weft_error_code(error);
    weft_error_free(error);
    return NULL;
}
