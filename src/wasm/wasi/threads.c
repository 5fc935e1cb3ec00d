/* wasi-threads: a guest's thread is a system thread with a store of its own, in which the module is
 * instantiated again around the same shared memory.
 *
 * The first trap or exit in any of them is the end of the program. It is kept for the embedder, and
 * every store is interrupted, the first thread's too. */
#include "os/threads.h"
#include "base/error.h"
#include "os/files.h"
#include "wasm/instance.h"
#include "wasm/wasi/call.h"

#include <stdlib.h>
#include <unistd.h>

enum { LAST_THREAD_ID = (1 << 29) - 1 };

typedef struct guest_thread {
    struct guest_thread *next;
    weft_wasi *wasi;
    pthread_t handle;
    weft_wasm_store *store; /* NULL once it has finished */
    weft_wasm_module *module;
    weft_wasm_value arguments[2]; /* its id, and the guest's word */
} guest_thread;

typedef struct wasi_threads {
    weft_wasi_thread_options options;
    int ending_descriptor; /* readable from the end on; it stands in for one in each store */

    pthread_mutex_t lock;
    guest_thread *first; /* of those that have not been joined */
    uint32_t running;
    int32_t last_id;
    bool is_ending;
    weft_error *ending; /* or NULL, if the embedder ended them */
} wasi_threads;

int wasi_interrupt_descriptor(const wasi_call *call)
{
    return call->store == call->wasi->store ? weft_wasm_interrupt_descriptor(call->store)
                                            : call->wasi->threads->ending_descriptor;
}

/* Under the lock. */
static void begin_ending(wasi_threads *threads)
{
    threads->is_ending = true;
    for (const guest_thread *each = threads->first; each; each = each->next) {
        if (each->store)
            weft_wasm_interrupt(each->store);
    }
    os_event_set(threads->ending_descriptor);
}

/* ---- A thread's life ---- */

static weft_error *define_spawn(weft_wasi *wasi, weft_wasm_store *store);

static weft_error *run_guest(const guest_thread *thread)
{
    weft_wasi *wasi = thread->wasi;
    const weft_wasi_thread_options *options = &wasi->threads->options;
    weft_error *error = wasi_define_calls(wasi, thread->store);
    if (!error)
        error = define_spawn(wasi, thread->store);
    if (!error && options->prepare)
        error = options->prepare(thread->store, options->data);
    weft_wasm_instance *instance = NULL;
    if (!error)
        error = weft_wasm_instantiate(thread->store, thread->module, &options->limits, &instance);
    if (error)
        return error;
    return weft_wasm_call(weft_wasm_find_function(instance, "wasi_thread_start"), thread->arguments,
                          COUNT_OF(thread->arguments), NULL, 0);
}

static void *run_thread(void *data)
{
    guest_thread *thread = data;
    wasi_threads *threads = thread->wasi->threads;
    weft_wasm_store *store = thread->store;
    weft_error *error = run_guest(thread);

    pthread_mutex_lock(&threads->lock);
    thread->store = NULL;
    threads->running--;
    if (error && !threads->is_ending) {
        SWAP(threads->ending, error);
        begin_ending(threads);
        weft_wasm_interrupt(thread->wasi->store);
    }
    pthread_mutex_unlock(&threads->lock);
    weft_error_free(error);
    weft_wasm_store_free(store);
    return NULL;
}

static void join(guest_thread *thread)
{
    pthread_join(thread->handle, NULL);
    free(thread);
}

/* Under the lock, which these no longer need. */
static void join_finished(wasi_threads *threads)
{
    for (guest_thread **link = &threads->first; *link;) {
        guest_thread *each = *link;
        if (each->store) {
            link = &each->next;
        } else {
            *link = each->next;
            join(each);
        }
    }
}

/* ---- Spawning ---- */

static weft_error *share_memories(weft_wasm_instance *caller, weft_wasm_store *store)
{
    const weft_wasm_module *module = caller->module;
    weft_error *error = NULL;
    for (uint32_t i = 0, memory = 0; i < module->imports.count && !error; i++) {
        const weft_wasm_import *import = &module->imports.items[i];
        if (import->description.kind != WEFT_WASM_MEMORY)
            continue;
        weft_wasm_item item = {WEFT_WASM_MEMORY, .memory = instance_memory(caller, memory++)};
        if (is_shared_memory(item.memory))
            error = weft_wasm_define(store, import->module.text, import->name.text, item);
    }
    return error;
}

