/* The state of translating one function, shared by the files of this folder.
 *
 * The operand stack holds IR values, and locals are the builder's variables. Bodies are valid, so
 * nothing here checks them. */
#pragma once

#include "wasm/body.h"
#include "wasm/instance.h"
#include "wasm/translate/translate.h"

/* A block that is made when it is first needed. */
typedef struct lazy_block {
    weft_block block;
    bool exists;
} lazy_block;

typedef struct control_frame {
    const weft_wasm_signature *type;
    uint8_t form;
    uint32_t height;      /* of the operand stack, without the parameters */
    lazy_block label;     /* where a branch to this frame goes */
    weft_block otherwise; /* of an if, until its else */
    uint32_t last_table;  /* the offset of the last br_table that named this frame */
    weft_block table_target;
} control_frame;

typedef struct lazy_variable {
    weft_variable variable;
    bool exists;
} lazy_variable;

typedef struct translator {
    weft_builder *builder;
    const weft_wasm_module *module;
    arena *scratch;
    wasm_reader reader;
    bool is_reachable;

    VECTOR(weft_value) operands;
    VECTOR(weft_value) if_parameters; /* of the open ifs, kept for their other arms */
    VECTOR(control_frame) frames;

    /* As with their types, only the first locals are found by their index. */
    wasm_locals locals;
    VECTOR(lazy_variable) variables;
    number_map far_locals; /* into `variables` */

    /* Room for the lists that the builder takes. */
    VECTOR(weft_type) types;
    VECTOR(weft_block) targets;
    index_vector edges;
} translator;

/* Alias classes, and the accesses that are made of them. */
enum {
    ALIAS_MEMORY = 1,
    ALIAS_SIZES,
    ALIAS_ELEMENTS,
    ALIAS_DROPPED,
    ALIAS_FIXED,
    ALIAS_IMPORTED_GLOBALS,
    ALIAS_FIRST_GLOBAL, /* an instance's own globals take turns at the remaining classes */

    ACCESS_MEMORY = ALIAS_MEMORY | WEFT_MAY_FAULT,
    ACCESS_SIZE = ALIAS_SIZES | WEFT_MOVABLE,
    ACCESS_FIXED = ALIAS_FIXED | WEFT_MOVABLE | WEFT_INVARIANT,
};

#define FIELD(type, field) ((int32_t)offsetof(type, field))
#define INSTANCE_OFFSET (-(int32_t)sizeof(weft_wasm_instance))

static inline void push(translator *t, weft_value value)
{
    vector_push(t->scratch, &t->operands, value);
}

static inline weft_value pop(translator *t)
{
    return vector_pop(&t->operands);
}

/* The last `count` operands, which stay on the stack. */
static inline weft_value *top(const translator *t, uint32_t count)
{
    return t->operands.items + t->operands.count - count;
}

static inline weft_value binary(const translator *t, weft_op op, weft_value a, weft_value b)
{
    return weft_binary(t->builder, op, a, b);
}

static inline weft_value widen(const translator *t, weft_value index)
{
    return weft_unary(t->builder, WEFT_OP_EXTEND_U, index);
}

static inline weft_value is_zero(const translator *t, weft_type type, weft_value value)
{
    return binary(t, WEFT_OP_EQ, value, weft_constant(t->builder, type, 0));
}

/* A place in the instance or in something that it points to. */
typedef struct ir_place {
    weft_value base;
    int32_t offset;
} ir_place;

static inline ir_place context_place(const translator *t, context_offset offset)
{
    return (ir_place){weft_context(t->builder), offset};
}

static inline weft_value address_of(const translator *t, ir_place place)
{
    return binary(t, WEFT_OP_ADD, place.base, weft_i64(t->builder, place.offset));
}

static inline weft_value load_field(const translator *t, weft_type type, ir_place place,
                                    int32_t field, uint32_t access)
{
    return weft_load(t->builder, WEFT_OP_LOAD, type, place.base, place.offset + field, access);
}

/* Where a table or global is: in its slot, or, if it is imported, where its slot points. */
static inline ir_place item_place(const translator *t, weft_wasm_kind kind, uint32_t index,
                                  context_offset slot)
{
    ir_place place = context_place(t, slot);
    if (is_imported(t->module, kind, index))
        return (ir_place){load_field(t, WEFT_I64, place, 0, ACCESS_FIXED), 0};
    return place;
}

/* Calls a C function, of which an i32 result is kept. */
weft_value wasm_call_helper(const translator *t, const char *name, uintptr_t address,
                            const weft_value *arguments, uint32_t count);
#define call_helper(t, function, ...)                                                  \
    wasm_call_helper(t, #function, (uintptr_t)(function), (weft_value[]){__VA_ARGS__}, \
                     COUNT_OF(((weft_value[]){__VA_ARGS__})))

/* Traps if a helper gave -1. */
void wasm_trap_on_failure(const translator *t, weft_value status, weft_trap_code code);

/* Reads the index of a segment, and sets its byte in the array at `flags`. */
void wasm_translate_drop(translator *t, context_offset flags);

/* Each of these reads the immediates of an instruction of its family, and translates it. */
void wasm_translate_control(translator *t, wasm_form form);
void wasm_translate_call(translator *t, wasm_form form);
void wasm_translate_access(translator *t, const wasm_opcode *opcode);
void wasm_translate_memory(translator *t, wasm_form form);
void wasm_translate_table(translator *t, wasm_form form);

/* Passes over unreachable code, and translates the else or end that closes it. */
void wasm_skip_unreachable(translator *t);

/* Traps with `code` unless the table has that element, and gives the place of its wasm_entry. */
ir_place wasm_checked_entry(const translator *t, uint32_t table, weft_value index,
                            weft_trap_code code);
