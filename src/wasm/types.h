/* Value types, and the types that a module defines. */
#pragma once

#include "base/text.h"
#include "weft/wasm.h"

/* A value's or a field's type, in one word. The low byte is its code in the binary format, so a
 * weft_wasm_type is a value_type too. A reference to a defined type has the code of that type's
 * kind, and the type's number above the flags. Equivalent types of a module have one number, so
 * equal value types are equal words. */
typedef uint32_t value_type;

enum {
    /* In the binary format, a heap type follows these. */
    CODE_REF_NULL = 0x63,
    CODE_REF = 0x64,

    /* The abstract heap types. Each is also the nullable reference to it. */
    HEAP_EXN = 0x69,
    HEAP_ARRAY = 0x6a,
    HEAP_STRUCT = 0x6b,
    HEAP_I31 = 0x6c,
    HEAP_EQ = 0x6d,
    HEAP_ANY = 0x6e,
    HEAP_EXTERN = 0x6f,
    HEAP_FUNC = 0x70,
    HEAP_NONE = 0x71,
    HEAP_NOEXTERN = 0x72,
    HEAP_NOFUNC = 0x73,
    HEAP_NOEXN = 0x74,
    HEAP_BOTTOM = 0x75, /* below all others; only unreachable code has it */

    PACKED_I16 = 0x77,
    PACKED_I8 = 0x78,

    TYPE_CODE_MASK = 0xff,
    TYPE_NOT_NULL = 1 << 8,
    TYPE_MUTABLE = 1 << 9, /* of a field */
    TYPE_NUMBER_SHIFT = 10,
};

static inline uint8_t type_code(value_type type)
{
    return type & TYPE_CODE_MASK;
}

static inline bool is_reference_type(value_type type)
{
    return type_code(type) >= HEAP_EXN && type_code(type) <= HEAP_BOTTOM;
}

static inline bool is_nullable(value_type reference)
{
    return !(reference & TYPE_NOT_NULL);
}

static inline value_type or_null(value_type reference)
{
    return reference & ~(value_type)TYPE_NOT_NULL;
}

static inline bool names_defined_type(value_type type)
{
    return type >> TYPE_NUMBER_SHIFT;
}

static inline uint32_t type_number(value_type reference)
{
    return (reference >> TYPE_NUMBER_SHIFT) - 1;
}

/* Nullable. */
static inline value_type defined_reference(uint8_t kind, uint32_t number)
{
    return kind | (number + 1) << TYPE_NUMBER_SHIFT;
}

static inline bool is_packed(value_type field)
{
    return type_code(field) == PACKED_I8 || type_code(field) == PACKED_I16;
}

/* The type of the values that go into a field, and come out of it. */
static inline value_type unpacked(value_type field)
{
    return is_packed(field) ? WEFT_WASM_I32 : field & ~(value_type)TYPE_MUTABLE;
}

/* The type above all of a reference's hierarchy, which is how the embedder sees it. Any other type
 * is only unpacked. */
weft_wasm_type wasm_top_type(value_type type);

/* Whether values of this type may lie in the store's heap. Functions do not. */
static inline bool is_managed(value_type type)
{
    return is_reference_type(type) && type_code(type) != HEAP_FUNC &&
           type_code(type) != HEAP_NOFUNC;
}

static inline bool is_bottom_type(value_type type)
{
    return type_code(type) >= HEAP_NONE && type_code(type) <= HEAP_BOTTOM;
}

/* Whether the embedder may name this type. */
bool wasm_is_public_type(weft_wasm_type type);

/* In bytes, as a field. */
uint32_t wasm_type_size(value_type type);

/* Whether `a` is a subtype of `b`, as far as their codes and flags tell. If both name defined
 * types, it remains to compare those. */
bool wasm_may_match(value_type a, value_type b);

typedef struct type_list {
    const value_type *types;
    uint32_t count;
} type_list;

typedef struct function_type {
    type_list parameters;
    type_list results;
} function_type;

/* Two defined types of one store are the same if their keys are. Most function types spell out
 * their own key, so call_indirect compares with a constant, whichever module or store the callee
 * comes from. The key of any other type is the address of its store's runtime_type. */
typedef uint64_t type_key;

#define NO_KEY ((type_key)0)

/* A place in an instance, as a (negative) distance from its context. See instance.h. */
typedef int32_t context_offset;

/* Each object starts with the heap's header. An array goes on with its length and its elements. */
enum { OBJECT_HEADER_SIZE = 8, ARRAY_LENGTH_OFFSET = 8, ARRAY_ELEMENTS_OFFSET = 16 };

/* The structs of one type and its subtypes that a module itself can make. */
enum { MOST_KNOWN_INSTANCES = 2 };

typedef struct known_instances {
    uint32_t globals[MOST_KNOWN_INSTANCES]; /* constant ones, which hold them */
    uint8_t global_count;
    uint8_t count; /* one more than the most, if there are more */
    bool is_made_by_code;
    bool is_made_by_constants;
} known_instances;

typedef struct defined_type {
    uint8_t kind; /* HEAP_FUNC, HEAP_STRUCT or HEAP_ARRAY */
    uint8_t depth;
    bool is_final;
    bool has_defaults;   /* all of its fields do */
    bool has_references; /* a field or a parameter is managed */
    uint32_t index;      /* the first that the module gives it */
    uint32_t supertype;  /* a number, or NO_INDEX */
    uint32_t group_size; /* of its recursion group, if it is the first there */
    type_list fields;    /* an array has one; a function's are its parameters and results */
    function_type function;
    weft_wasm_signature signature; /* the same, as the embedder sees it */

    /* Where a struct has its fields, or an exception the values of a tag of this type. */
    const uint32_t *offsets;
    uint32_t size;

    known_instances instances;

    context_offset slot; /* of its type_slot, unless its key is spelled out */
    type_key key;        /* NO_KEY unless it is spelled out */
    const weft_signature *ir;
} defined_type;

/* The key of a final function type that stands alone; NO_KEY if that cannot be spelled out. */
type_key wasm_spell_key(function_type type);

/* Writes words that are the same for two recursion groups just if they are equivalent. The group
 * starts at `types[first]`. Types before it stand as their `keys`, or else as their numbers. */
void wasm_spell_group(arena *memory, index_vector *words, const defined_type *types, uint32_t first,
                      const type_key *keys);

/* Subtyping among the value types of one module, which defines `types`. */
bool wasm_matches(const defined_type *types, value_type a, value_type b);
bool wasm_all_match(const defined_type *types, type_list a, type_list b);

/* Sets `offsets` and `size`, for an object that holds `fields`. */
void wasm_lay_out_fields(arena *memory, defined_type *type, type_list fields);

/* The limits of a table, in elements, or of a memory, in pages. */
typedef weft_wasm_bounds64 wasm_limits;

static inline value_type address_type(wasm_limits limits)
{
    return limits.is_64 ? WEFT_WASM_I64 : WEFT_WASM_I32;
}

static inline void describe_limits(weft_wasm_description *description, wasm_limits limits)
{
    description->bounds64 = limits;
    description->bounds =
        (weft_wasm_bounds){(uint32_t)MIN(limits.minimum, UINT32_MAX),
                           (uint32_t)MIN(limits.maximum, UINT32_MAX), limits.has_maximum};
}

static inline wasm_limits limits_of_bounds(weft_wasm_bounds bounds)
{
    return (wasm_limits){bounds.minimum, bounds.maximum, .has_maximum = bounds.has_maximum};
}
