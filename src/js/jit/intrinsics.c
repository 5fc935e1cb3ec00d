/* Functions of the library that are built inline: Math, and the simplest on strings and arrays.
 *
 * The call's feedback says whether its arguments and results have all been int32. */

#include "js/builtins/math.h"
#include "js/jit/translator.h"
#include "js/objects/property.h"

#include <math.h>

typedef struct intrinsic intrinsic;
typedef js_term intrinsic_builder(js_translator *t, const js_call_site *site, const intrinsic *row);

typedef enum holder {
    IN_GLOBAL,
    IN_MATH,
    IN_NUMBER,
    IN_OBJECT,
    IN_STRING,
    IN_ARRAY,
    IN_OBJECT_PROTOTYPE,
    IN_STRING_PROTOTYPE,
    IN_ARRAY_PROTOTYPE
} holder;

struct intrinsic {
    holder holder;
    const char *name;
    uint32_t argument_count;
    intrinsic_builder *build;
    weft_op op;
    double (*function)(double);
};

static bool has_seen(const js_call_site *site, uint32_t feedback)
{
    return site->at->feedback & feedback;
}

static weft_value number_argument(js_translator *t, const js_call_site *site, uint32_t index)
{
    return js_apply(t, has_seen(site, JS_GUESS_FAILED_ONCE) ? TO_DOUBLE : NEED_DOUBLE,
                    site->arguments[index]);
}

static weft_value bits_argument(js_translator *t, const js_call_site *site, uint32_t index)
{
    bool is_int32 = !has_seen(site, JS_SAW_DOUBLE_ARGUMENT | JS_GUESS_FAILED_ONCE);
    return js_bits_of(t, site->arguments[index], is_int32 ? BITS_OF_INT32 : TO_INT32);
}

static js_term number_result(js_translator *t, const js_call_site *site, weft_value number)
{
    js_term result = js_term_as(t, AS_DOUBLE, number);
    if (has_seen(site, JS_SAW_DOUBLE_RESULT | JS_GUESS_FAILED_ONCE))
        return result;
    return js_term_as(t, AS_INT32, js_int32_of(t, result));
}

static bool takes_int32(const js_call_site *site)
{
    return !has_seen(site, JS_SAW_DOUBLE_ARGUMENT | JS_SAW_DOUBLE_RESULT | JS_GUESS_FAILED_ONCE);
}

static js_term build_instruction(js_translator *t, const js_call_site *site, const intrinsic *row)
{
    weft_value result = weft_unary(t->b, row->op, number_argument(t, site, 0));
    return row->op == WEFT_OP_SQRT ? js_term_as(t, AS_DOUBLE, result)
                                   : number_result(t, site, result);
}

static js_term build_library_call(js_translator *t, const js_call_site *site, const intrinsic *row)
{
    weft_builder *b = t->b;
    return js_term_as(t, AS_DOUBLE,
                      js_call_quietly(b, t->vm->jit->on_doubles[1],
                                      weft_symbol(b, row->name, (uintptr_t)row->function),
                                      VALUES(number_argument(t, site, 0))));
}

#define INTRINSIC(name)                                             \
    static js_term name(js_translator *t, const js_call_site *site, \
                        const intrinsic *row __attribute__((unused)))

INTRINSIC(build_round)
{
    weft_builder *b = t->b;
    weft_value x = number_argument(t, site, 0);
    weft_value above = UNARY(CEIL, x);
    weft_value is_far = BINARY(FGT, BINARY(FSUB, above, F64(0.5)), x);
    return number_result(t, site, SELECT(is_far, BINARY(FSUB, above, F64(1)), above));
}

INTRINSIC(build_abs)
{
    weft_builder *b = t->b;
    if (!takes_int32(site))
        return js_term_as(t, AS_DOUBLE, UNARY(FABS, number_argument(t, site, 0)));
    weft_value x = js_int32_of(t, site->arguments[0]);
    js_check(t, BINARY(NE, x, I32(INT32_MIN)));
    return js_term_as(t, AS_INT32, SELECT(BINARY(LT_S, x, I32(0)), BINARY(SUB, I32(0), x), x));
}

