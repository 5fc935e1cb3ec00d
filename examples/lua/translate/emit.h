/* Short names for the builder's calls. */
#pragma once

#define NO_VALUE ((weft_value){0})

static inline weft_value i32(translator *t, int32_t number)
{
    return weft_i32(t->builder, number);
}

static inline weft_value i64(translator *t, int64_t number)
{
    return weft_i64(t->builder, number);
}

static inline weft_value f64(translator *t, double number)
{
    return weft_f64(t->builder, number);
}

static inline weft_value pointer(translator *t, const void *address)
{
    return i64(t, (intptr_t)address);
}

#define UNARY(t, op, a) weft_unary((t)->builder, WEFT_OP_##op, a)
#define BINARY(t, op, a, b) weft_binary((t)->builder, WEFT_OP_##op, a, b)

/* The second operand is a constant of the first one's integer type. */
#define WITH(t, op, a, number) with_constant(t, WEFT_OP_##op, a, (int64_t)(number))

static inline weft_value with_constant(translator *t, weft_op op, weft_value a, int64_t number)
{
    weft_value b = weft_constant(t->builder, weft_type_of(t->builder, a), (uint64_t)number);
    return weft_binary(t->builder, op, a, b);
}

static inline weft_value choose(translator *t, weft_value condition, weft_value yes, weft_value no)
{
    return weft_ternary(t->builder, WEFT_OP_SELECT, yes, no, condition);
}

static inline weft_value negate(translator *t, weft_value condition)
{
    return WITH(t, EQ, condition, 0);
}

static inline bool is_constant(const translator *t, weft_value v, int64_t *number)
{
    return v.id && weft_is_constant(t->builder, v, (uint64_t *)number);
}

/* ---- Memory ---- */

/* A field of 8 bytes gives an i64, and a narrower one an i32. */
#define LOAD(t, address, type, field, alias) \
    load_field(t, address, offsetof(type, field), sizeof((type *)0)->field, alias)
#define STORE(t, address, type, field, stored, alias) \
    store_field(t, address, offsetof(type, field), sizeof((type *)0)->field, stored, alias)

static inline weft_value load_field(translator *t, weft_value address, ptrdiff_t offset,
                                    size_t size, uint32_t access)
{
    weft_op op = size == 1 ? WEFT_OP_LOAD8_U : size == 2 ? WEFT_OP_LOAD16_U : WEFT_OP_LOAD;
    return weft_load(t->builder, op, size == 8 ? WEFT_I64 : WEFT_I32, address, (int32_t)offset,
                     access);
}

/* What has an effect cannot be done again, so checks behind it need a new snapshot. */
static inline void note_effect(translator *t)
{
    t->now.snapshot = (weft_state){0};
}

static inline void store_field(translator *t, weft_value address, ptrdiff_t offset, size_t size,
                               weft_value stored, uint32_t access)
{
    weft_op op = size == 1 ? WEFT_OP_STORE8 : size == 2 ? WEFT_OP_STORE16 : WEFT_OP_STORE;
    weft_store(t->builder, op, address, (int32_t)offset, stored, access);
    note_effect(t);
}

/* ---- Calls of C ---- */

#define NO_RESULT ((weft_type)0)

/* The function writes only memory of that class. If it has an effect, the caller notes that. */
#define CALL_C(t, alias, result_type, function, ...)                \
    call_c(t, alias, result_type, #function, (uintptr_t)(function), \
           (const weft_value[]){__VA_ARGS__}, COUNT_OF(((weft_value[]){__VA_ARGS__})))

static inline weft_value call_c(translator *t, uint32_t access, weft_type result_type,
                                const char *name, uintptr_t function, const weft_value *arguments,
                                uint32_t count)
{
    weft_type types[6];
    assert(count <= COUNT_OF(types));
    for (uint32_t i = 0; i < count; i++)
        types[i] = weft_type_of(t->builder, arguments[i]);
    const weft_signature *signature =
        weft_signature_new(t->jit->engine, types, count, &result_type, result_type != 0);
    weft_value result = NO_VALUE;
    weft_call_c_writing(t->builder, access, signature, weft_symbol(t->builder, name, function),
                        arguments, &result);
    return result;
}

/* ---- Branches that leave the slots alone ----
 *
 *     weft_block done = new_join(t, WEFT_I64);
 *     join_if(t, is_known, done, known, 0.9F);
 *     return end_join(t, done, computed); */

static inline weft_block new_block(translator *t)
{
    return weft_block_new(t->builder, NULL, 0);
}

/* The type may be NO_RESULT. */
static inline weft_block new_join(translator *t, weft_type type)
{
    return weft_block_new(t->builder, &type, type != 0);
}

static inline void join_if(translator *t, weft_value condition, weft_block join, weft_value result,
                           float probability)
{
    weft_block yes = new_block(t);
    weft_block no = new_block(t);
    weft_branch_likely(t->builder, condition, yes, no, probability);
    weft_begin(t->builder, yes);
    weft_jump(t->builder, join, &result);
    weft_begin(t->builder, no);
}

static inline weft_value end_join(translator *t, weft_block join, weft_value result)
{
    weft_jump(t->builder, join, &result);
    weft_begin(t->builder, join);
    return result.id ? weft_block_parameter(t->builder, join, 0) : NO_VALUE;
}

/* What follows, up to end_join, runs only if the condition holds. */
static inline weft_block only_if(translator *t, weft_value condition, float probability)
{
    weft_block join = new_join(t, NO_RESULT);
    join_if(t, negate(t, condition), join, NO_VALUE, 1 - probability);
    return join;
}
