/* Why one copy does the work of several passes:
 *
 *     %a = load %p                      %a = load %p
 *     branch %a, yes, no                branch %a, yes, no
 *   yes:                        ==>   yes:
 *     %b = load %p                      jump again
 *     branch %b, again, never
 *
 * `yes` is built with its dominator's table of values and its versions of memory, so %b is found to
 * be %a. The edge into `yes` has recorded that %a holds, so the second branch becomes a jump, and
 * `never` is not copied at all. Nor is what lies beyond a block whose check is sure to fail. At a
 * merge, an alias class keeps its version only if all edges agree on it. At a loop's header, every
 * class that the loop writes gets a new one. */
#include "opt/copy.h"

#define LEAST_FORESEEN 0.2F /* so that no frequency is more than five times too low */
#define LEAST_SAVING 0.01F

typedef struct copied_block {
    block_id copy;          /* 0 until an edge needs it */
    uint32_t entry_count;   /* of the edges that have been copied */
    block_id latest_source; /* the new block that the latest of those leaves */
    value_id condition;     /* of the branch that it leaves by, if it does */
    bool holds;
    bool was_copied;
    const memory_versions *versions; /* on which those edges agree */
} copied_block;

uint32_t *find_loop_writes(const function *fn, const analysis *facts)
{
    uint32_t *writes = arena_zeroed(fn->memory, uint32_t, fn->blocks.count);
    for (uint32_t i = facts->order.count; i-- > 0;) {
        block_id id = facts->order.reverse_postorder[i];
        block_id header = facts->loops.header[id];
        if (header == NO_BLOCK)
            continue;
        for (value_id value = block_at(fn, id)->first;
             value < block_at(fn, id)->end && writes[header] != UINT32_MAX; value++)
            writes[header] |= classes_written(instruction_at(fn, value));
        if (header == id && facts->loops.is_irreducible[id])
            writes[id] = UINT32_MAX;
        if (header == id && facts->loops.parent[id] != NO_BLOCK)
            writes[facts->loops.parent[id]] |= writes[id];
    }
    return writes;
}

/* Has the tables of `fn`, and no code. */
static function *empty_twin(const function *fn)
{
    function *twin = arena_copy(fn->memory, fn, sizeof *fn);
#define START_AFRESH(field)                       \
    twin->field.count = twin->field.capacity = 0; \
    vector_reserve(fn->memory, &twin->field, fn->field.count + fn->field.count / 4 + 1)
    START_AFRESH(code);
    START_AFRESH(positions);
    START_AFRESH(blocks);
    START_AFRESH(edges);
    START_AFRESH(pool);
#undef START_AFRESH
    vector_push(fn->memory, &twin->code, (instruction){.op = WEFT_OP_NOP});
    vector_push(fn->memory, &twin->positions, (source_position){0});
    return twin;
}

copier copier_new(function *fn)
{
    const analysis *facts = known_facts(fn);
    copier c = {
        .from = fn,
        .facts = facts,
        .b = builder_resume(empty_twin(fn)),
        .values = arena_zeroed(fn->memory, value_id, fn->code.count),
        .blocks = arena_zeroed(fn->memory, copied_block, fn->blocks.count),
        .order = arena_array(fn->memory, block_id, facts->order.count),
        .foreseen = 1,
        .loop_writes = find_loop_writes(fn, facts),
    };
    c.b->is_literal = false;
    c.b->fn->is_numbered = true;
    vector_reserve(fn->memory, &c.list, 1);
    for (uint32_t i = 0; i < facts->order.count; i++) {
        block_id id = facts->order.reverse_postorder[i];
        c.order[facts->dominators.enter[id]] = id;
    }
    return c;
}

function *finish_copy(const copier *c)
{
    c->b->fn->has_frequencies = c->foreseen >= LEAST_FORESEEN;
    return c->b->fn;
}

bool is_worth_a_copy(const function *fn, float saving)
{
    return saving > LEAST_SAVING * work_of(fn);
}

/* ---- Values ---- */

static bool is_dropped(const copier *c, value_id parameter)
{
    return c->substitutes && c->substitutes[parameter];
}

