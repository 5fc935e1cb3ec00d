/* Draws loads, stores and atomics, on few enough addresses that they often overlap. */
#include "generator.h"

enum {
    SLOT_CLASS = REGION_COUNT + 1,
    FIXED_CLASS,
    BUDGET_CLASS = WEFT_ALIAS_MASK,
    SLOT_SIZE = 112, /* the least that any place has, and more than an index and an offset reach */
};

typedef struct place {
    weft_value address;
    int32_t offset;
    uint32_t access;
} place;

void draw_slots(generator *g)
{
    g->slot_count = has(g, HAS_SLOTS) ? below(g, SLOT_LIMIT + 1) : 0;
    for (uint32_t i = 0; i < g->slot_count; i++) {
        g->slots[i] = weft_slot(g->b, SLOT_SIZE + (one_in(g, 8) ? 5000 : below(g, 20)));
        weft_value filling = build_sample(g->b, WEFT_V128, sample(&g->random, WEFT_V128));
        for (int32_t at = 0; at < SLOT_SIZE; at += (int32_t)sizeof(weft_datum))
            weft_store(g->b, WEFT_OP_STORE, g->slots[i], at, filling, SLOT_CLASS);
    }
}

/* A region or a slot. The same region may be reached in three ways. */
static place draw_base(generator *g)
{
    if (g->slot_count && one_in(g, 3))
        return (place){g->slots[below(g, g->slot_count)], 0, SLOT_CLASS};

    uint32_t region = below(g, one_in(g, 2) ? REGION_COUNT : 1);
    place base = {weft_context(g->b), (int32_t)(region * REGION_SIZE), region + 1};
    if (one_in(g, 6)) {
        base.address = weft_symbol(g->b, "universe", (uintptr_t)g->program->universe);
    } else if (one_in(g, 4)) {
        int32_t cell = (int32_t)(offsetof(world, pointers) + region * sizeof(uint8_t *));
        base.address = weft_load(g->b, WEFT_OP_LOAD, WEFT_I64, base.address, cell,
                                 FIXED_CLASS | WEFT_INVARIANT | WEFT_MOVABLE);
        base.offset = 0;
    }
    return base;
}

static weft_value address_of(generator *g, place where)
{
    return with_constant(g, WEFT_OP_ADD, WEFT_I64, where.address, (uint64_t)where.offset);
}

weft_value draw_buffer(generator *g)
{
    return address_of(g, draw_base(g));
}

/* Below 64, in each of the shapes that an addressing mode might take in. */
static weft_value draw_index(generator *g)
{
    weft_type type = one_in(g, 3) ? WEFT_I64 : WEFT_I32;
    bool scales_late = type == WEFT_I32 && one_in(g, 2);
    uint32_t scale = below(g, 4);
    weft_value index = with_constant(g, WEFT_OP_AND, type, draw_value(g, type), 7);
    if (!scales_late)
        index = with_constant(g, WEFT_OP_SHL, type, index, scale);
    if (type == WEFT_I32)
        index = weft_unary(g->b, one_in(g, 4) ? WEFT_OP_EXTEND_S : WEFT_OP_EXTEND_U, index);
    return scales_late ? with_constant(g, WEFT_OP_MUL, WEFT_I64, index, 1U << scale) : index;
}

static void add_displacement(generator *g, place *where, bool may_index)
{
    static const int32_t offsets[] = {0, 0, 0, 0, 1, 2, 4, 4, 8, 8, 12, 16};
    static const int32_t biases[] = {8, -8, 200, INT32_MAX - 1000, INT32_MIN + 1000};
    where->offset += offsets[below(g, COUNT_OF(offsets))];
    if (may_index && one_in(g, 3))
        where->address = weft_binary(g->b, WEFT_OP_ADD, where->address, draw_index(g));
    if (one_in(g, 8)) {
        int32_t bias = biases[below(g, COUNT_OF(biases))];
        where->address = with_constant(g, WEFT_OP_SUB, WEFT_I64, where->address, (uint64_t)bias);
        where->offset += bias;
    }
}

/* The last byte of the universe, or the first behind it: only the access's own size may count. */
static place draw_fault(generator *g, place otherwise)
{
    uintptr_t end = (uintptr_t)(g->program->universe + 1);
    weft_value brink = weft_symbol(g->b, "end", end);
    brink = with_constant(g, WEFT_OP_SUB, WEFT_I64, brink, below(g, 2));
    weft_value address = address_of(g, otherwise);
    address = weft_ternary(g->b, WEFT_OP_SELECT, brink, address, draw_rare_condition(g));
    return (place){address, 0, WEFT_ALIAS_ANY | WEFT_MAY_FAULT};
}

static place draw_place(generator *g)
{
    place where = draw_base(g);
    bool is_slot = where.access == SLOT_CLASS;
    add_displacement(g, &where, true);
    if (one_in(g, 5))
        where.access = WEFT_ALIAS_ANY;
    if (is_slot || !one_in(g, 3))
        return where;
    where.access |= WEFT_MAY_FAULT;
    return has(g, HAS_TRAPS) && one_in(g, 3) ? draw_fault(g, where) : where;
}

