/* How each representation is boxed and converted, and the policy of each dynamic operation.
 *
 * These callbacks may run in the background, so they know the engine and nothing of the heap. */

#include "js/interpreter/operation.h"
#include "js/jit/build.h"

#include <math.h>

#define UNUSED __attribute__((unused))
#define CONVERSION(name)                                                                         \
    static weft_value name(weft_builder *b UNUSED, weft_value x UNUSED, weft_state state UNUSED, \
                           void *data UNUSED)
#define LOWERING(name)                                                                             \
    static weft_value name(weft_builder *b, const weft_operand *operands, weft_state state UNUSED, \
                           void *data UNUSED)
#define CONVERT(name, x) name(b, x, state, data)
#define TAGGED(x, tag) BINARY(OR, x, I64(JS_TAG_BITS(tag)))

static const weft_signature *signature_of_two(const js_lowering *data, weft_type type)
{
    return weft_signature_new(data->engine, (const weft_type[]){type, type}, 2, &type, 1);
}

/* ---- Representations ------------------------------------------------------------------------- */

CONVERSION(unchanged)
{
    return x;
}

CONVERSION(box_int32)
{
    return TAGGED(UNARY(EXTEND_U, x), JS_TAG_INT32);
}

CONVERSION(box_boolean)
{
    return TAGGED(UNARY(EXTEND_U, x), JS_TAG_BOOLEAN);
}

CONVERSION(box_string)
{
    return TAGGED(x, JS_TAG_STRING);
}

CONVERSION(box_undefined)
{
    return I64(JS_UNDEFINED.bits);
}

CONVERSION(box_double)
{
    weft_value bits = BINARY(ADD, UNARY(F64_BITS, x), I64(JS_TAG_BITS(JS_TAG_DOUBLE)));
    if (data && !((const js_lowering *)data)->has_any_nans)
        return bits;
    return SELECT(BINARY(FEQ, x, x), bits, I64(js_double(NAN).bits));
}

CONVERSION(extend)
{
    return UNARY(EXTEND_S, x);
}

CONVERSION(wrap)
{
    return UNARY(WRAP, x);
}

CONVERSION(promote)
{
    return UNARY(PROMOTE, x);
}

CONVERSION(integer_to_double)
{
    return UNARY(TO_F64_S, x);
}

CONVERSION(box_float32)
{
    return CONVERT(box_double, UNARY(PROMOTE, x));
}

static weft_value fits_int32(weft_builder *b, weft_value integer)
{
    return BINARY(EQ, UNARY(EXTEND_S, UNARY(WRAP, integer)), integer);
}

CONVERSION(box_integer)
{
    weft_value bits = UNARY(F64_BITS, UNARY(TO_F64_S, x));
    return SELECT(fits_int32(b, x), CONVERT(box_int32, UNARY(WRAP, x)),
                  BINARY(ADD, bits, I64(JS_TAG_BITS(JS_TAG_DOUBLE))));
}

CONVERSION(unbox_int32)
{
    weft_check(b, js_has_tag(b, x, JS_TAG_INT32), state);
    return UNARY(WRAP, x);
}

CONVERSION(unbox_boolean)
{
    weft_check(b, js_has_tag(b, x, JS_TAG_BOOLEAN), state);
    return UNARY(WRAP, x);
}

CONVERSION(untag)
{
    return BINARY(SUB, x, I64(JS_TAG_BITS(JS_TAG_STRING)));
}

CONVERSION(unbox_string)
{
    weft_check(b, js_has_tag(b, x, JS_TAG_STRING), state);
    return CONVERT(untag, x);
}

CONVERSION(unbox_object)
{
    weft_check(b, js_has_tag(b, x, JS_TAG_OBJECT), state);
    return x;
}

static weft_value is_boxed_double(weft_builder *b, weft_value x)
{
    return js_has_tag_from(b, x, JS_TAG_DOUBLE);
}

/* Unless it is a double, its low half is taken for an int32. */
static weft_value number_in(weft_builder *b, weft_value x)
{
    return SELECT(is_boxed_double(b, x), js_double_in(b, x), UNARY(TO_F64_S, UNARY(WRAP, x)));
}

