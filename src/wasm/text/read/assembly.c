/* The public way from text to a binary, and from its offsets back to the text. */
#include "base/error.h"
#include "wasm/text/read/read.h"

#include <stdlib.h>

static weft_wasm_assembly read_text(wat_lexer lexer)
{
    wat_token open = lexer.token;
    if (wat_is(&lexer, WAT_OPEN, "component"))
        wat_fail(&lexer, open,
                 "this needs the components (component model) proposal, which weft "
                 "does not support");
    bool is_wrapped = wat_accept(&lexer, WAT_OPEN, "module");
    weft_wasm_name name = is_wrapped ? wat_read_binding(&lexer) : (weft_wasm_name){0};
    weft_wasm_assembly assembly = wat_read_fields(&lexer, name);
    if (is_wrapped)
        wat_skip_rest(&lexer, open);
    if (lexer.token.kind != WAT_END)
        wat_unexpected(&lexer, "the end of the text");
    return assembly;
}

static weft_error *assemble(wat_context *context, const char *text, size_t size,
                            weft_wasm_assembly *kept)
{
    jmp_buf failed;
    context->memory->on_exhausted = &failed;
    if (setjmp(failed))
        return context->error ? context->error : error_out_of_memory();

    weft_wasm_assembly made = read_text(wat_lexer_start(context, text, size));
    *kept = (weft_wasm_assembly){malloc(made.size), made.size,
                                 calloc(made.place_count, sizeof *made.places), made.place_count};
    if (!kept->bytes || !kept->places) {
        weft_wasm_assembly_free(kept);
        return error_out_of_memory();
    }
    memcpy(kept->bytes, made.bytes, made.size);
    memcpy(kept->places, made.places, made.place_count * sizeof *made.places);
    return NULL;
}

weft_error *weft_wasm_assemble(const char *text, size_t size, weft_wasm_assembly *assembly)
{
    *assembly = (weft_wasm_assembly){0};
    arena memory = {0};
    weft_error *error = assemble(&(wat_context){.memory = &memory}, text, size, assembly);
    arena_free(&memory);
    return error;
}

void weft_wasm_assembly_free(weft_wasm_assembly *assembly)
{
    free(assembly->bytes);
    free(assembly->places);
    *assembly = (weft_wasm_assembly){0};
}

weft_wasm_place weft_wasm_assembly_locate(const weft_wasm_assembly *assembly, uint32_t offset)
{
    size_t low = 0;
    for (size_t high = assembly->place_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(assembly->places[middle].offset <= offset ? &low : &high) = middle;
    }
    return assembly->place_count ? assembly->places[low] : (weft_wasm_place){0};
}

weft_error *weft_wasm_assembly_place_error(const weft_wasm_assembly *assembly, weft_error *error)
{
    if (!error || !assembly->place_count || strncmp(weft_error_place(error), "0x", 2) != 0)
        return error;
    uint32_t offset = (uint32_t)strtoul(weft_error_place(error), NULL, 16);
    weft_wasm_place place = weft_wasm_assembly_locate(assembly, offset);
    return weft_error_set_place(error, "%u:%u", place.line, place.column);
}
