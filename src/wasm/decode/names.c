/* The names of functions and tags, for backtraces and errors. A name section is only a help:
 * reading it stops quietly at the first fault. */
#include "wasm/decode/decoder.h"

/* NULL unless there is such an item, of a kind that has names. */
static weft_wasm_name *name_of(weft_wasm_module *module, weft_wasm_kind kind, uint32_t index)
{
    if (kind == WEFT_WASM_FUNCTION && index < module->functions.count)
        return &module->functions.items[index].name;
    if (kind == WEFT_WASM_TAG && index < module->tags.count)
        return &module->tags.items[index].name;
    return NULL;
}

static void read_names(weft_wasm_module *module, wasm_reader *reader, weft_wasm_kind kind)
{
    for (uint32_t count = read_u32(reader); count > 0; count--) {
        weft_wasm_name *name = name_of(module, kind, read_u32(reader));
        if (!name)
            return;
        *name = wasm_printable_name(&module->memory, wasm_read_name(reader));
    }
}

static void read_subsections(weft_wasm_module *module, wasm_source *source, wasm_span section)
{
    enum { FUNCTION_NAMES = 1, TAG_NAMES = 11 };
    jmp_buf broken;
    source->on_error = &broken;
    if (setjmp(broken) == 0) {
        wasm_reader reader = reader_of_span(source, section);
        while (reader_remaining(&reader)) {
            uint8_t id = read_byte(&reader);
            wasm_reader subsection = reader_of_span(source, wasm_read_span(&reader));
            if (id == FUNCTION_NAMES || id == TAG_NAMES)
                read_names(module, &subsection,
                           id == TAG_NAMES ? WEFT_WASM_TAG : WEFT_WASM_FUNCTION);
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
        weft_wasm_name *name =
            name_of(module, export->description.kind, module->export_targets.items[i]);
        if (name && !name->length)
            *name = wasm_printable_name(&module->memory, export->name);
    }
}