static void require_tag_from(weft_builder *b, weft_value x, js_tag lowest, weft_state state)
{
    weft_check(b, js_has_tag_from(b, x, lowest), state);
}

CONVERSION(unbox_double)
{
    require_tag_from(b, x, JS_TAG_INT32, state);
    return number_in(b, x);
}

static const weft_representation representations[REPRESENTATION_COUNT] = {
    [AS_BOXED] = {"boxed", WEFT_I64},
    [AS_INT32] = {"int32", WEFT_I32, box_int32, unbox_int32, AS_INTEGER, extend},
    [AS_INTEGER] = {"integer", WEFT_I64, box_integer, NULL, AS_DOUBLE, integer_to_double},
    [AS_FLOAT32] = {"float32", WEFT_F32, box_float32, NULL, AS_DOUBLE, promote},
    [AS_DOUBLE] = {"double", WEFT_F64, box_double, unbox_double},
    [AS_BOOLEAN] = {"boolean", WEFT_I32, box_boolean},
    [AS_STRING] = {"string", WEFT_I64, box_string},
    [AS_OBJECT] = {"object", WEFT_I64, unchanged},
    [AS_UNDEFINED] = {"undefined", WEFT_I32, box_undefined},
};

js_value js_value_of_datum(weft_datum datum, js_representation representation)
{
    switch (representation) {
    case AS_INT32:
        return js_int32(datum.i32);
    case AS_INTEGER:
        return js_integer(datum.i64);
    case AS_FLOAT32:
    case AS_DOUBLE: {
        double number = representation == AS_DOUBLE ? datum.f64 : datum.f32;
        return js_number(isnan(number) ? NAN : number);
    }
    case AS_BOOLEAN:
        return js_boolean(datum.i32);
    case AS_STRING:
        return js_string_value(datum.pointer);
    case AS_UNDEFINED:
        return JS_UNDEFINED;
    default:
        return (js_value){(uint64_t)datum.i64};
    }
}

/* ---- Conversions ----------------------------------------------------------------------------- */

CONVERSION(narrow_integer)
{
    weft_check(b, fits_int32(b, x), state);
    return UNARY(WRAP, x);
}

/* Takes -0 for 0. */
CONVERSION(double_to_index)
{
    weft_value integer = UNARY(WRAP, UNARY(CHOP, x));
    weft_check(b, BINARY(FEQ, UNARY(TO_F64_S, integer), x), state);
    return integer;
}

CONVERSION(narrow_double)
{
    weft_value integer = UNARY(WRAP, UNARY(CHOP, x));
    weft_check(b, BINARY(EQ, UNARY(F64_BITS, UNARY(TO_F64_S, integer)), UNARY(F64_BITS, x)), state);
    return integer;
}

CONVERSION(int32_to_double)
{
    return UNARY(TO_F64_S, CONVERT(unbox_int32, x));
}

CONVERSION(boxed_to_index)
{
    return CONVERT(double_to_index, CONVERT(unbox_double, x));
}

/* A NaN is chopped to 2^63, whose low bits are right; a number too large for that fails. */
CONVERSION(truncate_double)
{
    weft_check(b, NOT(BINARY(FGE, UNARY(FABS, x), F64(0x1p63))), state);
    return UNARY(WRAP, UNARY(CHOP, x));
}

/* Takes away the multiple of 2^32 first, which is exact, and makes a NaN of an infinity. */
CONVERSION(truncate_any_double)
{
    weft_value multiple = BINARY(FMUL, UNARY(TRUNC, BINARY(FMUL, x, F64(0x1p-32))), F64(0x1p32));
    return UNARY(WRAP, UNARY(CHOP, BINARY(FSUB, x, multiple)));
}

CONVERSION(truncate_number)
{
    require_tag_from(b, x, JS_TAG_INT32, state);
    weft_value is_double = is_boxed_double(b, x);
    weft_value bits = SELECT(is_double, BINARY(SUB, x, I64(JS_TAG_BITS(JS_TAG_DOUBLE))), I64(0));
    return SELECT(is_double, CONVERT(truncate_double, UNARY(F64_FROM_BITS, bits)), UNARY(WRAP, x));
}

