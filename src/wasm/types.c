/* Value types and signatures: comparing, numbering and printing them. */
#include "wasm/types.h"

const char *weft_wasm_type_name(weft_wasm_type type)
{
    switch (type) {
    case WEFT_WASM_I32:
        return "i32";
    case WEFT_WASM_I64:
        return "i64";
    case WEFT_WASM_F32:
        return "f32";
    case WEFT_WASM_F64:
        return "f64";
    case WEFT_WASM_V128:
        return "v128";
    case WEFT_WASM_FUNCREF:
        return "funcref";
    case WEFT_WASM_EXTERNREF:
        return "externref";
    }
    return "no type";
}

const char *wasm_kind_name(weft_wasm_kind kind)
{
    static const char *const names[] = {"function", "table", "memory", "global"};
    return names[kind];
}

/* Each type is an octal digit from 1 to 7. */
static signature_key append_digits(signature_key key, const weft_wasm_type *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        key = key * 8 + (is_reference_type(types[i]) ? 6 + types[i] % 2 : 0x80 - types[i]);
    return key;
}

signature_key wasm_short_signature_key(weft_wasm_signature signature)
{
    enum { MAX_DIGITS = 19 };
    if (signature.parameter_count + signature.result_count > MAX_DIGITS)
        return NO_SIGNATURE;
    signature_key key = append_digits(1, signature.parameters, signature.parameter_count);
    return append_digits(key * 8, signature.results, signature.result_count);
}

bool wasm_same_types(const weft_wasm_type *a, uint32_t a_count, const weft_wasm_type *b,
                     uint32_t b_count)
{
    return a_count == b_count && (a_count == 0 || memcmp(a, b, a_count * sizeof *a) == 0);
}

static void print_types(arena *memory, text_buffer *text, const weft_wasm_type *types,
                        uint32_t count)
{
    text_print(memory, text, "(");
    for (uint32_t i = 0; i < count; i++)
        text_print(memory, text, "%s%s", i ? ", " : "", weft_wasm_type_name(types[i]));
    text_print(memory, text, ")");
}

static void print_bounds(arena *memory, text_buffer *text, weft_wasm_bounds bounds)
{
    if (bounds.has_maximum)
        text_print(memory, text, "of %u to %u ", bounds.minimum, bounds.maximum);
    else
        text_print(memory, text, "of %u or more ", bounds.minimum);
}

const char *wasm_describe(arena *memory, const weft_wasm_description *description)
{
    const weft_wasm_signature *signature = &description->signature;
    text_buffer text = {0};
    text_print(memory, &text, "%s ", wasm_kind_name(description->kind));
    switch (description->kind) {
    case WEFT_WASM_FUNCTION:
        print_types(memory, &text, signature->parameters, signature->parameter_count);
        text_print(memory, &text, " -> ");
        print_types(memory, &text, signature->results, signature->result_count);
        break;
    case WEFT_WASM_TABLE:
        print_bounds(memory, &text, description->bounds);
        text_print(memory, &text, "%s", weft_wasm_type_name(description->type));
        break;
    case WEFT_WASM_MEMORY:
        print_bounds(memory, &text, description->bounds);
        text_print(memory, &text, "pages");
        break;
    case WEFT_WASM_GLOBAL:
        text_print(memory, &text, "of %s %s", description->is_mutable ? "mutable" : "constant",
                   weft_wasm_type_name(description->type));
        break;
    }
    return text.items;
}

static bool is_control_character(char character)
{
    return (uint8_t)character < ' ' || character == '\x7f';
}

weft_wasm_name wasm_printable_name(arena *memory, weft_wasm_name name)
{
    size_t plain = 0;
    while (plain < name.length && !is_control_character(name.text[plain]))
        plain++;
    if (plain == name.length)
        return (weft_wasm_name){arena_string(memory, name.text, plain), plain};

    text_buffer text = {0};
    for (size_t i = 0; i < name.length; i++) {
        if (is_control_character(name.text[i]))
            text_print(memory, &text, "\\%02x", (unsigned)name.text[i]);
        else
            text_append(memory, &text, &name.text[i], 1);
    }
    return (weft_wasm_name){text.items, text.count};
}
