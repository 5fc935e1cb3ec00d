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
    const function_type *type;
    uint8_t form;
    uint32_t height;      /* of the operand stack, without the parameters */
    lazy_block label;     /* where a branch to this frame goes */
    weft_block otherwise; /* of an if, until its else; of a catch, where other tags go */
    uint32_t last_table;  /* the offset of the last br_table that named this frame */
    weft_block table_target;
    uint32_t
        handler; /* the frame that catches what is thrown directly within this one, or NO_INDEX */

    /* Of a try or a try_table; exceptions.c explains them. */
    lazy_block landing;
    lazy_block dispatch;
    weft_value exception;
    const uint8_t *clauses;
    struct local_throw *first_throw, *last_throw; /* those that can reach `dispatch` */
    weft_value origin;
} control_frame;

typedef struct lazy_variable {
    weft_variable variable;
    bool exists;
} lazy_variable;

typedef struct translator {
    weft_builder *builder;
    const weft_wasm_module *module;
    arena *scratch;
    uint32_t position; /* of the instruction at hand */
    wasm_reader reader;
    bool is_reachable;
    bool compares_bounds; /* in loads and stores, which otherwise fault; see accesses.c */

    VECTOR(weft_value) operands;
    value_type *operand_types; /* with the same capacity; they spare tests for null and for types */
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

bool wasm_is_accessor(const module_function *function);

/* Alias classes, and the accesses that are made of them. */
enum {
    ALIAS_MEMORY = 1,
    ALIAS_SIZES,
    ALIAS_ELEMENTS,
    ALIAS_DROPPED,
    ALIAS_FIXED,
    ALIAS_IMPORTED_GLOBALS,
    ALIAS_FIRST_GLOBAL, /* an instance's own globals take turns at the remaining classes */

    /* A module that has objects takes these from its globals. */
    ALIAS_FIRST_ARRAY = 15,
    ALIAS_REFERENCE_ARRAYS = ALIAS_FIRST_ARRAY + 4,
    ALIAS_FIRST_FIELD,

    ACCESS_MEMORY = ALIAS_MEMORY | WEFT_MAY_FAULT,
    ACCESS_SIZE = ALIAS_SIZES | WEFT_MOVABLE,
    ACCESS_FIXED = ALIAS_FIXED | WEFT_MOVABLE | WEFT_INVARIANT,
    ACCESS_CONSTANT = ALIAS_FIXED | WEFT_INVARIANT, /* of what a reference leads to */
};

#define FIELD(type, field) ((int32_t)offsetof(type, field))
#define INSTANCE_OFFSET (-(int32_t)sizeof(weft_wasm_instance))

/* The type of an operand of which nothing is known. It counts as nullable. */
#define UNKNOWN_TYPE ((value_type)0)

void wasm_grow_operand_stack(translator *t, uint32_t extra);

static inline void reserve_operands(translator *t, uint32_t extra)
{
    if (UNLIKELY(t->operands.capacity - t->operands.count < extra))
        wasm_grow_operand_stack(t, extra);
}

static inline void push_typed(translator *t, weft_value value, value_type type)
{
    reserve_operands(t, 1);
    t->operand_types[t->operands.count] = type;
    t->operands.items[t->operands.count++] = value;
}

static inline void push(translator *t, weft_value value)
{
    push_typed(t, value, UNKNOWN_TYPE);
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

static inline bool is_constant_zero(const translator *t, weft_value value)
{
    uint64_t bits;
    return weft_is_constant(t->builder, value, &bits) && bits == 0;
}

static inline const defined_type *read_defined_type(translator *t)
{
    return &t->module->types.items[t->module->type_numbers.items[read_u32(&t->reader)]];
}

static inline weft_block plain_block(const translator *t)
{
    return weft_block_new(t->builder, NULL, 0);
}

/* One without parameters. */
static inline weft_block block_of(const translator *t, lazy_block *lazy)
{
    if (!lazy->exists)
        *lazy = (lazy_block){plain_block(t), true};
    return lazy->block;
}

/* Skips a call of the libc that would move no bytes, and returns the block to go on in. The libc
 * would make a masked store, which takes hundreds of cycles on a page that was never touched. */
static inline weft_block skip_if_empty(const translator *t, weft_value length)
{
    weft_block work = plain_block(t);
    weft_block done = plain_block(t);
    weft_branch(t->builder, is_zero(t, weft_type_of(t->builder, length), length), done, work);
    weft_begin(t->builder, work);
    return done;
}

static inline void go_on_in(const translator *t, weft_block next)
{
    weft_jump(t->builder, next, NULL);
    weft_begin(t->builder, next);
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

/* Calls a C function that writes only one alias class, and of which an i32 result is kept. */
weft_value wasm_call_helper(const translator *t, uint32_t alias, const char *name,
                            uintptr_t address, const weft_value *arguments, uint32_t count);
#define call_helper_writing(t, alias, function, ...)                                          \
    wasm_call_helper(t, alias, #function, (uintptr_t)(function), (weft_value[]){__VA_ARGS__}, \
                     COUNT_OF(((weft_value[]){__VA_ARGS__})))
#define call_helper(t, function, ...) call_helper_writing(t, WEFT_ALIAS_ANY, function, __VA_ARGS__)

/* Traps if a helper gave -1. */
void wasm_trap_on_failure(const translator *t, weft_value status, weft_trap_code code);

/* Reads the index of a segment, and sets its byte in the array at `flags`. */
void wasm_translate_drop(translator *t, context_offset flags);

/* Each of these reads the immediates of an instruction of its family, and translates it. */
void wasm_translate_control(translator *t, wasm_form form);
void wasm_translate_call(translator *t, wasm_form form);
void wasm_translate_exception_handling(translator *t, wasm_form form);
void wasm_translate_reference(translator *t, const wasm_opcode *opcode);
void wasm_translate_cast(translator *t, wasm_form form);
void wasm_translate_struct(translator *t, const wasm_opcode *opcode);
void wasm_translate_array(translator *t, const wasm_opcode *opcode);
void wasm_translate_access(translator *t, const wasm_opcode *opcode);
void wasm_translate_memory(translator *t, wasm_form form);
void wasm_translate_atomic(translator *t, const wasm_opcode *opcode);
void wasm_translate_relaxed(translator *t, const wasm_opcode *opcode);
void wasm_translate_table(translator *t, wasm_form form);

/* A block with parameters of these types. Beginning it pushes them. */
weft_block wasm_block_taking(translator *t, type_list types);
void wasm_begin_taking(translator *t, weft_block block, type_list types);

/* Has the calls that follow throw to the innermost try, if there is one. */
void wasm_set_handler(translator *t);

/* Passes over unreachable code, and translates the instruction that ends it. */
void wasm_skip_unreachable(translator *t);

/* Traps with `code` unless the table has that element, and gives the place of its wasm_entry. */
ir_place wasm_checked_entry(const translator *t, uint32_t table, weft_value index,
                            weft_trap_code code);