CONVERSION(primitive_to_double)
{
    require_tag_from(b, x, JS_TAG_BOOLEAN, state);
    weft_value special = SELECT(BINARY(EQ, x, I64(JS_NULL.bits)), F64(0), F64(NAN));
    return SELECT(js_has_tag(b, x, JS_TAG_SPECIAL), special, number_in(b, x));
}

CONVERSION(primitive_to_int32)
{
    return CONVERT(truncate_any_double, CONVERT(primitive_to_double, x));
}

CONVERSION(not_a_number)
{
    return F64(NAN);
}

CONVERSION(demote)
{
    return UNARY(DEMOTE, x);
}

CONVERSION(primitive_to_float32)
{
    return UNARY(DEMOTE, CONVERT(primitive_to_double, x));
}

static js_string *primitive_text(js_vm *vm, js_value primitive)
{
    return js_is_string(primitive) ? js_as_string(primitive) : js_to_string(vm, primitive);
}

CONVERSION(primitive_to_string)
{
    weft_value tag = js_tag_in(b, x);
    weft_check(b, BINARY(NE, BINARY(AND, tag, I32(~JS_TAG_SYMBOL)), I32(0)), state);
    return js_call_quietly(b, signature_of_two(data, WEFT_I64), C_FUNCTION(primitive_text),
                           VALUES(weft_context(b), x));
}

static weft_value wrap_primitive(weft_builder *b, const js_lowering *data, weft_value boxed)
{
    return js_call_quietly(b, signature_of_two(data, WEFT_I64), C_FUNCTION(js_to_object),
                           VALUES(weft_context(b), boxed));
}

CONVERSION(double_to_object)
{
    return wrap_primitive(b, data, CONVERT(box_double, x));
}

CONVERSION(boolean_to_object)
{
    return wrap_primitive(b, data, CONVERT(box_boolean, x));
}

CONVERSION(string_to_object)
{
    return wrap_primitive(b, data, CONVERT(box_string, x));
}

/* ---- Policies -------------------------------------------------------------------------------- */

/* clang-format off */
#define KEEP {WEFT_KEEP, NULL}
#define BOX {WEFT_BOX, NULL}
#define WIDEN {WEFT_WIDEN, NULL}
#define FAIL {WEFT_DEOPTIMIZE, NULL}
#define BY(conversion) {WEFT_CONVERT, conversion}
#define POLICY(name, target, ...) static const weft_policy name = {#name, target, {__VA_ARGS__}}

/* The rules are for: boxed, int32, integer, float32, double, boolean, string, object, undefined. */
POLICY(box, AS_BOXED, KEEP, BOX, BOX, BOX, BOX, BOX, BOX, BOX, BOX);
POLICY(any, AS_BOXED, KEEP, KEEP, KEEP, KEEP, KEEP, KEEP, KEEP, KEEP, KEEP);
POLICY(no_float32, AS_DOUBLE, KEEP, KEEP, KEEP, WIDEN, KEEP, KEEP, KEEP, KEEP, KEEP);
POLICY(int32, AS_INT32, BY(unbox_int32), KEEP, BY(narrow_integer), WIDEN, BY(narrow_double));
POLICY(array_index, AS_INT32, BY(boxed_to_index), KEEP, BY(narrow_integer), WIDEN, BY(double_to_index));
POLICY(number, AS_DOUBLE, BY(unbox_double), BY(integer_to_double), WIDEN, WIDEN, KEEP);
POLICY(likely_whole, AS_DOUBLE, BY(int32_to_double), BY(integer_to_double), WIDEN, WIDEN, KEEP);
POLICY(exponent, AS_DOUBLE, BY(unbox_double), KEEP, WIDEN, WIDEN, KEEP);
POLICY(string, AS_STRING, BY(unbox_string), [AS_STRING] = KEEP);
POLICY(object, AS_OBJECT, BY(unbox_object), [AS_OBJECT] = KEEP);
POLICY(int32_filter, AS_INT32, BY(wrap), KEEP, BY(wrap), BOX, BOX);
POLICY(string_filter, AS_STRING, BY(untag), [AS_STRING] = KEEP);
POLICY(object_filter, AS_OBJECT, BY(unchanged), [AS_OBJECT] = KEEP);
POLICY(bits_of_int32, AS_INT32, BY(unbox_int32), KEEP, BY(wrap), WIDEN, BY(truncate_double));
POLICY(bits_of_number, AS_INT32, BY(truncate_number), KEEP, BY(wrap), WIDEN, BY(truncate_double));
POLICY(to_int32, AS_INT32, BY(primitive_to_int32), KEEP, BY(wrap), WIDEN, BY(truncate_any_double),
       BY(unchanged), BOX, BOX, BOX);
