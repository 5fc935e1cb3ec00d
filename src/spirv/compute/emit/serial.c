/* What is done for one lane after another, in a loop: its operands and results pass through rows of
 * the workspace's words. And calls of C. */
#include "spirv/compute/emit/emitter.h"

enum { MOST_ARGUMENTS = 4 };

lane_loop begin_lanes(emitter *e, weft_value lanes)
{
    lane_loop loop = {.head = weft_block_new(e->b, (weft_type[]){WEFT_I32}, 1)};
    loop.done = weft_block_new(e->b, NULL, 0);
    weft_jump(e->b, loop.head, &lanes);
    weft_begin(e->b, loop.head);
    loop.lanes = weft_block_parameter(e->b, loop.head, 0);
    leave_if(e, with_constant(e, WEFT_OP_EQ, loop.lanes, 0), loop.done, 1.0F / LANES);
    weft_value lane = unary(e, WEFT_OP_EXTEND_U, unary(e, WEFT_OP_CTZ, loop.lanes));
    loop.address =
        binary(e, WEFT_OP_ADD, weft_context(e->b), with_constant(e, WEFT_OP_MUL, lane, WORD_SIZE));
    return loop;
}

void end_lanes(emitter *e, const lane_loop *loop)
{
    weft_value rest =
        binary(e, WEFT_OP_AND, loop->lanes, with_constant(e, WEFT_OP_SUB, loop->lanes, 1));
    weft_jump(e->b, loop->head, &rest);
    weft_begin(e->b, loop->done);
}

/* A row is two vectors of words, the low ones first. */
static int32_t row_offset(uint32_t row, bool is_high)
{
    return FIELD(words) + (int32_t)(2 * row + is_high) * VECTOR_SIZE;
}

void write_row(emitter *e, uint32_t row, held contents)
{
    if (contents.high.id)
        store_field(e, row_offset(row, true), word_of(e, contents, true), LANES_CLASS);
    store_field(e, row_offset(row, false),
                contents.high.id ? word_of(e, contents, false) : contents.low, LANES_CLASS);
}

held read_row(emitter *e, uint32_t row, weft_type type)
{
    weft_value low = load_field(e, WEFT_V256, row_offset(row, false), LANES_CLASS);
    if (!is_wide(type))
        return (held){.low = low};
    return from_words(e, low, load_field(e, WEFT_V256, row_offset(row, true), LANES_CLASS));
}

weft_value read_in_lane(emitter *e, const lane_loop *loop, uint32_t row, weft_type type)
{
    if (!is_wide(type))
        return weft_load(e->b, WEFT_OP_LOAD, type, loop->address, row_offset(row, false),
                         LANES_CLASS);
    weft_value words[2];
    for (uint32_t i = 0; i < COUNT_OF(words); i++)
        words[i] = weft_load(e->b, WEFT_OP_LOAD32_U, WEFT_I64, loop->address, row_offset(row, i),
                             LANES_CLASS);
    weft_value bits = binary(e, WEFT_OP_OR, words[0], with_constant(e, WEFT_OP_SHL, words[1], 32));
    return type == WEFT_F64 ? unary(e, WEFT_OP_F64_FROM_BITS, bits) : bits;
}

void write_in_lane(emitter *e, const lane_loop *loop, uint32_t row, weft_value scalar)
{
    weft_type type = weft_type_of(e->b, scalar);
    if (!is_wide(type)) {
        weft_store(e->b, WEFT_OP_STORE, loop->address, row_offset(row, false), scalar, LANES_CLASS);
        return;
    }
    weft_value bits = type == WEFT_F64 ? unary(e, WEFT_OP_F64_BITS, scalar) : scalar;
    for (uint32_t i = 0; i < 2; i++)
        weft_store(e->b, WEFT_OP_STORE32, loop->address, row_offset(row, i),
                   with_constant(e, WEFT_OP_SHR_U, bits, 32 * i), LANES_CLASS);
}

/* ---- Calls ---- */

weft_value call_c(emitter *e, c_callee callee, uint32_t written_class, const weft_value *arguments,
                  uint32_t count)
{
    weft_type types[MOST_ARGUMENTS];
    assert(count <= COUNT_OF(types));
    for (uint32_t i = 0; i < count; i++)
        types[i] = weft_type_of(e->b, arguments[i]);
    const weft_signature *signature =
        weft_signature_new(e->p->source->engine, types, count, &callee.result, callee.result != 0);
    weft_value returned = {0};
    weft_call_c_writing(e->b, written_class, signature,
                        weft_symbol(e->b, callee.name, (uintptr_t)callee.address), arguments,
                        &returned);
    return returned;
}

static weft_value call_once(emitter *e, const node *n)
{
    uint32_t count = n->operand_count - 2;
    weft_value arguments[MOST_ARGUMENTS];
    for (uint32_t k = 0; k < count; k++)
        arguments[k] = scalar_of(e, n->operands[2 + k]);
    weft_value result = scalar_of(e, n->operands[1]);
    guard usual = guard_begin(e, scalar_of(e, n->operands[0]), n->type, 1);
    if (guard_otherwise(e, &usual, &result)) {
        result = call_c(e, *n->callee, ERRNO_CLASS, arguments, count);
        guard_end(e, &usual, &result);
    }
    return result;
}

static held call_in_lanes(emitter *e, const node *n, weft_value lanes, held otherwise)
{
    uint32_t count = n->operand_count - 2;
    for (uint32_t k = 0; k < count; k++)
        write_row(e, 1 + k, vector_of(e, n->operands[2 + k]));
    write_row(e, 0, otherwise);
    lane_loop loop = begin_lanes(e, lanes);
    weft_value arguments[MOST_ARGUMENTS];
    for (uint32_t k = 0; k < count; k++)
        arguments[k] = read_in_lane(e, &loop, 1 + k, node_of(e->p, n->operands[2 + k])->type);
    write_in_lane(e, &loop, 0, call_c(e, *n->callee, ERRNO_CLASS, arguments, count));
    end_lanes(e, &loop);
    return read_row(e, 0, n->type);
}

held emit_library_call(emitter *e, scalar_id x)
{
    const node *n = node_of(e->p, x);
    if (!is_varying(e->how, x))
        return (held){.low = call_once(e, n)};
    held result = vector_of(e, n->operands[1]);
    weft_value lanes =
        lane_set(e, binary(e, WEFT_OP_V128_AND, mask_of(e, n->operands[0]), e->mask));
    if (node_of(e->p, n->operands[0])->op == NODE_CONSTANT)
        return call_in_lanes(e, n, lanes, result);

    assert(!is_wide(n->type));
    guard usual = guard_begin(e, lanes, WEFT_V256, 1);
    if (guard_otherwise(e, &usual, &result.low)) {
        result = call_in_lanes(e, n, lanes, result);
        guard_end(e, &usual, &result.low);
    }
    return result;
}
