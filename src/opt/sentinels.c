/* Where a profile has seen little, optimized code is poor: no call is inlined, and no target is
 * known. If the program moves there, the function must count again. So a rare block gets a tick,
 * and the hot path gets nothing:
 *
 *     loop:
 *         branch %mode, usual, rare
 *     rare:
 *         if the tick has run out: tell the runtime             the sentinel
 *         if the exit has a target: hand the frame over to it   the exit
 *         ...
 *
 * The runtime sends later calls back to quick code. That is no help to a frame that stays in its
 * loop, so such a sentinel also has an exit. It works as the way out of a quick loop does
 * (loop_entry.h), but leads to code that counts, which in its turn enters newly optimized code.
 *
 * Only the outermost body can be entered anew. The sentinels of the bodies that are inlined into it
 * share one exit, before the call that runs most. That is the only test that a hot path may get.
 *
 * Until it is lowered a sentinel is one `count`, whose immediate says what is known of it. So the
 * optimizer sees no call, and nothing that writes memory. */
#include "opt/sentinels.h"

#include "base/ranking.h"
#include "opt/live_variables.h"
#include "opt/surgery.h"

#include <float.h>

#define RARE_SHARE (1.0 / 32)
#define LEAST_SHARE_OF_CALL 0.25F /* of the most frequent block, for the shared exit */
#define TURNS_OF_A_LIVELY_LOOP 3

enum { IS_UNSEEN = 1, NEEDS_EXIT = 2, EXIT_SHIFT = 2 }; /* above which is its exit, plus one */

/* A function may have a few, and one more for so many instructions. */
enum { FEW_SENTINELS = 4, INSTRUCTIONS_PER_SENTINEL = 384 };
enum { FEW_STORES = 64, INSTRUCTIONS_PER_STORE = 64 }; /* in exits */

/* A sentinel allows a nanosecond for so many instructions that it expects between two arrivals,
 * which is several times less than they take. */
enum { INSTRUCTIONS_PER_NANOSECOND = 32, MOST_PATIENCE = 250 };

static bool is_mark(const instruction *ins)
{
    return ins->op == WEFT_OP_COUNT && !ins->counts_failures;
}

static instruction *opening_of(const function *fn, block_id id)
{
    return instruction_at(fn, block_at(fn, id)->first);
}

/* NULL if it has none. A loop entry may have put the gets of its values first. */
static instruction *mark_in(const function *fn, block_id id)
{
    for_each_instruction (value, fn, id) {
        instruction *ins = instruction_at(fn, value);
        if (ins->op != WEFT_OP_GET && ins->op != WEFT_OP_SET)
            return is_mark(ins) ? ins : NULL;
    }
    return NULL;
}

static bool calls_compiled_code(const function *fn, block_id id)
{
    for_each_instruction (value, fn, id) {
        uint32_t op = instruction_at(fn, value)->op;
        if (op == WEFT_OP_CALL || op == WEFT_OP_CALL_INDIRECT)
            return true;
    }
    return false;
}

/* ---- Marks ---- */

/* By header, the most runs of any block in its loop; and at the entry, of any block at all. */
static const double *find_peaks(const function *fn, const analysis *facts, const double *runs)
{
    double *peaks = arena_copy(fn->memory, runs, fn->blocks.count * sizeof(double));
    for (uint32_t i = facts->order.count; i-- > 1;) {
        block_id id = facts->order.reverse_postorder[i];
        const loop_forest *loops = &facts->loops;
        block_id outer = is_loop_header(loops, id) ? loops->parent[id] : loops->header[id];
        outer = outer == NO_BLOCK ? ENTRY_BLOCK : outer;
        peaks[outer] = MAX(peaks[outer], peaks[id]);
    }
    return peaks;
}

/* It is no surprise that a loop is left seldom. */
static bool is_rare_arm(const analysis *facts, const double *runs, block_id id)
{
    block_id fork = facts->dominators.parent[id];
    block_id loop = facts->loops.header[fork];
    return predecessor_count(facts, id) == 1 && runs[fork] > 0 &&
           runs[id] < RARE_SHARE * runs[fork] &&
           (loop == NO_BLOCK || loop_contains(&facts->loops, loop, id));
}