static weft_op draw_load_operation(generator *g, weft_type type)
{
    if (!(RULE_INTS >> type & 1) || one_in(g, 2))
        return WEFT_OP_LOAD;
    return (weft_op)(WEFT_OP_LOAD8_S + below(g, type == WEFT_I64 ? 6 : 4));
}

static weft_op draw_store_operation(generator *g, weft_type type)
{
    if (!(RULE_INTS >> type & 1) || one_in(g, 2))
        return WEFT_OP_STORE;
    return (weft_op)(WEFT_OP_STORE8 + below(g, type == WEFT_I64 ? 3 : 2));
}

/* Ends the recursion with draw_value, which loads when nothing of a type is in scope. */
static place draw_constant_place(generator *g)
{
    place where = {weft_context(g->b), offsetof(world, constants), FIXED_CLASS | WEFT_INVARIANT};
    add_displacement(g, &where, false);
    where.offset += 8 * (int32_t)below(g, 8);
    return where;
}

weft_value draw_load(generator *g, weft_type type)
{
    place where = has(g, HAS_MEMORY) && !one_in(g, 4) ? draw_place(g) : draw_constant_place(g);
    if (!(where.access & WEFT_MAY_FAULT) && one_in(g, 2))
        where.access |= WEFT_MOVABLE;
    weft_op op = draw_load_operation(g, type);
    return weft_load(g->b, op, type, where.address, where.offset, where.access);
}

void draw_store(generator *g)
{
    weft_type type = draw_type(g);
    weft_value value = one_in(g, 3) ? draw_expression(g, type) : draw_value(g, type);
    value = settled(g, type, value);
    place where = draw_place(g);
    weft_op op = draw_store_operation(g, type);
    weft_store(g->b, op, where.address, where.offset, value, where.access);
}

/* Reads, changes and writes back, as one instruction might, sometimes with a store in between. */
void draw_update(generator *g)
{
    static const weft_op changes[] = {WEFT_OP_ADD, WEFT_OP_SUB, WEFT_OP_AND,
                                      WEFT_OP_OR,  WEFT_OP_XOR, WEFT_OP_MUL};
    weft_type type = one_in(g, 2) ? WEFT_I32 : WEFT_I64;
    place where = draw_place(g);
    weft_op load = draw_load_operation(g, type);
    weft_value old = weft_load(g->b, load, type, where.address, where.offset, where.access);
    if (one_in(g, 4))
        draw_store(g);
    weft_value operands[2] = {old, draw_value(g, type)};
    if (one_in(g, 4))
        SWAP(operands[0], operands[1]);
    weft_op change = changes[below(g, COUNT_OF(changes))];
    weft_value value = weft_binary(g->b, change, operands[0], operands[1]);
    weft_store(g->b, draw_store_operation(g, type), where.address, where.offset, value,
               where.access);
    if (one_in(g, 4))
        remember(g, type, one_in(g, 2) ? old : value);
}

/* A run of accesses that differ only by constants, some of which are added before the index is
 * widened. They may be apart, overlap in part, or be the same. */
void draw_neighbours(generator *g)
{
    place base = draw_base(g);
    weft_value index = with_constant(g, WEFT_OP_AND, WEFT_I32, draw_value(g, WEFT_I32), 7);
    bool is_indexed = one_in(g, 2);
    for (uint32_t count = 3 + below(g, 6); count > 0; count--) {
        place where = base;
        weft_value moved =
            with_constant(g, WEFT_OP_ADD, WEFT_I32, index, 4 * (uint64_t)below(g, 2));
        if (is_indexed)
            where.address = weft_binary(g->b, WEFT_OP_ADD, where.address,
                                        weft_unary(g->b, WEFT_OP_EXTEND_U, moved));
        where.offset += (int32_t)(one_in(g, 4) ? below(g, 9) : 4 * below(g, 3));
        where.access = one_in(g, 6) ? WEFT_ALIAS_ANY : where.access;
        weft_type type = one_in(g, 3) ? WEFT_I64 : WEFT_I32;
        if (one_in(g, 2)) {
            weft_op op = draw_load_operation(g, type);
            observe(g, type, weft_load(g->b, op, type, where.address, where.offset, where.access));
        } else {
            weft_value value = draw_value(g, type);
            weft_store(g->b, draw_store_operation(g, type), where.address, where.offset, value,
                       where.access);
        }
    }
}