POLICY(to_double, AS_DOUBLE, BY(primitive_to_double), BY(integer_to_double), WIDEN, WIDEN, KEEP,
       BY(integer_to_double), BOX, BOX, BY(not_a_number));
POLICY(to_float32, AS_FLOAT32, BY(primitive_to_float32), WIDEN, WIDEN, KEEP, BY(demote),
       BOX, BOX, BOX, BOX);
POLICY(clamped, AS_BOXED, KEEP, KEEP, WIDEN, WIDEN, KEEP, BOX, BOX, BOX, BOX);
POLICY(to_string, AS_STRING, BY(primitive_to_string), BOX, BOX, BOX, BOX, BOX, KEEP, FAIL, BOX);
POLICY(single_object, AS_OBJECT, BY(unbox_object), WIDEN, WIDEN, WIDEN, BY(double_to_object),
       BY(boolean_to_object), BY(string_to_object), KEEP, FAIL);
POLICY(likely_boolean, AS_BOOLEAN, BY(unbox_boolean), KEEP, KEEP, WIDEN, KEEP, KEEP, KEEP, KEEP, KEEP);
POLICY(likely_int32, AS_INT32, BY(unbox_int32), KEEP, KEEP, WIDEN, KEEP, KEEP, KEEP, KEEP, KEEP);
POLICY(box_except_object, AS_BOXED, KEEP, BOX, BOX, BOX, BOX, BOX, BOX, KEEP, BOX);
/* clang-format on */

/* ---- Operations ------------------------------------------------------------------------------ */

static weft_value truth_of_double(weft_builder *b, weft_value x)
{
    return BINARY(FGT, UNARY(FABS, x), F64(0));
}

/* A string or a BigInt, which is false if its cell has no length. */
static weft_value has_contents(weft_builder *b, weft_value x)
{
    return BINARY(OR, js_has_tag(b, x, JS_TAG_STRING), js_has_tag(b, x, JS_TAG_BIGINT));
}

/* Without a branch: any other value reads the length of a stand-in. */
static weft_value truth_of_boxed(weft_builder *b, weft_value x)
{
    static const js_cell stand_in = {.length = 1};
    weft_value tag = js_tag_in(b, x);
    weft_value cell =
        SELECT(has_contents(b, x), BINARY(AND, x, I64(JS_ADDRESS_MASK)), ADDRESS(&stand_in));
    weft_value word =
        SELECT(BINARY(LT_U, tag, I32(JS_TAG_BOOLEAN)), js_length_in(b, cell), UNARY(WRAP, x));
    word = SELECT(js_has_tag(b, x, JS_TAG_SPECIAL), I32(0), word);
    return BINARY(NE, SELECT(is_boxed_double(b, x), truth_of_double(b, js_double_in(b, x)), word),
                  I32(0));
}

LOWERING(truth)
{
    weft_value x = operands[0].value;
    switch (operands[0].representation) {
    case AS_BOXED:
        return truth_of_boxed(b, x);
    case AS_INT32:
        return BINARY(NE, x, I32(0));
    case AS_INTEGER:
        return BINARY(NE, x, I64(0));
    case AS_DOUBLE:
        return truth_of_double(b, x);
    case AS_BOOLEAN:
        return x;
    case AS_STRING:
        return BINARY(NE, js_length_in(b, x), I32(0));
    default:
        return I32(operands[0].representation == AS_OBJECT);
    }
}

