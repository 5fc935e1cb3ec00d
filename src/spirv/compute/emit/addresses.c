/* Where an access goes, and whether that is within its variable.
 *
 * Scalar indices add up in 64 bits, where they cannot wrap around. In lanes they add up in 31, and
 * stop at a number that is past any buffer that such code is given. */
#include "spirv/compute/emit/emitter.h"

destination destination_of(emitter *e, const node *n)
{
    destination at = {n, .what = n->access};
    at.spread = spread_of_access(e->how, n, at.offsets);
    if (is_uniform(e->how, n->operands[0])) {
        at.view = scalar_of(e, n->operands[0]);
    } else {
        weft_value views = from_last_active(e, vector_of(e, n->operands[0]).low);
        at.view = lane_of(e, (held){.low = views}, WEFT_I32, 0);
    }
    return at;
}

static scalar_id index_at(const destination *at, uint32_t k)
{
    return at->n->operands[1 + k];
}

static bool is_in_buffer(const destination *at)
{
    return at->what->span.region == REGION_BUFFER;
}

/* How many bytes stand for one of the variable. */
static uint32_t scale_of(const emitter *e, const destination *at)
{
    return at->what->span.region == REGION_PRIVATE ? e->how->width : 1;
}

weft_value view_field(emitter *e, weft_value view, size_t field)
{
    weft_value distance =
        with_constant(e, WEFT_OP_MUL, unary(e, WEFT_OP_EXTEND_U, view), sizeof(buffer_view));
    return weft_load(e->b, WEFT_OP_LOAD, WEFT_I64,
                     binary(e, WEFT_OP_ADD, weft_context(e->b), distance),
                     FIELD(views) + (int32_t)field, FIXED_CLASS | WEFT_INVARIANT | WEFT_MOVABLE);
}

weft_value variable_address(emitter *e, const destination *at)
{
    uint64_t start = (uint64_t)at->what->span.start * scale_of(e, at);
    switch (at->what->span.region) {
    case REGION_WORKGROUP:
        return with_constant(e, WEFT_OP_ADD, weft_context(e->b),
                             offsetof(workspace, variables) + start);
    case REGION_PRIVATE:
        return with_constant(e, WEFT_OP_ADD, frame_address(e), start);
    case REGION_CONSTANTS:
        return with_constant(
            e, WEFT_OP_ADD,
            load_field(e, WEFT_I64, FIELD(constants), FIXED_CLASS | WEFT_INVARIANT | WEFT_MOVABLE),
            start);
    default:
        return view_field(e, at->view, offsetof(buffer_view, bytes));
    }
}

static weft_value buffer_size(emitter *e, const destination *at)
{
    return view_field(e, at->view, offsetof(buffer_view, size));
}

bool is_always_inside(const emitter *e, const destination *at)
{
    if (is_in_buffer(at))
        return at->what->is_safe;
    uint64_t end = at->what->span.end;
    for (uint32_t k = 0; k < at->what->index_count; k++)
        end += (uint64_t)shape_of(e->how, index_at(at, k)).most * at->what->strides[k];
    return end <= at->what->span.size;
}

/* ---- Scalars ---- */

static weft_value scalar_shift(emitter *e, const destination *at, uint32_t scale)
{
    weft_value shift = weft_i64(e->b, 0);
    for (uint32_t k = 0; k < at->what->index_count; k++) {
        weft_value index = scalar_of(e, index_at(at, k));
        if (!is_uniform(e->how, index_at(at, k)))
            index = with_constant(e, WEFT_OP_ADD, index,
                                  (uint32_t)least_step(shape_of(e->how, index_at(at, k))));
        shift = binary(e, WEFT_OP_ADD, shift,
                       with_constant(e, WEFT_OP_MUL, unary(e, WEFT_OP_EXTEND_U, index),
                                     (uint64_t)at->what->strides[k] * scale));
    }
    return shift;
}

weft_value scalar_address(emitter *e, const destination *at)
{
    weft_value shift = scalar_shift(e, at, scale_of(e, at));
    return with_constant(e, WEFT_OP_ADD, binary(e, WEFT_OP_ADD, variable_address(e, at), shift),
                         (uint64_t)at->what->span.offset * scale_of(e, at));
}

/* A stepped index must not wrap around within the buffer. */
static void limit_buffers(emitter *e, uint64_t size)
{
    e->interface->largest_buffer = MIN(e->interface->largest_buffer, size);
}

