/* The public calls of the builder for guards, frame states, checks and handlers. Those that need
 * the runtime's own records are in the runtime. */
#include "ir/checked.h"
#include "weft/speculate.h"

#define GUARD_FAILURE_PROBABILITY 0.001F
#define LINK_FAILURE_PROBABILITY 0.3F

/* ---- Guards ---- */

static void check_callee(weft_builder *b, const weft_function *callee, weft_guard guard)
{
    if (!callee)
        builder_reject(b, "an inlined function is NULL");
    if ((uint32_t)guard > WEFT_GUARD_PATCH_POINT)
        builder_reject(b, "%d is not a guard", (int)guard);
}

static void check_join(weft_builder *b, weft_block join, const weft_signature *signature)
{
    const function *fn = b->fn;
    bool fits = join.id != ENTRY_BLOCK && join.id < fn->blocks.count &&
                block_at(fn, join.id)->parameters.count == signature->result_count;
    for (uint32_t i = 0; fits && i < signature->result_count; i++)
        fits = type_of(fn, block_parameters(fn, join.id)[i]) == signature->results[i];
    if (!fits)
        builder_reject(b, "the parameters of a join are not the results of its call");
}

static void add_guard(weft_builder *b, value_id holds, block_id passed, block_id otherwise)
{
    block_id source = b->current;
    bool is_last = block_at(b->fn, otherwise)->is_cold;
    block_id failed = is_last ? build_block(b, NULL, 0) : otherwise;
    float failing = is_last ? GUARD_FAILURE_PROBABILITY : LINK_FAILURE_PROBABILITY;
    build_branch(b, holds, (edge){passed, 1 - failing}, (edge){failed, failing});
    mark_guard(b->fn, source, failed);
    if (!is_last)
        return;

    block_at(b->fn, failed)->is_cold = true;
    build_begin(b, failed);
    build_instruction(b, (instruction){WEFT_OP_COUNT, .counts_failures = true});
    build_jump(b, otherwise, NULL);
}

static void add_guarded_call(weft_builder *b, weft_guard guard, weft_function *callee,
                             const value_id *operands, block_id join)
{
    uint32_t count = callee->signature->result_count;
    weft_value *results = arena_array(b->memory, weft_value, count);
    value_id call = finish_call(b, WEFT_OP_CALL, callee, callee->signature, operands, results);
    instruction_at(b->fn, call)->guard = (uint8_t)guard;
    build_jump(b, join, checked_list(b, results, callee->signature->results, count, 0));
}

void weft_call_guarded(weft_builder *builder, weft_guard guard, weft_value holds,
                       weft_function *callee, const weft_value *arguments, weft_block join,
                       weft_block otherwise)
{
    BUILDER_CALL(builder, );
    check_callee(builder, callee, guard);
    const weft_signature *signature = callee->signature;
    check_join(builder, join, signature);
    const value_id *operands =
        checked_list(builder, arguments, signature->parameters, signature->parameter_count, 0);
    require_block(builder);

    block_id passed = build_block(builder, NULL, 0);
    add_guard(builder, checked_typed(builder, holds, WEFT_I32), passed,
              checked_target(builder, otherwise));
    build_begin(builder, passed);
    add_guarded_call(builder, guard, callee, operands, join.id);
}

void weft_begin_lookup(weft_builder *builder, weft_value class_word,
                       weft_class_callback *find_classes, uint32_t lookup)
{
    BUILDER_CALL(builder, );
    function *fn = builder->fn;
    value_id word = checked_value(builder, class_word);
    if (!(RULE_WORD >> type_of(fn, word) & 1))
        builder_reject(builder, "a class is an integer or a ref");
    if (!find_classes || (fn->find_classes && fn->find_classes != find_classes))
        builder_reject(builder, "the lookups of a function need one callback");
    require_block(builder);
    fn->find_classes = find_classes;
    if (builder->is_counting && builder->position.frame == 0 && !is_in_lookup(builder))
        builder->lookup = build_instruction(
            builder, instruction_new(WEFT_OP_LOOKUP, TYPE_NONE, 0, word, 0, lookup));
}

