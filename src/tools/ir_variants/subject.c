#include "tools/ir_variants/subject.h"

#include "ir/text/print.h"
#include "ir/verify.h"

/* ---- Blocks ---- */

static loose_block *add_block(fuzz_subject *subject, function *fn, uint32_t id)
{
    loose_block *added = arena_zeroed(subject->memory, loose_block, 1);
    *added = (loose_block){.id = id, .index = subject->blocks.count, .fn = fn, .entry = added};
    *number_map_at(subject->memory, &subject->indices, id) = added->index;
    vector_push(subject->memory, &subject->blocks, added);
    subject->id_bound = MAX(subject->id_bound, id + 1);
    return added;
}

void link_block_after(loose_block *before, loose_block *added)
{
    added->entry = before->entry;
    added->previous = before;
    added->next = before->next;
    if (before->next)
        before->next->previous = added;
    before->next = added;
}

void unlink_block(loose_block *removed)
{
    removed->previous->next = removed->next;
    if (removed->next)
        removed->next->previous = removed->previous;
}

loose_block *add_block_after(fuzz_subject *subject, loose_block *before, uint32_t id)
{
    loose_block *added = add_block(subject, before->fn, id);
    link_block_after(before, added);
    return added;
}

loose_block *cut_block(fuzz_subject *subject, loose_block *head, uint32_t position, uint32_t id)
{
    loose_block *tail = add_block_after(subject, head, id);
    vector_append(subject->memory, &tail->code, head->code.items + position,
                  head->code.count - position);
    head->code.count = position;
    SWAP(head->edges, tail->edges);
    tail->is_cold = head->is_cold;
    return tail;
}

loose_block *find_block(const fuzz_subject *subject, uint32_t id)
{
    uint32_t index = number_map_get(&subject->indices, id);
    return index == NO_INDEX || subject->blocks.items[index]->is_removed
               ? NULL
               : subject->blocks.items[index];
}

const char *naming_obstacle(const fuzz_subject *subject, fuzz_step step, uint32_t fresh_count)
{
    if (!find_block(subject, step.operands[0]))
        return "there is no such block";
    for (uint32_t i = step.operand_count - fresh_count; i < step.operand_count; i++) {
        bool is_taken = number_map_get(&subject->indices, step.operands[i]) != NO_INDEX;
        for (uint32_t later = i + 1; later < step.operand_count; later++)
            is_taken = is_taken || step.operands[later] == step.operands[i];
        if (is_taken)
            return "the id of a new block is taken";
    }
    return NULL;
}

loose_block *propose_block(fuzz_subject *subject, random_source *random, index_vector *operands)
{
    loose_block *drawn;
    do
        drawn = subject->blocks.items[random_below(random, subject->blocks.count)];
    while (drawn->is_removed);
    vector_push(subject->memory, operands, drawn->id);
    return drawn;
}

void propose_fresh_ids(fuzz_subject *subject, uint32_t count, index_vector *operands)
{
    for (uint32_t i = 0; i < count; i++)
        vector_push(subject->memory, operands, subject->id_bound + i);
}

dominator_tree find_dominators(fuzz_subject *subject, const loose_block *member)
{
    arena *scratch = &subject->scratch;
    arena_reset(scratch);
    pair_vector edges = {0};
    for (const loose_block *each = member->entry; each; each = each->next)
        for (uint32_t i = 0; i < each->edges.count; i++)
            vector_push(scratch, &edges, (index_pair){each->index, each->edges.items[i].target});
    uint32_t count = subject->blocks.count;
    graph flow = graph_new(scratch, count, member->entry->index,
                           adjacency_from_pairs(scratch, count, &edges));
    graph_order order = graph_walk(scratch, &flow);
    return graph_dominators(scratch, &flow, &order);
}

/* ---- Instructions ---- */

value_id make_value(function *fn, instruction ins)
{
    vector_push(fn->memory, &fn->code, ins);
    vector_push(fn->memory, &fn->positions, (source_position){0});
    return fn->code.count - 1;
}

static pool_list make_list(function *fn, const uint32_t *items, uint32_t count)
{
    vector_append(fn->memory, &fn->pool, items, count);
    return (pool_list){fn->pool.count - count, count};
}

value_id make_constant(function *fn, uint8_t type, uint32_t bits)
{
    instruction constant = {.op = WEFT_OP_CONST, .type = type, .bits = {bits}};
    if (type == WEFT_V128)
        constant.immediate = make_list(fn, (uint32_t[4]){0}, 4).start;
    return make_value(fn, constant);
}

value_id insert_instruction(loose_block *holder, uint32_t position, instruction ins)
{
    value_id value = make_value(holder->fn, ins);
    vector_push(holder->fn->memory, &holder->code, value);
    value_id *place = holder->code.items + position;
    memmove(place + 1, place, sizeof *place * (holder->code.count - 1 - position));
    return *place = value;
}

value_id add_parameter(loose_block *holder, uint8_t type)
{
    value_id value = make_value(holder->fn, (instruction){.op = WEFT_OP_PARAMETER, .type = type});
    vector_push(holder->fn->memory, &holder->parameters, value);
    return value;
}