INTRINSIC(build_extreme)
{
    weft_builder *b = t->b;
    if (!takes_int32(site)) {
        js_admit_any_nan(t);
        weft_value x = number_argument(t, site, 0);
        for (uint32_t i = 1; i < site->count; i++)
            x = weft_binary(b, row->op, x, number_argument(t, site, i));
        return number_result(t, site, x);
    }
    weft_op order = row->op == WEFT_OP_FMIN ? WEFT_OP_LT_S : WEFT_OP_GT_S;
    weft_value x = js_int32_of(t, site->arguments[0]);
    for (uint32_t i = 1; i < site->count; i++) {
        weft_value y = js_int32_of(t, site->arguments[i]);
        x = SELECT(weft_binary(b, order, x, y), x, y);
    }
    return js_term_as(t, AS_INT32, x);
}

INTRINSIC(build_sign)
{
    weft_builder *b = t->b;
    weft_value x = number_argument(t, site, 0);
    return number_result(
        t, site,
        SELECT(BINARY(FGT, x, F64(0)), F64(1), SELECT(BINARY(FLT, x, F64(0)), F64(-1), x)));
}

/* `isNaN`, `isFinite` and `isInteger`. What is no number is left to the library. */
INTRINSIC(build_number_test)
{
    weft_builder *b = t->b;
    if (has_seen(site, JS_GUESS_FAILED_ONCE))
        return NO_TERM;
    weft_value x = js_apply(t, NEED_DOUBLE, site->arguments[0]);
    if (row->op == WEFT_OP_FNE)
        return js_term_as(t, AS_BOOLEAN, BINARY(FNE, x, x));
    weft_value rest = BINARY(FSUB, x, row->op == WEFT_OP_TRUNC ? UNARY(TRUNC, x) : x);
    return js_term_as(t, AS_BOOLEAN, BINARY(FEQ, rest, F64(0)));
}

/* Scripts apply `parseInt` to what is mostly an integer already. */
INTRINSIC(build_parse_int)
{
    weft_builder *b = t->b;
    js_term given = site->arguments[0];
    if (given.as == AS_INT32)
        return given;
    if (given.as == AS_STRING || has_seen(site, JS_SAW_DOUBLE_RESULT))
        return NO_TERM;
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block other = js_split(t, js_apply(t, IS_INT32, given), false);
    js_join(t, &choice, given.boxed);
    weft_begin(b, other);
    js_term result =
        js_call_native_directly(t, site, (const js_native *)js_known_object(site->callee));
    return js_close_term_choice(t, &choice, result.boxed.id ? result : js_call_unknown(t, site));
}

INTRINSIC(build_has_own)
{
    return js_build_has_own(t, site, site->count == 1 ? site->receiver : site->arguments[0],
                            site->arguments[site->count - 1]);
}

INTRINSIC(build_power)
{
    return number_result(t, site,
                         js_apply_to_two(t, POWER, site->arguments[0], site->arguments[1]));
}

INTRINSIC(build_fround)
{
    return js_term_as(t, AS_FLOAT32, js_apply(t, TO_FLOAT32, site->arguments[0]));
}

INTRINSIC(build_imul)
{
    weft_builder *b = t->b;
    return js_term_as(t, AS_INT32,
                      BINARY(MUL, bits_argument(t, site, 0), bits_argument(t, site, 1)));
}

INTRINSIC(build_clz)
{
    return js_term_as(t, AS_INT32, weft_unary(t->b, WEFT_OP_CLZ, bits_argument(t, site, 0)));
}

/* `charAt`, and with an operation `charCodeAt`. Past the end they give "" and NaN. */
INTRINSIC(build_character)
{
    weft_builder *b = t->b;
    bool gives_code = row->op != WEFT_OP_NOP;
    weft_value string = js_apply(t, NEED_STRING, site->receiver);
    weft_value index = js_apply(t, has_seen(site, JS_SAW_DOUBLE_ARGUMENT) ? NEED_INDEX : NEED_INT32,
                                site->arguments[0]);
    weft_value is_inside = BINARY(LT_U, index, js_length_in(b, string));
    if (gives_code && !has_seen(site, JS_SAW_DOUBLE_RESULT)) {
        js_check(t, is_inside);
        return js_term_as(t, AS_INT32, js_code_unit_at(t, string, index));
    }
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block outside = js_split(t, is_inside, true);
    weft_value unit = js_code_unit_at(t, string, index);
    js_join(t, &choice, gives_code ? weft_box(b, AS_INT32, unit) : js_unit_string(t, unit).boxed);
    weft_begin(b, outside);
    weft_value missing = gives_code
                             ? I64(js_double(NAN).bits)
                             : js_constant_term(t, js_string_value(t->vm->empty_string)).boxed;
    return js_boxed_term(js_close_choice(t, &choice, missing));
}

