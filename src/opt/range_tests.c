#include "opt/range_tests.h"

#include "opt/copy.h"

/* The two comparisons that hold together in just that ordering. */
static const struct {
    ordering way;
    weft_op first;
    weft_op second;
} ways[] = {
    {EQUAL, WEFT_OP_EQ, WEFT_OP_EQ},
    {LESS, WEFT_OP_LT_S, WEFT_OP_LT_U},
    {GREATER, WEFT_OP_GT_S, WEFT_OP_GT_U},
    {FIRST_NEGATIVE, WEFT_OP_LT_S, WEFT_OP_GT_U},
    {SECOND_NEGATIVE, WEFT_OP_GT_S, WEFT_OP_LT_U},
};

static void add_test(copier *c, const range_claim *claim)
{
    weft_builder *b = c->b;
    value_id x = copy_of(c, claim->value);
    value_id y = claim->other ? copy_of(c, claim->other)
                              : build_constant(b, type_of(b->fn, x), (uint64_t)claim->bound);
    uint32_t wrong = ANY_ORDERING & ~claim->orderings;
    for (uint32_t i = 0; i < COUNT_OF(ways); i++) {
        if (!(wrong & ways[i].way))
            continue;
        value_id fails = build_binary(b, ways[i].first, x, y);
        if (orderings_of(ways[i].first) & claim->orderings)
            fails = build_binary(b, WEFT_OP_AND, fails, build_binary(b, ways[i].second, x, y));
        build_instruction(
            b, instruction_new(WEFT_OP_TRAP_IF, TYPE_NONE, 0, fails, 0, WEFT_TRAP_WRONG_RANGE));
    }
}

function *add_range_tests(function *fn, const claim_vector *claims)
{
    pair_vector places = {0};
    for (uint32_t i = 0; i < claims->count; i++)
        vector_push(fn->memory, &places, (index_pair){claims->items[i].before, i});
    adjacency claims_before = adjacency_from_pairs(fn->memory, fn->code.count, &places);

    copier c = copier_new(fn);
    while (copy_next_block(&c)) {
        for (value_id value = block_at(fn, c.block)->first; value < block_at(fn, c.block)->end;
             value++) {
            c.b->position = fn->positions.items[value];
            for_each_neighbour (i, claims_before, value)
                add_test(&c, &claims->items[i]);
            if (!op_is(instruction_at(fn, value)->op, IS_FLOATING))
                copy_instruction(&c, value);
        }
    }
    return finish_copy(&c);
}