static void add_edge(loose_block *source, const loose_block *target)
{
    vector_push(source->fn->memory, &source->edges, (edge){target->index, UNKNOWN_PROBABILITY});
}

void end_with_jump(loose_block *source, const loose_block *target, value_span arguments)
{
    instruction jump = {.op = WEFT_OP_JUMP};
    jump.list = make_list(source->fn, arguments.items, arguments.count);
    insert_instruction(source, source->code.count, jump);
    add_edge(source, target);
}

void end_with_branch(loose_block *source, value_id condition, const loose_block *if_true,
                     const loose_block *if_false)
{
    insert_instruction(source, source->code.count,
                       (instruction){.op = WEFT_OP_BRANCH, .operands = {condition}});
    add_edge(source, if_true);
    add_edge(source, if_false);
}

/* ---- From functions, and back ---- */

static void open_function(fuzz_subject *subject, const text_function *source)
{
    function *fn = source->body;
    uint32_t first_index = subject->blocks.count;
    loose_block *last = NULL;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const block *original = block_at(fn, id);
        loose_block *opened = add_block(subject, fn, subject->id_bound);
        opened->is_removed = !is_reachable(&source->order, id);
        if (opened->is_removed)
            continue;
        if (last)
            link_block_after(last, opened);
        last = opened;
        opened->is_cold = original->is_cold;
        vector_append(subject->memory, &opened->parameters, block_parameters(fn, id),
                      original->parameters.count);
        for_each_instruction (value, fn, id)
            vector_push(subject->memory, &opened->code, value);
        vector_append(subject->memory, &opened->edges, block_edges(fn, id), original->edge_count);
        for (uint32_t i = 0; i < opened->edges.count; i++)
            opened->edges.items[i].target += first_index;
    }
    vector_push(subject->memory, &subject->entries, subject->blocks.items[first_index]);
}

void subject_open(fuzz_subject *subject, arena *memory, const text_module *module)
{
    *subject = (fuzz_subject){.memory = memory, .scratch = {.on_exhausted = memory->on_exhausted}};
    for (uint32_t i = 0; i < module->count; i++)
        if (module->items[i]->body)
            open_function(subject, module->items[i]);
}

/* Copies the code to the end of the array, and leaves a nop that points there in its old place. */
static void pack_block(const loose_block *loose, const block_id *ids)
{
    function *fn = loose->fn;
    block packed = {
        .first = fn->code.count,
        .end = fn->code.count + loose->code.count,
        .parameters = make_list(fn, loose->parameters.items, loose->parameters.count),
        .first_edge = fn->edges.count,
        .edge_count = loose->edges.count,
        .is_cold = loose->is_cold,
    };
    for (uint32_t i = 0; i < loose->parameters.count; i++) {
        instruction_at(fn, loose->parameters.items[i])->block = fn->blocks.count;
        instruction_at(fn, loose->parameters.items[i])->immediate = i;
    }
    for (uint32_t i = 0; i < loose->code.count; i++) {
        value_id copy = make_value(fn, *instruction_in(loose, i));
        *instruction_in(loose, i) = (instruction){.op = WEFT_OP_NOP, .immediate = copy};
    }
    for (uint32_t i = 0; i < loose->edges.count; i++) {
        edge out = loose->edges.items[i];
        vector_push(fn->memory, &fn->edges, (edge){ids[out.target], out.probability});
    }
    vector_push(fn->memory, &fn->blocks, packed);
}

static void pack_function(const loose_block *entry, block_id *ids)
{
    function *fn = entry->fn;
    block_id count = 0;
    for (const loose_block *each = entry; each; each = each->next)
        ids[each->index] = count++;
    fn->blocks.count = fn->edges.count = 0;
    for (const loose_block *each = entry; each; each = each->next)
        pack_block(each, ids);

    for (value_id value = block_at(fn, ENTRY_BLOCK)->first; value < fn->code.count; value++) {
        instruction *ins = instruction_at(fn, value);
        value_id *operands = op_is(ins->op, HAS_LIST) ? pool_items(fn, ins->list) : ins->operands;
        for (uint32_t i = 0; i < operands_of(fn, ins).count; i++)
            while (instruction_at(fn, operands[i])->op == WEFT_OP_NOP)
                operands[i] = instruction_at(fn, operands[i])->immediate;
    }
}

weft_error *subject_print(fuzz_subject *subject, text_buffer *text)
{
    block_id *ids = arena_array(subject->memory, block_id, subject->blocks.count);
    const function **bodies =
        arena_array(subject->memory, const function *, subject->entries.count);
    for (uint32_t i = 0; i < subject->entries.count; i++) {
        pack_function(subject->entries.items[i], ids);
        bodies[i] = subject->entries.items[i]->fn;
        weft_error *error = verify_function(bodies[i], subject->memory);
        if (error)
            return error;
    }
    print_functions(subject->memory, text, bodies, subject->entries.count);
    return NULL;
}