LOWERING(truth_of_object)
{
    if (operands[0].representation != AS_BOXED)
        return truth(b, operands, state, data);
    weft_value is_object = js_has_tag(b, operands[0].value, JS_TAG_OBJECT);
    weft_check(b, BINARY(OR, is_object, js_has_tag(b, operands[0].value, JS_TAG_SPECIAL)), state);
    return is_object;
}

static weft_value is_represented(weft_builder *b, weft_operand x, js_representation as, js_tag tag)
{
    return x.representation == AS_BOXED ? js_has_tag(b, x.value, tag) : I32(x.representation == as);
}

LOWERING(possible_cell)
{
    js_representation as = operands[0].representation;
    return as == AS_BOXED || as == AS_STRING || as == AS_OBJECT ? operands[0].value : I64(0);
}

LOWERING(is_object)
{
    return is_represented(b, operands[0], AS_OBJECT, JS_TAG_OBJECT);
}

LOWERING(is_int32)
{
    if (operands[0].representation == AS_INTEGER)
        return fits_int32(b, operands[0].value);
    return is_represented(b, operands[0], AS_INT32, JS_TAG_INT32);
}

LOWERING(is_string)
{
    return is_represented(b, operands[0], AS_STRING, JS_TAG_STRING);
}

LOWERING(is_boolean)
{
    return is_represented(b, operands[0], AS_BOOLEAN, JS_TAG_BOOLEAN);
}

LOWERING(is_nullish)
{
    return is_represented(b, operands[0], AS_UNDEFINED, JS_TAG_SPECIAL);
}

LOWERING(is_number)
{
    if (operands[0].representation != AS_BOXED)
        return I32(operands[0].representation <= AS_DOUBLE);
    return js_has_tag_from(b, operands[0].value, JS_TAG_INT32);
}

static weft_value boxed(weft_builder *b, weft_operand x)
{
    return x.representation == AS_BOXED
               ? x.value
               : representations[x.representation].box(b, x.value, NO_STATE, NULL);
}

/* Whether a value that is not boxed could have the bits of a constant. */
static bool may_have_bits(weft_builder *b, weft_operand x, weft_operand other)
{
    uint64_t bits;
    bool is_special = weft_is_constant(b, boxed(b, other), &bits) && bits >> 48 == JS_TAG_SPECIAL;
    return !is_special || x.representation == AS_BOXED || x.representation == AS_UNDEFINED;
}

LOWERING(is_identical)
{
    weft_operand x = operands[0];
    weft_operand y = operands[1];
    if (x.representation == y.representation && x.representation != AS_UNDEFINED &&
        x.representation != AS_DOUBLE)
        return BINARY(EQ, x.value, y.value);
    return may_have_bits(b, x, y) ? BINARY(EQ, boxed(b, x), boxed(b, y)) : I32(false);
}

static bool has_one_spelling(weft_operand x)
{
    return x.representation == AS_BOOLEAN || x.representation >= AS_OBJECT;
}

LOWERING(identity_decides)
{
    if (has_one_spelling(operands[0]) || has_one_spelling(operands[1]))
        return I32(true);
    weft_value x = boxed(b, operands[0]);
    weft_value y = boxed(b, operands[1]);
    weft_value has_double = js_has_tag_from(b, SELECT(BINARY(GT_U, x, y), x, y), JS_TAG_DOUBLE);
    /* Of the tags below that of doubles, only those of strings and BigInts are odd and less than 4.
     */
    weft_value lacks_four = BINARY(XOR, BINARY(SHR_U, BINARY(OR, x, y), I64(2)), I64(-1));
    weft_value both = BINARY(AND, BINARY(AND, x, y), lacks_four);
    return NOT(BINARY(OR, BINARY(AND, js_tag_in(b, both), I32(1)), has_double));
}

LOWERING(clamp)
{
    weft_value x = operands[0].value;
    if (operands[0].representation == AS_BOXED)
        x = CONVERT(primitive_to_double, x);
    if (operands[0].representation != AS_INT32)
        x = UNARY(TO_I32_S, UNARY(NEAREST, x));
    x = SELECT(BINARY(GT_S, x, I32(UINT8_MAX)), I32(UINT8_MAX), x);
    return SELECT(BINARY(LT_S, x, I32(0)), I32(0), x);
}