/* Takes the thread's store and the thread itself, if it gives an id. Else it gives 0. */
static int32_t start(wasi_threads *threads, guest_thread *thread)
{
    int32_t id = 0;
    pthread_mutex_lock(&threads->lock);
    join_finished(threads);
    thread->arguments[0].i32 = threads->last_id + 1;
    if (!threads->is_ending && threads->running < threads->options.most_threads &&
        threads->last_id < LAST_THREAD_ID && os_start_thread(&thread->handle, run_thread, thread)) {
        id = ++threads->last_id;
        threads->running++;
        thread->next = threads->first;
        threads->first = thread;
    }
    pthread_mutex_unlock(&threads->lock);
    return id;
}

static bool can_have_threads(weft_wasm_instance *instance)
{
    const weft_wasm_module *module = instance->module;
    return is_imported(module, WEFT_WASM_MEMORY, 0) && module->memories.items[0].limits.is_shared &&
           weft_wasm_find_function(instance, "wasi_thread_start");
}

static bool is_thread_entry(const weft_wasm_function *function)
{
    weft_wasm_signature type = weft_wasm_function_signature(function);
    return type.parameter_count == 2 && type.parameters[0] == WEFT_WASM_I32 &&
           type.parameters[1] == WEFT_WASM_I32 && type.result_count == 0;
}

static weft_error *spawn(void *data, weft_wasm_instance *caller, const weft_wasm_value *arguments,
                         weft_wasm_value *results)
{
    weft_wasi *wasi = data;
    if (!caller || !can_have_threads(caller))
        return weft_error_new(WEFT_INVALID, "to start a thread, a module must import a shared "
                                            "memory and export wasi_thread_start");
    if (!is_thread_entry(weft_wasm_find_function(caller, "wasi_thread_start")))
        return weft_error_new(WEFT_INVALID,
                              "wasi_thread_start must have two i32 parameters and no results");
    guest_thread *thread = calloc(1, sizeof *thread);
    if (!thread)
        return error_out_of_memory();
    *thread = (guest_thread){.wasi = wasi,
                             .module = (weft_wasm_module *)caller->module,
                             .arguments = {{.type = WEFT_WASM_I32}, arguments[0]}};
    weft_error *error = weft_wasm_store_new(wasi->store->engine, &thread->store);
    if (!error) {
        thread->store->budget = wasm_budget_share(wasi->store->budget);
        error = share_memories(caller, thread->store);
    }
    results[0].i32 = error ? 0 : start(wasi->threads, thread);
    if (results[0].i32 == 0) {
        results[0].i32 = -wasi_errno_of(EAGAIN);
        weft_wasm_store_free(thread->store);
        free(thread);
    }
    return error;
}

static weft_error *define_spawn(weft_wasi *wasi, weft_wasm_store *store)
{
    static const weft_wasm_type i32 = WEFT_WASM_I32;
    return weft_wasm_define_function(store, "wasi", "thread-spawn",
                                     (weft_wasm_signature){&i32, 1, &i32, 1}, spawn, wasi);
}

/* ---- Beginning and end ---- */

weft_error *weft_wasi_allow_threads(weft_wasi *wasi, const weft_wasi_thread_options *options)
{
    if (wasi->threads)
        return weft_error_new(WEFT_INVALID, "threads are already allowed");
    wasi_threads *threads = calloc(1, sizeof *threads);
    if (!threads || !RESERVE(wasi->descriptors, wasi->descriptor_capacity, MOST_DESCRIPTORS)) {
        free(threads);
        return error_out_of_memory();
    }
    *threads = (wasi_threads){*options, os_event_new(), .lock = PTHREAD_MUTEX_INITIALIZER};
    if (threads->ending_descriptor < 0) {
        free(threads);
        return weft_error_new(WEFT_SYSTEM, "cannot prepare for threads: %s", strerror(errno));
    }
    wasi->threads = threads;
    return define_spawn(wasi, wasi->store);
}

weft_error *weft_wasi_end_threads(weft_wasi *wasi, weft_error *outcome)
{
    wasi_threads *threads = wasi->threads;
    if (!threads)
        return outcome;
    pthread_mutex_lock(&threads->lock);
    begin_ending(threads);
    guest_thread *ended = threads->first;
    threads->first = NULL;
    pthread_mutex_unlock(&threads->lock);
    while (ended) {
        guest_thread *next = ended->next;
        join(ended);
        ended = next;
    }

    weft_error *ending = threads->ending;
    threads->ending = NULL;
    threads->is_ending = false;
    os_event_clear(threads->ending_descriptor);
    if (!ending)
        return outcome;
    weft_wasm_resume(wasi->store);
    weft_error_free(outcome);
    return ending;
}

void wasi_free_threads(weft_wasi *wasi)
{
    if (!wasi->threads)
        return;
    weft_error_free(weft_wasi_end_threads(wasi, NULL));
    close(wasi->threads->ending_descriptor);
    free(wasi->threads);
}
