/* Operations: each instruction's full meaning, out of line. The interpreter calls one where it has
 * no short cut, and optimized code where it has no guess. They also gather the feedback. */
#pragma once

#include "js/objects/realm.h"

/* Carries out the instruction of `frame`, which is vm->frame, and gives the value for its `w`
 * register. One that may jump gives JS_HOLE if it does not. */
typedef js_value js_operation(js_vm *vm, js_frame *frame);

#define JS_DECLARE_OPERATION(name, format) js_operation js_do_##name;
JS_COMMON_OPCODES(JS_DECLARE_OPERATION)
JS_RARE_OPCODES(JS_DECLARE_OPERATION)

extern js_operation *const js_operations[JS_OPCODE_COUNT];

/* These are for the bodies of operations. */
#define JS_OPERATION(name) js_value js_do_##name(js_vm *vm __attribute__((unused)), js_frame *frame)
#define OPERAND(index) (frame->instruction->operands[index])
#define REGISTER(index) (js_registers(frame)[OPERAND(index)])
#define OBJECT(index) js_as_object(REGISTER(index))
#define CONSTANT(index) (*js_constant_operand(frame->instruction, index))
#define KEY(index) js_key_operand(frame->instruction, index)
#define CACHE(index) js_cache_operand(frame->instruction, index)

static inline js_value js_jump_if(bool is_taken)
{
    return is_taken ? JS_TRUE : JS_HOLE;
}

static inline js_type js_type_of(js_value value)
{
    static const uint8_t types[] = {
        [JS_TAG_OBJECT] = JS_TYPE_OBJECT, [JS_TAG_STRING] = JS_TYPE_STRING,
        [JS_TAG_SYMBOL] = JS_TYPE_SYMBOL, [JS_TAG_BOOLEAN] = JS_TYPE_BOOLEAN,
        [JS_TAG_BIGINT] = JS_TYPE_BIGINT, [JS_TAG_INT32] = JS_TYPE_NUMBER,
        [JS_TAG_DOUBLE] = JS_TYPE_NUMBER,
    };
    if (js_is_callable(value))
        return JS_TYPE_FUNCTION;
    return js_is_null(value) ? JS_TYPE_OBJECT : types[js_tag_of(value)];
}

static inline uint16_t js_feedback_of_numbers(js_value left, js_value right)
{
    return (uint16_t)(js_is_double(left) * JS_SAW_DOUBLE |
                      js_is_double(right) * JS_SAW_RIGHT_DOUBLE);
}

static inline uint16_t js_feedback_of_identity(js_value left, js_value right)
{
    return (uint16_t)(JS_SAW_IDENTITY | !js_is_object(left) * JS_SAW_LEFT_PRIMITIVE |
                      !js_is_object(right) * JS_SAW_RIGHT_PRIMITIVE);
}

static inline uint16_t js_typed_array_feedback(js_kind kind)
{
    return (uint16_t)(JS_SAW_INT8_ARRAY << (kind - JS_KIND_INT8_ARRAY));
}

static inline void js_note_argument_count(const js_frame *frame)
{
    uint32_t bit = MIN(frame->argument_count, lowest_bit(JS_SAW_MANY_ARGUMENTS));
    frame->instruction->feedback |= (uint16_t)(1U << bit);
}

/* A number as an int32 if it equals one, so that -0 is 0. */
static inline js_value js_table_subject(js_value value)
{
    return js_is_double(value) ? js_number(js_as_double(value) + 0.0) : value;
}

/* How many slots an object literal has room for. */
static inline uint32_t js_literal_capacity(uint32_t count)
{
    return count ? count : 4;
}

double js_power(double base, double exponent);
double js_remainder(double dividend, double divisor);
js_value js_add(js_vm *vm, js_value left, js_value right);
js_value js_get_element(js_vm *vm, js_value base, js_value key);

void js_set_element(js_vm *vm, js_value base, js_value key, js_value value, js_refusal refusal);

static inline bool js_is_local_closure(const js_vm *vm, js_value value)
{
    return js_has_kind(value, JS_KIND_CLOSURE) &&
           ((const js_closure *)js_as_object(value))->code->realm == vm->realm;
}

/* Counts a call from outside optimized code, and says whether it is to enter that. */
static inline bool js_count_call(js_vm *vm, js_closure *callee)
{
    js_code *code = callee->code;
    if (!UNLIKELY(--code->countdown < 0))
        return false;
    if (!code->entry || !(code->cell.flags & JS_CODE_IS_WORTH_ENTERING))
        return vm->hooks.prepare_call(vm, callee);
    code->countdown = 0;
    js_poll(vm);
    return true;
}

/* Calls what is no closure of this realm, with the arguments in the frame that would have been its.
 */
js_value js_call_other(js_vm *vm, js_value callee, js_frame *inner);

/* The object that has a global name as its own property, or NULL. */
js_object *js_global_holder(js_vm *vm, js_key name);

/* The instruction of vm->frame is a call, and its callee no function. */
_Noreturn void js_throw_not_callable(js_vm *vm, js_value callee, const char *wanted);

/* For a frame at a `suspend`, and at a `resume`. The second says whether that jumps. */
void js_suspend_frame(js_vm *vm, js_frame *frame);
bool js_resume_frame(js_vm *vm, js_frame *frame);

/* The indirect `eval`. */
js_value js_global_eval(js_vm *vm, const js_arguments *arguments);

/* Calls a closure from C. `new_target` is NULL unless it is to construct. */
js_value js_call_closure(js_vm *vm, js_closure *closure, js_value this_value,
                         const js_value *values, uint32_t count, js_object *new_target);

/* Interprets from vm->frame's instruction, until `outermost` returns. */
js_value js_interpret(js_vm *vm, js_frame *outermost, js_caller caller);
