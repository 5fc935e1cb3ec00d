#include "cli/kinds/wat.h"

#include "cli/kind.h"
#include "weft/wasm_text.h"

const file_kind wat_kind = {.name = "WebAssembly text", .extension = "wat", .is_text = true};

bool wat_looks_like_module(const input_file *input)
{
    const char *text = (const char *)input->bytes;
    text += byte_order_mark_size(text, input->size);
    for (text += strspn(text, " \t\r\n"); strncmp(text, ";;", 2) == 0;
         text += strspn(text, " \t\r\n"))
        text += strcspn(text, "\r\n");
    return strncmp(text, "(module", strlen("(module")) == 0 || strncmp(text, "(;", 2) == 0;
}

weft_error *wat_assemble_input(arena *memory, input_file *input)
{
    weft_wasm_assembly made;
    weft_error *error = weft_wasm_assemble((const char *)input->bytes, input->size, &made);
    if (error)
        return error;
    weft_wasm_assembly *kept = arena_copy(memory, &made, sizeof made);
    kept->bytes = (uint8_t *)arena_string(memory, (const char *)made.bytes, made.size);
    kept->places = arena_copy(memory, made.places, made.place_count * sizeof *made.places);
    weft_wasm_assembly_free(&made);

    input->text = (const char *)input->bytes;
    input->text_size = input->size;
    input->assembly = kept;
    input->bytes = kept->bytes;
    input->size = kept->size;
    input->kind = &wasm_kind;
    return NULL;
}

weft_error *wat_place_error(const input_file *input, weft_error *error)
{
    if (!error || weft_error_frame_count(error) == 0)
        return weft_wasm_assembly_place_error(input->assembly, error);
    weft_error *placed = weft_error_new(weft_error_status(error), "%s", weft_error_message(error));
    weft_error_set_code(placed, weft_error_code(error));
    for (uint32_t i = 0; i < weft_error_frame_count(error); i++) {
        uint32_t position = weft_error_frame_position(error, i);
        if (position != 0 && position != NO_INDEX)
            position = weft_wasm_assembly_locate(input->assembly, position).line;
        weft_error_add_frame(placed, weft_error_frame_name(error, i), position);
    }
    weft_error_free(error);
    return placed;
}
