/* When code moves from one tier to the other, and the way into optimized code.
 *
 * A function is optimized once calls have paid for that, which takes more of them the larger it is
 * and the more often it has been optimized before; but it is never given up. Optimized code takes
 * the address of a js_frame that is filled in as for the interpreter, and returns a value. */

#include "js/jit/tier.h"

#include "js/interpreter/operation.h"
#include "js/jit/types.h"
#include "js/jit/unit.h"
#include "js/parse/compile.h"
#include "js/parse/liveness.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    HOT_CALLS = 600,
    HOT_ITERATIONS = 1000,
    BYTES_PER_EXTRA_CALL = 4,
    STRESSED_COUNTDOWN = 2,
    CALLS_BETWEEN_POLLS = 1000,
    MAX_DOUBLINGS = 16,
    FIRST_QUIET_PERIOD = 1 << 20,
    STRESSED_QUIET_PERIOD = 50,
    MISSED_CALLS = 300000,
    STRESSED_MISSED_CALLS = 8,
    SURPRISES = 20000,
    STRESSED_SURPRISES = 4,
    MAX_UNENTERED_SIZE = 200,
    MAX_NAME_SIZE = 64,
    MAX_MESSAGE_SIZE = 256,
    TURNS_WHILE_COMPILING = 100,
    FOOTPRINT_OF_COMPILATION = 16 << 10,
    FOOTPRINT_PER_BYTE = 24, /* of bytecode */
};

static int32_t countdown(const js_vm *vm, uint32_t usual, uint32_t compilations)
{
    uint32_t doublings = MIN(compilations / 2, MAX_DOUBLINGS);
    if (js_is_eager(vm))
        return (int32_t)(compilations ? STRESSED_COUNTDOWN << doublings
                                      : vm->options.stress * STRESSED_COUNTDOWN);
    return (int32_t)MIN((uint64_t)usual << doublings, INT32_MAX);
}

static int32_t call_countdown(const js_vm *vm, const js_code *code, uint32_t compilations)
{
    if (!vm->jit)
        return CALLS_BETWEEN_POLLS;
    return countdown(vm, HOT_CALLS + js_body_of(code)->size / BYTES_PER_EXTRA_CALL, compilations);
}

/* ---- Units ----------------------------------------------------------------------------------- */

static void spell_name(const js_code *code, char name[MAX_NAME_SIZE])
{
    uint32_t length = code->name ? MIN(js_string_length(code->name), MAX_NAME_SIZE - 1) : 0;
    const char *fallback = code->kind == JS_CODE_MODULE    ? "module"
                           : code->kind < JS_CODE_FUNCTION ? "script"
                                                           : "anonymous";
    memcpy(name, fallback, strlen(fallback) + 1);
    for (uint32_t i = 0; i < length; i++) {
        uint16_t unit = js_string_at(code->name, i);
        name[i] = (char)(unit >= ' ' && unit <= '~' ? unit : '?');
        name[i + 1] = '\0';
    }
}

void js_charge_unit(js_unit *unit, uint32_t bytecode_size)
{
    size_t size = FOOTPRINT_OF_COMPILATION + (size_t)bytecode_size * FOOTPRINT_PER_BYTE;
    unit->size = bytecode_size;
    unit->footprint += size;
    unit->vm->jit->footprint += size;
}

void js_free_unit(js_unit *unit)
{
    unit->vm->jit->footprint -= unit->footprint;
    if (unit->assumption)
        weft_assumption_free(unit->assumption);
    if (unit->function)
        weft_function_free(unit->function);
    arena_free(&unit->memory);
    free(unit);
}

static js_unit *find_unit(const js_code *code, uint32_t loop)
{
    js_unit *unit = code->units;
    while (unit && unit->loop != loop)
        unit = unit->next_of_code;
    return unit;
}

js_unit *js_unit_of(js_vm *vm, js_code *code, uint32_t loop)
{
    js_jit *jit = vm->jit;
    js_unit *unit = find_unit(code, loop);
    if (unit || !(unit = calloc(1, sizeof *unit)))
        return unit;
    char name[MAX_NAME_SIZE];
    spell_name(code, name);
    *unit = (js_unit){
        vm, code, loop, .memory.is_frugal = true, .next_of_code = code->units, .next = jit->units};
    unit->lowering.engine = jit->engine;
    unit->stand_in.code = code;
    unit->function = weft_function_new(
        jit->engine, name, jit->on_words[1],
        WEFT_FUNCTION_KEEPS_FAILING_CODE | WEFT_FUNCTION_TRUSTED | WEFT_FUNCTION_STANDARD_FLOATS |
            WEFT_FUNCTION_NEVER_FAULTS | WEFT_FUNCTION_BOXES_REFERENCES |
            (loop < JS_INLINED ? WEFT_FUNCTION_ENTERS_LOOP : 0),
        js_translate, unit);
    weft_error *error =
        unit->function ? weft_function_set_types(unit->function, &js_types, &unit->lowering) : NULL;
    if (!unit->function || error) {
        weft_error_free(error);
        js_free_unit(unit);
        return NULL;
    }
    weft_function_set_hot(unit->function);
    weft_function_set_deoptimizer(unit->function, js_deoptimize);
    weft_function_set_object_maker(unit->function, &js_object_maker);
    return code->units = jit->units = unit;
}

