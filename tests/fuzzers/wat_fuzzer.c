/* WebAssembly text is refused, or its binary survives printing and reading byte for byte. A binary
 * module is refused, or its text reads back, as a module that is valid if it was. */
#include "fuzzer.h"

#include "base/text.h"
#include "weft/wasm.h"
#include "weft/wasm_text.h"

typedef struct printed {
    arena *memory;
    text_buffer text;
} printed;

static weft_error *collect(const void *bytes, size_t size, void *data)
{
    printed *into = data;
    text_append(into->memory, &into->text, bytes, size);
    return NULL;
}

/* Gives the printer's refusal, if there is one. */
static weft_error *print_and_read(arena *memory, const uint8_t *bytes, size_t size,
                                  weft_wasm_assembly *again)
{
    bool is_valid = is_accepted(weft_wasm_validate(bytes, size));
    printed first = {.memory = memory};
    weft_error *error = weft_wasm_print(bytes, size, collect, &first);
    require(!error || !is_valid, "a valid module can be printed");
    if (!error)
        must(weft_wasm_assemble(first.text.items, first.text.count, again));
    if (is_valid)
        must(weft_wasm_validate(again->bytes, again->size));
    return error;
}

static void try_text(arena *memory, const char *text, size_t size)
{
    weft_wasm_assembly first;
    if (!is_accepted(weft_wasm_assemble(text, size, &first)))
        return;
    for (size_t i = 1; i < first.place_count; i++)
        require(first.places[i - 1].offset <= first.places[i].offset, "places rise");

    weft_wasm_assembly again = {0};
    weft_error *error = print_and_read(memory, first.bytes, first.size, &again);
    require(!error || weft_error_status(error) == WEFT_LIMIT, "what was read can be printed");
    bool may_have_own_names = memmem(text, size, "@custom", strlen("@custom"));
    if (is_accepted(error) && !may_have_own_names)
        require(again.size == first.size && memcmp(again.bytes, first.bytes, first.size) == 0,
                "the printed text gives the same bytes");
    weft_wasm_assembly_free(&again);
    weft_wasm_assembly_free(&first);
}

void try_input(arena *memory, const uint8_t *bytes, size_t size)
{
    if (size == 0 || bytes[0] != '\0') {
        try_text(memory, (const char *)bytes, size);
        return;
    }
    weft_wasm_assembly again = {0};
    is_accepted(print_and_read(memory, bytes, size, &again));
    weft_wasm_assembly_free(&again);
}