weft_value scalar_is_outside(emitter *e, const destination *at, uint32_t reach)
{
    const span *where = &at->what->span;
    if (is_always_inside(e, at))
        return weft_i32(e->b, 0);
    uint64_t end = (uint64_t)where->end + farthest_offset(at);
    if (!is_in_buffer(at) && end > where->size)
        return weft_i32(e->b, 1);
    if (!is_in_buffer(at) && at->what->index_count == 1 && at->spread == SPREAD_UNIFORM)
        return with_constant(e, WEFT_OP_GT_U, scalar_of(e, index_at(at, 0)),
                             (where->size - end) / MAX(at->what->strides[0], 1));
    weft_value shift = scalar_shift(e, at, 1);
    if (!is_in_buffer(at))
        return with_constant(e, WEFT_OP_GT_U, shift, where->size - end);
    if (at->spread != SPREAD_UNIFORM)
        limit_buffers(e, INT32_MAX);
    end = MAX(end, (uint64_t)where->offset + reach);
    return binary(e, WEFT_OP_GT_S, shift, with_constant(e, WEFT_OP_SUB, buffer_size(e, at), end));
}

/* ---- Lanes ---- */

static weft_value at_most(emitter *e, weft_value x, uint64_t *most, uint32_t limit)
{
    if (*most <= limit)
        return x;
    *most = limit;
    return binary(e, WEFT_OP_I32X4_MIN_U, x, word_in_all(e, limit));
}

weft_value lane_shifts(emitter *e, const destination *at)
{
    weft_value shifts = word_in_all(e, 0);
    uint64_t farthest = 0;
    for (uint32_t k = 0; k < at->what->index_count; k++) {
        uint32_t stride = at->what->strides[k];
        uint32_t limit = INT32_MAX / MAX(stride, 1);
        uint64_t most = shape_of(e->how, index_at(at, k)).most;
        weft_value term = at_most(e, vector_of(e, index_at(at, k)).low, &most, limit);
        term = is_power_of_two(stride)
                   ? with_constant(e, WEFT_OP_I32X4_SHL, term, lowest_bit(stride))
                   : binary(e, WEFT_OP_I32X4_MUL, term, word_in_all(e, stride));
        if (stride && is_in_buffer(at))
            limit_buffers(e, (uint64_t)limit * stride);
        farthest += most * stride;
        shifts =
            at_most(e, k ? binary(e, WEFT_OP_I32X4_ADD, shifts, term) : term, &farthest, INT32_MAX);
    }
    return shifts;
}

weft_value any_is_outside(emitter *e, const destination *at, weft_value shifts, uint32_t reach)
{
    const span *where = &at->what->span;
    if (is_always_inside(e, at))
        return weft_i32(e->b, 0);
    weft_value limit = weft_i32(e->b, (int32_t)(where->size - where->end));
    if (is_in_buffer(at)) {
        limit_buffers(e, INT32_MAX);
        limit = with_constant(e, WEFT_OP_SUB, unary(e, WEFT_OP_WRAP, buffer_size(e, at)),
                              MAX(where->end, where->offset + reach));
    }
    weft_value is_outside = binary(e, WEFT_OP_I32X4_GT_S, shifts, splat(e, limit).low);
    if (!is_uniform(e->how, at->n->operands[0])) {
        weft_value views = vector_of(e, at->n->operands[0]).low;
        weft_value differs = binary(e, WEFT_OP_I32X4_NE, views, splat(e, at->view).low);
        is_outside =
            binary(e, WEFT_OP_V128_OR, is_outside, binary(e, WEFT_OP_V128_AND, differs, e->mask));
    }
    return lane_set(e, is_outside);
}

weft_value private_shifts(emitter *e, weft_value shifts)
{
    return binary(e, WEFT_OP_I32X4_ADD,
                  with_constant(e, WEFT_OP_I32X4_SHL, shifts, lowest_bit(LANES)),
                  lane_numbers_times(e, WORD_SIZE));
}

weft_value lane_address(emitter *e, weft_value start, weft_value shifts, uint32_t lane)
{
    weft_value shift = lane_of(e, (held){.low = shifts}, WEFT_I32, lane);
    return binary(e, WEFT_OP_ADD, start, unary(e, WEFT_OP_EXTEND_U, shift));
}

site site_of(const destination *at)
{
    return (site){at->n->place, TRAP_OUTSIDE + at->what->variable,
                  .is_store = at->n->op == NODE_STORE, at->what->span};
}

void access_lane_by_lane(emitter *e, const destination *at, uint32_t length)
{
    site made = site_of(at);
    made.span.length = length;
    store_field(e, FIELD(offsets), lane_shifts(e, at), LANES_CLASS);
    if (is_in_buffer(at))
        store_field(e, FIELD(lane_views), vector_of(e, at->n->operands[0]).low, LANES_CLASS);
    const weft_value arguments[] = {weft_context(e->b), weft_i32(e->b, (int32_t)site_new(e, made)),
                                    lane_set(e, e->mask),
                                    is_in_buffer(at) ? weft_i64(e->b, 0) : variable_address(e, at)};
    call_c(e, (c_callee){"access_lanes", (weft_c_function *)access_lanes, 0},
           made.is_store ? WEFT_ALIAS_ANY : LANES_CLASS, arguments, COUNT_OF(arguments));
}
