/* Inlining a call saves time in proportion to its frequency, and costs compile time and space in
 * proportion to the callee's size. So the planner considers the most frequent calls first. The more
 * often a call runs, compared with the caller's average instruction, the larger its callee may be.
 * With counts, a call that runs as often as that instruction gets 12 + 40 instructions, and one
 * that runs five times as often gets 12 + 200. */
#include "opt/inline_plan.h"

#include "base/heap.h"
#include "base/map.h"
#include "ir/analysis.h"

typedef struct inline_limits {
    uint32_t tiny;         /* no larger than the call that it replaces */
    float per_run;         /* more size, for a call that runs as often as the average instruction */
    uint32_t largest;      /* at any frequency */
    float least_frequency; /* of a call that gets more size, for each run of the caller */
} inline_limits;

/* Estimated frequencies are not worth much compile time. Where a whole program is compiled at once,
 * little of it will be hot, so only a call in a loop is worth any growth. */
static const inline_limits with_counts = {12, 40, LARGEST_INLINED, 0};
static const inline_limits said_to_be_hot = {40, 40, LARGEST_INLINED, 0};
static const inline_limits without_counts = {12, 8, 40, 0};
static const inline_limits in_batch = {5, 6, 24, 2};

enum { DEEPEST = 6, LEAST_BUDGET = 500, LARGEST_BUDGET = 5000, SLOT_BYTES_PER_INSTRUCTION = 4 };
enum { LARGEST_REQUESTED = 2000, REQUESTED_BUDGET = 10000 }; /* a budget of their own */
enum { MOST_BODIES = 1000 }; /* that are built for a look, since each is kept to the end */
#define RAREST_CALL 0.01F
#define LEAST_RUNS_FOR_GUARD 0.1F
#define LEAST_COVERAGE 0.6F /* of an indirect call, by the targets whose guards gain anything */
#define LEAST_SHARE_FOR_GUARD 0.15F /* of a target that is not inlined */

typedef struct candidate {
    inline_node *caller;
    uint32_t index; /* of the call */
} candidate;

typedef struct planner {
    speculation *feedback;
    arena *memory;
    inline_limits limits;
    float average_frequency;
    bool has_counts;
    uint32_t budget;
    uint32_t requested_budget;
    number_map body_indices;
    VECTOR(inline_body *) bodies;
    VECTOR(candidate) candidates;
    heap queue;
} planner;

/* ---- Bodies ---- */

static bool costs_nothing(uint32_t op)
{
    static const bool is_free[OPERATION_LIMIT] = {
        [WEFT_OP_GET] = true,    [WEFT_OP_SET] = true,          [WEFT_OP_JUMP] = true,
        [WEFT_OP_RESULT] = true, [WEFT_OP_COUNT_TARGET] = true, [WEFT_OP_COUNT] = true,
        [WEFT_OP_LOOKUP] = true,
    };
    return op_is(op, IS_FLOATING) | is_free[op];
}

uint32_t body_size(const function *fn)
{
    uint64_t size = fn->variable_types.count / 2;
    for (value_id value = 0; value < fn->code.count; value++)
        size += !costs_nothing(fn->code.items[value].op);
    for (uint32_t i = 0; i < fn->slot_sizes.count; i++)
        size += fn->slot_sizes.items[i] / SLOT_BYTES_PER_INSTRUCTION;
    size += fn->pool.count / 8; /* for tables of branches, and long lists of operands */
    return (uint32_t)MIN(size, UINT32_MAX);
}

