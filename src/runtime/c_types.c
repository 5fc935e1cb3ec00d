/* weft/c_types.h. Ordinary IR packs fields into the pieces of a plan, and unpacks them. A typed
 * pointer leads to an adapter, which is a function that does so around a call, and mostly inlines
 * it. */
#include "base/error.h"
#include "codegen/c_passage.h"
#include "ir/checked.h"
#include "ir/counters.h"
#include "runtime/stack/c_entry.h"

#include <limits.h>
#include <stdlib.h>

enum { MOST_PIECES = COUNT_OF(((c_passage *)NULL)->pieces) };

/* ---- Fields and pieces ---- */

static weft_value with_constant(weft_builder *b, weft_op op, weft_value word, uint64_t constant)
{
    return weft_binary(b, op, word, weft_constant(b, weft_type_of(b, word), constant));
}

/* Extends the low bits of an i32 as the scalar's type says. */
static weft_value extend(weft_builder *b, weft_value number, uint32_t scalar)
{
    if (scalar == WEFT_C_INT8 || scalar == WEFT_C_INT16)
        return weft_unary(b, scalar == WEFT_C_INT8 ? WEFT_OP_EXTEND8_S : WEFT_OP_EXTEND16_S,
                          number);
    return with_constant(b, WEFT_OP_AND, number,
                         UINT64_MAX >> (64 - CHAR_BIT * c_scalar_size(scalar)));
}

static weft_value to_bits(weft_builder *b, weft_value value, weft_type type)
{
    if (type == WEFT_F32 || type == WEFT_F64)
        value = weft_unary(b, type == WEFT_F32 ? WEFT_OP_F32_BITS : WEFT_OP_F64_BITS, value);
    return type_size(type) == sizeof(uint32_t) ? weft_unary(b, WEFT_OP_EXTEND_U, value) : value;
}

static weft_value from_bits(weft_builder *b, weft_value bits, weft_type type)
{
    if (type_size(type) == sizeof(uint32_t))
        bits = weft_unary(b, WEFT_OP_WRAP, bits);
    if (type == WEFT_F32 || type == WEFT_F64)
        return weft_unary(b, type == WEFT_F32 ? WEFT_OP_F32_FROM_BITS : WEFT_OP_F64_FROM_BITS,
                          bits);
    return bits;
}

/* A narrow integer that starts a piece is extended to 32 bits, as clang expects of an argument. The
 * field after it, if there is one, then cuts that back. */
static void pack(weft_builder *b, const c_passage *way, const weft_value *fields,
                 weft_value *pieces)
{
    for (uint32_t i = 0; i < way->piece_count; i++)
        pieces[i] = weft_i64(b, 0);
    for (uint32_t i = 0; i < way->field_count; i++) {
        c_field field = way->fields[i];
        weft_type type = c_scalar_type(field.scalar);
        weft_value value = fields[i];
        if (field.scalar == WEFT_C_BOOL)
            value = with_constant(b, WEFT_OP_NE, value, 0);
        else if (type == WEFT_I32)
            value = extend(b, value, field.scalar);
        uint32_t shift = CHAR_BIT * field.offset;
        pieces[field.piece] = weft_binary(
            b, WEFT_OP_OR,
            with_constant(b, WEFT_OP_AND, pieces[field.piece], (UINT64_C(1) << shift) - 1),
            with_constant(b, WEFT_OP_SHL, to_bits(b, value, type), shift));
    }
    for (uint32_t i = 0; i < way->piece_count; i++)
        pieces[i] = from_bits(b, pieces[i], way->pieces[i]);
}

static void unpack(weft_builder *b, const c_passage *way, const weft_value *pieces,
                   weft_value *fields)
{
    for (uint32_t i = 0; i < way->field_count; i++) {
        c_field field = way->fields[i];
        weft_type type = c_scalar_type(field.scalar);
        weft_value bits = to_bits(b, pieces[field.piece], way->pieces[field.piece]);
        fields[i] = from_bits(
            b, with_constant(b, WEFT_OP_SHR_U, bits, (uint64_t)CHAR_BIT * field.offset), type);
        if (type == WEFT_I32)
            fields[i] = extend(b, fields[i], field.scalar);
    }
}

static const weft_signature *signature_of(weft_engine *engine, const c_plan *plan)
{
    return weft_signature_new(engine, plan->arguments.pieces, plan->arguments.piece_count,
                              plan->results.pieces, plan->results.piece_count);
}

