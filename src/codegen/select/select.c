/* Instruction selection: the walk over a function, its blocks and edges, and its terminators. */
#include "codegen/select/selector.h"
#include "codegen/unwinding.h"

/* ---- The survey of values ---- */

/* Requires the blocks that this one dominates, so that uses by dead code are not counted. */
static void survey_block(selector *s, block_id id)
{
    const block *source = block_at(s->fn, id);
    for (value_id value = source->end; value-- > source->first;) {
        const instruction *ins = definition(s, value);
        bool is_live = (s->values[value].use_count > 0) | has_effect(ins);
        if (op_is(ins->op, HAS_LIST)) {
            for_each_operand (used, s->fn, ins)
                s->values[used].use_count += is_live;
            continue;
        }
        /* Without branches: in place of an operand that is not there, nothing is added. */
        uint32_t count = operations[ins->op].operand_count * is_live;
        s->values[count > 0 ? ins->operands[0] : value].use_count += count > 0;
        s->values[count > 1 ? ins->operands[1] : value].use_count += count > 1;
        if (count > 2)
            s->values[ins->operands[2]].use_count++;
    }
    value_id barrier = NO_VALUE;
    for (value_id value = source->first; value < source->end; value++) {
        s->values[value].barrier = barrier;
        barrier = MAX(barrier, value * op_is(definition(s, value)->op, IS_EFFECT));
    }
}

static void survey(selector *s)
{
    const function *fn = s->fn;
    machine_function *out = s->out;
    s->values = arena_zeroed(fn->memory, value_facts, fn->code.count);
    for (uint32_t i = s->facts->order.count; i-- > 0;)
        survey_block(s, s->facts->order.reverse_postorder[i]);

    vector_reserve(fn->memory, &out->code, fn->code.count);
    vector_reserve(fn->memory, &out->registers, fn->code.count + fn->code.count / 4);
    uint32_t types = 0;
    for (value_id value = 0; value < fn->code.count; value++) {
        out->registers.items[value] = (register_info){.type = type_of(fn, value)};
        types |= 1U << type_of(fn, value);
    }
    out->frame.has_floats = types & (RULE_FLOAT | RULE_VECTOR);
    out->frame.has_wide_vectors = types & RULE_V256;
    out->registers.count = fn->code.count;
    s->context = temporary(s, WEFT_I64);
    out->registers.items[s->context].kind = VIRTUAL_CONTEXT;
}

/* ---- Blocks and edges: each block is followed by those that split its edges ---- */

typedef struct block_numbers {
    block_id *of; /* by IR block */
    bool splits_edges;
} block_numbers;

static bool is_split(const selector *s, const block_numbers *numbers, block_id from, block_id to)
{
    return numbers->splits_edges && block_at(s->fn, from)->edge_count > 1 &&
           predecessor_count(s->facts, to) > 1;
}

static block_id machine_number(const block_numbers *numbers, block_id id)
{
    return id == NO_BLOCK ? NO_BLOCK : numbers->of[id];
}

static void add_edge_block(selector *s, const block_numbers *numbers, block_id from, edge split)
{
    const loop_forest *loops = &s->facts->loops;
    block_id loop = loops->header[split.target];
    if (loop == split.target && !loop_contains(loops, loop, from))
        loop = loops->parent[loop];

    const block *source = block_at(s->fn, from);
    machine_function *out = s->out;
    vector_push(out->memory, &out->blocks,
                (machine_block){
                    .first_edge = out->edges.count,
                    .edge_count = 1,
                    .origin = NO_BLOCK,
                    .frequency = source->frequency * split.probability,
                    .is_cold = source->is_cold || block_at(s->fn, split.target)->is_cold,
                    .loop = machine_number(numbers, loop),
                    .outer_loop = NO_BLOCK,
                });
    vector_push(out->memory, &out->edges, (edge){numbers->of[split.target], 1});
}

static void add_block(selector *s, const block_numbers *numbers, block_id id)
{
    const loop_forest *loops = &s->facts->loops;
    const block *source = block_at(s->fn, id);
    const edge *edges = block_edges(s->fn, id);
    machine_function *out = s->out;
    uint32_t parameter_count = id == ENTRY_BLOCK ? 0 : source->parameters.count;
    block_id outer_loop = is_loop_header(loops, id) ? loops->parent[id] : NO_BLOCK;
    vector_push(out->memory, &out->blocks,
                (machine_block){
                    .first_edge = out->edges.count,
                    .edge_count = source->edge_count,
                    .parameters = {out->pool.count, parameter_count},
                    .origin = id,
                    .frequency = source->frequency,
                    .is_cold = source->is_cold,
                    .loop = machine_number(numbers, loops->header[id]),
                    .outer_loop = machine_number(numbers, outer_loop),
                });
    vector_append(out->memory, &out->pool, block_parameters(s->fn, id), parameter_count);

    block_id next = out->blocks.count;
    for (uint32_t i = 0; i < source->edge_count; i++) {
        block_id to = edges[i].target;
        to = is_split(s, numbers, id, to) ? next++ : numbers->of[to];
        vector_push(out->memory, &out->edges, (edge){to, edges[i].probability});
    }
    for (uint32_t i = 0; i < source->edge_count; i++)
        if (is_split(s, numbers, id, edges[i].target))
            add_edge_block(s, numbers, id, edges[i]);
}

