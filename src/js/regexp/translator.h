/* The state of one translation to machine code, and shorthands over the builder. Positions and
 * units are all i64. */
#pragma once

#include "js/regexp/program.h"
#include "weft/weft.h"

enum { MAX_NATIVE_INSTRUCTIONS = 400, MAX_LOOKAHEAD_DEPTH = 8 };
enum { RESUME_NEXT_START, RESUME_UNDO };
enum { ALIAS_STACK = 1, ALIAS_REGISTERS, ALIAS_LOOKAHEADS };

typedef struct translator {
    weft_builder *builder;
    const regexp_program *program;
    bool is_wide;
    const weft_signature *class_signature;
    weft_value text;
    weft_value length;
    weft_value registers;
    weft_value stack_end;
    weft_value interrupt;
    weft_value lookaheads; /* where the choice of each open one lies */
    uint32_t lookahead_depth;
    weft_variable start;
    weft_variable position;
    weft_variable bound; /* of the choice being resumed */
    weft_variable top;
    weft_block fail; /* `next_start` for as long as no choice can have been made */
    weft_block backtrack;
    weft_block next_start;
    weft_block give_up;
    weft_block blocks[MAX_NATIVE_INSTRUCTIONS];
    weft_block resumptions[MAX_NATIVE_INSTRUCTIONS + RESUME_UNDO + 1];
    uint32_t resumption_count;
} translator;

static inline weft_block new_block(const translator *t)
{
    return weft_block_new(t->builder, NULL, 0);
}

static inline weft_value get(const translator *t, weft_variable variable)
{
    return weft_get(t->builder, variable);
}

static inline weft_value with(const translator *t, weft_op op, weft_value value, int64_t constant)
{
    return weft_binary(t->builder, op, value, weft_i64(t->builder, constant));
}

static inline weft_value address_of(const translator *t, const void *data)
{
    return weft_i64(t->builder, (intptr_t)data);
}

static inline weft_value load_word(const translator *t, weft_value base, size_t offset,
                                   uint32_t access)
{
    return weft_load(t->builder, WEFT_OP_LOAD, WEFT_I64, base, (int32_t)offset, access);
}

static inline weft_value load_index(const translator *t, weft_value base, size_t offset,
                                    uint32_t access)
{
    return weft_load(t->builder, WEFT_OP_LOAD32_U, WEFT_I64, base, (int32_t)offset, access);
}

static inline void jump_and_begin(const translator *t, weft_block block)
{
    weft_jump(t->builder, block, NULL);
    weft_begin(t->builder, block);
}

static inline void leave_if(const translator *t, weft_value condition, weft_block target)
{
    weft_block rest = new_block(t);
    weft_branch(t->builder, condition, target, rest);
    weft_begin(t->builder, rest);
}

static inline void leave_if_equal(const translator *t, weft_value a, weft_value b,
                                  weft_block target)
{
    leave_if(t, weft_binary(t->builder, WEFT_OP_EQ, a, b), target);
}

static inline void advance(const translator *t, weft_variable variable, int64_t distance)
{
    weft_set(t->builder, variable, with(t, WEFT_OP_ADD, get(t, variable), distance));
}

static inline uint32_t add_resumption(translator *t, weft_block block)
{
    t->resumptions[t->resumption_count] = block;
    return t->resumption_count++;
}

static inline void store_choice(const translator *t, size_t field, weft_value value)
{
    weft_store(t->builder, WEFT_OP_STORE32, get(t, t->top), (int32_t)field, value, ALIAS_STACK);
}

static inline void check_interrupt(const translator *t)
{
    weft_value word = weft_atomic(t->builder, WEFT_OP_ATOMIC_LOAD, WEFT_I64, &t->interrupt, 0);
    leave_if(t, with(t, WEFT_OP_EQ, word, -1), t->give_up);
}

static inline void return_outcome(const translator *t, regexp_outcome outcome)
{
    weft_return(t->builder, (weft_value[]){weft_i32(t->builder, (int32_t)outcome)});
}

/* Leaves for `otherwise` unless the unit at `position` passes. */
void regexp_test_unit(const translator *t, const regexp_filter *filter, weft_value position,
                      weft_block otherwise);

/* Fills the block of each instruction. */
void regexp_translate_instructions(translator *t);