void weft_inline_begin(weft_builder *builder, weft_function *callee, weft_guard guard)
{
    BUILDER_CALL(builder, );
    check_callee(builder, callee, guard);
    function *fn = builder->fn;
    vector_push(builder->memory, &fn->inlined_frames,
                (inlined_frame){callee, builder->position, .guard = (uint8_t)guard});
    builder->position = (source_position){0, fn->inlined_frames.count - 1};
    builder->call_state = NO_VALUE;
}

void weft_inline_end(weft_builder *builder)
{
    BUILDER_CALL(builder, );
    if (builder->position.frame == 0)
        builder_reject(builder, "weft_inline_end has no weft_inline_begin");
    builder->position = builder->fn->inlined_frames.items[builder->position.frame].call_site;
    builder->call_state = NO_VALUE;
}

/* ---- Frame states and checks ---- */

value_id checked_state(weft_builder *b, weft_state state)
{
    if (state.id >= b->fn->code.count || instruction_at(b->fn, state.id)->op != WEFT_OP_FRAME_STATE)
        builder_reject(b, "an operand is not a frame state of this function");
    return state.id;
}

static value_id checked_parent(weft_builder *b, weft_state parent)
{
    const function *fn = b->fn;
    if (b->position.frame == 0 && parent.id == NO_VALUE)
        return NO_VALUE;
    uint32_t caller = fn->inlined_frames.items[b->position.frame].call_site.frame;
    if (b->position.frame == 0 || parent.id == NO_VALUE ||
        fn->positions.items[checked_state(b, parent)].frame != caller)
        builder_reject(b, "a frame state's parent is not a state of its caller");
    return parent.id;
}

weft_state weft_frame_state(weft_builder *builder, weft_state parent, uint32_t tag,
                            const weft_value *values, uint32_t count)
{
    BUILDER_CALL(builder, (weft_state){NO_VALUE});
    value_id *list = arena_array(builder->memory, value_id, count);
    for (uint32_t i = 0; i < count; i++) {
        list[i] = checked_value(builder, values[i]);
        if (!is_datum_type(type_of(builder->fn, list[i])))
            builder_reject(builder, "a frame state takes a v256 as its two halves");
    }
    require_block(builder);
    return (weft_state){build_frame_state(builder, tag, checked_parent(builder, parent),
                                          (value_span){list, count})};
}

void weft_set_call_state(weft_builder *builder, weft_state state)
{
    BUILDER_CALL(builder, );
    builder->call_state = state.id ? checked_state(builder, state) : NO_VALUE;
}

static void add_check(weft_builder *b, value_id holds, weft_state state)
{
    build_instruction(b,
                      (instruction){WEFT_OP_CHECK, .operands = {holds, checked_state(b, state)}});
}

void weft_check(weft_builder *builder, weft_value holds, weft_state state)
{
    BUILDER_CALL(builder, );
    require_block(builder);
    add_check(builder, checked_typed(builder, holds, WEFT_I32), state);
}

void weft_deoptimize(weft_builder *builder, weft_state state)
{
    BUILDER_CALL(builder, );
    require_block(builder);
    add_check(builder, build_constant(builder, WEFT_I32, false), state);
    build_trap(builder, WEFT_TRAP_UNREACHABLE);
}

/* ---- Handlers ---- */

void weft_set_handler(weft_builder *builder, weft_block handler)
{
    BUILDER_CALL(builder, );
    builder->handler = checked_target(builder, handler);
}

void weft_clear_handler(weft_builder *builder)
{
    builder->handler = NO_BLOCK;
}

weft_value weft_caught(weft_builder *builder, weft_type type)
{
    BUILDER_CALL(builder, FAILED_VALUE);
    if (type != WEFT_I64 && type != WEFT_REF)
        builder_reject(builder, "an exception is an i64 or a ref");
    require_block(builder);
    instruction caught = {WEFT_OP_EXCEPTION, .type = (uint8_t)type};
    return (weft_value){build_instruction(builder, caught)};
}