void mark_sentinels(function *fn, const double *runs)
{
    const analysis *facts = known_facts(fn);
    const double *peaks = find_peaks(fn, facts, runs);
    for (uint32_t i = 1; i < facts->order.count; i++) {
        block_id id = facts->order.reverse_postorder[i];
        bool is_rare =
            is_loop_header(&facts->loops, id)
                ? peaks[id] < RARE_SHARE * peaks[ENTRY_BLOCK]
                : is_rare_arm(facts, runs, id) &&
                      block_terminator(fn, facts->dominators.parent[id])->op != WEFT_OP_CATCH;
        if (is_rare && !block_at(fn, id)->is_cold) {
            assert(opening_of(fn, id)->op == WEFT_OP_NOP);
            *opening_of(fn, id) =
                (instruction){WEFT_OP_COUNT, .immediate = runs[id] == 0 ? IS_UNSEEN : 0};
        }
    }
}

void build_sentinel(weft_builder *b)
{
    build_instruction(b, (instruction){WEFT_OP_COUNT, .immediate = NEEDS_EXIT});
}

/* The marked blocks that pass the test, as many as the function may have, the most frequent first.
 * A block that is rare beside a frequent one is the likeliest to matter. */
static index_vector best_marks(const function *fn, const analysis *facts, const bool *passes)
{
    index_vector marked = {0};
    float *weights = arena_array(fn->memory, float, facts->order.count);
    for (uint32_t i = 1; i < facts->order.count; i++) {
        block_id id = facts->order.reverse_postorder[i];
        if (!passes[id] || !mark_in(fn, id))
            continue;
        bool has_exit = mark_in(fn, id)->immediate >> EXIT_SHIFT;
        weights[marked.count] = has_exit
                                    ? FLT_MAX
                                    : MAX(block_at(fn, facts->dominators.parent[id])->frequency,
                                          block_at(fn, id)->frequency);
        vector_push(fn->memory, &marked, id);
    }
    uint32_t *best = rank_by_weight(fn->memory, weights, marked.count);
    uint32_t count = MIN(marked.count, FEW_SENTINELS + fn->code.count / INSTRUCTIONS_PER_SENTINEL);
    for (uint32_t i = 0; i < count; i++)
        best[i] = marked.items[best[i]];
    return (index_vector){best, count, marked.count};
}

static bool *find_blocks_in_loops(const function *fn, const analysis *facts)
{
    bool *is_in_loop = arena_zeroed(fn->memory, bool, fn->blocks.count);
    for (uint32_t i = 0; i < facts->order.count; i++)
        is_in_loop[facts->order.preorder[i]] =
            facts->loops.header[facts->order.preorder[i]] != NO_BLOCK;
    return is_in_loop;
}

/* ---- Exits ---- */

/* The block of the most frequent call in a loop, or the header of a loop further out that is sure
 * to come round soon; NO_BLOCK if no call takes much of the time. */
static block_id place_shared_exit(const function *fn, const analysis *facts)
{
    block_id best = NO_BLOCK;
    float most = 0;
    float peak = 0;
    for (uint32_t i = 0; i < facts->order.count; i++) {
        block_id id = facts->order.reverse_postorder[i];
        float frequency = block_at(fn, id)->frequency;
        peak = MAX(peak, frequency);
        if (frequency > most && facts->loops.header[id] != NO_BLOCK &&
            calls_compiled_code(fn, id)) {
            best = id;
            most = frequency;
        }
    }
    if (best == NO_BLOCK || most < LEAST_SHARE_OF_CALL * peak)
        return NO_BLOCK;

    block_id outer = facts->loops.parent[facts->loops.header[best]];
    if (outer == NO_BLOCK)
        return best;
    float turns = block_at(fn, outer)->frequency;
    bool is_lively =
        turns >= TURNS_OF_A_LIVELY_LOOP * block_at(fn, facts->dominators.parent[outer])->frequency;
    return is_lively && turns < most ? outer : best;
}

/* Handing over an object or a slot would keep it from being replaced by values. A loop entry has
 * been handed its own already. */
