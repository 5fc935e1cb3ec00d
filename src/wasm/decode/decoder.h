/* The state of decoding a module's sections, shared by the files of this folder. */
#pragma once

#include "wasm/limits.h"
#include "wasm/module.h"

typedef struct decoder {
    weft_wasm_module *module;
    arena *memory;
    arena *scratch;
    wasm_reader *reader;         /* over the current section */
    index_vector constant_stack; /* of value types */
    index_vector words;          /* room for the fields of a type, or the spelling of a group */
    string_map groups;           /* from a recursion group's spelling to its first number */
    uint32_t items_left;         /* in the section, with the one that is being read */
    uint32_t body_count;
    uint32_t data_count;
    wasm_span names;
} decoder;

static inline const char *describe_type(const decoder *d, value_type type)
{
    return wasm_describe_type(d->scratch, d->module->types.items, type);
}

value_type wasm_decode_reference_type(decoder *d);
bool wasm_decode_mutability(decoder *d);
wasm_limits wasm_decode_limits(decoder *d);

/* Reads a constant expression that must give `type`. */
module_constant wasm_decode_constant(decoder *d, value_type type);

/* Each of these reads one item of its section, and adds it to the module. */
void wasm_decode_recursion_group(decoder *d);
void wasm_decode_memory(decoder *d);
void wasm_decode_element_segment(decoder *d);
void wasm_decode_data_segment(decoder *d);

/* Names functions and tags by the name section, as far as that is sound, and the rest by their
 * exports. */
void wasm_decode_names(weft_wasm_module *module, wasm_span section);
