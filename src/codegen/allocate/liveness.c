/* Finds where each value is live, by walking back from its uses to its definition, one value at a
 * time (Brandner and others, "Computing Liveness Sets for SSA-Form Programs", 2011). */
#include "codegen/allocate/allocator.h"

enum {
    BUDGET_BASE = 1 << 16, /* in edges walked */
    BUDGET_PER_INSTRUCTION = 32,
    BUDGET_PER_VALUE = 16,
};

enum { SHORTEST_SLEEP = 8, WORK_PER_ACCESS = 32 }; /* in blocks, and in instructions */

/* The last read of a value in some block other than its own, its last exit there, or its
 * passing by a jump. */
typedef struct reading {
    block_id block;
    point at;
    point exit;
    bool is_passed;
    uint32_t previous; /* of the same value */
} reading;

/* The latest occurrence that was made in a block. */
typedef struct visit {
    virtual_register value;
    uint32_t index;
} visit;

typedef struct survey {
    allocator *a;
    VECTOR(reading) readings;
    uint32_t *latest_reading;  /* by value */
    visit *visits;             /* by block */
    const double *work_before; /* by block */
    int64_t budget;
} survey;

/* ---- Definitions and uses ---- */

static void describe_values(allocator *a)
{
    static const uint8_t kinds[] = {[VIRTUAL_VALUE] = VALUE_LOCAL,
                                    [VIRTUAL_CONSTANT] = VALUE_CONSTANT,
                                    [VIRTUAL_CONTEXT] = VALUE_CONTEXT};
    a->values = arena_array(a->memory, value_record, a->fn->registers.count);
    for (virtual_register value = 0; value < a->fn->registers.count; value++) {
        register_info info = a->fn->registers.items[value];
        a->has_references |= info.type == WEFT_REF;
        a->values[value] = (value_record){
            .kind = kinds[info.kind],
            .type = info.type,
            .web = value,
            .physical = info.kind == VIRTUAL_CONTEXT ? (uint8_t)target.context : NO_PHYSICAL,
            .planned = NO_PHYSICAL,
            .hint = NO_PHYSICAL,
        };
    }
    a->values[NO_OPERAND].kind = VALUE_CONTEXT;
    a->values[NO_OPERAND].physical = PHYSICAL_OF_NOTHING;
}

static void note_birth(allocator *a, virtual_register value, block_id id, point at)
{
    value_record *record = &a->values[value];
    record->block = record->last_block = id;
    record->birth = at;
}

static void note_reading(survey *s, virtual_register value, reading found)
{
    uint32_t *latest = &s->latest_reading[value];
    if (*latest == NO_INDEX || s->readings.items[*latest].block != found.block) {
        found.previous = *latest;
        *latest = s->readings.count;
        vector_push(s->a->memory, &s->readings, found);
    } else if (found.is_passed) {
        s->readings.items[*latest].is_passed = true;
    } else if (found.exit) {
        s->readings.items[*latest].exit = MAX(s->readings.items[*latest].exit, found.exit);
    } else {
        s->readings.items[*latest].at = found.at;
    }
}

static inline void note_read(survey *s, virtual_register value, block_id id, point at)
{
    value_record *record = &s->a->values[value];
    bool is_home = record->block == id;
    record->last_read = at;
    record->last_home_read = MAX(record->last_home_read, at * is_home);
    record->last_block = id;
    if (is_home | (record->kind >= VALUE_CONSTANT))
        return;
    record->kind = s->a->is_thorough ? VALUE_TRACKED : VALUE_RESIDENT;
    if (s->a->is_thorough)
        note_reading(s, value, (reading){.block = id, .at = at});
}

static void note_argument(survey *s, virtual_register value, block_id id, point at)
{
    value_record *record = &s->a->values[value];
    if (!s->a->is_thorough) {
        note_read(s, value, id, at);
    } else if (record->kind < VALUE_CONSTANT) {
        record->kind = VALUE_TRACKED;
        record->last_read = at;
        record->last_block = id;
        note_reading(s, value, (reading){.block = s->a->blocks[id].proxy, .is_passed = true});
    }
}

static void note_exit(survey *s, virtual_register value, block_id id, point at)
{
    allocator *a = s->a;
    value_record *record = &a->values[value];
    record->last_read = MAX(record->last_read, at);
    record->last_block = MAX(record->last_block, id);
    if (a->has_huge_states || (record->block != id && !a->is_thorough)) {
        record->kind = VALUE_RESIDENT;
    } else if (record->block == id) {
        record->last_home_exit = MAX(record->last_home_exit, at);
    } else {
        record->kind = VALUE_TRACKED;
        note_reading(s, value, (reading){.block = id, .exit = at});
    }
}

static void survey_exits(survey *s, block_id id)
{
    const machine_function *fn = s->a->fn;
    for (uint32_t at = fn->blocks.items[id].end; at-- > fn->blocks.items[id].first;) {
        if (!is_exit(fn->code.items[at].opcode))
            continue;
        const index_vector *kept = newly_kept_values(s->a, at);
        for (uint32_t i = 0; i < kept->count; i++)
            note_exit(s, kept->items[i], id, 2 * at);
    }
}