value_id copy_of(copier *c, value_id value)
{
    if (c->values[value] || value == NO_VALUE)
        return c->values[value];
    const instruction *ins = instruction_at(c->from, value);
    assert(op_is(ins->op, IS_FLOATING) && ins->op != WEFT_OP_PARAMETER);
    c->values[value] = ins->op == WEFT_OP_CONST ? build_constant_of(c->b, c->from, ins)
                                                : build_instruction(c->b, *ins);
    return c->values[value];
}

static void list_copy(copier *c, value_id value)
{
    value_id copy = copy_of(c, value);
    vector_push(c->b->memory, &c->list, copy);
}

static value_span copy_list(copier *c, const instruction *ins)
{
    c->list.count = 0;
    for_each_operand (operand, c->from, ins)
        list_copy(c, operand);
    return (value_span){c->list.items, c->list.count};
}

/* ---- Edges ---- */

static uint32_t added_count(const copier *c, block_id id)
{
    return c->added.starts ? adjacency_count(c->added, id) : 0;
}

static block_id copy_of_block(copier *c, block_id id)
{
    if (c->blocks[id].copy)
        return c->blocks[id].copy;
    c->types.count = 0;
    for (uint32_t i = 0; i < block_at(c->from, id)->parameters.count; i++)
        if (!is_dropped(c, block_parameters(c->from, id)[i]))
            vector_push(c->b->memory, &c->types,
                        type_of(c->from, block_parameters(c->from, id)[i]));
    for (uint32_t i = 0; i < added_count(c, id); i++)
        vector_push(c->b->memory, &c->types,
                    c->from->variable_types.items[adjacency_list(c->added, id)[i]]);
    c->blocks[id].copy = build_block(c->b, c->types.items, c->types.count);
    block *made = block_at(c->b->fn, c->blocks[id].copy);
    made->is_cold = block_at(c->from, id)->is_cold;
    made->frequency = block_at(c->from, id)->frequency;
    return c->blocks[id].copy;
}

static bool are_same_versions(const memory_versions *x, const memory_versions *y)
{
    return x == y || memcmp(x, y, sizeof *x) == 0;
}

static const memory_versions *merge_versions(copier *c, const memory_versions *earlier)
{
    weft_builder *b = c->b;
    if (!c->saved_versions || !are_same_versions(c->saved_versions, &b->versions))
        c->saved_versions = arena_copy(b->memory, &b->versions, sizeof b->versions);
    if (!earlier || are_same_versions(earlier, c->saved_versions))
        return c->saved_versions;

    memory_versions *merged = arena_array(b->memory, memory_versions, 1);
    uint32_t fresh = ++b->last_version;
    for (uint32_t alias = 0; alias < ALIAS_CLASS_COUNT; alias++) {
        uint32_t version = earlier->of_class[alias];
        merged->of_class[alias] = version == b->versions.of_class[alias] ? version : fresh;
    }
    return merged;
}

static copied_block *note_edge(copier *c, block_id source, block_id to)
{
    copied_block *goal = &c->blocks[to];
    goal->entry_count++;
    goal->latest_source = source;
    goal->condition = NO_VALUE;
    if (!goal->was_copied)
        goal->versions = merge_versions(c, goal->versions);
    return goal;
}

/* `arguments` are those of the original jump, if there was one. */
static void jump_to(copier *c, block_id to, const value_id *arguments)
{
    block_id target = copy_of_block(c, to);
    c->list.count = 0;
    for (uint32_t i = 0; i < block_at(c->from, to)->parameters.count; i++)
        if (!is_dropped(c, block_parameters(c->from, to)[i]))
            list_copy(c, arguments[i]);
    for (uint32_t i = 0; i < added_count(c, to); i++)
        vector_push(c->b->memory, &c->list, c->variables[adjacency_list(c->added, to)[i]]);
    note_edge(c, c->b->current, to);
    build_jump(c->b, target, c->list.items);
}

static block_id add_edge_block(const copier *c, edge out)
{
    const block *source = block_at(c->from, c->block);
    block_id id = build_block(c->b, NULL, 0);
    block_at(c->b->fn, id)->is_cold = source->is_cold || block_at(c->from, out.target)->is_cold;
    block_at(c->b->fn, id)->frequency = MAX(source->frequency * out.probability, LOWEST_FREQUENCY);
    return id;
}