INTRINSIC(build_from_char_code)
{
    weft_builder *b = t->b;
    return js_unit_string(t, BINARY(AND, bits_argument(t, site, 0), I32(UINT16_MAX)));
}

INTRINSIC(build_is_array)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I32);
    weft_block primitive = js_split(t, js_apply(t, IS_OBJECT, site->arguments[0]), false);
    weft_value kind = js_kind_in(t, js_apply(t, FILTER_OBJECT, site->arguments[0]));
    js_check(t, BINARY(NE, kind, I32(JS_KIND_EXOTIC)));
    js_join(t, &choice, BINARY(EQ, kind, I32(JS_KIND_ARRAY)));
    weft_begin(b, primitive);
    return js_term_as(t, AS_BOOLEAN, js_close_choice(t, &choice, I32(false)));
}

INTRINSIC(build_push)
{
    weft_builder *b = t->b;
    if (!js_rely_on_plain_arrays(t))
        return NO_TERM;
    if (!has_seen(site, JS_GUESS_FAILED_ONCE))
        return js_term_as(t, AS_INT32, js_push(t, site->receiver, site->arguments, site->count));
    if (site->count > 1)
        return NO_TERM;
    weft_value array = js_apply(t, NEED_OBJECT, site->receiver);
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block other = js_plain_block(t, true);
    js_join(t, &choice,
            weft_box(b, AS_INT32, js_append_densely(t, array, site->arguments[0], other)));
    weft_begin(b, other);
    return js_boxed_term(js_close_choice(t, &choice, js_call_unknown(t, site).boxed));
}

INTRINSIC(build_pop)
{
    weft_builder *b = t->b;
    weft_value array = js_apply(t, NEED_OBJECT, site->receiver);
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block other = js_plain_block(t, true);
    js_join(t, &choice, js_take_last(t, array, other));
    weft_begin(b, other);
    return js_boxed_term(js_close_choice(t, &choice, js_call_unknown(t, site).boxed));
}

#define LIBRARY_CALL(name)                                       \
    {                                                            \
        IN_MATH, #name, 1, build_library_call, WEFT_OP_NOP, name \
    }

