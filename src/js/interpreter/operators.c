/* The operations of arithmetic, comparison and conversion. */

#include "js/interpreter/operation.h"

#include <math.h>

#define JS_OPERATION_ROW(name, format) [OP_##name] = js_do_##name,
js_operation *const js_operations[JS_OPCODE_COUNT] = {JS_COMMON_OPCODES(JS_OPERATION_ROW)
                                                          JS_RARE_OPCODES(JS_OPERATION_ROW)};

static bool is_oddball(js_value value)
{
    return js_is_boolean(value) || js_is_nullish(value);
}

static uint16_t feedback_of_operand(js_value value, uint16_t if_double)
{
    if (js_is_number(value))
        return js_is_double(value) ? if_double : 0;
    return is_oddball(value) ? JS_SAW_ODDBALL : JS_SAW_OTHER;
}

static uint16_t feedback_of(js_value left, js_value right)
{
    if (js_is_string(left) && js_is_string(right))
        return JS_SAW_STRING;
    return feedback_of_operand(left, JS_SAW_DOUBLE) |
           feedback_of_operand(right, JS_SAW_RIGHT_DOUBLE);
}

double js_power(double base, double exponent)
{
    return !isfinite(exponent) && fabs(base) == 1 ? NAN : pow(base, exponent);
}

/* fmod takes a step for each bit of the quotient. */
double js_remainder(double dividend, double divisor)
{
    double size = fabs(dividend);
    if (!(divisor >= 1 && divisor < 0x1p63) || (double)(int64_t)divisor != divisor)
        return fmod(dividend, divisor);
    if (size < 0x1p63 && (double)(int64_t)size == size)
        return copysign((double)((int64_t)size % (int64_t)divisor), dividend);
    if (size >= 0x1p63 && size < 0x1p128)
        return copysign((double)(int64_t)((__uint128_t)size % (uint64_t)divisor), dividend);
    return fmod(dividend, divisor);
}

static inline __attribute__((always_inline)) double calculate(js_opcode opcode, double left,
                                                              double right)
{
    uint32_t bits = (uint32_t)js_double_to_int32(left);
    uint32_t other = (uint32_t)js_double_to_int32(right);
    switch (opcode) {
    case OP_add:
        return left + right;
    case OP_subtract:
        return left - right;
    case OP_multiply:
        return left * right;
    case OP_divide:
        return left / right;
    case OP_remainder:
        return js_remainder(left, right);
    case OP_power:
        return js_power(left, right);
    case OP_bit_and:
        return (int32_t)(bits & other);
    case OP_bit_or:
        return (int32_t)(bits | other);
    case OP_bit_xor:
        return (int32_t)(bits ^ other);
    case OP_shift_left:
        return (int32_t)(bits << (other & 31));
    case OP_shift_right:
        return (int32_t)bits >> (other & 31);
    default:
        return bits >> (other & 31);
    }
}

static js_value calculate_bigints(js_vm *vm, js_opcode opcode, js_value left, js_value right)
{
    static const uint8_t operators[JS_OPCODE_COUNT] = {
        [OP_add] = JS_BIGINT_ADD,
        [OP_subtract] = JS_BIGINT_SUBTRACT,
        [OP_multiply] = JS_BIGINT_MULTIPLY,
        [OP_divide] = JS_BIGINT_DIVIDE,
        [OP_remainder] = JS_BIGINT_REMAINDER,
        [OP_power] = JS_BIGINT_POWER,
        [OP_bit_and] = JS_BIGINT_AND,
        [OP_bit_or] = JS_BIGINT_OR,
        [OP_bit_xor] = JS_BIGINT_XOR,
        [OP_shift_left] = JS_BIGINT_SHIFT_LEFT,
        [OP_shift_right] = JS_BIGINT_SHIFT_RIGHT,
    };
    if (!js_is_bigint(left) || !js_is_bigint(right))
        js_throw_type_error(vm, "cannot mix a BigInt and another type; convert one of them");
    if (opcode == OP_shift_right_unsigned)
        js_throw_type_error(vm, "a BigInt has no unsigned shift");
    return js_bigint_value(
        js_bigint_binary(vm, operators[opcode], js_as_bigint(left), js_as_bigint(right)));
}

static js_value calculate_any(js_vm *vm, js_opcode opcode, js_value left, js_value right)
{
    left = js_to_numeric(vm, left);
    right = js_to_numeric(vm, right);
    if (js_is_number(left) && js_is_number(right))
        return js_number(calculate(opcode, js_as_number(left), js_as_number(right)));
    return calculate_bigints(vm, opcode, left, right);
}