static block_id *add_blocks(selector *s, bool splits_edges)
{
    const graph_order *order = &s->facts->order;
    arena *memory = s->out->memory;
    block_numbers numbers = {arena_array(memory, block_id, s->fn->blocks.count), splits_edges};
    uint32_t count = 0;
    for (uint32_t i = 0; i < order->count; i++) {
        block_id id = order->reverse_postorder[i];
        numbers.of[id] = count++;
        for_each_neighbour (successor, s->facts->flow.successors, id)
            count += is_split(s, &numbers, id, successor);
    }

    vector_reserve(memory, &s->out->blocks, count);
    vector_reserve(memory, &s->out->edges, s->fn->edges.count + count - order->count + 1);
    vector_reserve(memory, &s->out->pool, 1);
    for (uint32_t i = 0; i < order->count; i++)
        add_block(s, &numbers, order->reverse_postorder[i]);
    return numbers.of;
}

/* ---- Instructions ---- */

static void select_jump(selector *s, const instruction *jump, machine_block *result)
{
    machine_function *out = s->out;
    result->arguments = (pool_list){out->pool.count, jump->list.count};
    for_each_operand (argument, s->fn, jump) {
        virtual_register passed = use(s, argument);
        vector_push(out->memory, &out->pool, passed);
    }
    add_bare(s, MACHINE_JUMP);
}

bool is_patch_point(const selector *s, value_id condition)
{
    enum { FARTHEST = 256 };
    if (definition(s, condition)->op != WEFT_OP_ASSUME || !is_nearby(s, condition) ||
        s->current - condition > FARTHEST)
        return false;
    for (value_id value = condition; value < s->current; value++)
        if (op_is(definition(s, value)->op, IS_CALL | IS_ATOMIC))
            return false;
    return true;
}

static void select_branch(selector *s, const instruction *branch)
{
    value_id condition = branch->operands[0];
    const instruction *ins = definition(s, condition);
    if (s->fn->finisher && s->block == ENTRY_BLOCK) {
        add_bare(s, MACHINE_OPEN_EXITS);
    } else if (is_patch_point(s, condition)) {
        add_bare(s, MACHINE_PATCH_POINT)->immediate = (int32_t)condition;
    } else if (ins->op == WEFT_OP_TICK && is_exclusive(s, condition)) {
        s->values[condition].is_covered = true;
        add_on_flags(s, MACHINE_BRANCH, add_count(s, ins->immediate, -1));
    } else {
        add_conditional(s, MACHINE_BRANCH, condition);
    }
}

static void select_switch(selector *s, const instruction *choice)
{
    virtual_register index = use(s, choice->operands[0]);
    machine_instruction *ins = add_with_flags(
        s, MACHINE_SWITCH, EARLY_DEF, 4, temporary(s, WEFT_I64), index, in_register(NO_OPERAND));
    ins->displacement = (int32_t)choice->list.start;
    ins->immediate = (int32_t)choice->list.count;
}

static void select_arithmetic(selector *s, const instruction *ins)
{
    switch (class_of(ins->op)) {
    case CLASS_INTEGER:
    case CLASS_SHIFT:
        select_integer(s, ins);
        break;
    case CLASS_DIVISION:
        select_division(s, ins);
        break;
    case CLASS_CHOICE:
        select_choice(s, ins);
        break;
    case CLASS_FLOAT:
        select_float(s, ins);
        break;
    case CLASS_CONVERSION:
        select_conversion(s, ins);
        break;
    case CLASS_HALVES:
    case CLASS_VECTOR:
        select_vector(s, ins);
        break;
    default:
        select_test(s, ins);
    }
}

static void select_memory(selector *s, const instruction *ins)
{
    if (ins->op == WEFT_OP_SET) {
        if (s->variable_offsets[ins->immediate] != NO_INDEX)
            add_store(s, start_address(s, s->current), ins->operands[0]);
    } else if (ins->op == WEFT_OP_GET || ins->op == WEFT_OP_PEEK) {
        add_load(s, ins->type, s->current, address_of_access(s, s->current));
    } else if (op_is(ins->op, IS_LOAD)) {
        select_load(s, ins);
    } else if (op_is(ins->op, IS_STORE)) {
        select_store(s, ins);
    } else if (op_is(ins->op, IS_MASKED)) {
        select_masked(s, ins);
    } else if (ins->op == WEFT_OP_WRITE_BARRIER) {
        select_barrier(s, ins);
    } else {
        assert(op_is(ins->op, IS_ATOMIC));
        select_atomic(s, ins);
    }
}

