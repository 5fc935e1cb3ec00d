/* Tests and casts of references, each in constant time.
 *
 * An object's header leads to its type, which lists its supertypes by depth. So the object is of a
 * type of depth d just if entry d of that list is the type. A final type has no subtypes, and one
 * comparison of the header is all that it takes. What the operand's own type rules out, such as
 * null or an i31, is not tested for. */
#include "wasm/translate/control.h"
#include "wasm/translate/objects.h"

/* A test in the making. The code that is being built has passed so far. */
typedef struct type_test {
    const translator *t;
    bool traps; /* in place of going to `failed` */
    lazy_block passed;
    lazy_block failed;
} type_test;

static void leave_if(const translator *t, weft_value condition, lazy_block *exit)
{
    weft_block next = plain_block(t);
    weft_branch(t->builder, condition, block_of(t, exit), next);
    weft_begin(t->builder, next);
}

static void fail_if(type_test *test, weft_value condition)
{
    if (test->traps)
        weft_trap_if(test->t->builder, condition, WEFT_TRAP_CAST);
    else
        leave_if(test->t, condition, &test->failed);
}

static void pass_if(type_test *test, weft_value condition)
{
    leave_if(test->t, condition, &test->passed);
}

static weft_value masked(const translator *t, weft_value word, int32_t mask)
{
    return binary(t, WEFT_OP_AND, weft_unary(t->builder, WEFT_OP_WRAP, word),
                  weft_i32(t->builder, mask));
}

weft_value wasm_key_of_type(const translator *t, const defined_type *type)
{
    if (type->key != NO_KEY)
        return weft_constant(t->builder, WEFT_I64, type->key);
    return load_field(t, WEFT_I64, context_place(t, type->slot), FIELD(type_slot, key),
                      ACCESS_FIXED);
}

/* `found` is the address of a runtime_type. */
static void test_supertypes(type_test *test, weft_value found, const defined_type *type)
{
    const translator *t = test->t;
    ir_place record = {found, 0};
    if (type->depth >= LEAST_SUPERTYPES) {
        weft_value depth =
            load_field(t, WEFT_I32, record, FIELD(runtime_type, depth), ACCESS_CONSTANT);
        fail_if(test, binary(t, WEFT_OP_LT_U, depth, weft_i32(t->builder, type->depth)));
    }
    int32_t entry = FIELD(runtime_type, supertypes) + type->depth * (int32_t)sizeof(type_key);
    weft_value above = load_field(t, WEFT_I64, record, entry, ACCESS_CONSTANT);
    fail_if(test, binary(t, WEFT_OP_NE, above, wasm_key_of_type(t, type)));
}

/* The key may be NO_KEY, which fails. */
static void test_key(type_test *test, weft_value key, const defined_type *type)
{
    const translator *t = test->t;
    if (type->is_final) {
        fail_if(test, binary(t, WEFT_OP_NE, key, wasm_key_of_type(t, type)));
        return;
    }
    pass_if(test, binary(t, WEFT_OP_EQ, key, wasm_key_of_type(t, type)));
    fail_if(test, is_zero(t, WEFT_I64, key));
    fail_if(test, masked(t, key, sizeof(type_key) - 1));
    test_supertypes(test, key, type);
}

static void test_layout(type_test *test, weft_value object, object_layout first, object_layout last)
{
    const translator *t = test->t;
    weft_value layout =
        weft_load(t->builder, WEFT_OP_LOAD8_U, WEFT_I32, object, 0, ACCESS_CONSTANT);
    weft_value distance =
        binary(t, WEFT_OP_SUB, layout, weft_constant(t->builder, WEFT_I32, first));
    fail_if(test,
            binary(t, WEFT_OP_GT_U, distance, weft_constant(t->builder, WEFT_I32, last - first)));
}

/* For an anyref that is not null. */
static void test_internal(type_test *test, typed_reference reference, value_type wanted)
{
    const translator *t = test->t;
    uint8_t code = type_code(wanted);
    if (code == HEAP_I31) {
        fail_if(test, is_zero(t, WEFT_I32, masked(t, bits_of(t, reference.value), I31_BIT)));
        return;
    }
    if (type_code(reference.type) != HEAP_STRUCT && type_code(reference.type) != HEAP_ARRAY) {
        weft_value bits = bits_of(t, reference.value);
        if (code == HEAP_EQ)
            pass_if(test, masked(t, bits, I31_BIT));
        fail_if(test, masked(t, bits, IMMEDIATE_BITS));
    }
    if (!names_defined_type(wanted)) {
        test_layout(test, reference.value,
                    code == HEAP_ARRAY ? LAYOUT_PLAIN_ARRAY : LAYOUT_PLAIN_STRUCT,
                    code == HEAP_STRUCT ? LAYOUT_STRUCT : LAYOUT_ARRAY);
        return;
    }
    const defined_type *type = &t->module->types.items[type_number(wanted)];
    if (type->is_final)
        fail_if(test, differs_from_slot(t, reference.value, type->slot));
    else
        test_supertypes(test, type_in_header(t, header_of(t, reference.value)), type);
}

