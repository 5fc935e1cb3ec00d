/* A struct travels either wholly in registers or wholly on the stack, while the convention places
 * each argument by itself. So the pieces for registers are listed first. Those for the stack follow
 * as i64s, behind enough idle ones to use up the integer registers. */
#include "codegen/c_passage.h"

#include "codegen/target.h"

enum { WORD = 8, MOST_PIECES_OF_A_STRUCT = 4 };

uint32_t c_scalar_size(uint32_t scalar)
{
    static const uint8_t sizes[] = {
        [WEFT_C_BOOL] = 1,  [WEFT_C_INT8] = 1,   [WEFT_C_UINT8] = 1,
        [WEFT_C_INT16] = 2, [WEFT_C_UINT16] = 2, [WEFT_C_INT32] = 4,
        [WEFT_C_INT64] = 8, [WEFT_C_FLOAT] = 4,  [WEFT_C_DOUBLE] = 8,
    };
    return scalar < COUNT_OF(sizes) ? sizes[scalar] : 0;
}

weft_type c_scalar_type(uint32_t scalar)
{
    return scalar == WEFT_C_DOUBLE  ? WEFT_F64
           : scalar == WEFT_C_FLOAT ? WEFT_F32
           : scalar == WEFT_C_INT64 ? WEFT_I64
                                    : WEFT_I32;
}

static bool is_float(uint32_t scalar)
{
    return scalar == WEFT_C_FLOAT || scalar == WEFT_C_DOUBLE;
}

/* ---- One type ---- */

typedef struct c_value {
    c_field *fields; /* whose offsets are within the whole value, until it has been placed */
    uint32_t field_count;
    uint32_t size;
    uint32_t piece_size;
    weft_type pieces[MOST_PIECES_OF_A_STRUCT];
    uint32_t float_count; /* of the pieces */
} c_value;

static uint32_t piece_count(const c_value *value)
{
    return (value->size + value->piece_size - 1) / value->piece_size;
}

static weft_error *lay_out(const weft_c_type *type, c_passage *way, c_value *value)
{
    if (type->field_count > MOST_C_FIELDS - way->field_count)
        return weft_error_new(WEFT_LIMIT, "a prototype has at most %d fields", MOST_C_FIELDS);
    *value = (c_value){way->fields + way->field_count, type->field_count, .piece_size = WORD};
    way->field_count += type->field_count;
    for (uint32_t i = 0; i < type->field_count; i++) {
        uint32_t size = c_scalar_size(type->fields[i]);
        if (!size)
            return weft_error_new(WEFT_INVALID, "%d is not a weft_c_scalar", (int)type->fields[i]);
        uint64_t offset = type->offsets ? type->offsets[i] : align_up(value->size, size);
        if (offset < value->size || offset % size != 0 || offset - value->size >= WORD)
            return weft_error_new(WEFT_INVALID, "field %u of a struct is out of place", i);
        if (offset + size > LARGEST_C_STRUCT)
            return weft_error_new(WEFT_LIMIT,
                                  "a struct that is passed by value has at most %d bytes",
                                  LARGEST_C_STRUCT);
        value->fields[i] = (c_field){(uint8_t)type->fields[i], .offset = (uint8_t)offset};
        value->size = (uint32_t)offset + size;
    }
    return NULL;
}

static bool has_only_like_floats(const c_value *value)
{
    for (uint32_t i = 0; i < value->field_count; i++)
        if (!is_float(value->fields[i].scalar) || value->fields[i].scalar != value->fields->scalar)
            return false;
    return value->field_count > 0;
}

static void classify(c_value *value)
{
    bool is_spread = convention.spreads_floats && has_only_like_floats(value);
    if (is_spread)
        value->piece_size = c_scalar_size(value->fields->scalar);
    for (uint32_t i = 0; i < piece_count(value); i++)
        value->pieces[i] = is_spread                   ? c_scalar_type(value->fields->scalar)
                           : convention.spreads_floats ? WEFT_I64
                                                       : WEFT_F64;
    for (uint32_t i = 0; i < value->field_count; i++)
        if (!is_float(value->fields[i].scalar))
            value->pieces[value->fields[i].offset / WORD] = WEFT_I64;
    for (uint32_t i = 0; i < piece_count(value); i++)
        value->float_count += value->pieces[i] != WEFT_I64;
}

static void place(c_passage *way, const c_value *value)
{
    for (c_field *field = value->fields; field < value->fields + value->field_count; field++) {
        field->piece = (uint8_t)(way->piece_count + field->offset / value->piece_size);
        field->offset = (uint8_t)(field->offset % value->piece_size);
    }
    for (uint32_t i = 0; i < piece_count(value); i++)
        way->pieces[way->piece_count++] = value->pieces[i];
}

/* ---- A prototype ---- */

typedef struct register_use {
    uint32_t integers;
    uint32_t vectors;
    bool are_integers_closed;
    bool are_vectors_closed;
} register_use;

static bool take_registers(register_use *used, const c_value *value)
{
    uint32_t vectors = value->float_count;
    uint32_t integers = piece_count(value) - vectors;
    bool lacks_integers = integers && (used->are_integers_closed ||
                                       used->integers + integers > INTEGER_ARGUMENT_COUNT);
    bool lacks_vectors =
        vectors && (used->are_vectors_closed || used->vectors + vectors > VECTOR_ARGUMENT_COUNT);
    used->are_integers_closed |= lacks_integers && convention.closes_registers;
    used->are_vectors_closed |= lacks_vectors && convention.closes_registers;
    if (lacks_integers || lacks_vectors)
        return false;
    used->integers += integers;
    used->vectors += vectors;
    return true;
}

static weft_error *plan_arguments(const weft_c_prototype *prototype, c_passage *way)
{
    c_value on_stack[MOST_C_FIELDS];
    uint32_t stack_count = 0;
    register_use used = {0};
    for (uint32_t i = 0; i < prototype->parameter_count; i++) {
        c_value value = {.piece_size = WORD};
        weft_error *error = prototype->parameters[i].field_count
                                ? lay_out(&prototype->parameters[i], way, &value)
                                : weft_error_new(WEFT_INVALID, "parameter %u has no fields", i);
        if (error)
            return error;
        classify(&value);
        if (take_registers(&used, &value))
            place(way, &value);
        else
            on_stack[stack_count++] = (c_value){value.fields, value.field_count, value.size, WORD,
                                                .pieces = {WEFT_I64, WEFT_I64}};
    }
    for (; stack_count > 0 && used.integers < INTEGER_ARGUMENT_COUNT; used.integers++)
        way->pieces[way->piece_count++] = WEFT_I64;
    for (uint32_t i = 0; i < stack_count; i++)
        place(way, &on_stack[i]);
    return NULL;
}

weft_error *plan_c_call(const weft_c_prototype *prototype, c_plan *plan)
{
    memset(plan, 0, sizeof *plan);
    c_value result = {.piece_size = WORD};
    weft_error *error = lay_out(&prototype->result, &plan->results, &result);
    if (error)
        return error;
    classify(&result);
    place(&plan->results, &result);
    return plan_arguments(prototype, &plan->arguments);
}