void js_discard_unit(js_unit *unit)
{
    if (!unit->assumption)
        return;
    weft_assumption_free(unit->assumption);
    weft_function_discard(unit->function);
    unit->assumption = NULL;
    unit->dependencies.count = 0;
    if (unit->loop == NO_INDEX) {
        unit->code->entry = 0;
        unit->code->countdown = call_countdown(unit->vm, unit->code, unit->compilations);
    } else {
        js_instruction_at(unit->code->instructions, (int32_t)unit->loop)->operands[0] =
            countdown(unit->vm, HOT_ITERATIONS, unit->compilations);
    }
}

void js_start_quiet_period(js_unit *unit)
{
    int64_t first = unit->vm->options.stress ? STRESSED_QUIET_PERIOD : FIRST_QUIET_PERIOD;
    unit->quiet_countdown = first << MIN(unit->recoveries, MAX_DOUBLINGS);
}

void js_recover(js_unit *unit)
{
    unit->invalidations = JS_TOLERATED_INVALIDATIONS;
    unit->compilations = MIN(unit->compilations, JS_TOLERATED_INVALIDATIONS);
    unit->recoveries++;
    js_discard_unit(unit);
}

typedef enum readiness { IS_READY, IS_COMPILING, IS_REFUSED } readiness;

/* Only the IR is built here. The rest is done in the background, unless there is no time to wait.
 */
