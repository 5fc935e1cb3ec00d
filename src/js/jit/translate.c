/* The walk over a function's bytecode: its entry, its blocks, its jumps and its handlers.
 *
 * Only what can be reached is built, and code that has never run is left to the interpreter. */

#include "base/bitset.h"
#include "js/jit/translator.h"

enum {
    MAX_BYTECODE_SIZE = 256 << 10,
    MAX_FRAME_SIZE = 2048,
    COMPILATIONS_THAT_PRUNE = 3,
};

bool js_can_translate(const js_code *code)
{
    return js_body_of(code)->size <= MAX_BYTECODE_SIZE && code->frame_size <= MAX_FRAME_SIZE;
}

/* ---- Jumps ----------------------------------------------------------------------------------- */

static uint32_t offset_of_target(const js_translator *t, js_instruction *jump)
{
    return js_offset_of(t->now, js_instruction_at(jump, jump->operands[0]));
}

static weft_block target_of(js_translator *t, js_instruction *jump)
{
    return js_block_for(t, offset_of_target(t, jump));
}

static bool build_jump(js_translator *t, js_instruction *at)
{
    js_go_to(t, offset_of_target(t, at));
    return true;
}

static uint64_t table_index(js_vm *vm, js_value subject, int64_t lowest)
{
    (void)vm;
    subject = js_table_subject(subject);
    return js_is_int32(subject) ? (uint32_t)js_as_int32(subject) - (uint32_t)lowest : UINT32_MAX;
}

static bool build_jump_table(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    weft_value index =
        at->feedback & (JS_SAW_OTHER | JS_GUESS_FAILED)
            ? UNARY(WRAP, QUIET_RUNTIME(table_index, READ(1).boxed, I64(at->operands[2])))
            : BINARY(SUB, js_int32_of(t, READ(1)), I32(at->operands[2]));
    weft_block *targets = arena_array(&t->memory, weft_block, OPERAND_AT(3));
    js_instruction *entry = at;
    for (uint32_t i = 0; i < OPERAND_AT(3); i++)
        targets[i] = target_of(t, entry = js_next_instruction(entry));
    weft_switch(b, index, targets, OPERAND_AT(3), target_of(t, at));
    t->is_open = false;
    return true;
}

/* ---- Code that is not expected to run ----------------------------------------------------------
 */

static void count_down(js_translator *t, int64_t *countdown)
{
    weft_builder *b = t->b;
    weft_value left = BINARY(SUB, LOAD(WEFT_I64, ADDRESS(countdown), 0, OF_THE_ENGINE), I64(1));
    STORE(ADDRESS(countdown), 0, left, OF_THE_ENGINE);
    js_check(t, BINARY(GT_S, left, I64(0)));
}

void js_count_quiet_time(js_translator *t)
{
    if (js_is_cautious(t->unit))
        count_down(t, &t->unit->quiet_countdown);
}

void js_count_surprise(js_translator *t)
{
    count_down(t, &t->unit->surprise_countdown);
}

void js_count_missed_call(js_translator *t)
{
    count_down(t, &t->unit->frugal_countdown);
}

/* Code that has never run is left to the interpreter. A unit that has had to be compiled again and
 * again builds it, as cold code, so that a large function need not be compiled for each part. */
static bool leaves_for_novelty(js_translator *t)
{
    if (t->vm->options.tier == WEFT_TIER_OPTIMIZED)
        return false;
    if (t->unit->compilations > COMPILATIONS_THAT_PRUNE) {
        weft_block cold = js_plain_block(t, true);
        weft_jump(t->b, cold, NULL);
        weft_begin(t->b, cold);
        js_count_surprise(t);
        return false;
    }
    t->state = NO_STATE;
    weft_deoptimize(t->b, js_state(t));
    vector_last(&t->unit->resume_points).has_never_run = true;
    t->is_open = false;
    return true;
}

/* ---- Instructions ---------------------------------------------------------------------------- */

static bool build_move(js_translator *t, js_instruction *at)
{
    WRITE(0, READ(1));
    if (at->opcode == OP_move_two)
        WRITE(2, READ(3));
    return true;
}

