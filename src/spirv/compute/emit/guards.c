/* The rare ways through the code, on which lanes are at fault; faults.c gives the method. */
#include "spirv/compute/emit/emitter.h"

guard guard_begin(emitter *e, weft_value fails, weft_type type, uint32_t count)
{
    uint64_t bits = 0;
    bool is_known = weft_is_constant(e->b, fails, &bits);
    guard g = {.count = count};
    if (is_known && !bits)
        return g;
    g.rare = weft_block_new(e->b, NULL, 0);
    g.join = weft_block_new(e->b, (weft_type[MOST_WORDS]){type, type, type, type}, count);
    if (!is_known)
        weft_block_set_cold(e->b, g.rare);
    leave_if(e, fails, g.rare, is_known ? 1 : 0);
    return g;
}

bool guard_otherwise(emitter *e, const guard *g, const weft_value *results)
{
    if (!g->rare.id)
        return false;
    weft_jump(e->b, g->join, results);
    weft_begin(e->b, g->rare);
    return true;
}

void guard_end(emitter *e, const guard *g, weft_value *results)
{
    weft_jump(e->b, g->join, results);
    weft_begin(e->b, g->join);
    for (uint32_t i = 0; i < g->count; i++)
        results[i] = weft_block_parameter(e->b, g->join, i);
}

uint32_t site_new(emitter *e, site made)
{
    vector_push(e->memory, &e->interface->sites, made);
    return e->interface->sites.count - 1;
}

weft_value retired_lanes(emitter *e)
{
    return load_field(e, WEFT_I32, FIELD(retired), LANES_CLASS);
}

weft_value live_lanes(emitter *e)
{
    weft_value others = with_constant(e, WEFT_OP_XOR, retired_lanes(e), UINT32_MAX);
    return binary(e, WEFT_OP_AND, lane_set(e, e->mask), others);
}

void retire(emitter *e, site why, weft_value lanes)
{
    const weft_value arguments[] = {weft_context(e->b), weft_i32(e->b, (int32_t)site_new(e, why)),
                                    lanes};
    call_c(e, (c_callee){"retire_lanes", (weft_c_function *)retire_lanes, 0}, LANES_CLASS,
           arguments, COUNT_OF(arguments));
}

void emit_check(emitter *e, const node *n)
{
    uint32_t code = (uint32_t)n->bits;
    bool is_alike = is_uniform(e->how, n->operands[0]);
    if (is_alike && e->is_full) {
        weft_trap_if(e->b, scalar_of(e, n->operands[0]), code);
        return;
    }
    weft_value lanes = lane_set(
        e, is_alike ? e->mask : binary(e, WEFT_OP_V128_AND, mask_of(e, n->operands[0]), e->mask));
    guard usual = guard_begin(e, is_alike ? scalar_of(e, n->operands[0]) : lanes, WEFT_I32, 0);
    if (guard_otherwise(e, &usual, NULL)) {
        retire(e, (site){n->place, .code = code}, lanes);
        guard_end(e, &usual, NULL);
    }
}

void stop_if(emitter *e, weft_value condition, weft_value stop)
{
    guard usual = guard_begin(e, condition, WEFT_I32, 0);
    if (guard_otherwise(e, &usual, NULL)) {
        store_field(e, FIELD(stop), stop, SAVED_CLASS);
        weft_trap(e->b, TRAP_STOPPED);
        weft_begin(e->b, usual.join);
    }
}