/* Only a jump passes arguments, so an edge to a block that has gained parameters gets a block. */
static block_id *open_edges(copier *c)
{
    const block *source = block_at(c->from, c->block);
    block_id *targets = arena_array(c->b->memory, block_id, source->edge_count);
    for (uint32_t i = 0; i < source->edge_count; i++) {
        edge out = block_edges(c->from, c->block)[i];
        targets[i] =
            added_count(c, out.target) ? add_edge_block(c, out) : copy_of_block(c, out.target);
    }
    return targets;
}

static void close_edges(copier *c, block_id source, const block_id *targets)
{
    const function *out = c->b->fn;
    uint32_t count = block_at(c->from, c->block)->edge_count;
    bool is_decided = block_at(out, source)->edge_count < count;
    for (uint32_t i = 0; i < count; i++) {
        block_id to = block_edges(c->from, c->block)[i].target;
        if (is_decided && block_edges(out, source)[0].target != targets[i])
            continue;
        if (is_decided)
            c->foreseen *= block_edges(c->from, c->block)[i].probability;
        if (added_count(c, to)) {
            build_begin_alongside(c->b, targets[i]);
            jump_to(c, to, NULL);
            continue;
        }
        copied_block *goal = note_edge(c, source, to);
        if (block_terminator(out, source)->op == WEFT_OP_BRANCH) {
            goal->condition = block_terminator(out, source)->operands[0];
            goal->holds = block_edges(out, source)[0].target == targets[i];
        }
    }
}

static void copy_switch(copier *c, const instruction *choice, const block_id *targets)
{
    weft_builder *b = c->b;
    block_id source = b->current;
    const edge *edges = block_edges(c->from, c->block);
    const uint32_t *places = pool_items(c->from, choice->list);
    block_id *table = arena_array(b->memory, block_id, choice->list.count);
    for (uint32_t i = 0; i < choice->list.count; i++)
        table[i] = targets[places[i]];
    build_switch(b, copy_of(c, choice->operands[0]), table, choice->list.count);

    const instruction *made = block_terminator(b->fn, source);
    edge *new_edges = block_edges(b->fn, source);
    for (uint32_t i = 0; i < choice->list.count && made->op == WEFT_OP_SWITCH; i++)
        new_edges[pool_items(b->fn, made->list)[i]].probability = edges[places[i]].probability;
    for (uint32_t i = 0; i < 2 && made->op == WEFT_OP_BRANCH; i++)
        new_edges[i].probability = edges[new_edges[i].target == targets[1]].probability;
}

static void copy_fork(copier *c, const instruction *ins)
{
    weft_builder *b = c->b;
    block_id source = b->current;
    const edge *edges = block_edges(c->from, c->block);
    const block_id *targets = open_edges(c);
    if (ins->op == WEFT_OP_BRANCH)
        build_branch(b, copy_of(c, ins->operands[0]), (edge){targets[0], edges[0].probability},
                     (edge){targets[1], edges[1].probability});
    else if (ins->op == WEFT_OP_SWITCH)
        copy_switch(c, ins, targets);
    else
        build_catch(b, targets[0], targets[1]);
    close_edges(c, source, targets);
}

/* ---- Instructions ---- */

static void copy_call(copier *c, value_id value, const instruction *call)
{
    const symbol *callee = call_symbol(c->from, call);
    c->b->call_alias = call->op == WEFT_OP_CALL_C ? call->access : WEFT_ALIAS_ANY;
    value_id made =
        build_call(c->b, call->op, callee->function, callee->signature, copy_list(c, call));
    for (uint32_t i = 1; made && i <= callee->signature->result_count; i++)
        c->values[value + i] = made + i;
}

static void copy_frame_state(copier *c, value_id value, const instruction *state)
{
    value_span list = copy_list(c, state);
    value_span own = {list.items + state->has_parent, list.count - state->has_parent};
    c->values[value] =
        build_frame_state(c->b, state->tag, state->has_parent ? list.items[0] : NO_VALUE, own);
}

static value_id copy_plain(copier *c, const instruction *ins)
{
    uint32_t count = operations[ins->op].operand_count;
    uint32_t first = count > 0 ? copy_of(c, ins->operands[0]) : ins->operands[0];
    uint32_t second = count > 1 ? copy_of(c, ins->operands[1]) : ins->operands[1];
    uint32_t third = count > 2 ? copy_of(c, ins->operands[2]) : ins->operands[2];
    return build_instruction(c->b, with_operands(ins, first, second, third));
}