static readiness optimize(js_vm *vm, js_unit *unit, js_closure *closure, const js_frame *sample)
{
    if (!unit->assumption) {
        if (unit->is_refused || !(unit->assumption = weft_assumption_new(vm->jit->engine)))
            return IS_REFUSED;
        unit->compilations++;
        unit->failures = 0;
        unit->failed_code = NULL;
        unit->frugal_countdown = vm->options.stress ? STRESSED_MISSED_CALLS : MISSED_CALLS;
        unit->surprise_countdown = (int64_t)(vm->options.stress ? STRESSED_SURPRISES : SURPRISES)
                                   << MIN(unit->compilations, MAX_DOUBLINGS);
        js_forget_roots(unit);
    }
    unit->closure = closure;
    unit->sample = sample;
    if (vm->options.tier != WEFT_TIER_OPTIMIZED && !weft_compile_soon(unit->function))
        return IS_COMPILING;
    weft_error *error = weft_compile(&unit->function, 1);
    if (!error)
        return IS_READY;
    bool is_faulty = weft_error_status(error) == WEFT_INVALID;
    char message[MAX_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%s", weft_error_message(error));
    weft_error_free(error);
    unit->is_refused = true;
    js_discard_unit(unit);
    if (is_faulty)
        js_throw_error(vm, JS_ERROR, "the optimizing tier has failed: %s", message);
    return IS_REFUSED;
}

/* Optimized code may take half as much memory as the heap. */
static js_unit *candidate(js_vm *vm, js_code *code, uint32_t loop)
{
    if (!vm->jit || !js_can_translate(code))
        return NULL;
    return vm->jit->footprint > weft_heap_limit(vm->heap) / 2 ? find_unit(code, loop)
                                                              : js_unit_of(vm, code, loop);
}

/* ---- Running --------------------------------------------------------------------------------- */

static __attribute__((noinline)) js_value run(js_vm *vm, const js_unit *unit, js_frame *frame)
{
    js_catcher boundary;
    boundary.outer = vm->catcher;
    boundary.run = vm->run;
    boundary.pauses = vm->heap_pauses;
    boundary.is_boundary = true;
    vm->catcher = &boundary;
    weft_datum result;
    weft_error *error =
        weft_run(vm->jit->thread, unit->function, vm, &(weft_datum){.pointer = frame}, &result);
    vm->catcher = boundary.outer;
    if (!error)
        return (js_value){(uint64_t)result.i64};

    weft_status kind = vm->termination ? WEFT_EXCEPTION : weft_error_status(error);
    bool is_foreign = kind != WEFT_EXCEPTION && kind != WEFT_TRAP && kind != WEFT_INTERRUPTED;
    if (is_foreign)
        vm->host_error = error;
    else
        weft_error_free(error);
    frame->instruction = frame->callee->code->instructions; /* its handlers have had their turn */
    vm->frame = frame;
    if (kind == WEFT_EXCEPTION)
        js_rethrow(vm);
    if (kind == WEFT_TRAP)
        js_stack_limit_reached(vm);
    js_terminate(vm, is_foreign ? JS_ENDED_BY_HOST : JS_INTERRUPTED);
}

/* Entering optimized code from outside costs as much as interpreting a few instructions. */
static bool is_worth_entering(const js_vm *vm, js_code *code)
{
    uint32_t size = js_body_of(code)->size;
    if (size > MAX_UNENTERED_SIZE || js_is_eager(vm))
        code->cell.flags |= JS_CODE_IS_WORTH_ENTERING;
    for (uint32_t offset = 0; offset < size && !(code->cell.flags & JS_CODE_IS_WORTH_ENTERING);) {
        const js_instruction *each = js_instruction_at(code->instructions, (int32_t)offset);
        if (js_is_call(each))
            code->cell.flags |= JS_CODE_IS_WORTH_ENTERING;
        offset += js_instruction_size(each);
    }
    return code->cell.flags & JS_CODE_IS_WORTH_ENTERING;
}

static bool prepare_call(js_vm *vm, js_closure *callee, bool is_from_outside)
{
    js_code *code = callee->code;
    code->countdown = 0;
    js_poll(vm);
    if (!code->instructions) {
        js_compile_function(vm, code);
        code->countdown = call_countdown(vm, code, 0);
        if (code->countdown)
            return false;
    } else if (code->kind < JS_CODE_FUNCTION && call_countdown(vm, code, 0)) {
        return false;
    }
    if (is_from_outside && !is_worth_entering(vm, code)) {
        code->countdown = CALLS_BETWEEN_POLLS;
        return false;
    }
    if (code->entry)
        return true;
    js_unit *unit = candidate(vm, code, NO_INDEX);
    readiness state = unit ? optimize(vm, unit, callee, NULL) : IS_REFUSED;
    if (state == IS_READY)
        code->entry = weft_function_address(unit->function);
    else
        code->countdown = state == IS_COMPILING ? TURNS_WHILE_COMPILING : CALLS_BETWEEN_POLLS;
    return state == IS_READY;
}

bool js_prepare_call(js_vm *vm, js_closure *callee)
{
    return prepare_call(vm, callee, true);
}

js_value js_run_optimized(js_vm *vm, js_frame *frame, js_caller caller)
{
    JS_OPEN_RUN(record, vm, frame, caller, true);
    frame->flags |= JS_FRAME_RETURNS_TO_C;
    record.kept = frame->this_value;
    js_value result = run(vm, find_unit(frame->callee->code, NO_INDEX), frame);
    vm->run = record.outer;
    vm->frame = frame->caller;
    return frame->flags & JS_FRAME_CONSTRUCTS && !js_is_object(result) ? record.kept : result;
}

static js_value run_loop(js_vm *vm, const js_unit *unit, js_frame *frame)
{
    JS_OPEN_RUN(record, vm, frame, JS_FROM_SCRIPT, true);
    js_value result = run(vm, unit, frame);
    vm->run = record.outer;
    return result;
}

js_value js_enter_loop(js_vm *vm, js_frame *frame)
{
    js_code *code = frame->callee->code;
    js_instruction *loop = frame->instruction;
    uint32_t offset = (uint32_t)((uint8_t *)loop - (uint8_t *)code->instructions);
    if (!(loop->feedback & JS_SAW_HOT_LOOP) && !vm->options.stress && vm->jit) {
        /* The next call may come soon, and then no code for this loop alone is needed. */
        loop->feedback |= JS_SAW_HOT_LOOP;
        code->cell.flags |= JS_CODE_IS_WORTH_ENTERING;
        loop->operands[0] = countdown(vm, HOT_ITERATIONS + js_body_of(code)->size, 0);
        code->countdown = MIN(code->countdown, 0);
        return JS_HOLE;
    }
    js_unit *unit = candidate(vm, code, offset);
    readiness state = unit ? optimize(vm, unit, frame->callee, frame) : IS_REFUSED;
    if (state == IS_READY) {
        loop->operands[0] = 1;
        return run_loop(vm, unit, frame);
    }
    loop->operands[0] = state == IS_COMPILING ? TURNS_WHILE_COMPILING : INT32_MAX;
    code->countdown = MIN(code->countdown, 0);
    return JS_HOLE;
}

js_value js_finish_call(js_vm *vm, js_frame *frame)
{
    js_value callee = js_registers(frame)[JS_REGISTER_CALLEE];
    vm->frame = frame->caller;
    vm->frame->flags |= JS_FRAME_PASSES_OPERANDS;
    if (!js_is_local_closure(vm, callee)) {
        js_value result = js_call_other(vm, callee, frame);
        frame->caller->flags &= ~(uint32_t)JS_FRAME_PASSES_OPERANDS;
        return result;
    }
    js_code *code = frame->callee->code;
    js_poll(vm);
    bool is_optimized = --code->countdown < 0 && prepare_call(vm, frame->callee, false);
    frame->caller->flags &= ~(uint32_t)JS_FRAME_PASSES_OPERANDS;
    if (js_registers(frame) + code->frame_size > vm->stack_end)
        js_stack_limit_reached(vm);
    for (uint32_t i = frame->argument_count; i < code->parameter_count; i++)
        frame->arguments[i] = JS_UNDEFINED;
    frame->scope = frame->callee->scope;
    frame->instruction = code->instructions;
    vm->frame = frame;
    return is_optimized ? js_run_optimized(vm, frame, JS_FROM_SCRIPT)
                        : js_interpret(vm, frame, JS_FROM_SCRIPT);
}

js_value js_finish_other_call(js_vm *vm, js_frame *frame)
{
    js_value kept[JS_REGISTER_ARGUMENTS + JS_MAX_FORWARDED_ARGUMENTS] = {
        js_registers(frame)[JS_REGISTER_CALLEE], frame->this_value};
    js_value *values = kept + JS_REGISTER_ARGUMENTS;
    js_object *new_target = frame->flags & JS_FRAME_CONSTRUCTS ? frame->new_target : NULL;
    kept[JS_REGISTER_NEW_TARGET] = js_object_value(new_target);
    memcpy(values, frame->arguments, frame->argument_count * sizeof *values);
    vm->frame = frame->caller;
    js_value callee = kept[JS_REGISTER_CALLEE];
    js_value result =
        js_is_local_closure(vm, callee) ? js_finish_call(vm, frame)
        : new_target
            ? js_object_value(js_construct(vm, callee, values, frame->argument_count, new_target))
            : js_call(vm, callee, frame->this_value, values, frame->argument_count);
    __asm__ volatile("" : : "r"(kept) : "memory"); /* for the collector to find */
    return result;
}

/* ---- The tier itself ------------------------------------------------------------------------- */

static bool make_signatures(js_jit *jit)
{
    static const weft_type words[] = {WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64};
    static const weft_type doubles[] = {WEFT_F64, WEFT_F64};
    bool are_made = true;
    for (uint32_t i = 1; i < COUNT_OF(jit->on_words); i++)
        are_made &= !!(jit->on_words[i] = weft_signature_new(jit->engine, words, i, words, 1));
    for (uint32_t i = 1; i < COUNT_OF(jit->on_doubles); i++)
        are_made &=
            !!(jit->on_doubles[i] = weft_signature_new(jit->engine, doubles, i, doubles, 1));
    return are_made;
}

void js_jit_open(js_vm *vm)
{
    vm->first_loop_countdown = INT32_MAX;
    if (!vm->options.engine || vm->options.tier == WEFT_TIER_QUICK)
        return;
    js_jit *jit = vm->jit = calloc(1, sizeof *jit);
    if (jit) {
        jit->engine = vm->options.engine;
        jit->inlines = weft_engine_runs_pass(jit->engine, "inline");
        jit->specializes = weft_engine_runs_pass(jit->engine, "specialize");
        jit->thread = weft_thread_new();
    }
    if (!jit || !jit->thread || !make_signatures(jit))
        js_terminate(vm, JS_OUT_OF_MEMORY);
    vm->thread = jit->thread;
    vm->first_loop_countdown = countdown(vm, HOT_ITERATIONS, 0);
    js_find_intrinsics(vm);
}

void js_jit_free(js_vm *vm)
{
    js_jit *jit = vm->jit;
    if (!jit)
        return;
    for (js_unit *next; jit->units; jit->units = next) {
        next = jit->units->next;
        js_free_unit(jit->units);
    }
    if (jit->thread)
        weft_thread_free(jit->thread);
    free(jit);
}
