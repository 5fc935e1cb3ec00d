/* The state of printing one binary module, and the parts that do it. module.c has the method.
 *
 * A function that prints something reads it from `reader`, and starts with a space. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "wasm/text/spelling.h"

/* An item of an index space. That of a local or a field has an owner. */
typedef struct wat_item {
    wat_space space;
    uint32_t owner;
    uint32_t index;
} wat_item;

typedef struct wat_printer {
    arena *memory;
    wasm_source source;
    wasm_reader reader;

    bool is_rehearsing; /* then nothing is written */
    text_buffer text;   /* that has not been written yet */
    weft_write_callback *write;
    void *data;

    weft_wasm_name module_name; /* NULL text if it has none */
    VECTOR(struct wat_name) names;
    number_map named_items;

    uint32_t counts[SPACE_COUNT]; /* of the items that have been printed */
    VECTOR(wasm_span) signatures; /* of each type; empty unless it is a function's */
    index_vector function_types;  /* of those that have bodies */
    uint32_t bodies_printed;
    byte_vector blocks; /* the form of each that is open */
    uint32_t function;  /* whose locals an instruction would mean, or NO_INDEX */
} wat_printer;

/* ---- output.c ---- */

void wat_put(wat_printer *p, const char *text);
void wat_print(wat_printer *p, const char *format, ...) WEFT_PRINTF(2, 3);
void wat_new_line(wat_printer *p, uint32_t depth);
void wat_flush(wat_printer *p);

/* These two start with the quote. Bytes are escaped unless they are ASCII, but a name is not. */
void wat_put_bytes(wat_printer *p, const uint8_t *bytes, size_t size);
void wat_put_name(wat_printer *p, weft_wasm_name name);

/* ---- names.c ---- */

/* Reads a name section as far as it is sound. */
void wat_read_names(wat_printer *p, wasm_span section);

bool wat_has_name(const wat_printer *p, wat_item item);
void wat_print_module_name(wat_printer *p);

/* Where an item is defined: its name, if it has one. Where it is used: that, or its index. */
void wat_print_binding(wat_printer *p, wat_item item);
void wat_print_use(wat_printer *p, wat_item item);

/* Starts the next item of a module's index space, as in `(func $f (;3;)`, without a space before
 * it. Gives its index. */
uint32_t wat_open_item(wat_printer *p, wat_space space);

static inline uint32_t wat_print_index(wat_printer *p, wat_space space)
{
    uint32_t index = read_u32(&p->reader);
    wat_print_use(p, (wat_item){space, space == SPACE_LOCAL ? p->function : 0, index});
    return index;
}

/* ---- types.c ---- */

void wat_print_heap_type(wat_printer *p);
void wat_print_reference_type(wat_printer *p, bool is_nullable);
void wat_print_value_type(wat_printer *p);
void wat_print_element_type(wat_printer *p);
void wat_print_mutable_type(wat_printer *p, bool may_be_packed);

/* For a type that the text puts after what follows it. Gives a reader at its start. */
wasm_reader wat_skip_type(wat_printer *p);

/* Prints the type of a parameter or a local, in a list of its own if it has a name. `is_open` says
 * whether the list of the last one can take more, and must then be closed. */
void wat_print_local(wat_printer *p, const char *keyword, wat_item local, bool *is_open);

/* A type's index and its signature, whose parameters are those of `function` unless that is
 * NO_INDEX. Gives their number. */
uint32_t wat_print_type_use(wat_printer *p, uint32_t type, uint32_t function);

void wat_print_recursion_group(wat_printer *p);

/* ---- code.c ---- */

/* On the current line. */
void wat_print_constant(wat_printer *p);

/* The locals and the instructions, each on a line. */
void wat_print_body(wat_printer *p, uint32_t function, uint32_t parameter_count);
