/* Gives each part of an instance its place below the context.
 *
 * Globals come nearest, where the first of them (a C program's stack pointer) has a one-byte
 * displacement. Requires validated bodies, which tell what tables may grow. */
#include "wasm/instance.h"

/* Past this many entries in all, tables are allocated apart, so that offsets stay small. */
enum { MAX_INLINE_ENTRIES = 1 << 20 };

static context_offset place(weft_wasm_module *module, size_t size)
{
    module->context_size += (uint32_t)align_up(size, sizeof(uint64_t));
    return -(context_offset)module->context_size;
}

static void place_tables(weft_wasm_module *module)
{
    uint32_t room = MAX_INLINE_ENTRIES;
    for (uint32_t i = 0; i < module->tables.count; i++) {
        module_table *table = &module->tables.items[i];
        if (is_imported(module, WEFT_WASM_TABLE, i)) {
            table->slot = place(module, sizeof(weft_wasm_table *));
            continue;
        }
        table->slot = place(module, sizeof(weft_wasm_table));
        if (table->limits.has_maximum && table->limits.maximum == table->limits.minimum)
            table->may_grow = false;
        if (!table->may_grow && table->limits.minimum <= room) {
            room -= (uint32_t)table->limits.minimum;
            /* No entry straddles two cache lines. */
            module->context_size = (uint32_t)align_up(module->context_size, sizeof(wasm_entry));
            table->entries = place(module, table->limits.minimum * sizeof(wasm_entry));
        }
    }
}

static void place_functions(weft_wasm_module *module)
{
    for (uint32_t i = 0; i < module->functions.count; i++) {
        module_function *function = &module->functions.items[i];
        if (is_imported(module, WEFT_WASM_FUNCTION, i))
            function->slot = place(module, sizeof(function_import));
        else if (function->is_referenced || i == module->start)
            function->slot = place(module, sizeof(weft_wasm_function));
    }
}

static void place_types(weft_wasm_module *module)
{
    for (uint32_t i = 0; i < module->tags.count; i++)
        module->tags.items[i].slot = place(module, sizeof(type_slot));
    for (uint32_t i = 0; i < module->types.count; i++) {
        if (module->types.items[i].key == NO_KEY)
            module->types.items[i].slot = place(module, sizeof(type_slot));
    }
}

static void place_segments(weft_wasm_module *module)
{
    for (uint32_t i = 0; i < module->element_segments.count; i++) {
        if (is_managed(module->element_segments.items[i].type))
            module->element_segments.items[i].slot = place(module, sizeof(uint64_t *));
    }
    module->dropped_elements = place(module, module->element_segments.count);
    module->dropped_data = place(module, module->data_segments.count);
}

static void list_roots(weft_wasm_module *module)
{
    for (uint32_t i = module->imported[WEFT_WASM_GLOBAL]; i < module->globals.count; i++) {
        const module_global *global = &module->globals.items[i];
        index_vector *roots =
            global->is_mutable ? &module->variable_roots : &module->constant_roots;
        if (is_managed(global->type))
            vector_push(&module->memory, roots,
                        module->context_size + (uint32_t)global->slot +
                            (uint32_t)offsetof(weft_wasm_global, value));
    }
}

void wasm_lay_out_instance(weft_wasm_module *module)
{
    place(module, sizeof(weft_wasm_instance));
    for (uint32_t i = 0; i < module->globals.count; i++) {
        bool is_pointer = is_imported(module, WEFT_WASM_GLOBAL, i);
        module->globals.items[i].slot =
            place(module, is_pointer ? sizeof(weft_wasm_global *) : sizeof(weft_wasm_global));
    }
    for (uint32_t i = 0; i < module->memories.count; i++)
        module->memories.items[i].slot = place(module, sizeof(weft_wasm_memory *));
    if (needs_heap(module))
        module->heap = place(module, sizeof(weft_heap *));
    place_tables(module);
    place_functions(module);
    place_types(module);
    place_segments(module);
    module->context_size = (uint32_t)align_up(module->context_size, _Alignof(max_align_t));
    list_roots(module);
}