js_value js_add(js_vm *vm, js_value left, js_value right)
{
    if (js_is_bigint(left) && js_is_bigint(right))
        return calculate_bigints(vm, OP_add, left, right);
    if (js_is_string(left) && js_is_int32(right))
        right = js_string_value(js_int32_to_string(vm, js_as_int32(right)));
    if (!js_is_string(left) || !js_is_string(right)) {
        left = js_to_primitive(vm, left, JS_HINT_DEFAULT);
        right = js_to_primitive(vm, right, JS_HINT_DEFAULT);
        if (!js_is_string(left) && !js_is_string(right))
            return calculate_any(vm, OP_add, left, right);
        if (!js_is_string(left))
            left = js_string_value(js_to_string(vm, left));
        if (!js_is_string(right))
            right = js_string_value(js_to_string(vm, right));
    }
    return js_string_value(js_concatenate(vm, js_as_string(left), js_as_string(right)));
}

static inline js_value noted(js_frame *frame, uint16_t feedback, js_value result)
{
    bool overflows =
        js_is_double(result) && (!feedback || feedback == JS_SAW_ODDBALL ||
                                 frame->instruction->opcode >= OP_shift_right_unsigned);
    frame->instruction->feedback |= feedback | (overflows ? JS_SAW_OVERFLOW : 0);
    return result;
}

static js_value convert_and_calculate(js_vm *vm, js_frame *frame, js_opcode opcode, js_value right)
{
    js_value left = REGISTER(1);
    uint16_t feedback = feedback_of(left, right);
    frame->instruction->feedback |= feedback;
    if (opcode == OP_add)
        return noted(frame, feedback, js_add(vm, left, right));
    return noted(frame, feedback, calculate_any(vm, opcode, left, right));
}

static inline __attribute__((always_inline)) js_value arithmetic(js_vm *vm, js_frame *frame,
                                                                 js_opcode opcode, js_value right)
{
    js_value left = REGISTER(1);
    if (js_is_number(left) && js_is_number(right))
        return noted(frame, js_feedback_of_numbers(left, right),
                     js_number(calculate(opcode, js_as_number(left), js_as_number(right))));
    if (opcode == OP_add && js_is_string(left) && js_is_string(right)) {
        frame->instruction->feedback |= JS_SAW_STRING;
        return js_string_value(js_concatenate(vm, js_as_string(left), js_as_string(right)));
    }
    if (js_is_bigint(left) && js_is_bigint(right)) {
        frame->instruction->feedback |= JS_SAW_OTHER;
        return calculate_bigints(vm, opcode, left, right);
    }
    return convert_and_calculate(vm, frame, opcode, right);
}

