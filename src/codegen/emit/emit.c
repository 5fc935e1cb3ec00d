/* Emits the blocks in their layout, and behind them the stubs, the constants and the jump tables.
 */
#include "codegen/emit/emitter.h"

void add_site(emitter *e, uint32_t offset, uint32_t trap, value_id source)
{
    source_position position = e->fn->source->positions.items[source];
    vector_push(e->as.memory, &e->as.code.sites, (code_site){offset, trap, .position = position});
}

static void mark(emitter *e, code_mark what)
{
    if (!e->job->observer)
        return;
    what.offset = code_offset(&e->as);
    vector_push(e->as.memory, &e->as.code.marks, what);
}

static label add_stub(emitter *e, stub wanted)
{
    wanted.name = new_labels(&e->as, 1);
    vector_push(e->as.memory, &e->stubs, wanted);
    return wanted.name;
}

label trap_stub(emitter *e, uint32_t code, value_id source)
{
    return add_stub(e, (stub){.trap = code, .source = source});
}

label literal_label(emitter *e, location constant)
{
    label *literal = &e->literal_labels[constant_at(e, constant) - e->fn->constants.items];
    if (*literal == NO_INDEX)
        *literal = new_labels(&e->as, 1);
    return *literal;
}

static void emit_trap(emitter *e, uint32_t code, value_id source)
{
    emit_trap_call(e, code);
    add_site(e, code_offset(&e->as), code, source);
}

static void emit_exit(emitter *e, uint32_t exit)
{
    emit_store_number(e, e->spills_offset + e->fn->exits.number_slot, exit);
    emit_jump(e, e->fn->finisher);
}

/* ---- Terminators: each returns the block that must follow, or NO_BLOCK ---- */

static block_id emit_branch(emitter *e, const machine_instruction *ins, const edge *edges,
                            block_id next)
{
    if (edges[0].target == edges[1].target)
        return edges[0].target;
    bool is_negated = edges[0].target == next ||
                      (edges[1].target != next && edges[1].probability > edges[0].probability);
    emit_jump_if(e, ins, ins->condition ^ is_negated, edges[is_negated].target);
    return edges[!is_negated].target;
}

static const uint32_t *switch_places(const emitter *e, const machine_instruction *ins)
{
    return e->fn->source->pool.items + ins->displacement;
}

static void emit_switch(emitter *e, const machine_instruction *ins, block_id id)
{
    assembler *as = &e->as;
    if (!e->table_labels)
        e->table_labels = arena_unset(as->memory, label, e->fn->blocks.count);
    if (e->table_labels[id] == NO_INDEX) {
        e->table_labels[id] = new_labels(as, 1);
        vector_push(as->memory, &e->tables, (jump_table){e->table_labels[id], id});
    }

    emit_dispatch(e, ins, e->table_labels[id],
                  machine_edges(e->fn, id)[switch_places(e, ins)[ins->immediate - 1]].target);
}

/* The call is the latest site that is no trap. */
static void attach_handler(emitter *e, block_id handler)
{
    label landing = add_stub(e, (stub){.handler = handler});
    code_site *site = &vector_last(&e->as.code.sites);
    while (site->trap)
        site--;
    site->handler = landing + 1;
}

/* The current block's instructions from `first` up to `end`. */
static block_id emit_stretch(emitter *e, uint32_t first, uint32_t end, block_id next)
{
    block_id id = e->block;
    const edge *edges = machine_edges(e->fn, id);
    e->block_end = e->fn->code.items + end;
    for (const machine_instruction *ins = e->fn->code.items + first; ins < e->block_end; ins++) {
        mark(e, (code_mark){.kind = MARK_SOURCE, .index = ins->source});
        switch (ins->opcode) {
        case MACHINE_NOP:
        case MACHINE_JUMP:
        case MACHINE_OPEN_EXITS:
            break;
        case MACHINE_EXIT:
            emit_exit(e, ins->exit);
            return NO_BLOCK;
        case MACHINE_EXIT_IF:
            emit_jump_if(e, ins, ins->condition, add_stub(e, (stub){.exit = ins->exit}));
            break;
        case MACHINE_EXIT_IF_PATCHED:
            emit_patch_point(e, add_stub(e, (stub){.exit = ins->exit}), (value_id)ins->immediate);
            break;
        case MACHINE_TRAP_IF:
            emit_jump_if(e, ins, ins->condition,
                         trap_stub(e, (uint32_t)ins->immediate, ins->source));
            break;
        case MACHINE_BRANCH:
            return emit_branch(e, ins, edges, next);
        case MACHINE_SWITCH:
            emit_switch(e, ins, id);
            return NO_BLOCK;
        case MACHINE_CATCH:
            attach_handler(e, edges[1].target);
            break;
        case MACHINE_PATCH_POINT:
            emit_patch_point(e, edges[1].target, (value_id)ins->immediate);
            break;
        case MACHINE_TRAP:
            emit_trap(e, (uint32_t)ins->immediate, ins->source);
            break;
        default:
            ins = emit_instruction(e, ins);
        }
    }
    return e->fn->blocks.items[id].edge_count > 0 ? edges[0].target : NO_BLOCK;
}