/* ---- Calling C ---- */

static void check_fields(weft_builder *builder, const c_passage *way, const weft_value *fields)
{
    BUILDER_CALL(builder, );
    require_list(builder, fields, way->field_count);
    for (uint32_t i = 0; i < way->field_count; i++)
        checked_typed(builder, fields[i], c_scalar_type(way->fields[i].scalar));
}

void weft_call_c_typed(weft_builder *builder, const weft_c_prototype *prototype, weft_value address,
                       const weft_value *arguments, weft_value *results)
{
    for (uint32_t i = 0; i < prototype->result.field_count; i++)
        results[i] = FAILED_VALUE;
    c_plan plan;
    weft_error *error = plan_c_call(prototype, &plan);
    if (error)
        weft_fail(builder, error);
    check_fields(builder, &plan.arguments, arguments);
    if (weft_failed(builder))
        return;
    weft_value sent[MOST_PIECES];
    weft_value received[MOST_C_RESULTS] = {0};
    pack(builder, &plan.arguments, arguments, sent);
    weft_call_c(builder, signature_of(record_of(builder->fn->declaration)->engine, &plan), address,
                sent, received);
    unpack(builder, &plan.results, received, results);
}

/* ---- Being called by C ---- */

typedef struct adapter {
    c_plan plan;
    weft_function *callee;
} adapter;

static void build_adapter(weft_builder *b, void *data)
{
    const adapter *self = data;
    weft_value pieces[MOST_PIECES];
    weft_value arguments[MOST_C_FIELDS];
    weft_value results[MOST_C_FIELDS] = {0};
    weft_set_position(b, HIDDEN_POSITION);
    for (uint32_t i = 0; i < self->plan.arguments.piece_count; i++)
        pieces[i] = weft_parameter(b, i);
    unpack(b, &self->plan.arguments, pieces, arguments);
    weft_call(b, self->callee, arguments, results);
    pack(b, &self->plan.results, results, pieces);
    weft_return(b, pieces);
}

static bool has_types(const c_passage *way, const uint8_t *types, uint32_t count)
{
    for (uint32_t i = 0; i < MIN(count, way->field_count); i++)
        if (types[i] != c_scalar_type(way->fields[i].scalar))
            return false;
    return count == way->field_count;
}

static weft_function *known_adapter(function_record *callee, const c_plan *plan)
{
    weft_function *found = NULL;
    engine_lock(callee->engine);
    for_each_member (known, &callee->adapters, function_record, in_adapted)
        if (memcmp(known->own_data, plan, sizeof *plan) == 0)
            found = &known->declaration;
    engine_unlock(callee->engine);
    return found;
}

static weft_function *add_adapter(function_record *callee, const c_plan *plan)
{
    adapter *data = malloc(sizeof *data);
    uint32_t flags =
        WEFT_FUNCTION_TRUSTED |
        (callee->declaration.flags & (WEFT_FUNCTION_THREAD_SAFE | WEFT_FUNCTION_NEVER_FAULTS));
    weft_function *made =
        data ? weft_function_new(callee->engine, callee->name, signature_of(callee->engine, plan),
                                 flags, build_adapter, data)
             : NULL;
    if (!made) {
        free(data);
        return NULL;
    }
    *data = (adapter){*plan, &callee->declaration};
    record_of(made)->own_data = data;
    engine_lock(callee->engine);
    list_add(&callee->adapters, &record_of(made)->in_adapted);
    engine_unlock(callee->engine);
    return made;
}

weft_error *weft_function_pointer_typed(weft_function *callee, const weft_c_prototype *prototype,
                                        void *context, weft_error_callback *on_error,
                                        weft_c_function **pointer)
{
    c_plan plan;
    weft_error *error = callee ? plan_c_call(prototype, &plan) : missing_function_error();
    if (error || !callee)
        return error;
    const weft_signature *signature = callee->signature;
    if (!has_types(&plan.arguments, signature->parameters, signature->parameter_count) ||
        !has_types(&plan.results, signature->results, signature->result_count))
        return weft_error_new(
            WEFT_INVALID, "the signature of %s is not the fields of the prototype", callee->name);
    error = weft_compile(&callee, 1);
    if (error)
        return error;
    weft_function *known = known_adapter(record_of(callee), &plan);
    known = known ? known : add_adapter(record_of(callee), &plan);
    return known ? make_c_entry(known, context, on_error, pointer) : error_out_of_memory();
}
