/* The state of type-checking one function body, and the steps that all instructions share. */
#pragma once

#include "base/bitset.h"
#include "wasm/body.h"
#include "wasm/limits.h"

/* The type of an operand that unreachable code takes from an empty stack. */
#define ANY_TYPE ((value_type)0)

typedef struct open_block {
    const function_type *type;
    uint32_t height;
    uint32_t last_table; /* the offset of the last br_table that was checked against this label */
    uint32_t set_count;  /* of `set_locals`, when it was opened */
    uint8_t form;
    bool is_unreachable;
} open_block;

typedef struct validator {
    wasm_reader reader;
    const weft_wasm_module *module;
    uint32_t function;
    arena *scratch;
    wasm_locals locals;
    VECTOR(value_type) operands;
    VECTOR(open_block) frames;
    uint32_t floor; /* the height of the innermost frame */
    const uint8_t *instruction;

    /* The locals that have no default and now have a value, in order and as a set. */
    index_vector set_locals;
    bitset is_set;
} validator;

/* Checks the body of `v->function`, over which the reader stands. The vectors may have been used
 * for another. */
void wasm_check_body(validator *v);

/* Each of these reads the immediates of an instruction of its family, and checks it. */
void wasm_check_exception_handling(validator *v, wasm_form form);
void wasm_check_reference(validator *v, wasm_form form);
void wasm_check_struct(validator *v, const wasm_opcode *opcode);
void wasm_check_array(validator *v, const wasm_opcode *opcode);
void wasm_check_table(validator *v, wasm_form form);

/* ---- Errors ---- */

#define invalid(v, ...) wasm_fail((v)->reader.source, (v)->instruction, WEFT_INVALID, __VA_ARGS__)

_Noreturn void wasm_mismatch(const validator *v, const char *expected, const char *found);

static inline const char *describe_type(const validator *v, value_type type)
{
    return wasm_describe_type(v->scratch, v->module->types.items, type);
}

static inline void require_match(const validator *v, value_type found, value_type expected)
{
    if (!matches(v->module, found, expected))
        wasm_mismatch(v, describe_type(v, expected), describe_type(v, found));
}

/* ---- Operands ---- */

void wasm_grow_operands(validator *v);

/* The operand `depth` below the top, which must match `expected` unless that is ANY_TYPE. */
value_type wasm_peek(const validator *v, uint32_t depth, value_type expected);
value_type wasm_pop_slowly(validator *v, value_type expected);

static inline void push(validator *v, value_type type)
{
    if (UNLIKELY(v->operands.count == v->operands.capacity))
        wasm_grow_operands(v);
    v->operands.items[v->operands.count++] = type;
}

static inline value_type pop(validator *v, value_type expected)
{
    if (UNLIKELY(v->operands.count == v->floor || vector_last(&v->operands) != expected))
        return wasm_pop_slowly(v, expected);
    return vector_pop(&v->operands);
}

static inline void push_all(validator *v, type_list list)
{
    for (uint32_t i = 0; i < list.count; i++)
        push(v, list.types[i]);
}

static inline void pop_all(validator *v, type_list list)
{
    while (list.count > 0)
        pop(v, list.types[--list.count]);
}

static inline void pop_integers(validator *v, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        pop(v, WEFT_WASM_I32);
}

/* ---- Frames ---- */

static inline void push_frame(validator *v, wasm_form form, const function_type *type)
{
    v->floor = v->operands.count;
    vector_push(
        v->scratch, &v->frames,
        (open_block){type, v->floor, .set_count = v->set_locals.count, .form = (uint8_t)form});
}

static inline const function_type *read_block_type(validator *v)
{
    return wasm_read_block_type(v->module, &v->reader, v->scratch);
}

static inline void open_frame(validator *v, wasm_form form, const function_type *type)
{
    if (form == FORM_IF)
        pop(v, WEFT_WASM_I32);
    pop_all(v, type->parameters);
    push_frame(v, form, type);
    push_all(v, type->parameters);
}

static inline void finish_arm(validator *v)
{
    const open_block *frame = &vector_last(&v->frames);
    pop_all(v, frame->type->results);
    if (v->operands.count != v->floor)
        wasm_mismatch(v, "no more values", "some left on the stack");
    while (UNLIKELY(v->set_locals.count > frame->set_count))
        bitset_remove(v->is_set, vector_pop(&v->set_locals));
}

/* Goes on to an else or a catch. */
static inline void begin_arm(validator *v, wasm_form form)
{
    finish_arm(v);
    vector_last(&v->frames).form = (uint8_t)form;
    vector_last(&v->frames).is_unreachable = false;
}

static inline void close_frame(validator *v)
{
    finish_arm(v);
    type_list results = vector_pop(&v->frames).type->results;
    if (v->frames.count)
        v->floor = vector_last(&v->frames).height;
    push_all(v, results);
}

static inline void mark_unreachable(validator *v)
{
    v->operands.count = v->floor;
    vector_last(&v->frames).is_unreachable = true;
}

static inline open_block *frame_of_label(validator *v, uint32_t label)
{
    if (UNLIKELY(label >= v->frames.count))
        reader_invalid(&v->reader, "unknown label %u", label);
    return &v->frames.items[v->frames.count - 1 - label];
}

static inline open_block *read_label(validator *v)
{
    return frame_of_label(v, read_u32(&v->reader));
}

static inline type_list label_of(const open_block *frame)
{
    return label_types(frame->form, frame->type);
}

/* ---- Other immediates ---- */

/* Reading first keeps the threads from fighting over a note that is already made. */
static inline void note(module_notes *notes, uint32_t index, uint8_t fact)
{
    if ((notes[index] & fact) != fact)
        notes[index] |= fact;
}

static inline const module_table *read_table(validator *v, uint8_t facts)
{
    uint32_t index = read_index(&v->reader, v->module->tables.count, "table");
    note(v->module->notes.tables, index, facts);
    return &v->module->tables.items[index];
}

/* Gives the type of its elements. */
static inline value_type read_element_segment(validator *v)
{
    uint32_t index = read_index(&v->reader, v->module->element_segments.count, "elem segment");
    return v->module->element_segments.items[index].type;
}

static inline void read_data_index(validator *v)
{
    if (!v->module->has_data_count)
        invalid(v, "data count section required");
    read_index(&v->reader, v->module->data_segments.count, "data segment");
}

static inline void read_lane(validator *v, uint32_t lane_count)
{
    uint8_t lane = read_byte(&v->reader);
    if (lane >= lane_count)
        invalid(v, "invalid lane index %u: there are %u lanes", lane, lane_count);
}