static bool build_constant(js_translator *t, js_instruction *at)
{
    WRITE(0, js_constant_term(t, at->opcode == OP_load_int ? js_int32(at->operands[1])
                                                           : *js_constant_operand(at, 1)));
    return true;
}

static bool build_clear(js_translator *t, js_instruction *at)
{
    js_term undefined = js_constant_term(t, JS_UNDEFINED);
    for (uint32_t i = 0; i < OPERAND_AT(1); i++)
        js_write(t, OPERAND_AT(0) + i, undefined);
    return true;
}

static bool build_nothing(js_translator *t, js_instruction *at)
{
    (void)t;
    (void)at;
    return true;
}

static bool build_requirement(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    if (js_may_guess(at))
        js_check(t, at->opcode == OP_require_result ? js_apply(t, IS_OBJECT, READ(0))
                                                    : NOT(js_apply(t, IS_NULLISH, READ(0))));
    return js_may_guess(at);
}

static bool build_check_initialized(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    if (js_may_guess(at))
        js_check(t, NOT(js_apply_to_two(t, IS_IDENTICAL, READ(0), js_constant_term(t, JS_HOLE))));
    return js_may_guess(at);
}

/* clang-format off */
#define ARITHMETIC_ROWS(unused, name) \
    [OP_##name] = js_build_arithmetic, [OP_##name##_int] = js_build_arithmetic,
#define COMPARISON_ROWS(unused, name) \
    [OP_##name] = js_build_comparison, [OP_jump_##name] = js_build_comparison, \
    [OP_jump_##name##_int] = js_build_comparison,

static js_instruction_builder *const builders[JS_OPCODE_COUNT] = {
    JS_ARITHMETIC_OPERATORS(ARITHMETIC_ROWS, )
    JS_COMPARISONS(COMPARISON_ROWS, )
    [OP_move] = build_move, [OP_move_two] = build_move, [OP_clear] = build_clear,
    [OP_load_int] = build_constant, [OP_load_constant] = build_constant,
    [OP_jump] = build_jump, [OP_jump_table] = build_jump_table, [OP_loop] = js_build_loop,
    [OP_protect] = build_nothing, [OP_check_initialized] = build_check_initialized,
    [OP_logical_not] = js_build_test, [OP_jump_true] = js_build_test,
    [OP_jump_false] = js_build_test, [OP_jump_nullish] = js_build_test,
    [OP_jump_identical] = js_build_test, [OP_jump_type] = js_build_test,
    [OP_to_number] = js_build_unary, [OP_negate] = js_build_unary,
    [OP_increment] = js_build_unary, [OP_post_increment] = js_build_unary,
    [OP_to_string] = js_build_to_string, [OP_type_of] = js_build_type_of,
    [OP_get_local] = js_build_scope_access, [OP_set_local] = js_build_scope_access,
    [OP_get_outer] = js_build_scope_access, [OP_set_outer] = js_build_scope_access,
    [OP_get_global] = js_build_global, [OP_set_global] = js_build_global,
    [OP_get_property] = js_build_get_property, [OP_get_length] = js_build_get_length,
    [OP_set_property] = js_build_set_property, [OP_instance_of] = js_build_instance_of,
    [OP_get_element] = js_build_get_element, [OP_get_element_int] = js_build_get_element,
    [OP_set_element] = js_build_set_element, [OP_to_element_key] = js_build_element_key,
    [OP_iterator_next] = js_build_iterator_next, [OP_iterator_take] = js_build_iterator_take,
    [OP_select_hosted] = js_build_hosting, [OP_has_property] = js_build_in,
    [OP_append] = js_build_append, [OP_new_rest] = js_build_rest, [OP_append_spread] = js_build_append_spread, [OP_call_spread] = js_build_call_spread, [OP_construct_spread] = js_build_construct_spread,
    [OP_clone_object] = js_build_clone, [OP_concatenate] = js_build_concatenation,
    [OP_jump_if_method] = js_build_method_test, [OP_for_in_next] = js_build_for_in_next,
    [OP_get_private] = js_build_own_access, [OP_set_private] = js_build_own_access,
    [OP_define_field] = js_build_own_access, [OP_get_import] = js_build_import,
    [OP_enter_coroutine] = js_build_enter_coroutine, [OP_suspend] = js_build_suspend,
    [OP_resume] = js_build_resume, [OP_bit_not] = js_build_bit_not, [OP_power] = js_build_power,
    [OP_iterator_open] = js_build_iterator_open, [OP_iterator_close] = js_build_iterator_close,
    [OP_require_coercible] = build_requirement, [OP_require_result] = build_requirement,
    [OP_load_home] = js_build_home, [OP_get_prototype] = js_build_prototype,
    [OP_get_super] = js_build_get_super,
    [OP_check_unbound] = js_build_this_check, [OP_derived_result] = js_build_this_check,
    [OP_new_scope] = js_build_scope, [OP_copy_scope] = js_build_copy_scope,
    [OP_new_closure] = js_build_closure,
    [OP_new_literal] = js_build_literal, [OP_new_array] = js_build_array,
    [OP_create_this] = js_build_this, [OP_new_arguments] = js_build_arguments,
    [OP_call] = js_build_call, [OP_call_function] = js_build_call, [OP_construct] = js_build_call,
    [OP_return_value] = js_build_return, [OP_return_undefined] = js_build_return,
    [OP_coerce_this] = js_build_frame_query, [OP_load_new_target] = js_build_frame_query,
    [OP_require_new] = js_build_frame_query,
};
/* clang-format on */

static void build_without_guess(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    const char *format = js_opcode_formats[at->opcode];
    weft_value result = js_call_operation(t, at);
    if (format[0] == 'w') {
        WRITE(0, js_boxed_term(result));
    } else if (format[0] == 'j') {
        weft_value is_taken = BINARY(NE, result, I64(JS_HOLE.bits));
        if (format[1] == 'w')
            WRITE(1, js_boxed_term(SELECT(is_taken, result, I64(JS_UNDEFINED.bits))));
        js_branch(t, at, is_taken);
    } else if (!js_falls_through(at)) {
        weft_trap(b, WEFT_TRAP_UNREACHABLE);
        t->is_open = false;
    }
}

weft_block js_catcher_of(js_translator *t, js_activation *f)
{
    const js_handler *handler = js_handler_at(f->code, js_offset_of(f, f->at));
    if (!handler)
        return f->outer_catcher;
    uint32_t index = (uint32_t)(handler - js_body_of(f->code)->handlers);
    if (!f->catchers[index].id) {
        f->catchers[index] = js_plain_block(t, true);
        vector_push(&t->memory, &f->pending_catchers, index);
    }
    return f->catchers[index];
}

void js_set_handler(js_translator *t)
{
    weft_block catcher = js_catcher_of(t, t->now);
    if (catcher.id)
        weft_set_handler(t->b, catcher);
    else
        weft_clear_handler(t->b);
}

static void translate_run(js_translator *t, uint32_t start)
{
    js_activation *f = t->now;
    bool is_novel = false;
    t->is_open = true;
    for (uint32_t offset = start; t->is_open;) {
        if (offset != start && f->facts.is_target[js_number_at(&f->facts, offset)]) {
            js_go_to(t, offset);
            break;
        }
        js_instruction *at = f->at = js_instruction_at(f->code->instructions, (int32_t)offset);
        weft_set_position(t->b, js_position_at(f->code, offset));
        if (js_body_of(f->code)->handler_count)
            js_set_handler(t);
        if (!is_novel && js_has_never_run(at)) {
            is_novel = true;
            if (leaves_for_novelty(t))
                break;
        }
        t->inlined_size += f->caller ? js_instruction_size(at) : 0;
        if (!(builders[at->opcode] && builders[at->opcode](t, at)))
            build_without_guess(t, at);
        offset += js_instruction_size(at);
    }
}

static js_value take_exception(js_vm *vm)
{
    if (vm->termination)
        js_rethrow(vm);
    vm->is_exception_caught = true;
    return vm->exception;
}

static void translate_catcher(js_translator *t, uint32_t index)
{
    weft_builder *b = t->b;
    js_activation *f = t->now;
    const js_handler *handler = &js_body_of(f->code)->handlers[index];
    weft_value exception;
    weft_begin(b, f->catchers[index]);
    js_forget_registers(t);
    js_meet(t, &(js_meeting){0});
    weft_clear_handler(b);
    weft_call_c(b, t->vm->jit->on_words[1], C_FUNCTION(take_exception), VALUES(weft_context(b)),
                &exception);
    js_write(t, handler->exception_register, js_boxed_term(exception));
    f->at = js_instruction_at(f->code->instructions, (int32_t)handler->target);
    if (!handler->has_run && leaves_for_novelty(t))
        return;
    f->at = NULL;
    js_go_to(t, handler->target);
}

void js_translate_body(js_translator *t, uint32_t start)
{
    js_activation *f = t->now;
    if (f->facts.is_target[js_number_at(&f->facts, start)])
        js_go_to(t, start);
    else
        translate_run(t, start);
    /* A builder that has failed makes no blocks, so a loop's header would be pending for ever. */
    while ((f->pending_count || f->pending_catchers.count) && !weft_failed(t->b)) {
        if (f->pending_catchers.count)
            translate_catcher(t, vector_pop(&f->pending_catchers));
        else
            translate_run(t, js_begin_label(t));
    }
}

js_activation *js_open_activation(js_translator *t, js_code *code)
{
    js_activation *f = arena_zeroed(&t->memory, js_activation, 1);
    f->code = code;
    f->facts = js_find_liveness(&t->memory, code);
    f->registers = arena_zeroed(&t->memory, js_register_state, code->frame_size);
    f->labels = arena_zeroed(&t->memory, js_label_state, f->facts.count);
    f->catchers = arena_zeroed(&t->memory, weft_block, js_body_of(code)->handler_count);
    f->caller = t->now;
    t->now = f;
    js_find_loops(t);
    return f;
}

/* ---- The entry ------------------------------------------------------------------------------- */

static _Noreturn void overflow(js_vm *vm, js_frame *frame)
{
    vm->frame = frame->caller;
    js_stack_limit_reached(vm);
}

/* weft checks the C stack too, but what it raises no script could catch. */
static void check_stacks(js_translator *t)
{
    weft_builder *b = t->b;
    const js_activation *f = t->now;
    if (!t->can_call && f->code->frame_size <= JS_STACK_SLACK / 2)
        return;
    weft_block full = js_plain_block(t, true);
    weft_block fits = js_plain_block(t, false);
    js_split_to(t, BINARY(LE_U, t->frame, ADDRESS(t->vm->stack_end - f->code->frame_size)), full);
    weft_value limit = LOAD(WEFT_I64, weft_context(b), FIELD(js_vm, stack_limit), OF_THE_ENGINE);
    weft_branch(b, BINARY(GE_U, weft_slot(b, 0), limit), fits, full);
    weft_begin(b, full);
    weft_call_c(b, t->vm->jit->on_words[2], C_FUNCTION(overflow), VALUES(weft_context(b), t->frame),
                &limit);
    weft_trap(b, WEFT_TRAP_UNREACHABLE);
    weft_begin(b, fits);
}

static void pad_arguments(js_translator *t)
{
    weft_builder *b = t->b;
    uint32_t wanted = t->now->code->parameter_count;
    weft_value count = LOAD(WEFT_I32, t->frame, FIELD(js_frame, argument_count), OF_FRAMES);
    weft_block done = js_plain_block(t, false);
    for (uint32_t i = wanted; i-- > 0;) {
        weft_block lacks = js_plain_block(t, false);
        weft_branch_likely(b, BINARY(GT_U, count, I32(i)), done, lacks, 0.9F);
        weft_begin(b, lacks);
        js_store_register(t, JS_REGISTER_ARGUMENTS + i, js_boxed_term(I64(JS_UNDEFINED.bits)));
    }
    weft_jump(b, done, NULL);
    weft_begin(b, done);
}

/* A type barrier: a value that enters a loop is taken to have the type that it has now. */
static js_term with_observed_type(js_translator *t, js_term term, js_value observed)
{
    if (js_is_int32(observed))
        return js_term_as(t, AS_INT32, js_apply(t, NEED_INT32, term));
    if (js_is_double(observed))
        return js_term_as(t, AS_DOUBLE, js_apply(t, NEED_DOUBLE, term));
    return js_is_object(observed) ? js_term_as(t, AS_OBJECT, js_apply(t, NEED_OBJECT, term)) : term;
}

/* Code that has had only one closure is built for that, whose variables may then be constants. */
static void find_callee(js_translator *t)
{
    weft_builder *b = t->b;
    js_activation *f = t->now;
    weft_value callee = LOAD(WEFT_I64, t->frame, FIELD(js_frame, callee), OF_FRAMES);
    f->callee = js_term_as(t, AS_OBJECT, callee);
    f->scope = js_boxed_term(LOAD(WEFT_I64, callee, FIELD(js_closure, scope), UNCHANGING));
    if (!f->code->outer) {
        f->scope = js_constant_term(t, JS_UNDEFINED);
    } else if (f->code->closure_count == 1) {
        js_check(t, BINARY(EQ, callee, js_cell_address(t, t->unit->closure)));
        f->callee = js_constant_term(t, js_object_value(&t->unit->closure->object));
        f->scope = js_constant_term(t, t->unit->closure->scope);
    }
}

static void translate_unit(js_translator *t)
{
    weft_builder *b = t->b;
    const js_unit *unit = t->unit;
    js_activation *f = js_open_activation(t, unit->code);
    uint32_t start = unit->loop == NO_INDEX ? 0 : unit->loop;
    f->at = js_instruction_at(f->code->instructions, (int32_t)start);
    weft_set_position(b, js_position_at(f->code, start));
    t->frame = weft_parameter(b, 0);
    t->frame_limit = f->code->frame_size + JS_STACK_SLACK / 2;
    t->can_call = f->facts.makes_calls;
    t->unused_state = weft_frame_state(b, NO_STATE, 0, NULL, 0);
    if (unit->loop == NO_INDEX) {
        check_stacks(t);
        pad_arguments(t);
    }
    uint64_t *live = js_live_at(&f->facts, start);
    for (uint32_t i = 0; i < f->code->frame_size; i++)
        if (bitset_has((bitset){live}, i))
            js_write(t, i,
                     js_boxed_term(LOAD(WEFT_I64, t->frame, js_register_offset(t, i), OF_FRAMES)));
    if (bitset_has((bitset){live}, JS_REGISTER_THIS) && !js_code_is_coroutine(f->code))
        t->first_this = js_read(t, JS_REGISTER_THIS).boxed;
    find_callee(t);
    for (uint32_t i = 0; unit->loop != NO_INDEX && i < f->code->frame_size; i++)
        if (bitset_has((bitset){live}, i) && !(f->at->feedback & JS_GUESS_FAILED_ONCE))
            js_write(t, i,
                     with_observed_type(t, js_read(t, i), ((const js_value *)unit->sample)[i]));
    if (js_is_cautious(unit)) {
        js_start_quiet_period(t->unit);
        js_depend_on(t->unit, unit->culprit.object, unit->culprit.key);
        js_count_quiet_time(t);
    }
    if (unit->loop != NO_INDEX)
        f->at = NULL;
    js_translate_body(t, start);
}

static void translate_within_memory(js_translator *t)
{
    jmp_buf exhausted;
    t->memory.on_exhausted = t->unit->memory.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        weft_fail(t->b, weft_error_new(WEFT_OUT_OF_MEMORY, "out of memory"));
    else
        translate_unit(t);
}

void js_translate(weft_builder *builder, void *data)
{
    js_unit *unit = data;
    js_translator translator = {
        .b = builder, .vm = unit->vm, .unit = unit, .memory.is_frugal = true};
    translate_within_memory(&translator);
    arena_free(&translator.memory);
    js_charge_unit(unit, js_body_of(unit->code)->size + translator.inlined_size);
}
