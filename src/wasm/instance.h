/* Instances and what they share, as C and compiled code both see them.
 *
 * An instance is one block of memory. Compiled code finds it through its context, which points at
 * the block's end; an instance's own linear memory begins right there, so the one register serves
 * as the memory's base too:
 *
 *     ... tables, functions, globals | weft_wasm_instance | linear memory ... guard pages
 *                                                         ^ context
 *
 * Where each part lies is the same for all instances of a module (layout.c). */
#pragma once

#include "wasm/module.h"

#include <stdatomic.h>

/* Any 32-bit index, plus an offset and a size that together are below MEMORY_GUARD, falls within a
 * memory's reservation. So accesses need no check: those out of bounds fault. */
#define MEMORY_SPAN ((uint64_t)1 << 32)
#define MEMORY_GUARD ((uint64_t)1 << 31)

/* Its bytes begin where this ends. */
struct weft_wasm_memory {
    weft_wasm_store *store;
    uint64_t size;
    uint32_t page_limit; /* the least of its maximum and the embedder's cap */
    uint32_t maximum;
    bool has_maximum;
};

/* All that a call needs, at hand: an element of a table, or an imported function. All zeros is a
 * null reference. An externref has only `reference`. */
typedef struct wasm_entry {
    signature_key key;
    uint64_t address;
    void *context;
    void *reference;
} wasm_entry;

/* What a funcref points to. */
struct weft_wasm_function {
    signature_key key;
    weft_function *code; /* NULL for a host function that no guest can reach yet */
    void *context;       /* of a host function: the function itself */
    const weft_wasm_signature *signature;
    weft_wasm_store *store;
};

typedef struct host_function {
    weft_wasm_function function;
    weft_wasm_callback *callback;
    void *data;
    weft_wasm_instance *caller;
} host_function;

struct weft_wasm_table {
    wasm_entry *entries;
    uint32_t size;
    uint32_t capacity;
    uint32_t limit; /* the least of its maximum and the embedder's cap */
    uint32_t maximum;
    bool has_maximum;
    weft_wasm_type type;
    weft_wasm_store *store;
};

struct weft_wasm_global {
    weft_wasm_store *store;
    weft_wasm_type type;
    bool is_mutable;
    weft_datum value;
};

struct weft_wasm_instance {
    _Alignas(16) const weft_wasm_module *module;
    weft_wasm_memory *memory; /* NULL, an import, or the next field */
    weft_wasm_memory own_memory;
};

_Static_assert(offsetof(weft_wasm_instance, own_memory) + sizeof(weft_wasm_memory) ==
                   sizeof(weft_wasm_instance),
               "the context is the base of the instance's own memory");

struct weft_wasm_store {
    arena memory;
    weft_engine *engine;
    weft_thread *thread;
    uint32_t call_depth;
    atomic_int interrupt_descriptor; /* -1 until it is asked for */

    string_map names; /* from a module's name, 0xff and a name, into `definitions` */
    VECTOR(weft_wasm_item) definitions;
    string_map long_signatures;
    text_buffer key; /* room to spell a key of either map */

    /* What must be released with the store. */
    VECTOR(weft_wasm_instance *) instances;
    VECTOR(weft_wasm_memory *) host_memories;
    VECTOR(weft_wasm_table *) host_tables;
    VECTOR(weft_function *) host_entries;
};

/* ---- The parts of an instance ---- */

static inline uint8_t *memory_bytes(weft_wasm_memory *memory)
{
    return (uint8_t *)(memory + 1);
}

static inline uint8_t *instance_context(weft_wasm_instance *instance)
{
    return (uint8_t *)(instance + 1);
}

#define instance_part(instance, type, offset) ((type *)(instance_context(instance) + (offset)))

static inline bool has_own_memory(const weft_wasm_module *module)
{
    return module->memories.count > module->imported[WEFT_WASM_MEMORY];
}

static inline bool is_host_function(const weft_wasm_function *function)
{
    return function->context == function;
}

/* An imported function has this in its slot. */
typedef struct function_import {
    wasm_entry entry;
    host_function binding; /* a host function, joined with this instance as its caller */
} function_import;