static void select_instruction(selector *s, const instruction *ins, machine_block *result)
{
    switch (ins->op) {
    case WEFT_OP_JUMP:
        select_jump(s, ins, result);
        break;
    case WEFT_OP_BRANCH:
        select_branch(s, ins);
        break;
    case WEFT_OP_SWITCH:
        select_switch(s, ins);
        break;
    case WEFT_OP_RETURN:
        select_return(s, ins);
        break;
    case WEFT_OP_TRAP:
        add_bare(s, MACHINE_TRAP)->immediate = (int32_t)ins->immediate;
        break;
    case WEFT_OP_TRAP_IF:
        add_conditional(s, MACHINE_TRAP_IF, ins->operands[0])->immediate = (int32_t)ins->immediate;
        break;
    case WEFT_OP_CHECK:
        select_check(s, ins);
        break;
    case WEFT_OP_FRAME_STATE:
        select_state(s, ins);
        break;
    case WEFT_OP_CATCH:
        add_bare(s, MACHINE_CATCH);
        s->is_catching = true;
        break;
    case WEFT_OP_EXCEPTION:
        add_load(s, ins->type, s->current,
                 (operand){.addressing = ADDRESS_THREAD,
                           .displacement = offsetof(thread_words, exception)});
        break;
    case WEFT_OP_ASSUME:
        select_assumption(s, ins);
        break;
    case WEFT_OP_COUNT:
        add_count(s, ins->immediate, 1);
        break;
    case WEFT_OP_COUNT_TARGET:
        select_count_target(s, ins);
        break;
    case WEFT_OP_TICK:
        add_set(s, s->current, add_count(s, ins->immediate, -1));
        break;
    case WEFT_OP_RESULT:
        break;
    default:
        if (op_is(ins->op, IS_ARITHMETIC) || class_of(ins->op) == CLASS_CONVERSION)
            select_arithmetic(s, ins);
        else if (op_is(ins->op, IS_CALL) || is_tail_call(ins->op))
            select_call(s, ins);
        else
            select_memory(s, ins);
    }
}

/* ---- The walk: code is kept last to first, until the whole is turned round ---- */

static void reverse_from(machine_function *out, uint32_t first)
{
    for (uint32_t end = out->code.count; first + 1 < end; first++, end--)
        SWAP(out->code.items[first], out->code.items[end - 1]);
}

static void select_block(selector *s, block_id id, machine_block *result, bool polls)
{
    const block *source = block_at(s->fn, id);
    s->block = id;
    for (value_id value = source->end; value-- > source->first;) {
        const instruction *ins = definition(s, value);
        const value_facts *facts = &s->values[value];
        if (op_is(ins->op, IS_FLOATING) || facts->is_covered ||
            !(facts->is_wanted || has_effect(ins)))
            continue;
        uint32_t first = s->out->code.count;
        s->current = value;
        select_instruction(s, ins, result);
        reverse_from(s->out, first);
    }

    uint32_t first = s->out->code.count;
    s->current = source->first;
    if (id == ENTRY_BLOCK) {
        select_entry(s);
    } else if (polls && is_loop_header(&s->facts->loops, id)) {
        add_poll(s);
    }
    reverse_from(s->out, first);
}

static void treat_words_as_references(machine_function *out)
{
    for (virtual_register value = 0; value < out->registers.count; value++) {
        register_info *info = &out->registers.items[value];
        if (info->type == WEFT_I64 && info->kind == VIRTUAL_VALUE)
            info->type = WEFT_REF;
    }
}

machine_function *select_instructions(const compilation *job, const function *fn,
                                      const analysis *facts)
{
    machine_function *out = arena_zeroed(fn->memory, machine_function, 1);
    out->memory = fn->memory;
    out->source = fn;
    out->frame.frame_pointer = job->links_frames ? only(target_dwarf.frame_pointer) : 0;
    selector s = {.fn = fn, .facts = facts, .out = out};
    survey(&s);
    lay_out_locals(&s);
    prepare_selection(&s, job);
    const block_id *numbers = add_blocks(&s, job->is_optimizing);

    uint32_t rank = facts->order.count;
    for (block_id number = out->blocks.count; number-- > 0;) {
        machine_block *result = &out->blocks.items[number];
        block_id id = facts->order.reverse_postorder[rank - 1];
        result->end = out->code.count;
        if (numbers[id] == number) {
            select_block(&s, id, result, job->polls_in_loops);
            rank--;
        } else {
            add_bare(&s, MACHINE_JUMP);
        }
        result->first = out->code.count;
    }

    reverse_from(out, 0);
    out->finisher = numbers[fn->finisher];
    list_exit_constants(out);
    if (boxes_references(fn))
        treat_words_as_references(out);
    for (block_id number = 0; number < out->blocks.count; number++) {
        machine_block *result = &out->blocks.items[number];
        result->first = out->code.count - result->first;
        result->end = out->code.count - result->end;
    }
    return out;
}