static bool has_escapes(const function *fn, const handover *state, block_id id)
{
    bool has_any = state->slots.count > 0;
    for (uint32_t i = 0; i < state->variables.count; i++)
        has_any |= fn->variable_types.items[state->variables.items[i]] == WEFT_REF;
    for_each_neighbour (value, state->values, id)
        has_any |= type_of(fn, value) == WEFT_REF;
    return has_any;
}

typedef struct exit_maker {
    watch_plan *watch;
    weft_builder *b;
    const weft_signature *signature;
    value_id exits; /* their address */
    value_id buffer;
} exit_maker;

static void add_exit(const exit_maker *m, const handover *state, block_id id)
{
    weft_builder *b = m->b;
    function *fn = b->fn;
    uint32_t number = m->watch->exits.count;
    vector_push(fn->memory, &m->watch->exits, (code_exit){.block = id});
    value_id opening = block_at(fn, id)->first;
    instruction mark = *instruction_at(fn, opening);
    b->position = fn->positions.items[opening];
    block_id leave = add_cold_block(b);
    block_id stay = reopen_block(b, id);
    if (is_mark(&mark)) {
        erase(fn, opening);
        mark.immediate |= (number + 1) << EXIT_SHIFT;
        build_instruction(b, mark);
    }
    value_id target =
        build_load(b, WEFT_I64, m->exits, (int32_t)(number * sizeof(code_exit)), WEFT_ALIAS_ANY);
    build_branch(b, build_binary(b, WEFT_OP_NE, target, build_constant(b, WEFT_I64, 0)),
                 (edge){leave, 0}, (edge){stay, 1});
    build_begin(b, leave);
    build_handover(b, state, id, m->buffer, target, m->signature);
}

static index_vector places_for_exits(function *fn, block_id shared)
{
    const analysis *facts = known_facts(fn);
    index_vector marked = best_marks(fn, facts, find_blocks_in_loops(fn, facts));
    index_vector places = {0};
    if (shared != NO_BLOCK)
        vector_push(fn->memory, &places, shared);
    for (uint32_t i = 0; i < marked.count; i++)
        if (marked.items[i] != shared)
            vector_push(fn->memory, &places, marked.items[i]);
    return places;
}

void add_exits(watch_plan *watch, function *fn, const counter_plan *plan, bool enters_loop,
               const weft_signature *entry_signature)
{
    block_id shared = place_shared_exit(fn, known_facts(fn));
    index_vector places = places_for_exits(fn, shared);
    live_variables live =
        places.count ? find_live_variables(fn, &plan->facts) : (live_variables){0};
    if (!live.words)
        return;
    handover state = find_handover(fn, &plan->facts, places);
    int64_t stores = FEW_STORES + fn->code.count / INSTRUCTIONS_PER_STORE;
    exit_maker m = {watch, .signature = entry_signature};
    for (uint32_t i = 0; i < places.count; i++) {
        block_id id = places.items[i];
        state.variables = variables_live_at(fn->memory, live, id);
        stores -= state.variables.count + state.slots.count + adjacency_count(state.values, id);
        if (stores < 0)
            return;
        if (!can_enter(fn, &state, id) || (!enters_loop && has_escapes(fn, &state, id)))
            continue;
        if (!m.b) {
            m.b = builder_resume(fn);
            m.exits = build_symbol(m.b, "weft.exits", (uintptr_t)watch);
            m.buffer = build_slot(m.b, 0);
            watch->exits_symbol = instruction_at(fn, m.exits)->immediate;
        }
        if (id == shared)
            watch->shared_exit = watch->exits.count;
        add_exit(&m, &state, id);
    }
}

handover handover_at_exit(const function *fn, const counter_plan *plan, block_id id)
{
    handover state = find_handover(fn, &plan->facts, (index_vector){&id, 1, 1});
    state.variables = variables_live_at(fn->memory, find_live_variables(fn, &plan->facts), id);
    return state;
}

/* ---- Choosing ---- */

/* Outside loops, a block loses little by being rare unless it leads to a call. And in a function
 * that makes no calls, a sentinel would cost every run a frame. */