LOWERING(power)
{
    weft_value base = operands[0].value;
    weft_value times = operands[1].value;
    uint64_t bits;
    if (operands[1].representation == AS_INT32) {
        if (weft_is_constant(b, times, &bits) && bits == 2)
            return BINARY(FMUL, base, base);
        times = UNARY(TO_F64_S, times);
    }
    return js_call_quietly(b, signature_of_two(data, WEFT_F64), C_FUNCTION(js_power),
                           VALUES(base, times));
}

static const weft_dynamic_operation operations[DYNAMIC_OPERATION_COUNT] = {
    [NEED_BOX] = {"need_box", WEFT_I64, {&box}},
    [POSSIBLE_CELL] = {"possible_cell", WEFT_I64, {&any}, possible_cell},
    [NEED_INT32] = {"need_int32", WEFT_I32, {&int32}},
    [NEED_DOUBLE] = {"need_double", WEFT_F64, {&number}},
    [NEED_DOUBLE_OF_INT32] = {"need_double_of_int32", WEFT_F64, {&likely_whole}},
    [NEED_STRING] = {"need_string", WEFT_I64, {&string}},
    [NEED_OBJECT] = {"need_object", WEFT_I64, {&object}},
    [NEED_INDEX] = {"need_index", WEFT_I32, {&array_index}},
    [BITS_OF_INT32] = {"bits_of_int32", WEFT_I32, {&bits_of_int32}},
    [BITS_OF_NUMBER] = {"bits_of_number", WEFT_I32, {&bits_of_number}},
    [TO_INT32] = {"to_int32", WEFT_I32, {&to_int32}},
    [TO_DOUBLE] = {"to_double", WEFT_F64, {&to_double}},
    [TO_FLOAT32] = {"to_float32", WEFT_F32, {&to_float32}},
    [TO_CLAMPED_BYTE] = {"to_clamped_byte", WEFT_I32, {&clamped}, clamp},
    [TO_STRING] = {"to_string", WEFT_I64, {&to_string}},
    [TO_OBJECT] = {"to_object", WEFT_I64, {&single_object}},
    [FILTER_INT32] = {"filter_int32", WEFT_I32, {&int32_filter}},
    [FILTER_STRING] = {"filter_string", WEFT_I64, {&string_filter}},
    [FILTER_OBJECT] = {"filter_object", WEFT_I64, {&object_filter}},
    [TRUTH_OF_BOOLEAN] = {"truth_of_boolean", WEFT_I32, {&likely_boolean}, truth},
    [TRUTH_OF_INT32] = {"truth_of_int32", WEFT_I32, {&likely_int32}, truth},
    [TRUTH_OF_OBJECT] = {"truth_of_object", WEFT_I32, {&no_float32}, truth_of_object},
    [TRUTH] = {"truth", WEFT_I32, {&no_float32}, truth},
    [IS_INSTANCE_CANDIDATE] = {"is_instance_candidate", WEFT_I32, {&box_except_object}, is_object},
    [IS_OBJECT] = {"is_object", WEFT_I32, {&any}, is_object},
    [IS_INT32] = {"is_int32", WEFT_I32, {&any}, is_int32},
    [IS_STRING] = {"is_string", WEFT_I32, {&any}, is_string},
    [IS_BOOLEAN] = {"is_boolean", WEFT_I32, {&any}, is_boolean},
    [IS_NUMBER] = {"is_number", WEFT_I32, {&any}, is_number},
    [IS_NULLISH] = {"is_nullish", WEFT_I32, {&any}, is_nullish},
    [IS_IDENTICAL] = {"is_identical", WEFT_I32, {&no_float32, &no_float32}, is_identical},
    [IDENTITY_DECIDES] = {"identity_decides",
                          WEFT_I32,
                          {&no_float32, &no_float32},
                          identity_decides},
    [POWER] = {"power", WEFT_F64, {&number, &exponent}, power},
};

const weft_type_system js_types = {representations, REPRESENTATION_COUNT, operations,
                                   DYNAMIC_OPERATION_COUNT};
