/* Steps that change the order of blocks, or the graph. */
#include "tools/ir_variants/transformations.h"

bool propose_any_block(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    propose_block(subject, random, operands);
    return true;
}

/* Of a step on any block but an entry. */
static const char *entry_obstacle(fuzz_subject *subject, fuzz_step step)
{
    const char *obstacle = naming_obstacle(subject, step, step.operand_count - 1);
    return obstacle || block_of(subject, step)->previous ? obstacle : "the block is an entry";
}

/* ---- toggle-cold BLOCK ---- */

static void toggle_cold(fuzz_subject *subject, fuzz_step step)
{
    block_of(subject, step)->is_cold = !block_of(subject, step)->is_cold;
}

const transformation ir_toggle_cold = {"toggle-cold",  1,          false, propose_any_block,
                                       entry_obstacle, toggle_cold};

/* ---- move-block-down BLOCK ---- */

static const char *move_obstacle(fuzz_subject *subject, fuzz_step step)
{
    const char *obstacle = entry_obstacle(subject, step);
    return obstacle || block_of(subject, step)->next ? obstacle
                                                     : "the block is the last of its function";
}

static void move_down(fuzz_subject *subject, fuzz_step step)
{
    loose_block *moved = block_of(subject, step);
    unlink_block(moved);
    link_block_after(moved->next, moved);
}

const transformation ir_move_block_down = {"move-block-down", 1,        false, propose_any_block,
                                           move_obstacle,     move_down};

/* ---- split-block BLOCK POSITION NEW ---- */

static bool propose_split(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    uint32_t position = random_below(random, propose_block(subject, random, operands)->code.count);
    vector_push(subject->memory, operands, position);
    propose_fresh_ids(subject, 1, operands);
    return true;
}

static const char *split_obstacle(fuzz_subject *subject, fuzz_step step)
{
    const char *obstacle = naming_obstacle(subject, step, 1);
    if (obstacle)
        return obstacle;
    const loose_block *head = block_of(subject, step);
    if (step.operands[1] >= head->code.count)
        return "the block has no such position";
    if (instruction_in(head, step.operands[1])->op == WEFT_OP_RESULT)
        return "a result stays with its call";
    return NULL;
}

static void split(fuzz_subject *subject, fuzz_step step)
{
    loose_block *head = block_of(subject, step);
    loose_block *tail = cut_block(subject, head, step.operands[1], step.operands[2]);
    end_with_jump(head, tail, (value_span){0});
}

const transformation ir_split_block = {"split-block",  3,    false, propose_split,
                                       split_obstacle, split};

/* ---- merge-blocks BLOCK ---- */

static const char *merge_obstacle(fuzz_subject *subject, fuzz_step step)
{
    const char *obstacle = naming_obstacle(subject, step, 0);
    if (obstacle)
        return obstacle;
    const loose_block *head = block_of(subject, step);
    if (terminator_of(head)->op != WEFT_OP_JUMP)
        return "the block does not end in a jump";
    for (const loose_block *other = head->entry; other; other = other->next)
        for (uint32_t i = 0; i < other->edges.count; i++)
            if (other != head && other->edges.items[i].target == head->edges.items[0].target)
                return "its successor has another predecessor";
    return NULL;
}

static void merge(fuzz_subject *subject, fuzz_step step)
{
    loose_block *head = block_of(subject, step);
    loose_block *tail = successor_of(subject, head, 0);
    value_span arguments = operands_of(head->fn, terminator_of(head));
    for (uint32_t i = 0; i < arguments.count; i++) {
        instruction *parameter = instruction_at(head->fn, tail->parameters.items[i]);
        parameter->op = WEFT_OP_NOP;
        parameter->immediate = arguments.items[i];
    }
    head->code.count--;
    vector_append(subject->memory, &head->code, tail->code.items, tail->code.count);
    head->edges = tail->edges;
    tail->is_removed = true;
    unlink_block(tail);
}

const transformation ir_merge_blocks = {"merge-blocks", 1,    false, propose_any_block,
                                        merge_obstacle, merge};

/* ---- add-loop-preheader BLOCK NEW ---- */

static bool propose_preheader(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    propose_any_block(subject, random, operands);
    propose_fresh_ids(subject, 1, operands);
    return true;
}

