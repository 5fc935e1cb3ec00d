/* Atomics. One thread runs a whole workgroup, so only buffers need the real thing. Lanes take their
 * turns in order. */
#include "spirv/compute/emit/emitter.h"

#include <math.h>

enum { GIVEN_ROW, EXPECTED_ROW };

typedef struct request {
    const access *what;
    weft_value address;
    weft_value given;
    weft_value expected;
} request;

static weft_value updated(emitter *e, const request *r, weft_value old)
{
    weft_op op = r->what->update;
    if (op == WEFT_OP_ATOMIC_COMPARE_SWAP)
        return selected(e, binary(e, WEFT_OP_EQ, old, r->expected), r->given, old);
    if (op == WEFT_OP_ATOMIC_SWAP)
        return r->given;
    weft_value result = binary(e, op, old, r->given);
    if (is_comparison(op))
        return selected(e, result, old, r->given);
    if (op == WEFT_OP_FMIN || op == WEFT_OP_FMAX) { /* a NaN loses */
        result = selected(e, binary(e, WEFT_OP_FNE, old, old), r->given, result);
        return selected(e, binary(e, WEFT_OP_FNE, r->given, r->given), old, result);
    }
    if (op != WEFT_OP_FADD || !e->p->source->is_reproducible)
        return result;
    return selected(e, binary(e, WEFT_OP_FEQ, result, result), result,
                    r->what->type == WEFT_F32 ? weft_f32(e->b, NAN) : weft_f64(e->b, NAN));
}

static weft_value to_bits(emitter *e, weft_value x)
{
    weft_type type = weft_type_of(e->b, x);
    return type == WEFT_F32   ? unary(e, WEFT_OP_F32_BITS, x)
           : type == WEFT_F64 ? unary(e, WEFT_OP_F64_BITS, x)
                              : x;
}

static weft_value from_bits(emitter *e, weft_value bits, weft_type type)
{
    return type == WEFT_F32   ? unary(e, WEFT_OP_F32_FROM_BITS, bits)
           : type == WEFT_F64 ? unary(e, WEFT_OP_F64_FROM_BITS, bits)
                              : bits;
}

static weft_value atomic(emitter *e, const request *r, weft_op op, weft_value first,
                         weft_value second)
{
    return weft_atomic(e->b, op, is_wide(r->what->type) ? WEFT_I64 : WEFT_I32,
                       (weft_value[]){r->address, first, second}, WEFT_ALIAS_ANY);
}

/* What would change nothing, as most minima and maxima do, need not be written. */
static weft_value update_by_retrying(emitter *e, const request *r)
{
    weft_block attempt = weft_block_new(e->b, NULL, 0);
    weft_block done = weft_block_new(e->b, NULL, 0);
    weft_jump(e->b, attempt, NULL);
    weft_begin(e->b, attempt);
    weft_value old = atomic(e, r, WEFT_OP_ATOMIC_LOAD, r->given, r->given);
    weft_value next = to_bits(e, updated(e, r, from_bits(e, old, r->what->type)));
    leave_if(e, binary(e, WEFT_OP_EQ, next, old), done, 0.5F);
    weft_value found = atomic(e, r, WEFT_OP_ATOMIC_COMPARE_SWAP, old, next);
    weft_branch_likely(e->b, binary(e, WEFT_OP_EQ, found, old), done, attempt, 0.99F);
    weft_begin(e->b, done);
    return old;
}

/* Gives the old contents. */
static weft_value update(emitter *e, const request *r)
{
    weft_op op = r->what->update;
    if (r->what->span.region != REGION_BUFFER) {
        weft_value old = load_part(e, r->what, r->address, 0);
        if (op != WEFT_OP_ATOMIC_LOAD)
            weft_store(e->b, WEFT_OP_STORE, r->address, 0, updated(e, r, old), r->what->alias);
        return old;
    }
    weft_value bits = to_bits(e, r->given);
    weft_value old;
    if (op == WEFT_OP_ATOMIC_COMPARE_SWAP)
        old = atomic(e, r, op, r->expected, bits);
    else if (op == WEFT_OP_ATOMIC_LOAD || op == WEFT_OP_ATOMIC_SWAP || op == WEFT_OP_ADD)
        old = atomic(e, r, op == WEFT_OP_ADD ? WEFT_OP_ATOMIC_ADD : op, bits, bits);
    else
        old = update_by_retrying(e, r);
    return from_bits(e, old, r->what->type);
}

/* ---- Lanes ---- */

static scalar_id operand_at(const destination *at, uint32_t row)
{
    return at->n->operands[1 + at->what->index_count + row];
}

