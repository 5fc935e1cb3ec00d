/* Checks the instructions that make, test, cast and convert references. */
#include "wasm/validate/validator.h"

/* Takes a reference that matches `expected`, or any if that is ANY_TYPE. */
static value_type pop_reference(validator *v, value_type expected)
{
    value_type type = pop(v, expected);
    if (type == ANY_TYPE)
        return HEAP_BOTTOM | TYPE_NOT_NULL;
    if (!is_reference_type(type))
        wasm_mismatch(v, "a reference", describe_type(v, type));
    return type;
}

static value_type check_function(validator *v)
{
    uint32_t index = read_index(&v->reader, v->module->functions.count, "function");
    if (!v->module->functions.items[index].is_referenced)
        invalid(v, "undeclared function reference %u", index);
    return reference_to(v->module, type_of_function(v->module, index)) | TYPE_NOT_NULL;
}

/* A branch that may be taken with `reference` on top of the stack, which is not there afterwards.
 */
static void check_branch_with(validator *v, const open_block *target, value_type reference)
{
    type_list label = label_of(target);
    if (label.count == 0)
        wasm_mismatch(v, "a label that takes a reference", "one that takes nothing");
    require_match(v, reference, label.types[--label.count]);
    pop_all(v, label);
    push_all(v, label);
}

static value_type check_branch_on_null(validator *v)
{
    type_list label = label_of(read_label(v));
    value_type type = pop_reference(v, ANY_TYPE);
    pop_all(v, label);
    push_all(v, label);
    return type | TYPE_NOT_NULL;
}

static value_type check_branch_on_cast(validator *v, bool is_on_failure)
{
    cast_branch cast = wasm_read_cast_branch(v->module, &v->reader);
    require_match(v, cast.to, cast.from);
    pop(v, cast.from);
    check_branch_with(v, frame_of_label(v, cast.label), is_on_failure ? cast.rest : cast.to);
    return is_on_failure ? cast.to : cast.rest;
}

static value_type check_cast(validator *v, wasm_form form)
{
    value_type type = read_cast_type(v->module, &v->reader, form);
    pop(v, wasm_top_type(type));
    return form == FORM_REF_TEST || form == FORM_REF_TEST_NULL ? WEFT_WASM_I32 : type;
}

/* Takes the operands of an instruction that has one result, and gives the type of that. */
static value_type check_operands(validator *v, wasm_form form)
{
    switch (form) {
    case FORM_REF_NULL:
        return wasm_read_heap_type(v->module, &v->reader);
    case FORM_REF_IS_NULL:
        pop_reference(v, ANY_TYPE);
        return WEFT_WASM_I32;
    case FORM_REF_FUNC:
        return check_function(v);
    case FORM_REF_EQ:
        pop(v, HEAP_EQ);
        pop(v, HEAP_EQ);
        return WEFT_WASM_I32;
    case FORM_REF_AS_NON_NULL:
        return pop_reference(v, ANY_TYPE) | TYPE_NOT_NULL;
    case FORM_BR_ON_NULL:
        return check_branch_on_null(v);
    case FORM_BR_ON_CAST:
    case FORM_BR_ON_CAST_FAIL:
        return check_branch_on_cast(v, form == FORM_BR_ON_CAST_FAIL);
    case FORM_INTERNALIZE:
        return HEAP_ANY | (pop_reference(v, HEAP_EXTERN) & TYPE_NOT_NULL);
    case FORM_EXTERNALIZE:
        return HEAP_EXTERN | (pop_reference(v, HEAP_ANY) & TYPE_NOT_NULL);
    case FORM_REF_I31:
        pop(v, WEFT_WASM_I32);
        return HEAP_I31 | TYPE_NOT_NULL;
    case FORM_I31_GET:
        pop(v, HEAP_I31);
        return WEFT_WASM_I32;
    default:
        return check_cast(v, form);
    }
}

void wasm_check_reference(validator *v, wasm_form form)
{
    if (form == FORM_BR_ON_NON_NULL) {
        const open_block *target = read_label(v);
        check_branch_with(v, target, pop_reference(v, ANY_TYPE) | TYPE_NOT_NULL);
    } else {
        push(v, check_operands(v, form));
    }
}
