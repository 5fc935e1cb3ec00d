/* Stores: what they own, the names that they define, and their interrupts. */
#include "base/error.h"
#include "os/files.h"
#include "os/sleeping.h"
#include "wasm/instance.h"

#include <stdlib.h>
#include <unistd.h>

weft_error *weft_wasm_store_new(weft_engine *engine, weft_wasm_store **store)
{
    *store = NULL;
    if (!engine)
        return weft_error_new(WEFT_INVALID, "a store needs an engine");
    weft_thread *thread = weft_thread_new();
    *store = thread ? calloc(1, sizeof **store) : NULL;
    if (!*store) {
        weft_thread_free(thread);
        return error_out_of_memory();
    }
    (*store)->engine = engine;
    (*store)->thread = thread;
    atomic_init(&(*store)->interrupt_descriptor, -1);
    return NULL;
}

void weft_wasm_store_free(weft_wasm_store *store)
{
    if (!store)
        return;
    weft_heap_free(store->heap);
    wasm_free_loans(&store->loans);
    for (uint32_t i = 0; i < store->instances.count; i++)
        wasm_instance_free(store->instances.items[i]);
    for (uint32_t i = 0; i < store->host_memories.count; i++)
        wasm_memory_release(store->host_memories.items[i], 0);
    for (uint32_t i = 0; i < store->host_tables.count; i++) {
        wasm_table_refund(store->host_tables.items[i]);
        free(store->host_tables.items[i]->entries);
    }
    wasm_refund(store->budget, EXPENSE_DATA, store->heap_charge);
    wasm_budget_release(store->budget);
    for (uint32_t i = 0; i < store->host_entries.count; i++)
        weft_function_free(store->host_entries.items[i]);
    if (store->interrupt_descriptor >= 0)
        close(store->interrupt_descriptor);
    weft_thread_free(store->thread);
    arena_free(&store->memory);
    free(store);
}

weft_error *weft_wasm_set_memory_limit(weft_wasm_store *store, uint64_t bytes)
{
    if (store->budget || store->heap || store->instances.count || store->host_memories.count ||
        store->host_tables.count)
        return weft_error_new(WEFT_INVALID, "a store's memory limit is set once, before it has "
                                            "instances, memories, tables or objects");
    store->budget = wasm_budget_new(bytes);
    return store->budget ? NULL : error_out_of_memory();
}

void weft_wasm_set_stack(weft_wasm_store *store, void *lowest, size_t size)
{
    weft_thread_set_stack(store->thread, lowest, size);
}

/* ---- Interrupts ----
 *
 * The thread's flag is the truth, and the descriptor mirrors it. Each side changes one and then
 * looks at the other, so no interrupt is lost between them. */

static void mirror_interrupt(weft_wasm_store *store)
{
    atomic_thread_fence(memory_order_seq_cst);
    int descriptor = store->interrupt_descriptor;
    if (descriptor >= 0 && weft_thread_is_interrupted(store->thread))
        os_event_set(descriptor);
}

void weft_wasm_interrupt(weft_wasm_store *store)
{
    weft_thread_interrupt(store->thread);
    mirror_interrupt(store);
    os_wake(&store->wakings);
}

int weft_wasm_interrupt_descriptor(weft_wasm_store *store)
{
    if (store->interrupt_descriptor < 0) {
        store->interrupt_descriptor = os_event_new();
        mirror_interrupt(store);
    }
    return store->interrupt_descriptor;
}

void weft_wasm_resume(weft_wasm_store *store)
{
    weft_thread_resume(store->thread);
    if (store->interrupt_descriptor >= 0)
        os_event_clear(store->interrupt_descriptor);
    mirror_interrupt(store);
}

/* ---- Names ---- */

/* Joins two strings with a byte that is not in UTF-8. */
static void spell_key(weft_wasm_store *store, weft_wasm_name first, weft_wasm_name second)
{
    store->key.count = 0;
    vector_append(&store->memory, &store->key, first.text, first.length);
    vector_push(&store->memory, &store->key, '\xff');
    vector_append(&store->memory, &store->key, second.text, second.length);
}

/* The number of the key that was spelled last. Keys are numbered from 0 as they are first seen. */
static uint32_t intern_key(weft_wasm_store *store)
{
    string_map *map = &store->names;
    uint32_t number = string_map_get(map, store->key.items, store->key.count);
    if (number == NO_INDEX) {
        number = map->count;
        const char *kept = arena_copy(&store->memory, store->key.items, store->key.count);
        *string_map_at(&store->memory, map, kept, store->key.count) = number;
    }
    return number;
}

const weft_wasm_item *wasm_find_definition(weft_wasm_store *store, weft_wasm_name module,
                                           weft_wasm_name name)
{
    spell_key(store, module, name);
    uint32_t number = string_map_get(&store->names, store->key.items, store->key.count);
    return number == NO_INDEX ? NULL : &store->definitions.items[number];
}

static const weft_wasm_store *owner_of(weft_wasm_item item)
{
    switch (item.kind) {
    case WEFT_WASM_FUNCTION:
        return item.function ? item.function->store : NULL;
    case WEFT_WASM_TABLE:
        return item.table ? item.table->store : NULL;
    case WEFT_WASM_MEMORY:
        return item.memory ? item.memory->store : NULL;
    case WEFT_WASM_GLOBAL:
        return item.global ? item.global->store : NULL;
    case WEFT_WASM_TAG:
        return item.tag ? item.tag->store : NULL;
    }
    return NULL;
}

static bool is_shared(weft_wasm_item item)
{
    return item.kind == WEFT_WASM_MEMORY && item.memory && is_shared_memory(item.memory);
}

static weft_error *define(weft_wasm_store *store, const char *module, weft_wasm_name name,
                          weft_wasm_item item)
{
    if (owner_of(item) != store && !is_shared(item))
        return weft_error_new(WEFT_INVALID,
                              "%s.%s is defined as something that is not of this store", module,
                              name.text);
    RETURN_IF_EXHAUSTED(store);
    if (is_shared(item)) {
        vector_push(&store->memory, &store->host_memories, item.memory);
        sharing_of(item.memory)->owners++;
    }
    vector_reserve(&store->memory, &store->definitions, 1);
    spell_key(store, (weft_wasm_name){module, strlen(module)}, name);
    store->definitions.items[intern_key(store)] = item;
    store->definitions.count = store->names.count;
    return NULL;
}

weft_error *weft_wasm_define(weft_wasm_store *store, const char *module, const char *name,
                             weft_wasm_item item)
{
    return define(store, module, (weft_wasm_name){name, strlen(name)}, item);
}

weft_error *weft_wasm_define_instance(weft_wasm_store *store, const char *module,
                                      weft_wasm_instance *instance)
{
    weft_error *error = NULL;
    weft_wasm_item item;
    for (uint32_t i = 0; !error && weft_wasm_instance_export(instance, i, &item); i++)
        error = define(store, module, instance->module->exports.items[i].name, item);
    return error;
}

weft_error *weft_wasm_define_function(weft_wasm_store *store, const char *module, const char *name,
                                      weft_wasm_signature signature, weft_wasm_callback *callback,
                                      void *data)
{
    weft_wasm_item item = {.kind = WEFT_WASM_FUNCTION};
    weft_error *error = weft_wasm_function_new(store, signature, callback, data, &item.function);
    return error ? error : weft_wasm_define(store, module, name, item);
}
