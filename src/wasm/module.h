/* A module as decoding leaves it, and the steps that make one.
 *
 * Each index space has its imports first. Function bodies and data stay in the module's bytes. */
#pragma once

#include "base/map.h"
#include "wasm/opcodes.h"
#include "wasm/types.h"
#include "weft/image.h"

/* A place in an instance, as a (negative) distance from its context. See instance.h. */
typedef int32_t context_offset;

typedef struct module_type {
    weft_wasm_signature signature;
    signature_key key;   /* NO_SIGNATURE for a long one, whose key is at `slot` */
    context_offset slot; /* 0 unless the type is long and something needs its key */
    const weft_signature *ir;
} module_type;

typedef struct module_function {
    const weft_wasm_module *module;
    weft_function *code; /* of an import: the way into the host, should it resolve to the host */
    weft_wasm_name name; /* printable; empty if it has none */
    wasm_span body;
    uint32_t type;
    context_offset slot; /* of an import's wasm_entry, or a referenced weft_wasm_function */
    bool is_referenced;  /* named outside of function bodies, so that it can become a value */
} module_function;

typedef struct module_table {
    weft_wasm_type type;
    weft_wasm_bounds bounds;
    context_offset slot;    /* of the weft_wasm_table, or of a pointer to an imported one */
    context_offset entries; /* 0 unless the entries are in the instance too */
    bool may_grow;
    bool may_hold_foreign; /* functions of other instances, or of the host */
} module_table;

/* One instruction of a constant expression. */
typedef struct constant_step {
    const wasm_opcode *opcode;
    uint64_t operand; /* a scalar's bits, an index, or the offset of a vector's bytes */
} constant_step;

/* A range of `constant_steps`, in postfix order. A lone i32.const, of which a module may have a
 * hundred thousand, has no steps: its value is `first`. */
typedef struct module_constant {
    uint32_t first;
    uint32_t count;
} module_constant;

typedef struct module_global {
    weft_wasm_type type;
    bool is_mutable;
    module_constant initial;
    context_offset slot; /* of the weft_wasm_global, or of a pointer to an imported one */
} module_global;

typedef enum segment_mode { SEGMENT_ACTIVE, SEGMENT_PASSIVE, SEGMENT_DECLARATIVE } segment_mode;

/* The index of a function, ELEMENT_GLOBAL plus the index of a global, or ELEMENT_NULL. */
typedef uint32_t module_element;

#define ELEMENT_GLOBAL ((module_element)1 << 31)
#define ELEMENT_NULL ((module_element)UINT32_MAX)

typedef struct element_segment {
    segment_mode mode;
    weft_wasm_type type;
    uint32_t table;
    module_constant offset;
    uint32_t count;
    module_element *elements;
} element_segment;

typedef struct data_segment {
    segment_mode mode;
    module_constant offset;
    wasm_span bytes;
} data_segment;

/* What the bodies do to a function, table or type. Validation finds it out, on any thread. */
typedef _Atomic uint8_t module_notes;

enum {
    NOTE_MAKES_TAIL_CALL = 1, /* a function */
    NOTE_WRITTEN = 2,         /* a table */
    NOTE_GROWN = 4,           /* a table */
    NOTE_TESTED = 8,          /* a type, by call_indirect */
};

/* One array of `count`, in three parts. */
typedef struct body_notes {
    module_notes *functions;
    module_notes *tables;
    module_notes *types;
    uint32_t count;
} body_notes;

struct weft_wasm_module {
    arena memory;
    weft_engine *engine;
    weft_image *image; /* NULL unless its code can be saved */
    const uint8_t *bytes;

    VECTOR(module_type) types;
    VECTOR(module_function) functions;
    VECTOR(module_table) tables;
    VECTOR(weft_wasm_bounds) memories; /* at most one */
    VECTOR(module_global) globals;
    VECTOR(element_segment) element_segments;
    VECTOR(data_segment) data_segments;
    uint32_t start; /* NO_INDEX if there is no start function */

    VECTOR(weft_wasm_import) imports;
    uint32_t imported[WEFT_WASM_GLOBAL + 1]; /* how many, of each kind */
    VECTOR(weft_wasm_export) exports;
    index_vector export_targets; /* for each export, an index into the space of its kind */
    string_map export_names;

    VECTOR(constant_step) constant_steps;
    uint32_t constant_depth; /* the most values that a constant expression holds at once */

    body_notes notes;
    bool has_data_count;

    /* One byte for each segment, set once it is dropped. */
    context_offset dropped_elements;
    context_offset dropped_data;
    uint32_t context_size;
};

static inline bool is_imported(const weft_wasm_module *module, weft_wasm_kind kind, uint32_t index)
{
    return index < module->imported[kind];
}

static inline const module_type *type_of_function(const weft_wasm_module *module, uint32_t index)
{
    return &module->types.items[module->functions.items[index].type];
}

/* Decodes and validates all but the function bodies. */
void wasm_decode(weft_wasm_module *module, wasm_reader *reader, arena *scratch);

/* Reads a constant expression that must give `type`. */
module_constant wasm_decode_constant(weft_wasm_module *module, wasm_reader *reader,
                                     weft_wasm_type type, index_vector *stack, arena *scratch);

/* Names functions by the name section, as far as that is sound, and the rest by their exports. */
void wasm_decode_names(weft_wasm_module *module, wasm_span section);

/* Validates the bodies, and fills in the module's notes. */
weft_error *wasm_validate_bodies(const weft_wasm_module *module, arena *scratch);

/* Gives each part of an instance its place. */
void wasm_lay_out_instance(weft_wasm_module *module);

/* What weft_wasm_module_save wrote. `bytes` is NULL if there is nothing yet. */
typedef struct saved_code {
    const uint8_t *bytes;
    size_t size;
} saved_code;

/* Stands in for validating the bodies. */
weft_error *wasm_restore_notes(weft_wasm_module *module, saved_code saved);

/* Gives the declared functions their image. */
weft_error *wasm_restore_code(weft_wasm_module *module, saved_code saved, arena *scratch);