static const bool *find_worthy_blocks(const watch_plan *watch, const function *fn,
                                      const analysis *facts, const bool *is_in_loop)
{
    bool *is_worthy = arena_zeroed(fn->memory, bool, fn->blocks.count);
    bool *leads_to_call = arena_zeroed(fn->memory, bool, fn->blocks.count);
    for (uint32_t i = facts->order.count; i-- > 1;) {
        block_id id = facts->order.reverse_postorder[i];
        const instruction *mark = mark_in(fn, id);
        leads_to_call[id] |= !block_at(fn, id)->is_cold && calls_compiled_code(fn, id);
        leads_to_call[facts->dominators.parent[id]] |= leads_to_call[id];
        if (mark)
            is_worthy[id] = mark->immediate & NEEDS_EXIT
                                ? is_in_loop[id] && watch->shared_exit != NO_INDEX
                                : is_in_loop[id] || leads_to_call[id];
    }
    return is_worthy;
}

static void drop_shared_exit(const watch_plan *watch, function *fn)
{
    block_id id = watch->exits.items[watch->shared_exit].block;
    if (block_at(fn, id)->end != NO_VALUE)
        replace_with_jump(builder_resume(fn), id, block_edges(fn, id)[1].target, (pool_list){0});
}

void choose_sentinels(watch_plan *watch, function *fn)
{
    const analysis *facts = known_facts(fn);
    const bool *is_in_loop = find_blocks_in_loops(fn, facts);
    index_vector chosen = best_marks(fn, facts, find_worthy_blocks(watch, fn, facts, is_in_loop));
    float work = work_of(fn) / INSTRUCTIONS_PER_NANOSECOND;
    instruction **marks = arena_array(fn->memory, instruction *, chosen.count);
    bool needs_shared_exit = false;
    for (uint32_t i = 0; i < chosen.count; i++) {
        block_id id = chosen.items[i];
        marks[i] = mark_in(fn, id);
        uint32_t mark = marks[i]->immediate;
        float patience = mark & IS_UNSEEN ? MOST_PATIENCE : work / block_at(fn, id)->frequency;
        uint32_t exit = mark >> EXIT_SHIFT ? (mark >> EXIT_SHIFT) - 1
                        : is_in_loop[id]   ? watch->shared_exit
                                           : NO_INDEX;
        needs_shared_exit |= exit == watch->shared_exit;
        vector_push(fn->memory, &watch->sentinels,
                    (sentinel){.patience = (uint32_t)MIN(patience, MOST_PATIENCE), .exit = exit});
    }

    for (value_id value = 0; value < fn->code.count; value++)
        if (is_mark(instruction_at(fn, value)))
            erase(fn, value);
    for (uint32_t i = 0; i < chosen.count; i++)
        *marks[i] = (instruction){WEFT_OP_COUNT, .immediate = i * (uint32_t)sizeof(sentinel)};
    if (watch->shared_exit != NO_INDEX && !needs_shared_exit)
        drop_shared_exit(watch, fn);
}

/* ---- Lowering ---- */

static void lower_sentinel(weft_builder *b, block_id id, value_id mark, const runtime_hook *on_tick)
{
    uint32_t offset = instruction_at(b->fn, mark)->immediate;
    block_id next = cut_after(b, id, mark);
    block_id counting = build_block(b, NULL, 0);
    block_id ticked = add_cold_block(b);
    replace_with_jump(b, id, counting, (pool_list){0});
    b->position = b->fn->positions.items[mark];
    build_begin(b, counting);
    value_id is_due =
        build_instruction(b, (instruction){WEFT_OP_TICK, WEFT_I32, .immediate = offset});
    build_branch(b, is_due, (edge){ticked, 0}, (edge){next, 1});

    build_begin(b, ticked);
    build_hook_call(b, on_tick,
                    &(value_id){build_constant(b, WEFT_I64, offset / sizeof(sentinel))});
    build_jump(b, next, NULL);
}

void lower_sentinels(function *fn, const runtime_hook *on_tick)
{
    weft_builder *b = builder_resume(fn);
    for (block_id id = fn->blocks.count; id-- > 0;)
        for (value_id value = block_at(fn, id)->end; value-- > block_at(fn, id)->first;)
            if (is_mark(instruction_at(fn, value)))
                lower_sentinel(b, id, value, on_tick);
}
