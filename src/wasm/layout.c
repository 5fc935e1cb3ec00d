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
        if (table->bounds.has_maximum && table->bounds.maximum == table->bounds.minimum)
            table->may_grow = false;
        if (!table->may_grow && table->bounds.minimum <= room) {
            room -= table->bounds.minimum;
            /* No entry straddles two cache lines. */
            module->context_size = (uint32_t)align_up(module->context_size, sizeof(wasm_entry));
            table->entries = place(module, table->bounds.minimum * sizeof(wasm_entry));
        }
    }
}

static void place_key(weft_wasm_module *module, uint32_t index)
{
    module_type *type = &module->types.items[index];
    if (type->key == NO_SIGNATURE && !type->slot)
        type->slot = place(module, sizeof(signature_key));
}

static void place_functions(weft_wasm_module *module)
{
    for (uint32_t i = 0; i < module->functions.count; i++) {
        module_function *function = &module->functions.items[i];
        if (is_imported(module, WEFT_WASM_FUNCTION, i))
            function->slot = place(module, sizeof(function_import));
        else if (function->is_referenced || i == module->start)
            function->slot = place(module, sizeof(weft_wasm_function));
        if (function->slot)
            place_key(module, function->type);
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
    place_tables(module);
    place_functions(module);
    for (uint32_t i = 0; i < module->types.count; i++) {
        if (module->notes.types[i] & NOTE_TESTED)
            place_key(module, i);
    }
    module->dropped_elements = place(module, module->element_segments.count);
    module->dropped_data = place(module, module->data_segments.count);
    module->context_size = (uint32_t)align_up(module->context_size, _Alignof(weft_wasm_instance));
}