static held update_in_turn(emitter *e, const destination *at)
{
    const access *what = at->what;
    weft_value shifts = lane_shifts(e, at);
    guard usual = guard_begin(
        e, any_is_outside(e, at, binary(e, WEFT_OP_V128_AND, shifts, e->mask), 0), WEFT_V256, 0);
    if (guard_otherwise(e, &usual, NULL)) {
        access_lane_by_lane(e, at, 0);
        guard_end(e, &usual, NULL);
    }
    store_field(e, FIELD(offsets), shifts, LANES_CLASS);
    write_row(e, GIVEN_ROW, vector_of(e, operand_at(at, GIVEN_ROW)));
    if (what->update == WEFT_OP_ATOMIC_COMPARE_SWAP)
        write_row(e, EXPECTED_ROW, vector_of(e, operand_at(at, EXPECTED_ROW)));

    bool has_one_view = is_uniform(e->how, at->n->operands[0]);
    if (!has_one_view)
        store_field(e, FIELD(lane_views), vector_of(e, at->n->operands[0]).low, LANES_CLASS);

    lane_loop loop = begin_lanes(e, live_lanes(e));
    destination own = *at;
    if (!has_one_view)
        own.view =
            weft_load(e->b, WEFT_OP_LOAD, WEFT_I32, loop.address, FIELD(lane_views), LANES_CLASS);
    weft_value start = variable_address(e, &own);
    weft_value shift =
        weft_load(e->b, WEFT_OP_LOAD32_U, WEFT_I64, loop.address, FIELD(offsets), LANES_CLASS);
    request r = {what,
                 .address = with_constant(e, WEFT_OP_ADD, binary(e, WEFT_OP_ADD, start, shift),
                                          what->span.offset)};
    r.given = read_in_lane(e, &loop, GIVEN_ROW, what->type);
    r.expected = read_in_lane(e, &loop, EXPECTED_ROW, what->type);
    write_in_lane(e, &loop, GIVEN_ROW, update(e, &r));
    end_lanes(e, &loop);
    return read_row(e, GIVEN_ROW, what->type);
}

/* Gives each lane the sum of its own and of those before. */
static weft_value running_sums(emitter *e, weft_value x)
{
    for (uint32_t gap = 1; gap < LANES; gap *= 2) {
        weft_value origins =
            binary(e, WEFT_OP_I32X4_SUB, lane_numbers_times(e, 1), word_in_all(e, gap));
        weft_value earlier = binary(e, WEFT_OP_I32X4_PERMUTE, x, origins);
        weft_value has_none = with_constant(e, WEFT_OP_I32X4_SHR_S, origins, 31);
        x = binary(e, WEFT_OP_I32X4_ADD, x, binary(e, WEFT_OP_V128_ANDNOT, earlier, has_none));
    }
    return x;
}

/* One addition serves all lanes. */
static held add_at_once(emitter *e, const destination *at)
{
    static const uint32_t bits[LANES] = {1, 2, 4, 8, 16, 32, 64, 128};
    weft_value own = vector_constant(e, bits);
    weft_value is_live = binary(e, WEFT_OP_I32X4_EQ, own,
                                binary(e, WEFT_OP_V128_AND, splat(e, live_lanes(e)).low, own));
    weft_value given =
        binary(e, WEFT_OP_V128_AND, vector_of(e, operand_at(at, GIVEN_ROW)).low, is_live);
    weft_value sums = running_sums(e, given);

    guard usual = guard_begin(e, scalar_is_outside(e, at, 0), WEFT_I32, 1);
    request r = {at->what, .address = scalar_address(e, at)};
    r.given = lane_of(e, (held){.low = sums}, WEFT_I32, LANES - 1);
    weft_value old = update(e, &r);
    if (guard_otherwise(e, &usual, &old)) {
        retire(e, site_of(at), lane_set(e, e->mask));
        old = weft_i32(e->b, 0);
        guard_end(e, &usual, &old);
    }
    return (held){.low = binary(e, WEFT_OP_I32X4_ADD, splat(e, old).low,
                                binary(e, WEFT_OP_I32X4_SUB, sums, given))};
}

held emit_atomic(emitter *e, const node *n)
{
    destination at = destination_of(e, n);
    if (e->how->width > 1) {
        bool is_counter = at.spread == SPREAD_UNIFORM && at.what->update == WEFT_OP_ADD &&
                          at.what->type == WEFT_I32;
        return is_counter ? add_at_once(e, &at) : update_in_turn(e, &at);
    }
    weft_trap_if(e->b, scalar_is_outside(e, &at, 0), site_of(&at).code);
    request r = {at.what, .address = scalar_address(e, &at)};
    r.given = scalar_of(e, operand_at(&at, GIVEN_ROW));
    r.expected = scalar_of(e, operand_at(&at, EXPECTED_ROW));
    return (held){.low = update(e, &r)};
}