static void survey_fixed(survey *s, block_id id, uint32_t at)
{
    const machine_function *fn = s->a->fn;
    const constraint *rule = &fn->constraints.items[fn->code.items[at].fixed];
    for (uint32_t i = 0; i < rule->input_count; i++) {
        fixed_operand input = fixed_inputs(fn, rule)[i];
        note_read(s, input.value, id, 2 * at);
        s->a->values[input.value].hint =
            MIN(s->a->values[input.value].hint, (uint8_t)input.physical);
    }
    for (uint32_t i = 0; i < rule->output_count; i++) {
        fixed_operand output = fixed_outputs(fn, rule)[i];
        note_birth(s->a, output.value, id, 2 * at + 1);
        s->a->values[output.value].hint = (uint8_t)output.physical;
    }
}

static block_id find_proxy(const allocator *a, block_id id)
{
    const machine_function *fn = a->fn;
    const machine_block *edge_block = &fn->blocks.items[id];
    if (!a->is_thorough || fn->code.items[edge_block->first].opcode != MACHINE_JUMP ||
        is_merge(a, id) || !is_merge(a, machine_edges(fn, id)[0].target))
        return id;
    block_id source = adjacency_list(a->flow.predecessors, id)[0];
    uint32_t fork = fn->code.items[fn->blocks.items[source].end - 1].opcode;
    if (fork == MACHINE_CATCH)
        return id;
    return source;
}

static void survey_block(survey *s, block_id id)
{
    allocator *a = s->a;
    const machine_block *source = &a->fn->blocks.items[id];
    a->blocks[id].proxy = find_proxy(a, id);
    for (uint32_t i = 0; i < source->parameters.count; i++) {
        virtual_register parameter = machine_list(a->fn, source->parameters)[i];
        note_birth(a, parameter, id, 2 * source->first);
        a->values[parameter].is_parameter = true;
        a->values[parameter].kind = a->is_thorough ? VALUE_TRACKED : VALUE_RESIDENT;
    }
    for (uint32_t at = source->first; at < source->end; at++) {
        const machine_instruction *ins = &a->fn->code.items[at];
        if (ins->flags & HAS_FIXED) {
            survey_fixed(s, id, at);
            continue;
        }
        for_each_use (i)
            note_read(s, ins->uses[i], id, 2 * at);
        note_birth(a, ins->def, id, 2 * at + 1);
    }
    for (uint32_t i = 0; i < source->arguments.count; i++)
        note_argument(s, machine_list(a->fn, source->arguments)[i], id, 2 * source->end - 2);
    a->visit++;
    if (a->fn->finisher && !a->has_huge_states)
        survey_exits(s, id);
}

/* ---- Occurrences ---- */

static inline occurrence *add_occurrence(survey *s, occurrence wanted)
{
    allocator *a = s->a;
    wanted.planned = NO_PHYSICAL;
    s->visits[wanted.block] = (visit){wanted.value, a->occurrences.count};
    vector_push(a->memory, &a->occurrences, wanted);
    return &vector_last(&a->occurrences);
}

/* Requires the occurrence in the value's own block, so that any new one is live in. */
static inline occurrence *occurrence_in(survey *s, virtual_register value, block_id id)
{
    if (s->visits[id].value == value)
        return &s->a->occurrences.items[s->visits[id].index];
    point start = 2 * s->a->fn->blocks.items[id].first;
    return add_occurrence(s, (occurrence){value, id, start, start, .is_live_in = true});
}

static void make_live_out(const allocator *a, occurrence *here)
{
    here->is_live_out = true;
    here->to = 2 * a->fn->blocks.items[here->block].end - 1;
}

/* The occurrences themselves are the work list. Returns false if the budget runs out. */
static bool track(survey *s, virtual_register value)
{
    allocator *a = s->a;
    const value_record *record = &a->values[value];
    uint32_t first = a->occurrences.count;
    add_occurrence(
        s, (occurrence){value, record->block, record->birth,
                        MAX(record->birth, MAX(record->last_home_read, record->last_home_exit)),
                        .is_read = record->last_home_read != 0});
    for (uint32_t i = s->latest_reading[value]; i != NO_INDEX; i = s->readings.items[i].previous) {
        const reading *found = &s->readings.items[i];
        occurrence *here = occurrence_in(s, value, found->block);
        here->is_read |= found->at != 0;
        here->to = MAX(here->to, MAX(found->at, found->exit));
        if (found->is_passed)
            make_live_out(a, here);
    }

    s->budget = MAX(s->budget, BUDGET_PER_VALUE);
    for (uint32_t next = first + 1; next < a->occurrences.count; next++) {
        block_id id = a->occurrences.items[next].block;
        s->budget -= adjacency_count(a->flow.predecessors, id);
        if (s->budget < 0) {
            a->occurrences.count = first;
            return false;
        }
        for_each_neighbour (predecessor, a->flow.predecessors, id)
            make_live_out(a, occurrence_in(s, value, a->blocks[predecessor].proxy));
    }
    return true;
}