/* `next` is the block that will stand behind this code. */
static block_id emit_code_of(emitter *e, block_id id, block_id next)
{
    const machine_block *source = &e->fn->blocks.items[id];
    e->block = id;
    e->is_hot = e->job->is_optimizing && !source->is_cold;
    if (!e->tails)
        return emit_stretch(e, source->first, source->end, next);

    shared_tail tail = e->tails->blocks[id];
    uint32_t first = source->first;
    uint32_t end = tail.goal ? tail.own_end : source->end;
    for (uint32_t i = first; i < end; i++) {
        if (!e->tails->labels[i])
            continue;
        emit_stretch(e, first, i, next);
        bind_label(&e->as, e->tails->labels[i]);
        first = i;
    }
    block_id follower = emit_stretch(e, first, end, next);
    if (!tail.goal)
        return follower;
    emit_jump(e, tail.goal);
    return NO_BLOCK;
}

/* ---- Blocks ---- */

bool is_rare_block(const machine_function *fn, block_id id)
{
    const machine_block *asked = &fn->blocks.items[id];
    float turns = asked->loop == NO_BLOCK ? 0 : fn->blocks.items[asked->loop].frequency;
    return asked->is_cold || asked->frequency < MAX(0.25F, turns / 64);
}

static bool is_wholly_shared(const emitter *e, block_id id)
{
    return e->tails && e->tails->blocks[id].goal &&
           e->tails->blocks[id].own_end == e->fn->blocks.items[id].first;
}

/* A copy in place of a jump saves a taken branch. It also turns a loop round so that its test is at
 * the bottom, and gives each handler of an interpreter a dispatch of its own. */
bool is_worth_copying(const emitter *e, block_id from, block_id to)
{
    enum { LONGEST_DISPATCH = 20, LONGEST_TEST = 6, LONGEST_RETURN = 3 };
    const machine_block *source = &e->fn->blocks.items[from];
    const machine_block *copied = &e->fn->blocks.items[to];
    if (!e->job->duplicates_blocks || source->is_cold || from == to)
        return false;
    uint32_t length = copied->end - copied->first;
    switch (e->fn->code.items[copied->end - 1].opcode) {
    case MACHINE_SWITCH:
        return length <= LONGEST_DISPATCH && copied->loop != NO_BLOCK;
    case MACHINE_BRANCH:
        return length <= LONGEST_TEST && source->frequency >= MAX(copied->frequency / 4, 1);
    case MACHINE_RETURN:
        return length <= LONGEST_RETURN && source->frequency >= 0.25F;
    default:
        return false;
    }
}

static void emit_block(emitter *e, block_id id, block_id next)
{
    bind_label(&e->as, id);
    mark(e, (code_mark){.kind = MARK_BLOCK, .index = id});
    block_id follower = emit_code_of(e, id, next);
    if (follower != NO_BLOCK && follower != next && e->fn->blocks.items[id].edge_count == 1 &&
        is_worth_copying(e, id, follower)) {
        mark(e, (code_mark){.kind = MARK_COPY, .index = follower});
        follower = emit_code_of(e, follower, next);
    }
    if (follower != NO_BLOCK && follower != next)
        emit_jump(e, follower);
}

/* By block: how often it is reached by a jump from further down. */
static float *weigh_backward_jumps(const machine_function *fn)
{
    float *weights = arena_zeroed(fn->memory, float, fn->blocks.count);
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const machine_block *source = &fn->blocks.items[id];
        for (uint32_t i = 0; i < source->edge_count && !source->is_skipped; i++) {
            edge out = machine_edges(fn, id)[i];
            if (fn->blocks.items[out.target].number <= source->number)
                weights[out.target] += source->frequency * out.probability;
        }
    }
    return weights;
}