static inline weft_wasm_function *instance_function(weft_wasm_instance *instance, uint32_t index)
{
    context_offset slot = instance->module->functions.items[index].slot;
    if (is_imported(instance->module, WEFT_WASM_FUNCTION, index))
        return instance_part(instance, function_import, slot)->entry.reference;
    return instance_part(instance, weft_wasm_function, slot);
}

static inline weft_wasm_table *instance_table(weft_wasm_instance *instance, uint32_t index)
{
    context_offset slot = instance->module->tables.items[index].slot;
    if (is_imported(instance->module, WEFT_WASM_TABLE, index))
        return *instance_part(instance, weft_wasm_table *, slot);
    return instance_part(instance, weft_wasm_table, slot);
}

static inline weft_wasm_global *instance_global(weft_wasm_instance *instance, uint32_t index)
{
    context_offset slot = instance->module->globals.items[index].slot;
    if (is_imported(instance->module, WEFT_WASM_GLOBAL, index))
        return *instance_part(instance, weft_wasm_global *, slot);
    return instance_part(instance, weft_wasm_global, slot);
}

/* `stack` has room for the module's `constant_depth`. */
weft_datum wasm_evaluate_constant(weft_wasm_instance *instance, module_constant constant,
                                  weft_datum *stack);

void wasm_instance_free(weft_wasm_instance *instance);

/* ---- Stores and functions ---- */

/* These two allocate in the store's arena. */
signature_key wasm_signature_key(weft_wasm_store *store, weft_wasm_signature signature);
const weft_wasm_item *wasm_find_definition(weft_wasm_store *store, weft_wasm_name module,
                                           weft_wasm_name name);

/* An error that names every import that the store does not define, or NULL. */
weft_error *wasm_refuse_missing_imports(weft_wasm_store *store, const weft_wasm_module *module,
                                        arena *scratch);

wasm_entry wasm_entry_of(weft_wasm_type type, void *reference);

/* Checks a value that the host hands to the store, and makes a funcref callable by guests. */
weft_error *wasm_admit_value(weft_wasm_store *store, weft_wasm_type type,
                             const weft_wasm_value *value);

static inline weft_datum datum_of_value(const weft_wasm_value *value)
{
    weft_datum datum;
    memcpy(datum.v128, value->v128, sizeof datum.v128);
    return datum;
}

static inline weft_wasm_value value_of_datum(weft_wasm_type type, const weft_datum *datum)
{
    weft_wasm_value value = {.type = type};
    memcpy(value.v128, datum->v128, sizeof value.v128);
    return value;
}

/* Called by compiled code. `values` holds the arguments, and then has room for the results. */
void wasm_enter_host(const host_function *host, weft_wasm_value *values);

/* ---- Memories and tables ----
 *
 * Compiled code calls most of these. Those that give an int32_t give -1 for failure. */

/* Reserves a memory and the `prefix` bytes before it, which end with the weft_wasm_memory. */
weft_error *wasm_memory_reserve(weft_wasm_store *store, weft_wasm_bounds pages, uint64_t byte_cap,
                                size_t prefix, weft_wasm_memory **memory);
void wasm_memory_release(weft_wasm_memory *memory, size_t prefix);
int32_t wasm_memory_grow(weft_wasm_memory *memory, uint32_t pages);
int32_t wasm_memory_init(weft_wasm_instance *instance, uint32_t segment, uint32_t target,
                         uint32_t source, uint32_t count);

/* `entries` is zeroed room for a table that never grows, or NULL to have them allocated. */
weft_error *wasm_table_create(weft_wasm_table *table, weft_wasm_store *store, weft_wasm_type type,
                              weft_wasm_bounds bounds, uint32_t cap, wasm_entry *entries);
int32_t wasm_table_grow(weft_wasm_table *table, void *reference, uint32_t count);
int32_t wasm_table_fill(weft_wasm_table *table, uint32_t start, void *reference, uint32_t count);
int32_t wasm_table_copy(weft_wasm_table *to, const weft_wasm_table *from, uint32_t target,
                        uint32_t source, uint32_t count);
int32_t wasm_table_init(weft_wasm_table *table, weft_wasm_instance *instance, uint32_t segment,
                        uint32_t target, uint32_t source, uint32_t count);

static inline bool range_fits(uint64_t start, uint64_t count, uint64_t size)
{
    return start <= size && count <= size - start;
}