#define DEFINE_ARITHMETIC(unused, name)                                \
    JS_OPERATION(name)                                                 \
    {                                                                  \
        return arithmetic(vm, frame, OP_##name, REGISTER(2));          \
    }                                                                  \
    JS_OPERATION(name##_int)                                           \
    {                                                                  \
        return arithmetic(vm, frame, OP_##name, js_int32(OPERAND(2))); \
    }
JS_ARITHMETIC_OPERATORS(DEFINE_ARITHMETIC, )

JS_OPERATION(power)
{
    return arithmetic(vm, frame, OP_power, REGISTER(2));
}

static bool holds(js_opcode opcode, double left, double right)
{
    if (opcode == OP_less || opcode == OP_less_equal)
        return opcode == OP_less ? left < right : left <= right;
    return opcode == OP_greater ? left > right : left >= right;
}

static bool is_ordered(js_vm *vm, js_opcode opcode, js_value left, js_value right)
{
    if (js_is_bigint(left) && js_is_bigint(right))
        return holds(opcode, js_bigint_compare(js_as_bigint(left), js_as_bigint(right)), 0);
    left = js_to_primitive(vm, left, JS_HINT_NUMBER);
    right = js_to_primitive(vm, right, JS_HINT_NUMBER);
    if (js_is_string(left) && js_is_string(right))
        return holds(opcode, js_string_compare(vm, js_as_string(left), js_as_string(right)), 0);
    if (js_is_bigint(left) || js_is_bigint(right))
        return holds(opcode, js_compare_with_bigint(vm, left, right), 0);
    double first = js_to_number(vm, left);
    return holds(opcode, first, js_to_number(vm, right));
}

/* For operands that are neither both numbers nor both strings. */
static uint16_t feedback_of_equality(js_opcode opcode, js_value left, js_value right,
                                     uint16_t as_numbers)
{
    if (opcode == OP_strict_equal)
        return js_is_bigint(left) && js_is_bigint(right) ? JS_SAW_OTHER
                                                         : js_feedback_of_identity(left, right);
    if ((js_is_object(left) || js_is_nullish(left)) &&
        (js_is_object(right) || js_is_nullish(right)))
        return js_feedback_of_identity(left, right);
    return js_is_nullish(left) || js_is_nullish(right) ? JS_SAW_OTHER : as_numbers;
}

static inline bool compare(js_vm *vm, js_frame *frame, js_opcode opcode, js_value right)
{
    js_value left = REGISTER(1);
    uint16_t feedback = feedback_of(left, right);
    bool is_equality = opcode == OP_equal || opcode == OP_strict_equal;
    if (is_equality && feedback & (JS_SAW_OTHER | JS_SAW_ODDBALL))
        feedback = feedback_of_equality(opcode, left, right, feedback);
    frame->instruction->feedback |= feedback;
    if (!is_equality)
        return is_ordered(vm, opcode, left, right);
    return (opcode == OP_equal ? js_loosely_equal : js_strictly_equal)(vm, left, right);
}

#define DEFINE_COMPARISON(unused, name)                                                       \
    JS_OPERATION(name)                                                                        \
    {                                                                                         \
        return js_boolean(compare(vm, frame, OP_##name, REGISTER(2)));                        \
    }                                                                                         \
    JS_OPERATION(jump_##name)                                                                 \
    {                                                                                         \
        return js_jump_if(compare(vm, frame, OP_##name, REGISTER(2)) == OPERAND(3));          \
    }                                                                                         \
    JS_OPERATION(jump_##name##_int)                                                           \
    {                                                                                         \
        return js_jump_if(compare(vm, frame, OP_##name, js_int32(OPERAND(2))) == OPERAND(3)); \
    }
JS_COMPARISONS(DEFINE_COMPARISON, )

static js_value numeric_operand(js_vm *vm, js_frame *frame)
{
    frame->instruction->feedback |= feedback_of_operand(REGISTER(1), JS_SAW_DOUBLE);
    return js_to_numeric(vm, REGISTER(1));
}

JS_OPERATION(to_number)
{
    return noted(frame, 0, js_number(js_to_number(vm, numeric_operand(vm, frame))));
}

JS_OPERATION(negate)
{
    js_value x = numeric_operand(vm, frame);
    if (js_is_bigint(x))
        return js_bigint_value(js_bigint_negate(vm, js_as_bigint(x)));
    return noted(frame, 0, js_number(-js_as_number(x)));
}

JS_OPERATION(bit_not)
{
    js_value x = numeric_operand(vm, frame);
    return js_is_bigint(x) ? js_bigint_value(js_bigint_not(vm, js_as_bigint(x)))
                           : js_int32(~js_to_int32(vm, x));
}

static js_value incremented(js_vm *vm, js_frame *frame, js_value x)
{
    if (js_is_bigint(x))
        return calculate_bigints(vm, OP_add, x,
                                 js_bigint_value(js_bigint_from_integer(vm, OPERAND(2))));
    return noted(frame, 0, js_number(js_as_number(x) + OPERAND(2)));
}

JS_OPERATION(increment)
{
    return incremented(vm, frame, numeric_operand(vm, frame));
}

JS_OPERATION(post_increment)
{
    js_value old = numeric_operand(vm, frame);
    REGISTER(1) = incremented(vm, frame, old);
    return old;
}

JS_OPERATION(type_of)
{
    return js_type_name(vm, js_type_of(REGISTER(1)));
}

JS_OPERATION(instance_of)
{
    js_value value = REGISTER(1);
    js_value constructor = REGISTER(2);
    if (!js_is_object(constructor))
        js_throw_type_error(vm, "the right side of 'instanceof' is not an object");
    js_object *function = js_as_object(constructor);
    js_value method = js_cached_get_of_object(vm, CACHE(3), function);
    if (js_as_object(method) == vm->intrinsics[JS_FUNCTION_HAS_INSTANCE] &&
        js_is_callable(constructor) && js_kind_of(function) != JS_KIND_BOUND)
        return js_boolean(js_is_object(value) &&
                          js_inherits_from(vm, js_as_object(value),
                                           js_cached_get_of_object(vm, CACHE(4), function)));
    frame->instruction->feedback |= JS_SAW_OTHER;
    if (!js_is_nullish(method))
        return js_boolean(js_to_boolean(js_call(vm, method, constructor, &value, 1)));
    if (!js_is_callable(constructor))
        js_throw_type_error(vm, "the right side of 'instanceof' is not callable");
    return js_boolean(js_ordinary_has_instance(vm, constructor, value));
}

JS_OPERATION(to_string)
{
    return js_is_string(REGISTER(1)) ? REGISTER(1) : js_string_value(js_to_string(vm, REGISTER(1)));
}

JS_OPERATION(to_key)
{
    return js_to_primitive(vm, REGISTER(1), JS_HINT_STRING);
}

JS_OPERATION(to_object)
{
    return js_object_value(js_to_object(vm, REGISTER(1)));
}

JS_OPERATION(require_coercible)
{
    if (js_is_nullish(REGISTER(0)))
        js_throw_type_error(vm, "cannot destructure %s", js_describe(vm, REGISTER(0)));
    return JS_UNDEFINED;
}

JS_OPERATION(throw_value)
{
    js_throw(vm, REGISTER(0));
}

JS_OPERATION(rethrow)
{
    js_throw_again(vm, REGISTER(0));
}

JS_OPERATION(throw_error)
{
    js_object *prototype = vm->intrinsics[JS_ERROR_PROTOTYPE + OPERAND(0)];
    js_throw(vm, js_object_value(js_error_new(vm, prototype, js_as_string(CONSTANT(1)))));
}