static void emit_blocks(emitter *e)
{
    enum { FEWEST_TURNS = 3 };
    const machine_function *fn = e->fn;
    const float *backward = e->job->is_optimizing ? weigh_backward_jumps(fn) : NULL;
    for (uint32_t place = 0; place < fn->blocks.count;) {
        block_id id = fn->layout[place++];
        while (place < fn->blocks.count && (fn->blocks.items[fn->layout[place]].is_skipped ||
                                            is_wholly_shared(e, fn->layout[place])))
            place++;
        const machine_block *current = &fn->blocks.items[id];
        if (backward && !current->is_cold &&
            backward[id] >= MAX(current->frequency * 0.7F, FEWEST_TURNS))
            put_padding(&e->as, LOOP_ALIGNMENT, LOOP_ALIGNMENT - 1);
        emit_block(e, id, place < fn->blocks.count ? fn->layout[place] : NO_BLOCK);
    }
    for (block_id id = 0; e->tails && id < fn->blocks.count; id++)
        if (is_wholly_shared(e, id))
            bind_label_like(&e->as, id, e->tails->blocks[id].goal);
}

/* ---- Behind the blocks ---- */

static void emit_stubs(emitter *e)
{
    e->block = NO_BLOCK;
    for (uint32_t i = 0; i < e->stubs.count; i++) {
        const stub *next = &e->stubs.items[i];
        bind_label(&e->as, next->name);
        (next->trap == TRAP_ON_ENTRY ? note_no_frame : note_whole_frame)(e);
        if (next->trap) {
            emit_trap(e, next->trap, next->source);
        } else if (next->handler) {
            emit_context_reload(e);
            emit_frame_link(e);
            emit_jump(e, next->handler);
        } else {
            emit_exit(e, next->exit);
        }
    }
}

static void emit_literals(emitter *e, uint32_t size)
{
    bool is_aligned = false;
    for (uint32_t i = 0; i < e->fn->constants.count; i++) {
        const machine_constant *constant = &e->fn->constants.items[i];
        if (e->literal_labels[i] == NO_INDEX || constant->size != size)
            continue;
        if (!is_aligned)
            put_padding(&e->as, size, size - 1);
        is_aligned = true;
        bind_label(&e->as, e->literal_labels[i]);
        uint32_t skipped = constant->reference == REFERENCE_NONE ? 0 : sizeof(uintptr_t);
        if (skipped)
            put_address(&e->as, constant->reference, constant->index);
        put_bytes(&e->as, constant->bits.bytes + skipped, size - skipped);
    }
}

static void emit_tables(emitter *e)
{
    for (uint32_t i = 0; i < e->tables.count; i++) {
        block_id id = e->tables.items[i].block;
        const machine_instruction *ins = &e->fn->code.items[e->fn->blocks.items[id].end - 1];
        put_padding(&e->as, sizeof(uint64_t), sizeof(uint64_t) - 1);
        bind_label(&e->as, e->tables.items[i].name);
        for (uint32_t index = 0; index < (uint32_t)ins->immediate - 1; index++)
            emit_table_entry(e, index,
                             machine_edges(e->fn, id)[switch_places(e, ins)[index]].target);
    }
}

machine_code emit_code(const compilation *job, const machine_function *fn)
{
    enum { USUAL_LENGTH = 6 };
    emitter e = {
        .as = {.memory = fn->memory, .code.source = fn},
        .job = job,
        .fn = fn,
        .literal_labels = arena_unset(fn->memory, label, fn->constants.count),
    };
    vector_reserve(fn->memory, &e.as.code.bytes, (size_t)USUAL_LENGTH * fn->code.count + 64);
    new_labels(&e.as, fn->blocks.count);
    lay_out_frame(&e);
    e.as.code.exits = fn->exits;
    e.as.code.exits.spills_offset = e.spills_offset;
    prepare_emission(&e);
    emit_blocks(&e);
    mark(&e, (code_mark){.kind = MARK_STUBS});
    emit_stubs(&e);
    emit_veneers(&e);
    mark(&e, (code_mark){.kind = MARK_DATA});
    for (uint32_t size = WIDEST_VECTOR; size >= SMALLEST_LITERAL; size /= 2)
        emit_literals(&e, size);
    emit_tables(&e);
    return finish_assembly(&e.as);
}
