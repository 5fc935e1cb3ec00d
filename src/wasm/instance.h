/* Instances and what they share, as C and compiled code both see them.
 *
 * An instance is one block of memory. Compiled code finds it through its context, which points at
 * the block's end; the first memory, if it is the instance's alone, begins right there, so the one
 * register serves as the memory's base too:
 *
 *     ... tables, functions, globals | weft_wasm_instance | linear memory ... guard pages
 *                                                         ^ context
 *
 * Where each part lies is the same for all instances of a module (layout.c). */
#pragma once

#include "wasm/loans.h"
#include "wasm/memory.h"
#include "wasm/objects.h"

#include <stdatomic.h>

/* All that a call needs, at hand: an element of a table, or an imported function. All zeros is a
 * null reference. One that is no function has only `reference`. */
typedef struct wasm_entry {
    type_key key;
    uint64_t address;
    void *context;
    uint64_t reference;
} wasm_entry;

/* What a funcref points to. */
struct weft_wasm_function {
    type_key key;
    uint64_t address;
    void *context;       /* of a host function: the function itself */
    weft_function *code; /* NULL for a host function that no guest can reach yet */
    const weft_wasm_signature *signature;
    weft_wasm_store *store;
    uint32_t scalar_parameters; /* for the short way of weft_wasm_call; 0 while that is closed */
    uint32_t scalar_result;     /* its type, or 0 if there is none */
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
    bool has_maximum;
    bool is_64;
    bool is_changed; /* since the last collection */
    uint64_t maximum;
    exact_type type;
    weft_wasm_store *store;
};

struct weft_wasm_global {
    weft_wasm_store *store;
    exact_type type;
    bool is_mutable;
    bool is_of_host;
    weft_datum value;
};

struct weft_wasm_tag {
    weft_wasm_store *store;
    const char *name;
    type_key key;
    weft_wasm_signature signature;
    const runtime_type *exceptions;
};

struct weft_wasm_instance {
    const weft_wasm_module *module;
    weft_wasm_store *store;
    weft_wasm_memory inline_memory; /* if it has one */
};

_Static_assert(offsetof(weft_wasm_instance, inline_memory) + sizeof(weft_wasm_memory) ==
                   sizeof(weft_wasm_instance),
               "the context is the base of the instance's inline memory");

struct weft_wasm_store {
    arena memory;
    weft_engine *engine;
    weft_thread *thread;
    bool uses_floats;                /* in any of its instances */
    atomic_uint wakings;             /* its thread sleeps on this while a guest waits */
    atomic_int interrupt_descriptor; /* -1 until it is asked for */

    string_map names; /* from a module's name, 0xff and a name, into `definitions` */
    VECTOR(weft_wasm_item) definitions;
    text_buffer key; /* room to spell one */

    string_map groups; /* from a recursion group's spelling, into `types` */
    VECTOR(runtime_type *) types;
    index_vector spelling; /* room for one */
    const runtime_type *box_type;

    weft_heap *heap; /* NULL until it is needed */
    weft_collection heap_stress;
    bool is_capped;
    uint64_t spare_bytes; /* what linear memories leave of the caps */
    wasm_budget *budget;  /* NULL without a limit on the whole program */
    uint64_t heap_charge; /* what the heap has of it */
    uint64_t new_element; /* a root, while a table makes room for it */
    wasm_loans loans;
    VECTOR(weft_wasm_table *) managed_tables;
    VECTOR(weft_wasm_global *) managed_globals; /* of the host */
    uint32_t old_instances;                     /* those whose constants a collection has seen */
    bool is_initializing; /* the last instance's constants are not all there */

    const weft_error *raised; /* by a host function, and on its way to weft_wasm_call */

    /* What must be released with the store. */
    VECTOR(weft_wasm_instance *) instances;
    VECTOR(weft_wasm_memory *) host_memories; /* and each shared one that has been defined */
    VECTOR(weft_wasm_table *) host_tables;
    VECTOR(weft_function *) host_entries;
};

/* ---- The parts of an instance ---- */

static inline uint8_t *instance_context(weft_wasm_instance *instance)
{
    return (uint8_t *)(instance + 1);
}

#define instance_part(instance, type, offset) ((type *)(instance_context(instance) + (offset)))

/* Where its block of memory begins. */
static inline uint8_t *instance_start(weft_wasm_instance *instance)
{
    return instance_context(instance) - instance->module->context_size;
}

/* A shared memory may outlive the instance, and so lies apart. */
static inline bool has_inline_memory(const weft_wasm_module *module)
{
    return module->memories.count > 0 && !is_imported(module, WEFT_WASM_MEMORY, 0) &&
           !module->memories.items[0].limits.is_shared;
}

static inline weft_wasm_memory **memory_slot(weft_wasm_instance *instance, uint32_t index)
{
    return instance_part(instance, weft_wasm_memory *,
                         instance->module->memories.items[index].slot);
}

static inline weft_wasm_memory *instance_memory(weft_wasm_instance *instance, uint32_t index)
{
    return *memory_slot(instance, index);
}

static inline bool is_host_function(const weft_wasm_function *function)
{
    return function->context == function;
}

static inline weft_wasm_function *function_of(uint64_t reference)
{
    return (weft_wasm_function *)(uintptr_t)reference;
}