/* Any block may have one: it takes the edges from the blocks that the header does not dominate. */
static void add_preheader(fuzz_subject *subject, fuzz_step step)
{
    loose_block *header = block_of(subject, step);
    dominator_tree dominators = find_dominators(subject, header);
    loose_block *preheader = add_block_after(subject, header->previous, step.operands[1]);
    for (const loose_block *other = header->entry; other; other = other->next)
        for (uint32_t i = 0; i < other->edges.count; i++)
            if (successor_of(subject, other, i) == header &&
                !dominates(&dominators, header->index, other->index))
                other->edges.items[i].target = preheader->index;

    for (uint32_t i = 0; i < header->parameters.count; i++)
        add_parameter(preheader, type_of(header->fn, header->parameters.items[i]));
    end_with_jump(preheader, header,
                  (value_span){preheader->parameters.items, preheader->parameters.count});
}

const transformation ir_add_loop_preheader = {
    "add-loop-preheader", 2, false, propose_preheader, entry_obstacle, add_preheader};

/* ---- add-dead-edge BLOCK TARGET NEW NEW ----
 *
 * With no structure to keep, this one step is a dead block, break or continue, or a second way into
 * a loop. */

static bool propose_dead_edge(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    enum { FARTHEST = 8 };
    const loose_block *target = propose_block(subject, random, operands);
    bool goes_up = random_below(random, 2);
    for (uint32_t left = random_below(random, FARTHEST); left > 0; left--) {
        const loose_block *neighbour = goes_up ? target->previous : target->next;
        target = neighbour ? neighbour : target;
    }
    vector_push(subject->memory, operands, target->id);
    propose_fresh_ids(subject, 2, operands);
    return true;
}

static const char *dead_edge_obstacle(fuzz_subject *subject, fuzz_step step)
{
    const char *obstacle = naming_obstacle(subject, step, 2);
    if (obstacle)
        return obstacle;
    const loose_block *source = block_of(subject, step);
    const loose_block *target = find_block(subject, step.operands[1]);
    if (!target || target->fn != source->fn || !target->previous)
        return "the target is an entry, or no block of the same function";
    dominator_tree dominators = find_dominators(subject, source);
    if (!dominates(&dominators, dominators.parent[target->index], source->index))
        return "the edge would change what dominates its target";
    return NULL;
}

static value_id append_i32(loose_block *holder, weft_op op, value_id x, value_id y)
{
    return insert_instruction(
        holder, holder->code.count,
        (instruction){.op = (uint16_t)op, .type = WEFT_I32, .operands = {x, y}});
}

/* The product of two neighbours is even, which constant folding does not know. The salt keeps one
 * such condition from settling the next. */
static value_id append_hidden_zero(loose_block *holder, uint32_t salt)
{
    function *fn = holder->fn;
    value_id one = make_constant(fn, WEFT_I32, 1);
    value_id context = make_value(fn, (instruction){.op = WEFT_OP_CONTEXT, .type = WEFT_I64});
    value_id unknown = append_i32(holder, WEFT_OP_WRAP, context, NO_VALUE);
    value_id salted = append_i32(holder, WEFT_OP_XOR, unknown, make_constant(fn, WEFT_I32, salt));
    value_id neighbour = append_i32(holder, WEFT_OP_ADD, salted, one);
    return append_i32(holder, WEFT_OP_AND, append_i32(holder, WEFT_OP_MUL, salted, neighbour), one);
}

static void add_dead_edge(fuzz_subject *subject, fuzz_step step)
{
    loose_block *source = block_of(subject, step);
    const loose_block *target = find_block(subject, step.operands[1]);
    loose_block *live = cut_block(subject, source, source->code.count - 1, step.operands[2]);
    loose_block *dead = add_block_after(subject, source, step.operands[3]);
    end_with_branch(source, append_hidden_zero(source, dead->id), dead, live);

    value_id *zeros = arena_array(subject->memory, value_id, target->parameters.count);
    for (uint32_t i = 0; i < target->parameters.count; i++)
        zeros[i] = make_constant(dead->fn, type_of(dead->fn, target->parameters.items[i]), 0);
    end_with_jump(dead, target, (value_span){zeros, target->parameters.count});
}

const transformation ir_add_dead_edge = {
    "add-dead-edge", 4, false, propose_dead_edge, dead_edge_obstacle, add_dead_edge};
