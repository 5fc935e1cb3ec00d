/* The names of functions, for backtraces and errors. A name section is only a help: reading it
 * stops quietly at the first fault. */
#include "wasm/module.h"

static void read_function_names(weft_wasm_module *module, wasm_reader *reader)
{
    for (uint32_t count = read_u32(reader); count > 0; count--) {
        uint32_t index = read_index(reader, module->functions.count, "function");
        module->functions.items[index].name =
            wasm_printable_name(&module->memory, wasm_read_name(reader));
    }
}

static void read_subsections(weft_wasm_module *module, wasm_source *source, wasm_span section)
{
    enum { FUNCTION_NAMES = 1 };
    jmp_buf broken;
    source->on_error = &broken;
    if (setjmp(broken) == 0) {
        wasm_reader reader = reader_of_span(source, section);
        while (reader_remaining(&reader)) {
            uint8_t id = read_byte(&reader);
            wasm_reader subsection = reader_of_span(source, wasm_read_span(&reader));
            if (id == FUNCTION_NAMES)
                read_function_names(module, &subsection);
        }
    }
    source->on_error = NULL;
}

void wasm_decode_names(weft_wasm_module *module, wasm_span section)
{
    wasm_source source = {.bytes = module->bytes, .function = NO_INDEX};
    read_subsections(module, &source, section);
    weft_error_free(source.error);

    for (uint32_t i = 0; i < module->exports.count; i++) {
        const weft_wasm_export *export = &module->exports.items[i];
        if (export->description.kind != WEFT_WASM_FUNCTION)
            continue;
        module_function *function = &module->functions.items[module->export_targets.items[i]];
        if (!function->name.length)
            function->name = wasm_printable_name(&module->memory, export->name);
    }
}