static inline wasm_entry entry_of_function(const weft_wasm_function *function)
{
    return (wasm_entry){function->key, function->address, function->context, (uintptr_t)function};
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
        return function_of(instance_part(instance, function_import, slot)->entry.reference);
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

static inline weft_wasm_tag *instance_tag(weft_wasm_instance *instance, uint32_t index)
{
    context_offset slot = instance->module->tags.items[index].slot;
    return type_of_key(instance_part(instance, type_slot, slot)->key)->tag;
}

static inline type_key instance_key(weft_wasm_instance *instance, const defined_type *type)
{
    return type->key != NO_KEY ? type->key : instance_part(instance, type_slot, type->slot)->key;
}

/* A segment that has been dropped has none. */
static inline uint32_t element_count(weft_wasm_instance *instance, uint32_t segment)
{
    const weft_wasm_module *module = instance->module;
    bool is_dropped = instance_part(instance, bool, module->dropped_elements)[segment];
    return is_dropped ? 0 : module->element_segments.items[segment].count;
}

uint64_t wasm_element_at(weft_wasm_instance *instance, uint32_t segment, uint32_t index);

/* `stack` has room for the module's `constant_depth`. Only making an object can fail. */
weft_error *wasm_evaluate_constant(weft_wasm_instance *instance, module_constant constant,
                                   weft_datum *stack, weft_datum *result);

void wasm_instance_free(weft_wasm_instance *instance);

/* ---- Values, as they cross between the host and a store ---- */

/* Checks a value of the host's, and gives it as compiled code holds it. That may be a new object,
 * which the caller must put where the collector finds it. */
weft_error *wasm_admit_value(weft_wasm_store *store, exact_type type, const weft_wasm_value *value,
                             weft_datum *datum);

/* Refuses what the host cannot have got from this store as an anyref or an exnref. */
weft_error *wasm_check_reference_of_host(const weft_wasm_store *store, uint64_t reference);

/* For a reference, as compiled code holds it, of the hierarchy whose top is `shown`. */
bool wasm_has_type(uint64_t reference, weft_wasm_type shown, exact_type type);

/* Between an externref as the host sees it, and as compiled code holds it. */
weft_error *wasm_reference_of_word(weft_wasm_store *store, uint64_t word, uint64_t *reference);
uint64_t wasm_host_word_of(uint64_t reference);

weft_error *wasm_lend_reference(weft_wasm_store *store, weft_wasm_value *value);

/* Makes a value of compiled code fit for the host. */
static inline weft_error *lend_value(weft_wasm_store *store, weft_wasm_value *value)
{
    return UNLIKELY(is_managed(value->type)) ? wasm_lend_reference(store, value) : NULL;
}

static inline weft_wasm_value value_of_datum(weft_wasm_type type, const weft_datum *datum)
{
    weft_wasm_value value = {.type = type};
    memcpy(value.v128, datum->v128, sizeof value.v128);
    return value;
}

/* A struct, an array or an exception, for the host. Without `values`, its fields are zeros. */
weft_error *wasm_object_new(weft_wasm_store *store, const runtime_type *type,
                            const weft_wasm_value *values, uint32_t count, weft_wasm_ref **ref);

/* ---- Stores, functions and tags ---- */

/* These two allocate in the store's arena. `name` must live as long as the store. */
const weft_wasm_item *wasm_find_definition(weft_wasm_store *store, weft_wasm_name module,
                                           weft_wasm_name name);
weft_wasm_tag *wasm_tag_new(weft_wasm_store *store, const char *name, const defined_type *type,
                            type_key key, runtime_type *exceptions);

/* An error that names every import that the store does not define, or NULL. */
weft_error *wasm_refuse_missing_imports(weft_wasm_store *store, const weft_wasm_module *module,
                                        arena *scratch);

/* Takes the error of a run that an exception has ended, and gives one that describes it. */
weft_error *wasm_report_uncaught(weft_wasm_store *store, weft_error *uncaught);

weft_error *wasm_check_signature(weft_wasm_signature signature);

/* An import brings its own way into the host. Any other use of a host function needs this. */
weft_error *wasm_give_entry(weft_wasm_function *function);

/* Called by compiled code. `values` holds the arguments, and then has room for the results. */
void wasm_enter_host(const host_function *host, weft_wasm_value *values);

/* What follows the callback in that call. Compiled code calls a callback itself if it takes only
 * numbers, and comes here only if something is left to do. The last two arguments are the floor
 * and the count of the store's loans before the call. */
void wasm_leave_host(const host_function *host, weft_wasm_value *values, weft_error *error,
                     uint32_t outer_floor, uint32_t outer_count);

/* ---- Tables ----
 *
 * Compiled code calls most of these. Those that give an int32_t give -1 for failure. */

/* `entries` is zeroed room for a table that never grows, or NULL to have them allocated. */
weft_error *wasm_table_create(weft_wasm_table *table, weft_wasm_store *store, exact_type type,
                              wasm_limits limits, uint32_t cap, wasm_entry *entries);
/* Also takes a table that is all zeros. Its entries are the caller's to free. */
void wasm_table_refund(const weft_wasm_table *table);
int32_t wasm_table_grow(weft_wasm_table *table, uint64_t reference, uint32_t count);
int32_t wasm_table_fill(weft_wasm_table *table, uint32_t start, uint64_t reference, uint32_t count);
int32_t wasm_table_copy(weft_wasm_table *to, const weft_wasm_table *from, uint32_t target,
                        uint32_t source, uint32_t count);
int32_t wasm_table_init(weft_wasm_table *table, weft_wasm_instance *instance, uint32_t segment,
                        uint32_t target, uint32_t source, uint32_t count);

static inline bool range_fits(uint64_t start, uint64_t count, uint64_t size)
{
    return start <= size && count <= size - start;
}