static void test_reference(type_test *test, typed_reference reference, value_type wanted)
{
    const translator *t = test->t;
    if (reference.type == UNKNOWN_TYPE)
        reference.type = wasm_top_type(wanted);
    if (matches(t->module, reference.type, wanted))
        return;
    if (is_nullable(reference.type))
        (is_nullable(wanted) ? pass_if : fail_if)(test, is_null(t, reference.value));
    if (matches(t->module, reference.type | TYPE_NOT_NULL, wanted))
        return;

    if (is_bottom_type(wanted))
        fail_if(test, weft_i32(t->builder, true));
    else if (type_code(wanted) == HEAP_FUNC)
        test_key(test,
                 load_field(t, WEFT_I64, (ir_place){reference.value, 0},
                            FIELD(weft_wasm_function, key), ACCESS_CONSTANT),
                 &t->module->types.items[type_number(wanted)]);
    else
        test_internal(test, reference, wanted);
}

/* Goes on where the test has passed. */
static void conclude(const type_test *test)
{
    if (test->passed.exists)
        go_on_in(test->t, test->passed.block);
}

void wasm_test_function_key(const translator *t, weft_value key, const defined_type *type,
                            weft_block otherwise)
{
    type_test test = {t, .failed = {otherwise, true}};
    test_key(&test, key, type);
    conclude(&test);
}

/* ---- Instructions ---- */

static void translate_cast(translator *t, value_type wanted)
{
    typed_reference reference = pop_reference(t);
    type_test test = {t, .traps = true};
    test_reference(&test, reference, wanted);
    conclude(&test);
    push_typed(t, reference.value, wanted | (reference.type & TYPE_NOT_NULL));
}

static void translate_test(translator *t, value_type wanted)
{
    weft_builder *builder = t->builder;
    type_test test = {.t = t};
    test_reference(&test, pop_reference(t), wanted);
    weft_jump(builder, block_of(t, &test.passed), NULL);
    if (wasm_branch_on_outcome(t, test.passed.block, block_of(t, &test.failed)))
        return;

    weft_block join = weft_block_new(builder, &(weft_type){WEFT_I32}, 1);
    weft_begin(builder, test.passed.block);
    weft_jump(builder, join, (weft_value[]){weft_i32(builder, true)});
    weft_begin(builder, test.failed.block);
    weft_jump(builder, join, (weft_value[]){weft_i32(builder, false)});
    weft_begin(builder, join);
    push(t, weft_block_parameter(builder, join, 0));
}

static void translate_branch(translator *t, bool is_on_failure)
{
    cast_branch cast = wasm_read_cast_branch(t->module, &t->reader);
    control_frame *target = frame_of_label(t, cast.label);
    typed_reference reference = pop_reference(t);
    if (reference.type == UNKNOWN_TYPE)
        reference.type = cast.from;
    type_test test = {.t = t};
    test_reference(&test, reference, cast.to);
    push_typed(t, reference.value, is_on_failure ? cast.to : cast.rest);

    if (is_on_failure) {
        weft_jump(t->builder, block_of(t, &test.passed), NULL);
        weft_begin(t->builder, block_of(t, &test.failed));
    } else {
        conclude(&test);
    }
    wasm_jump_to(t, target);
    weft_begin(t->builder, block_of(t, is_on_failure ? &test.passed : &test.failed));
}

void wasm_translate_cast(translator *t, wasm_form form)
{
    if (form == FORM_BR_ON_CAST || form == FORM_BR_ON_CAST_FAIL)
        translate_branch(t, form == FORM_BR_ON_CAST_FAIL);
    else if (form == FORM_REF_CAST || form == FORM_REF_CAST_NULL)
        translate_cast(t, read_cast_type(t->module, &t->reader, form));
    else
        translate_test(t, read_cast_type(t->module, &t->reader, form));
}
