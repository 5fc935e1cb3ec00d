#include "opt/graft.h"

#include "opt/surgery.h"

typedef struct grafting {
    weft_builder *b;
    const function *callee;
    const graft_site *site;
    graft_offsets offsets;
    uint32_t pool;
    uint32_t variables;
    uint32_t slots;
    uint32_t *symbols; /* the caller's numbers for them */
} grafting;

static void shift_values(const grafting *g, value_id *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        values[i] += g->offsets.values;
}

/* A load that was safe anywhere in the callee may not be safe before the call. */
static void pin_load(const grafting *g, instruction *load)
{
    uint32_t base = instruction_at(g->callee, load->operands[0])->op;
    if (base != WEFT_OP_CONTEXT && base != WEFT_OP_SYMBOL)
        load->access &= (uint8_t)~WEFT_MOVABLE;
}

static void shift_instruction(const grafting *g, instruction *ins)
{
    function *fn = g->b->fn;
    if (op_is(ins->op, IS_LOAD))
        pin_load(g, ins);
    if (op_is(ins->op, HAS_LIST) || ins->op == WEFT_OP_SWITCH)
        ins->list.start += g->pool;
    if (op_is(ins->op, HAS_LIST))
        shift_values(g, pool_items(fn, ins->list), ins->list.count);
    else
        shift_values(g, ins->operands, operations[ins->op].operand_count);

    if (op_is(ins->op, IS_CALL) || is_tail_call(ins->op))
        ins->symbol = g->symbols[ins->symbol];
    else if (ins->op == WEFT_OP_SYMBOL || ins->op == WEFT_OP_FUNCTION)
        ins->immediate = g->symbols[ins->immediate];
    else if (ins->op == WEFT_OP_GET || ins->op == WEFT_OP_SET)
        ins->immediate += g->variables;
    else if (ins->op == WEFT_OP_SLOT)
        ins->immediate += g->slots;
    else if (ins->op == WEFT_OP_PARAMETER)
        ins->block += g->offsets.blocks;
    else if (ins->op == WEFT_OP_CONST && is_vector_type(ins->type))
        ins->immediate += g->pool;
}

/* The callee's outermost states take the caller's as their parent. If there is none the callee has
 * no checks, and its calls must not get any by inlining. */
static void adopt_state(const grafting *g, instruction *ins)
{
    function *fn = g->b->fn;
    if (ins->op == WEFT_OP_CALL_STATE && !g->site->state)
        *ins = (instruction){.op = WEFT_OP_NOP};
    if (ins->op != WEFT_OP_FRAME_STATE || ins->has_parent || !g->site->state)
        return;
    value_span values = copy_of_operands(fn, ins);
    ins->list = (pool_list){fn->pool.count, values.count + 1};
    ins->has_parent = true;
    vector_push(fn->memory, &fn->pool, g->site->state);
    vector_append(fn->memory, &fn->pool, values.items, values.count);
}

static void append_tables(grafting *g)
{
    weft_builder *b = g->b;
    function *fn = b->fn;
    const function *callee = g->callee;
    vector_append(b->memory, &fn->pool, callee->pool.items, callee->pool.count);
    vector_append(b->memory, &fn->slot_sizes, callee->slot_sizes.items, callee->slot_sizes.count);
    g->symbols = arena_array(b->memory, uint32_t, callee->symbols.count);
    for (uint32_t i = 0; i < callee->symbols.count; i++)
        g->symbols[i] = intern_symbol(b, callee->symbols.items[i]);

    vector_push(b->memory, &fn->inlined_frames, g->site->frame);
    for (uint32_t i = 1; i < callee->inlined_frames.count; i++) {
        inlined_frame frame = callee->inlined_frames.items[i];
        frame.call_site.frame += g->offsets.frames;
        vector_push(b->memory, &fn->inlined_frames, frame);
    }
}

static void append_code(const grafting *g)
{
    function *fn = g->b->fn;
    const function *callee = g->callee;
    vector_append(fn->memory, &fn->code, callee->code.items, callee->code.count);
    vector_append(fn->memory, &fn->positions, callee->positions.items, callee->positions.count);
    for (value_id value = g->offsets.values; value < fn->code.count; value++) {
        shift_instruction(g, instruction_at(fn, value));
        adopt_state(g, instruction_at(fn, value));
        fn->positions.items[value].frame += g->offsets.frames;
    }
}

static void append_blocks(const grafting *g)
{
    function *fn = g->b->fn;
    const function *callee = g->callee;
    for (block_id id = 0; id < callee->blocks.count; id++) {
        block copy = *block_at(callee, id);
        if (copy.end != NO_VALUE) {
            copy.first += g->offsets.values;
            copy.end += g->offsets.values;
        }
        copy.first_edge += fn->edges.count;
        copy.parameters.start += g->pool;
        shift_values(g, pool_items(fn, copy.parameters), copy.parameters.count);
        vector_push(fn->memory, &fn->blocks, copy);
    }
    for (uint32_t i = 0; i < callee->edges.count; i++) {
        edge out = callee->edges.items[i];
        out.target += g->offsets.blocks;
        vector_push(fn->memory, &fn->edges, out);
    }
}

/* A tail call becomes a call that the caller seems to make, since the callee's frame is gone. */
static void redirect_exit(const grafting *g, block_id id)
{
    weft_builder *b = g->b;
    instruction exit = *block_terminator(b->fn, id);
    if (exit.op == WEFT_OP_RETURN)
        replace_with_jump(b, id, g->site->next, exit.list);
    if (!is_tail_call(exit.op))
        return;

    block_id calling = build_block(b, NULL, 0);
    replace_with_jump(b, id, calling, (pool_list){0});
    b->position = g->site->frame.call_site;
    build_begin(b, calling);
    build_call_to(b, exit.op == WEFT_OP_TAIL_CALL ? WEFT_OP_CALL : WEFT_OP_CALL_INDIRECT,
                  *call_symbol(b->fn, &exit), copy_of_operands(b->fn, &exit), g->site->next,
                  g->site->handler);
}

graft_offsets graft(weft_builder *b, const function *callee, const value_id *arguments,
                    const graft_site *site)
{
    function *fn = b->fn;
    grafting g = {b, callee, site, .variables = fn->variable_types.count};

    /* Variables start as zero each time. */
    for (uint32_t i = 0; i < callee->variable_types.count; i++) {
        uint8_t type = callee->variable_types.items[i];
        build_set(b, build_variable(b, type), build_constant(b, type, 0));
    }
    block_id entering = b->current;
    build_trap(b, WEFT_TRAP_UNREACHABLE);
    pool_list passed = {fn->pool.count, callee->declaration->signature->parameter_count};
    vector_append(b->memory, &fn->pool, arguments, passed.count);

    g.offsets = (graft_offsets){fn->code.count, fn->blocks.count, fn->inlined_frames.count};
    g.pool = fn->pool.count;
    g.slots = fn->slot_sizes.count;
    append_tables(&g);
    append_code(&g);
    append_blocks(&g);
    replace_with_jump(b, entering, g.offsets.blocks + ENTRY_BLOCK, passed);
    for (block_id id = 0; id < callee->blocks.count; id++)
        if (block_at(callee, id)->end != NO_VALUE)
            redirect_exit(&g, g.offsets.blocks + id);
    return g.offsets;
}