static const intrinsic intrinsics[] = {
    {IN_MATH, "floor", 1, build_instruction, WEFT_OP_FLOOR, NULL},
    {IN_MATH, "ceil", 1, build_instruction, WEFT_OP_CEIL, NULL},
    {IN_MATH, "trunc", 1, build_instruction, WEFT_OP_TRUNC, NULL},
    {IN_MATH, "sqrt", 1, build_instruction, WEFT_OP_SQRT, NULL},
    {IN_MATH, "round", 1, build_round, WEFT_OP_NOP, NULL},
    {IN_MATH, "abs", 1, build_abs, WEFT_OP_NOP, NULL},
    {IN_MATH, "min", 2, build_extreme, WEFT_OP_FMIN, NULL},
    {IN_MATH, "max", 2, build_extreme, WEFT_OP_FMAX, NULL},
    {IN_MATH, "min", 3, build_extreme, WEFT_OP_FMIN, NULL},
    {IN_MATH, "max", 3, build_extreme, WEFT_OP_FMAX, NULL},
    {IN_MATH, "sign", 1, build_sign, WEFT_OP_NOP, NULL},
    {IN_MATH, "pow", 2, build_power, WEFT_OP_NOP, NULL},
    {IN_MATH, "fround", 1, build_fround, WEFT_OP_NOP, NULL},
    {IN_MATH, "imul", 2, build_imul, WEFT_OP_NOP, NULL},
    {IN_MATH, "clz32", 1, build_clz, WEFT_OP_NOP, NULL},
    LIBRARY_CALL(sin),
    LIBRARY_CALL(cos),
    LIBRARY_CALL(tan),
    LIBRARY_CALL(asin),
    LIBRARY_CALL(acos),
    LIBRARY_CALL(atan),
    LIBRARY_CALL(exp),
    LIBRARY_CALL(log),
    {IN_GLOBAL, "parseInt", 1, build_parse_int, WEFT_OP_NOP, NULL},
    {IN_GLOBAL, "isNaN", 1, build_number_test, WEFT_OP_FNE, NULL},
    {IN_GLOBAL, "isFinite", 1, build_number_test, WEFT_OP_NOP, NULL},
    {IN_NUMBER, "isNaN", 1, build_number_test, WEFT_OP_FNE, NULL},
    {IN_NUMBER, "isFinite", 1, build_number_test, WEFT_OP_NOP, NULL},
    {IN_NUMBER, "isInteger", 1, build_number_test, WEFT_OP_TRUNC, NULL},
    {IN_OBJECT, "hasOwn", 2, build_has_own, WEFT_OP_NOP, NULL},
    {IN_OBJECT_PROTOTYPE, "hasOwnProperty", 1, build_has_own, WEFT_OP_NOP, NULL},
    {IN_STRING, "fromCharCode", 1, build_from_char_code, WEFT_OP_NOP, NULL},
    {IN_STRING_PROTOTYPE, "charAt", 1, build_character, WEFT_OP_NOP, NULL},
    {IN_STRING_PROTOTYPE, "charCodeAt", 1, build_character, WEFT_OP_LOAD, NULL},
    {IN_ARRAY, "isArray", 1, build_is_array, WEFT_OP_NOP, NULL},
    {IN_ARRAY_PROTOTYPE, "push", 1, build_push, WEFT_OP_NOP, NULL},
    {IN_ARRAY_PROTOTYPE, "push", 2, build_push, WEFT_OP_NOP, NULL},
    {IN_ARRAY_PROTOTYPE, "pop", 0, build_pop, WEFT_OP_NOP, NULL},
};
_Static_assert(COUNT_OF(intrinsics) <= JS_MAX_INTRINSICS, "each has a place in js_jit");

static js_term build_listed(js_translator *t, const js_call_site *site, const js_native *native)
{
    for (uint32_t i = 0; i < COUNT_OF(intrinsics); i++)
        if (t->vm->jit->intrinsics[i] == &native->object &&
            site->count == intrinsics[i].argument_count)
            return intrinsics[i].build(t, site, &intrinsics[i]);
    return NO_TERM;
}

js_term js_build_intrinsic(js_translator *t, const js_call_site *site, const js_object *callee)
{
    static js_native_builder *const guesses[] = {build_listed, js_build_hosted_helper,
                                                 js_build_collection_call};
    const js_native *native = (const js_native *)callee;
    if (js_kind_of(callee) != JS_KIND_NATIVE || native->realm != t->vm->realm)
        return NO_TERM;
    bool may_guess = !site->new_target.boxed.id && js_may_guess(site->at);
    for (uint32_t i = 0; may_guess && i < COUNT_OF(guesses); i++) {
        js_term result = guesses[i](t, site, native);
        if (result.boxed.id)
            return result;
    }
    return js_call_native_directly(t, site, native);
}

static js_object *kept(js_vm *vm, js_value value)
{
    js_list_push(vm, &vm->permanent, value);
    return js_as_object(value);
}

static js_object *member(js_vm *vm, js_object *object, const char *name)
{
    return kept(vm, js_get(vm, object, js_key_from_text(vm, name)));
}

void js_find_intrinsics(js_vm *vm)
{
    js_object *global = vm->intrinsics[JS_GLOBAL_OBJECT];
    js_object *holders[] = {global,
                            member(vm, global, "Math"),
                            member(vm, global, "Number"),
                            member(vm, global, "Object"),
                            member(vm, global, "String"),
                            member(vm, global, "Array"),
                            vm->intrinsics[JS_OBJECT_PROTOTYPE],
                            vm->intrinsics[JS_STRING_PROTOTYPE],
                            vm->intrinsics[JS_ARRAY_PROTOTYPE]};
    for (uint32_t i = 0; i < COUNT_OF(intrinsics); i++)
        vm->jit->intrinsics[i] = member(vm, holders[intrinsics[i].holder], intrinsics[i].name);
}
