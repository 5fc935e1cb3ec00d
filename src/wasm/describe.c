/* Types and names, as error messages show them. */
#include "wasm/describe.h"

/* By code, from HEAP_EXN up. */
static const struct {
    const char *type;
    const char *heap;
} type_names[] = {
    {"exnref", "exn"},
    {"arrayref", "array"},
    {"structref", "struct"},
    {"i31ref", "i31"},
    {"eqref", "eq"},
    {"anyref", "any"},
    {"externref", "extern"},
    {"funcref", "func"},
    {"nullref", "none"},
    {"nullexternref", "noextern"},
    {"nullfuncref", "nofunc"},
    {"nullexnref", "noexn"},
    {"a reference", "bot"},
    [PACKED_I16 - HEAP_EXN] = {"i16", NULL},
    {"i8", NULL},
    [WEFT_WASM_V128 - HEAP_EXN] = {"v128", NULL},
    {"f64", NULL},
    {"f32", NULL},
    {"i64", NULL},
    {"i32", NULL},
};

const char *weft_wasm_type_name(weft_wasm_type type)
{
    return wasm_is_public_type(type) ? type_names[type - HEAP_EXN].type : "no type";
}

const char *wasm_describe_type(arena *memory, const defined_type *types, value_type type)
{
    uint32_t row = type_code(type) - (uint32_t)HEAP_EXN;
    const char *null = is_nullable(type) ? "null " : "";
    if (names_defined_type(type) && types)
        return text_format(memory, "(ref %s%u)", null, types[type_number(type)].index);
    if (names_defined_type(type))
        return text_format(memory, "(ref %s$%s)", null, type_names[row].heap);
    return is_nullable(type) ? type_names[row].type
                             : text_format(memory, "(ref %s)", type_names[row].heap);
}

const char *wasm_kind_name(weft_wasm_kind kind)
{
    static const char *const names[] = {"function", "table", "memory", "global", "tag"};
    return names[kind];
}

static void print_types(arena *memory, text_buffer *text, const weft_wasm_type *types,
                        uint32_t count)
{
    text_print(memory, text, "(");
    for (uint32_t i = 0; i < count; i++)
        text_print(memory, text, "%s%s", i ? ", " : "", weft_wasm_type_name(types[i]));
    text_print(memory, text, ")");
}

static void print_bounds(arena *memory, text_buffer *text, weft_wasm_bounds64 bounds)
{
    text_print(memory, text, "of %ju ", (uintmax_t)bounds.minimum);
    if (bounds.has_maximum)
        text_print(memory, text, "to %ju ", (uintmax_t)bounds.maximum);
    else
        text_print(memory, text, "or more ");
}

const char *wasm_describe(arena *memory, const weft_wasm_description *description)
{
    const weft_wasm_signature *signature = &description->signature;
    text_buffer text = {0};
    text_print(memory, &text, "%s%s%s ", description->bounds64.is_shared ? "shared " : "",
               description->bounds64.is_64 ? "64-bit " : "", wasm_kind_name(description->kind));
    switch (description->kind) {
    case WEFT_WASM_FUNCTION:
        print_types(memory, &text, signature->parameters, signature->parameter_count);
        text_print(memory, &text, " -> ");
        print_types(memory, &text, signature->results, signature->result_count);
        break;
    case WEFT_WASM_TAG:
        print_types(memory, &text, signature->parameters, signature->parameter_count);
        break;
    case WEFT_WASM_TABLE:
        print_bounds(memory, &text, description->bounds64);
        text_print(memory, &text, "%s", weft_wasm_type_name(description->type));
        break;
    case WEFT_WASM_MEMORY:
        print_bounds(memory, &text, description->bounds64);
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
