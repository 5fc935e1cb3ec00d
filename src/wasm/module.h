/* A module as decoding leaves it, and the steps that make one.
 *
 * Each index space has its imports first. Function bodies and data stay in the module's bytes. */
#pragma once

#include "base/map.h"
#include "wasm/describe.h"
#include "wasm/opcodes.h"
#include "weft/image.h"

typedef struct module_function {
    const weft_wasm_module *module;
    weft_function *code; /* of an import: the way into the host, should it resolve to the host */
    weft_wasm_name name; /* printable; empty if it has none */
    wasm_span body;
    uint32_t type;       /* a number */
    context_offset slot; /* of an import's wasm_entry, or a referenced weft_wasm_function */
    bool is_referenced;  /* named outside of function bodies, so that it can become a value */
    bool is_exported;
    uint8_t holder_count; /* one more than `holders` has room for, if there are more */
    uint32_t holders[6];  /* the globals whose initializers name it, in a module with objects */
} module_function;

typedef struct module_memory {
    wasm_limits limits;
    context_offset slot; /* of a pointer to the weft_wasm_memory */
} module_memory;

/* One instruction of a constant expression. */
typedef struct constant_step {
    const wasm_opcode *opcode;
    /* A scalar's bits, an index, the offset of a vector's bytes, or a type's number. The high half
     * is the length for array.new_fixed. */
    uint64_t operand;
} constant_step;

/* A range of `constant_steps`, in postfix order. A lone i32.const, of which a module may have a
 * hundred thousand, has no steps: its value is `first`. */
typedef struct module_constant {
    uint32_t first;
    uint32_t count;
} module_constant;

typedef struct module_table {
    value_type type;
    wasm_limits limits;
    module_constant initial; /* null, unless it has steps */
    context_offset slot;     /* of the weft_wasm_table, or of a pointer to an imported one */
    context_offset entries;  /* 0 unless the entries are in the instance too */
    bool may_grow;
    bool may_hold_foreign; /* functions of other instances, or of the host */
} module_table;

typedef struct module_tag {
    weft_wasm_name name; /* printable; empty if it has none */
    uint32_t type;       /* a number */
    context_offset slot; /* of its type_slot */
} module_tag;

typedef struct module_global {
    value_type type;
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
    value_type type;
    uint32_t table;
    module_constant offset;
    uint32_t count;
    union {
        module_element *elements;     /* of functions */
        module_constant *expressions; /* of a managed type */
    };
    context_offset slot; /* of a pointer to what the expressions gave */
} element_segment;

typedef struct data_segment {
    segment_mode mode;
    uint32_t memory;
    module_constant offset;
    wasm_span bytes;
} data_segment;

/* What the bodies do to a function, table or type. Validation finds it out, on any thread. */
typedef _Atomic uint8_t module_notes;

enum {
    NOTE_MAKES_TAIL_CALL = 1, /* a function */
    NOTE_WRITTEN = 2,         /* a table */
    NOTE_GROWN = 4,           /* a table */
    NOTE_MADE = 8,            /* a type of struct */
    NOTE_USES_FLOATS = 16,    /* a function that computes with floats or vectors */
};

/* One array of `count`, in three parts. */
typedef struct body_notes {
    module_notes *functions;
    module_notes *tables;
    module_notes *types; /* by number */
    uint32_t count;
} body_notes;

enum { KIND_COUNT = WEFT_WASM_TAG + 1 };

struct weft_wasm_module {
    arena memory;
    weft_engine *engine;
    weft_image *image; /* NULL unless its code can be saved */
    const uint8_t *bytes;

    VECTOR(defined_type) types; /* by number: each is here once */
    index_vector type_numbers;  /* by index */
    VECTOR(module_function) functions;
    VECTOR(module_table) tables;
    VECTOR(module_memory) memories;
    VECTOR(module_global) globals;
    VECTOR(module_tag) tags;
    VECTOR(element_segment) element_segments;
    VECTOR(data_segment) data_segments;
    uint32_t start; /* NO_INDEX if there is no start function */

    VECTOR(weft_wasm_import) imports;
    uint32_t imported[KIND_COUNT]; /* how many, of each kind */
    VECTOR(weft_wasm_export) exports;
    index_vector export_targets; /* for each export, an index into the space of its kind */
    string_map export_names;
    uint32_t main_memory; /* the one that is exported as "memory", or else 0 */

    VECTOR(constant_step) constant_steps;
    uint32_t constant_depth; /* the most values that a constant expression holds at once */

    body_notes notes;
    bool uses_floats;
    bool has_data_count;
    bool has_shared_memory;
    bool may_call_foreign; /* a function of another instance, or of the host, can become a value */
    bool has_objects;      /* it defines a type of struct or array */

    /* One byte for each segment, set once it is dropped. */
    context_offset dropped_elements;
    context_offset dropped_data;
    context_offset heap; /* of a pointer to the store's, if the module needs it */
    uint32_t context_size;

    /* Where the managed globals have their values, counted from the start of an instance. */
    index_vector variable_roots;
    index_vector constant_roots;
};

static inline bool is_imported(const weft_wasm_module *module, weft_wasm_kind kind, uint32_t index)
{
    return index < module->imported[kind];
}

static inline const defined_type *type_of_function(const weft_wasm_module *module, uint32_t index)
{
    return &module->types.items[module->functions.items[index].type];
}

static inline const defined_type *type_of_tag(const weft_wasm_module *module, uint32_t index)
{
    return &module->types.items[module->tags.items[index].type];
}

/* Nullable. */
static inline value_type reference_to(const weft_wasm_module *module, const defined_type *type)
{
    return defined_reference(type->kind, (uint32_t)(type - module->types.items));
}

static inline bool matches(const weft_wasm_module *module, value_type a, value_type b)
{
    return a == b || wasm_matches(module->types.items, a, b);
}

/* Whether its code may make objects. */
static inline bool needs_heap(const weft_wasm_module *module)
{
    return module->has_objects || module->tags.count;
}

/* Reads the index of a type that must be of this kind. */
const defined_type *wasm_read_type_index(const weft_wasm_module *module, wasm_reader *reader,
                                         uint8_t kind);
value_type wasm_read_value_type(const weft_wasm_module *module, wasm_reader *reader);

/* Gives the nullable reference to it. */
value_type wasm_read_heap_type(const weft_wasm_module *module, wasm_reader *reader);

/* Decodes and validates all but the function bodies. */
void wasm_decode(weft_wasm_module *module, wasm_reader *reader, arena *scratch);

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