/* The place of the first advice that is not for an earlier call. */
static uint32_t find_advice(const function *fn, value_id call)
{
    uint32_t low = 0;
    uint32_t high = fn->advice.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (fn->advice.items[middle].call < call)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void heed_advice(const function *fn, call_site *site)
{
    uint32_t first = find_advice(fn, site->call);
    site->advice = fn->advice.items + first;
    site->advice_count = find_advice(fn, site->call + 1) - first;
    bool is_counted = false;
    float count = 0;
    for (uint32_t i = 0; i < site->advice_count; i++) {
        site->is_requested |= site->advice[i].asks_to_inline;
        is_counted |= !site->advice[i].asks_to_inline;
        count += (float)site->advice[i].count;
    }
    if (is_counted && fn->entry_count)
        site->frequency = count / (float)fn->entry_count;
}

static void survey_block(inline_body *body, block_id id)
{
    const function *fn = body->source.fn;
    call_site next = {.block = id};
    for (value_id value = block_at(fn, id)->first; value < block_at(fn, id)->end; value++) {
        uint32_t op = instruction_at(fn, value)->op;
        if (!op_is(op, IS_CALL) && class_of(op) != CLASS_SPECULATION && op != WEFT_OP_COUNT_TARGET)
            continue;
        body->has_checks |= op == WEFT_OP_CHECK || op == WEFT_OP_APPLY || op == WEFT_OP_LOOP_STATE;
        next.has_state |= op == WEFT_OP_CALL_STATE;
        if (op == WEFT_OP_LOOKUP && !fn->is_numbered)
            next.lookup = value;
        if (op == WEFT_OP_COUNT_TARGET && !instruction_at(fn, value)->counts_failures)
            next.counter = value;
        if (op_is(op, IS_CALL)) {
            next.call = value;
            next.frequency = block_at(fn, id)->frequency;
            if (fn->advice.count)
                heed_advice(fn, &next);
            vector_push(fn->memory, &body->calls, next);
            next = (call_site){.block = id};
        }
    }
}

static inline_body *survey(arena *memory, profiled_body source)
{
    inline_body *body = arena_zeroed(memory, inline_body, 1);
    body->source = source;
    if (!source.fn)
        return body;
    body->size = source.fn->size;
    const graph_order *order = &known_facts(source.fn)->order;
    for (uint32_t i = 0; i < order->count; i++)
        survey_block(body, order->reverse_postorder[i]);
    return body;
}

static const inline_body *body_of(planner *p, weft_function *callee)
{
    uint32_t index = number_map_get(&p->body_indices, (uintptr_t)callee);
    if (index != NO_INDEX)
        return p->bodies.items[index];
    inline_body *body = survey(p->memory, p->feedback->body_of(p->feedback, callee));
    *number_map_at(p->memory, &p->body_indices, (uintptr_t)callee) = p->bodies.count;
    vector_push(p->memory, &p->bodies, body);
    return body;
}

/* ---- Decisions ---- */

static float frequency_of(const inline_node *caller, const call_site *site)
{
    return caller->frequency * site->frequency;
}

static inline_node *add_node(planner *p, inline_node wanted)
{
    inline_node *node = arena_copy(p->memory, &wanted, sizeof wanted);
    const inline_body *body = node->body;
    node->chains = arena_zeroed(p->memory, inline_chain, body->calls.count);
    for (uint32_t i = 0; i < body->calls.count; i++) {
        const call_site *site = &body->calls.items[i];
        if (instruction_at(body->source.fn, site->call)->op != WEFT_OP_CALL && !site->counter &&
            !site->advice_count)
            continue;
        heap_push(p->memory, &p->queue, frequency_of(node, site), p->candidates.count);
        vector_push(p->memory, &p->candidates, (candidate){node, i});
    }
    return node;
}

static verdict judge_size(const planner *p, const call_site *site, uint32_t size, float frequency)
{
    if (site->is_requested)
        return size > LARGEST_REQUESTED     ? VERDICT_TOO_LARGE
               : size > p->requested_budget ? VERDICT_OVER_BUDGET
                                            : VERDICT_REQUESTED;
    float runs = frequency / p->average_frequency;
    if (size > p->limits.largest)
        return VERDICT_TOO_LARGE;
    if (size > p->budget)
        return VERDICT_OVER_BUDGET;
    if (p->feedback->is_stressed)
        return VERDICT_STRESSED;
    float growth = frequency < p->limits.least_frequency ? 0 : p->limits.per_run * runs;
    if (runs < RAREST_CALL || (float)size > (float)p->limits.tiny + growth)
        return VERDICT_TOO_RARE;
    return size <= p->limits.tiny ? VERDICT_TINY : VERDICT_HOT;
}

/* With counts, a function may go into itself once. */
static verdict judge(planner *p, const inline_node *caller, const call_site *site, guess callee)
{
    if (block_at(caller->body->source.fn, site->block)->is_cold && !site->is_requested)
        return VERDICT_COLD;
    uint32_t depth = 0;
    uint32_t repeats = 0;
    for (const inline_node *outer = caller; outer; outer = outer->caller, depth++)
        repeats += outer->body->source.fn->inlined_frames.items[0].function == callee.target;
    if (repeats > p->has_counts)
        return VERDICT_RECURSIVE;
    if (depth > DEEPEST)
        return VERDICT_TOO_DEEP;

    float frequency = frequency_of(caller, site) * callee.share;
    verdict outcome = judge_size(p, site, MAX(callee.target->size, 1U), frequency);
    if (outcome >= VERDICT_TOO_LARGE)
        return outcome;
    if (p->bodies.count == MOST_BODIES &&
        number_map_get(&p->body_indices, (uintptr_t)callee.target) == NO_INDEX)
        return VERDICT_OVER_BUDGET;
    const inline_body *body = body_of(p, callee.target);
    if (!body->source.fn)
        return body->source.refusal;
    if (body->has_checks && !(caller->has_state && site->has_state))
        return VERDICT_NO_STATE;
    return judge_size(p, site, body->size, frequency);
}

static inline_chain chain_for(planner *p, const inline_body *body, const call_site *site)
{
    const function *fn = body->source.fn;
    guess guesses[LONGEST_CHAIN] = {{call_symbol(fn, instruction_at(fn, site->call))->function, 1}};
    uint32_t count = guesses[0].target
                         ? 1
                         : p->feedback->guess_targets(p->feedback, &body->source, site, guesses);
    inline_chain chain = {arena_zeroed(p->memory, inline_link, count), count};
    for (uint32_t i = 0; i < count; i++) {
        inline_link *link = &chain.links[i];
        link->callee = guesses[i];
        if (site->lookup && instruction_at(fn, site->call)->op == WEFT_OP_CALL_INDIRECT)
            link->class_count =
                fn->find_classes(fn->declaration->data, instruction_at(fn, site->lookup)->immediate,
                                 guesses[i].target->data, link->classes);
    }
    return chain;
}

/* A class test spares a call its lookup. A method test, in a chain that is there anyway, keeps a
 * frequent target out of the cold block and its counters. */
static bool deserves_guard(const planner *p, const inline_node *caller, const call_site *site,
                           const inline_link *link)
{
    return link->outcome < VERDICT_TOO_LARGE ||
           (link->outcome != VERDICT_COLD && link->callee.share >= LEAST_SHARE_FOR_GUARD &&
            frequency_of(caller, site) >= LEAST_RUNS_FOR_GUARD * p->average_frequency);
}

static void decide(planner *p, inline_node *caller, uint32_t index)
{
    const call_site *site = &caller->body->calls.items[index];
    inline_chain chain = caller->chains[index] = chain_for(p, caller->body, site);
    uint32_t *budget = site->is_requested ? &p->requested_budget : &p->budget;
    uint32_t former_budget = *budget;
    float coverage = 0;
    for (uint32_t l = 0; l < chain.count; l++) {
        inline_link *link = &chain.links[l];
        link->outcome = judge(p, caller, site, link->callee);
        link->has_guard = deserves_guard(p, caller, site, link);
        if (link->outcome < VERDICT_TOO_LARGE)
            *budget -= body_of(p, link->callee.target)->size;
        if (link->outcome < VERDICT_TOO_LARGE || (link->has_guard && link->class_count > 0))
            coverage += link->callee.share;
    }

    bool is_forced = coverage > 0 && (p->feedback->is_stressed || site->is_requested);
    for (uint32_t l = 0; l < chain.count; l++) {
        inline_link *link = &chain.links[l];
        link->has_guard &= coverage >= LEAST_COVERAGE || is_forced;
        if (link->outcome >= VERDICT_TOO_LARGE)
            continue;
        if (!link->has_guard) {
            link->outcome = VERDICT_TOO_MANY_TARGETS;
            *budget = former_budget;
            continue;
        }
        link->inlined =
            add_node(p, (inline_node){body_of(p, link->callee.target), caller,
                                      .frequency = frequency_of(caller, site) * link->callee.share,
                                      .has_state = caller->has_state && site->has_state});
    }
}

/* ---- The plan ---- */

static bool has_candidates(const planner *p, const function *fn)
{
    if (fn->advice.count)
        return true;
    for (uint32_t i = 0; i < fn->symbols.count; i++) {
        const symbol *named = &fn->symbols.items[i];
        if (named->function ? p->feedback->reports || named->function->size <= p->limits.largest
                            : named->signature && p->feedback->counts)
            return true;
    }
    return false;
}

static float average_frequency(const function *fn)
{
    double work = 0;
    double size = 0;
    for (block_id id = 0; id < fn->blocks.count; id++) {
        const block *each = block_at(fn, id);
        work += (double)each->frequency * (each->end - each->first);
        size += each->end - each->first;
    }
    return (float)(work / size);
}

inline_node *plan_inlining(speculation *feedback, function *fn)
{
    bool has_counts = feedback->counts || fn->entry_count;
    planner p = {feedback, fn->memory, .has_counts = has_counts,
                 .requested_budget = REQUESTED_BUDGET,
                 .limits = has_counts || feedback->is_stressed ? with_counts
                           : feedback->is_hot                  ? said_to_be_hot
                           : feedback->is_in_batch             ? in_batch
                                                               : without_counts};
    if (!has_candidates(&p, fn))
        return NULL;

    const inline_body *body = survey(p.memory, (profiled_body){fn, .counts = feedback->counts});
    p.average_frequency = average_frequency(fn);
    p.budget = MIN(LEAST_BUDGET + body->size, LARGEST_BUDGET);
    inline_node *root =
        add_node(&p, (inline_node){body, .frequency = 1, .has_state = feedback->can_deoptimize});
    while (p.queue.count) {
        candidate next = p.candidates.items[heap_pop(&p.queue).index];
        decide(&p, next.caller, next.index);
    }
    return root;
}
