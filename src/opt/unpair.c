/* Lets the words of a pair pass a merge in integer registers.
 *
 *         jump next(pair(%p, %t))               jump next(pair(%p, %t), %p, %t)
 *     next(%x: v128):                 ==>   next(%unused: v128, %payload, %tag):
 *         branch (eq (tag_of %x), 3)            branch (eq %tag, 3)
 *
 * Any v128 can be split like this, but one that is computed with as a vector is left whole. The old
 * parameters, and the pairs that only they use, are left for `simplify` to remove. */
#include "opt/unpair.h"

#include "ir/pairs.h"
#include "opt/copy.h"

typedef struct unpairer {
    copier c;
    bool *is_split; /* by value */
    variable_id first_variable;
    value_id *words; /* by variable, of which each parameter's place has two */
} unpairer;

static bool *find_pairs(const function *fn)
{
    bool *is_pair = arena_zeroed(fn->memory, bool, fn->code.count);
    for (block_id id = ENTRY_BLOCK + 1; id < fn->blocks.count; id++)
        for (uint32_t i = 0; i < block_at(fn, id)->parameters.count; i++)
            is_pair[block_parameters(fn, id)[i]] =
                type_of(fn, block_parameters(fn, id)[i]) == WEFT_V128;
    for (value_id value = 0; value < fn->code.count; value++) {
        const instruction *ins = instruction_at(fn, value);
        if (is_vector_operation(ins->op) && ins->op != WEFT_OP_I64X2_EXTRACT_LANE)
            for_each_operand (operand, fn, ins)
                is_pair[operand] = false;
    }
    return is_pair;
}

static variable_id variable_of(const unpairer *u, uint32_t place, pair_word word)
{
    return u->first_variable + PAIR_WORDS * place + word;
}

/* The copier adds parameters for variables, so the words pose as such while it works. */
static void add_parameters(unpairer *u, function *fn)
{
    pair_vector added = {0};
    for (block_id id = 0; id < fn->blocks.count; id++) {
        for (uint32_t i = 0; i < block_at(fn, id)->parameters.count; i++) {
            for (pair_word word = 0; u->is_split[block_parameters(fn, id)[i]] && word < PAIR_WORDS;
                 word++) {
                while (fn->variable_types.count <= variable_of(u, i, word))
                    vector_push(fn->memory, &fn->variable_types, WEFT_I64);
                vector_push(fn->memory, &added, (index_pair){id, variable_of(u, i, word)});
            }
        }
    }
    u->c.added = adjacency_from_pairs(fn->memory, fn->blocks.count, &added);
    u->c.variables = u->words = arena_array(fn->memory, value_id, fn->variable_types.count);
}

static void receive_words(unpairer *u)
{
    copier *c = &u->c;
    uint32_t count = block_at(c->from, c->block)->parameters.count;
    uint32_t word_count = adjacency_count(c->added, c->block);
    const value_id *words =
        arena_copy(c->b->memory, c->parameters + count, word_count * sizeof(value_id));
    for (uint32_t i = 0; i < count; i++) {
        value_id parameter = block_parameters(c->from, c->block)[i];
        if (u->is_split[parameter]) {
            c->values[parameter] = build_pair(c->b, words[PAIR_PAYLOAD], words[PAIR_TAG]);
            words += PAIR_WORDS;
        }
    }
}

static void send_words(unpairer *u, const instruction *jump)
{
    copier *c = &u->c;
    const value_id *parameters = block_parameters(c->from, block_edges(c->from, c->block)->target);
    for (uint32_t i = 0; i < jump->list.count; i++)
        for (pair_word word = 0; u->is_split[parameters[i]] && word < PAIR_WORDS; word++)
            u->words[variable_of(u, i, word)] =
                build_word_of_pair(c->b, copy_of(c, pool_items(c->from, jump->list)[i]), word);
}

function *split_pairs(function *fn)
{
    unpairer u = {copier_new(fn), find_pairs(fn), .first_variable = fn->variable_types.count};
    copier *c = &u.c;
    add_parameters(&u, fn);
    while (copy_next_block(c)) {
        if (adjacency_count(c->added, c->block))
            receive_words(&u);
        for_each_instruction (value, fn, c->block) {
            const instruction *ins = instruction_at(fn, value);
            c->b->position = fn->positions.items[value];
            if (ins->op == WEFT_OP_JUMP)
                send_words(&u, ins);
            if (ins->op == WEFT_OP_I64X2_EXTRACT_LANE && type_of(fn, ins->operands[0]) == WEFT_V128)
                c->values[value] =
                    build_word_of_pair(c->b, copy_of(c, ins->operands[0]), ins->lane);
            else
                copy_instruction(c, value);
        }
    }
    return finish_copy(c);
}