/* By block: the instructions that run in all those before it, for each run of the function. */
static double *sum_work(const allocator *a)
{
    double *sums = arena_array(a->memory, double, a->fn->blocks.count + 1);
    sums[0] = 0;
    for (block_id id = 0; id < a->fn->blocks.count; id++) {
        const machine_block *each = &a->fn->blocks.items[id];
        sums[id + 1] = sums[id] + (double)each->frequency * (each->end - each->first);
    }
    return sums;
}

/* Most occurrences would be those of values that wait long for a few reads. Such a value seldom
 * wins a register, and its store and loads are as nothing beside the code that runs meanwhile.
 * Parameters and arguments are tracked so that they can join in webs, and references so that their
 * slots are free as soon as they are dead. */
static bool is_dormant(const survey *s, virtual_register value)
{
    const value_record *record = &s->a->values[value];
    if (record->is_parameter || record->type == WEFT_REF ||
        record->last_block < record->block + SHORTEST_SLEEP)
        return false;
    float accesses = frequency_of(s->a, record->block);
    for (uint32_t i = s->latest_reading[value]; i != NO_INDEX; i = s->readings.items[i].previous) {
        if (s->readings.items[i].is_passed)
            return false;
        if (s->readings.items[i].at)
            accesses += frequency_of(s->a, s->readings.items[i].block);
    }
    return accesses * WORK_PER_ACCESS <
           s->work_before[record->last_block] - s->work_before[record->block + 1];
}

static void track_values(survey *s)
{
    allocator *a = s->a;
    uint32_t value_count = a->fn->registers.count;
    s->visits = arena_zeroed(a->memory, visit, a->fn->blocks.count);
    s->work_before = sum_work(a);
    s->budget = BUDGET_BASE + (int64_t)BUDGET_PER_INSTRUCTION * a->fn->code.count;
    a->occurrences_of.starts = arena_array(a->memory, uint32_t, value_count + 1);
    vector_reserve(a->memory, &a->occurrences, 8 * (size_t)a->fn->blocks.count);
    for (virtual_register value = 0; value < value_count; value++) {
        a->occurrences_of.starts[value] = a->occurrences.count;
        if (a->values[value].kind == VALUE_TRACKED && (is_dormant(s, value) || !track(s, value)))
            a->values[value].kind = VALUE_RESIDENT;
    }
    a->occurrences_of.starts[value_count] = a->occurrences.count;
}

static void index_by_block(allocator *a)
{
    uint32_t *starts = arena_zeroed(a->memory, uint32_t, a->fn->blocks.count + 1);
    uint32_t *items = arena_array(a->memory, uint32_t, a->occurrences.count);
    for (uint32_t i = 0; i < a->occurrences.count; i++)
        starts[a->occurrences.items[i].block]++;
    for (block_id id = 0; id < a->fn->blocks.count; id++)
        starts[id + 1] += starts[id];
    for (uint32_t i = a->occurrences.count; i-- > 0;)
        items[--starts[a->occurrences.items[i].block]] = i;
    a->occurrences_in = (adjacency){starts, items};
}

/* ---- Clobbers ---- */

static void find_clobbers(allocator *a)
{
    next_clobbers next = {NO_INDEX, NO_INDEX};
    a->clobbers = arena_array(a->memory, next_clobbers, a->fn->code.count + 1);
    a->clobbers[a->fn->code.count] = next;
    for (uint32_t at = a->fn->code.count; at-- > 0;) {
        const machine_instruction *ins = &a->fn->code.items[at];
        if (ins->flags & HAS_FIXED)
            *(ins->opcode == MACHINE_CALL ? &next.call : &next.fixed) = at;
        a->clobbers[at] = next;
    }
}

register_set clobbered_between(const allocator *a, uint32_t first, uint32_t end, uint32_t type)
{
    const machine_function *fn = a->fn;
    next_clobbers next = a->clobbers[first];
    if (next.call < end && type == WEFT_REF)
        return EVERY_REGISTER;
    uint32_t worst = next.call < end ? next.call : next.fixed;
    return worst < end ? fn->constraints.items[fn->code.items[worst].fixed].clobbers : 0;
}

void find_liveness(allocator *a)
{
    survey s = {.a = a};
    describe_values(a);
    if (a->is_thorough)
        s.latest_reading = arena_unset(a->memory, uint32_t, a->fn->registers.count);
    for (block_id id = 0; id < a->fn->blocks.count; id++)
        survey_block(&s, id);
    for (block_id id = a->has_huge_states ? a->fn->blocks.count : 0; id-- > 0;)
        survey_exits(&s, id);
    if (a->is_thorough)
        track_values(&s);
    index_by_block(a);
    find_clobbers(a);
}