/* The offsets of a gather go both ways, and those of its inactive lanes may go anywhere. */
void draw_masked(generator *g)
{
    weft_builder *b = g->b;
    weft_type type = has(g, HAS_WIDE_VECTORS) && one_in(g, 2) ? WEFT_V256 : WEFT_V128;
    place where = draw_base(g);
    add_displacement(g, &where, true);
    weft_value mask = draw_value(g, type);
    weft_value value = draw_value(g, type);
    uint32_t kind = below(g, 3);
    if (kind == 0) {
        weft_store_masked(b, address_of(g, where), value, mask, where.access);
    } else if (kind == 1) {
        remember(g, type, weft_load_masked(b, address_of(g, where), mask, where.access));
    } else {
        weft_value near = weft_binary(b, WEFT_OP_I32X4_SHR_S, value, weft_i32(b, 28));
        weft_value offsets = weft_ternary(b, WEFT_OP_I32X4_BLEND, near, value, mask);
        where.offset += 8;
        remember(g, type, weft_gather(b, address_of(g, where), offsets, mask, where.access));
    }
}

void draw_atomic(generator *g)
{
    weft_op op = (weft_op)(WEFT_OP_ATOMIC_LOAD + below(g, WEFT_OP_FENCE - WEFT_OP_ATOMIC_LOAD + 1));
    op = one_in(g, 6) ? WEFT_OP_PEEK : op;
    weft_type type = one_in(g, 2) ? WEFT_I32 : WEFT_I64;
    place where = draw_base(g);
    weft_value operands[3] = {address_of(g, where)};
    draw_values(g, (weft_type[]){type, type}, 2, operands + 1);
    if (op == WEFT_OP_ATOMIC_COMPARE_SWAP && one_in(g, 2))
        operands[1] = weft_load(g->b, WEFT_OP_LOAD, type, operands[0], 0, where.access);
    weft_value old = weft_atomic(g->b, op, type, operands, where.access);
    if (operations[op].result != RULE_NONE)
        remember(g, type, old);
}

void publish_checksum(generator *g)
{
    weft_value context = weft_context(g->b);
    int32_t offset = REGION_SIZE - sizeof(uint64_t);
    observe(g, WEFT_I64, weft_load(g->b, WEFT_OP_LOAD, WEFT_I64, context, offset, 1));
    weft_store(g->b, WEFT_OP_STORE, context, offset, weft_get(g->b, g->checksum), 1);
}

/* Gives whether the world's budget of calls, which bounds all recursion, has run out. */
weft_value spend_call(generator *g)
{
    weft_value context = weft_context(g->b);
    int32_t offset = offsetof(world, calls_left);
    weft_value left = weft_load(g->b, WEFT_OP_LOAD, WEFT_I64, context, offset, BUDGET_CLASS);
    left = with_constant(g, WEFT_OP_SUB, WEFT_I64, left, 1);
    weft_store(g->b, WEFT_OP_STORE, context, offset, left, BUDGET_CLASS);
    return with_constant(g, WEFT_OP_LT_S, WEFT_I64, left, 0);
}

/* A small slot of its own, with a field in each 16 bytes, used under branches. Now and then
 * its address escapes, or an access straddles its fields. */
void draw_record(generator *g)
{
    enum { FIELD_COUNT = 3, FIELD_SIZE = 16 };
    weft_builder *b = g->b;
    weft_value slot = weft_slot(b, FIELD_COUNT * FIELD_SIZE);
    weft_type types[FIELD_COUNT];
    for (int32_t i = 0; i < FIELD_COUNT; i++) {
        types[i] = one_in(g, 2) ? WEFT_I64 : WEFT_I32;
        weft_store(b, WEFT_OP_STORE, slot, i * FIELD_SIZE, draw_value(g, types[i]), SLOT_CLASS);
    }
    for (uint32_t count = 2 + below(g, 5); count > 0; count--) {
        uint32_t i = below(g, FIELD_COUNT);
        place where = {slot, (int32_t)(i * FIELD_SIZE), SLOT_CLASS};
        if (one_in(g, 3))
            where = (place){address_of(g, where), 0, SLOT_CLASS};
        if (one_in(g, 12)) {
            weft_value hidden = with_constant(g, WEFT_OP_ROTL, WEFT_I64, where.address, 8);
            where.address = with_constant(g, WEFT_OP_ROTR, WEFT_I64, hidden, 8);
        }
        weft_block arm = weft_block_new(b, NULL, 0);
        weft_block join = weft_block_new(b, NULL, 0);
        draw_branch(g, draw_condition(g), arm, join);
        weft_begin(b, arm);
        uint32_t known = g->scope.count;
        weft_type type = one_in(g, 12) ? WEFT_I32 : types[i];
        if (one_in(g, 2))
            weft_store(b, one_in(g, 12) ? WEFT_OP_STORE8 : WEFT_OP_STORE, where.address,
                       where.offset, draw_value(g, type), where.access);
        else
            observe(g, type,
                    weft_load(b, WEFT_OP_LOAD, type, where.address, where.offset, where.access));
        g->scope.count = known;
        weft_jump(b, join, NULL);
        weft_begin(b, join);
    }
    for (int32_t i = 0; i < FIELD_COUNT; i++)
        observe(g, types[i],
                weft_load(b, WEFT_OP_LOAD, types[i], slot, i * FIELD_SIZE, SLOT_CLASS));
}