void copy_instruction(copier *c, value_id value)
{
    weft_builder *b = c->b;
    instruction ins = *instruction_at(c->from, value);
    b->position = c->from->positions.items[value];
    if (UNLIKELY(b->fatal_guard) && b->fatal_guard >= block_at(b->fn, b->current)->first &&
        op_is(ins.op, IS_TERMINATOR) && block_at(c->from, c->block)->edge_count > 0) {
        c->foreseen = 0;
        build_trap(b, WEFT_TRAP_UNREACHABLE);
        return;
    }
    switch (ins.op) {
    case WEFT_OP_JUMP:
        jump_to(c, block_edges(c->from, c->block)[0].target, pool_items(c->from, ins.list));
        break;
    case WEFT_OP_BRANCH:
    case WEFT_OP_SWITCH:
    case WEFT_OP_CATCH:
        copy_fork(c, &ins);
        break;
    case WEFT_OP_RETURN:
        build_return(b, copy_list(c, &ins).items);
        break;
    case WEFT_OP_TRAP:
        build_trap(b, ins.immediate);
        break;
    case WEFT_OP_RESULT:
        break;
    case WEFT_OP_GET:
        c->values[value] = build_get(b, ins.immediate);
        break;
    case WEFT_OP_SET:
        build_set(b, ins.immediate, copy_of(c, ins.operands[0]));
        break;
    case WEFT_OP_FRAME_STATE:
        copy_frame_state(c, value, &ins);
        break;
    default:
        if (op_is(ins.op, HAS_LIST)) {
            copy_call(c, value, &ins);
            break;
        }
        c->values[value] = copy_plain(c, &ins);
    }
}

/* ---- Blocks ---- */

/* An irreducible loop may yet be entered at its header from within. */
static bool may_run(const copier *c, block_id id)
{
    const loop_forest *loops = &c->facts->loops;
    return id == ENTRY_BLOCK || c->blocks[id].entry_count > 0 ||
           (is_loop_header(loops, id) && loops->is_irreducible[id]);
}

/* If the one way in is the jump that was built last, takes that back and goes on in its block. */
static bool resume_source(copier *c)
{
    const copied_block *entered = &c->blocks[c->block];
    function *out = c->b->fn;
    if (entered->entry_count != 1 || is_loop_header(&c->facts->loops, c->block))
        return false;
    block *source = block_at(out, entered->latest_source);
    instruction *jump = block_terminator(out, entered->latest_source);
    if (jump->op != WEFT_OP_JUMP || source->end != out->code.count ||
        source->is_cold != block_at(out, entered->copy)->is_cold)
        return false;

    c->parameters =
        arena_copy(out->memory, pool_items(out, jump->list), jump->list.count * sizeof(value_id));
    out->code.count--;
    out->positions.count--;
    out->edges.count--;
    c->b->current = entered->latest_source;
    return true;
}

static void begin_copy(copier *c)
{
    weft_builder *b = c->b;
    block_id id = c->block;
    copied_block *entered = &c->blocks[id];
    dominance scope = {c->facts->dominators.enter[id], c->facts->dominators.size[id]};
    build_enter_scope(b, scope);
    if (!resume_source(c)) {
        block_id copy = copy_of_block(c, id);
        build_begin_alongside(b, copy);
        c->parameters = block_parameters(b->fn, copy);
    }
    entered->was_copied = true;

    const value_id *next = c->parameters;
    for (uint32_t i = 0; i < block_at(c->from, id)->parameters.count; i++) {
        value_id parameter = block_parameters(c->from, id)[i];
        c->values[parameter] =
            is_dropped(c, parameter) ? copy_of(c, c->substitutes[parameter]) : *next++;
    }

    if (entered->versions)
        b->versions = *entered->versions;
    if (is_loop_header(&c->facts->loops, id))
        build_clobber(b, c->loop_writes[id]);
    else if (entered->condition && predecessor_count(c->facts, id) == 1)
        build_fact(b, entered->condition, entered->holds);
}

bool copy_next_block(copier *c)
{
    while (c->copied_count < c->facts->order.count) {
        c->block = c->order[c->copied_count];
        if (may_run(c, c->block)) {
            c->copied_count++;
            begin_copy(c);
            return true;
        }
        c->copied_count += c->facts->dominators.size[c->block];
    }
    return false;
}
