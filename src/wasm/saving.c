/* A module's saved form: the notes that validation made, and then the image of its code. */
#include "wasm/instance.h"
#include "weft/image.h"

weft_error *wasm_restore_notes(weft_wasm_module *module, saved_code saved)
{
    if (saved.size < module->notes.count)
        return weft_error_new(WEFT_INVALID, "the saved code is of another program");
    memcpy((void *)module->notes.functions, saved.bytes, module->notes.count);
    return NULL;
}

weft_error *wasm_restore_code(weft_wasm_module *module, saved_code saved, arena *scratch)
{
    /* All that compiled code calls in C. */
    const uintptr_t helpers[] = {
        (uintptr_t)memmove,
        (uintptr_t)memset,
        (uintptr_t)wasm_enter_host,
        (uintptr_t)wasm_leave_host,
        (uintptr_t)weft_set_float_mode,
        (uintptr_t)wasm_memory_grow,
        (uintptr_t)wasm_memory_init,
        (uintptr_t)wasm_memory_wait,
        (uintptr_t)wasm_memory_notify,
        (uintptr_t)wasm_table_grow,
        (uintptr_t)wasm_table_fill,
        (uintptr_t)wasm_table_copy,
        (uintptr_t)wasm_table_init,
        (uintptr_t)wasm_fill_elements,
        (uintptr_t)wasm_copy_references,
        (uintptr_t)wasm_copy_data,
        (uintptr_t)wasm_copy_elements,
    };
    weft_function **functions = arena_array(scratch, weft_function *, module->functions.count);
    for (uint32_t i = 0; i < module->functions.count; i++)
        functions[i] = module->functions.items[i].code;
    weft_error *error = weft_image_new(module->engine, functions, module->functions.count, helpers,
                                       COUNT_OF(helpers), &module->image);
    if (error || !saved.bytes)
        return error;
    return weft_image_load(module->image, saved.bytes + module->notes.count,
                           saved.size - module->notes.count);
}

bool weft_wasm_module_has_new_code(const weft_wasm_module *module)
{
    return module->image && weft_image_has_grown(module->image);
}

weft_error *weft_wasm_module_save(weft_wasm_module *module, weft_write_callback *write, void *data)
{
    if (!module->image)
        return weft_error_new(WEFT_INVALID, "only weft_wasm_module_restore makes a module that "
                                            "keeps its code for saving");
    weft_error *error = write((const void *)module->notes.functions, module->notes.count, data);
    return error ? error : weft_image_save(module->image, write, data);
}
