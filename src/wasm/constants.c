/* Evaluates constant expressions for an instance. The heap must be paused, since the values on the
 * stack are no roots. */
#include "wasm/instance.h"

typedef struct evaluator {
    weft_wasm_instance *instance;
    weft_datum *top; /* past the last value */
} evaluator;

/* The low half of the result is right for i32 too, whatever the high halves hold. */
static uint64_t evaluate_arithmetic(weft_op op, uint64_t a, uint64_t b)
{
    if (op == WEFT_OP_MUL)
        return a * b;
    return op == WEFT_OP_ADD ? a + b : a - b;
}

static weft_datum evaluate_value(evaluator *e, constant_step step)
{
    weft_datum value = {0};
    switch (step.opcode->form) {
    case FORM_VECTOR:
        memcpy(value.v128, e->instance->module->bytes + step.operand, VECTOR_BYTES);
        return value;
    case FORM_BINARY:
        e->top -= 2;
        value.i64 = (int64_t)evaluate_arithmetic(step.opcode->op, (uint64_t)e->top[0].i64,
                                                 (uint64_t)e->top[1].i64);
        return value;
    case FORM_GLOBAL_GET:
        return instance_global(e->instance, (uint32_t)step.operand)->value;
    case FORM_REF_FUNC:
        value.pointer = instance_function(e->instance, (uint32_t)step.operand);
        return value;
    case FORM_REF_I31:
        value.i64 = (int64_t)i31_reference((--e->top)->i32);
        return value;
    case FORM_INTERNALIZE:
    case FORM_EXTERNALIZE:
        return *--e->top;
    default:
        value.i64 = (int64_t)step.operand;
        return value;
    }
}

static weft_error *evaluate_object(evaluator *e, constant_step step, weft_datum *result)
{
    weft_wasm_instance *instance = e->instance;
    const runtime_type *type =
        type_of_key(instance_key(instance, &instance->module->types.items[(uint32_t)step.operand]));
    wasm_form form = step.opcode->form;
    uint32_t length = form == FORM_ARRAY_NEW_FIXED ? (uint32_t)(step.operand >> 32)
                      : type->kind == HEAP_ARRAY   ? (uint32_t)(--e->top)->i32
                                                   : type->field_count;
    wasm_object *object;
    weft_error *error = wasm_allocate(instance->store, type, length, &object);
    if (error)
        return error;
    *result = (weft_datum){0};
    result->pointer = object;
    if (form == FORM_STRUCT_NEW_DEFAULT || form == FORM_ARRAY_NEW_DEFAULT)
        return NULL;

    if (form == FORM_ARRAY_NEW) {
        uint64_t halves[2];
        memcpy(halves, (--e->top)->v128, sizeof halves);
        wasm_fill_elements((uint8_t *)(object + 1), length, wasm_type_size(type->fields[0].type),
                           halves[0], halves[1], NULL);
        return NULL;
    }
    e->top -= length;
    for (uint32_t i = 0; i < length; i++)
        wasm_write_field(instance->store, object, i, e->top[i]);
    return NULL;
}

weft_error *wasm_evaluate_constant(weft_wasm_instance *instance, module_constant constant,
                                   weft_datum *stack, weft_datum *result)
{
    evaluator e = {instance, stack};
    weft_datum value = {.i64 = constant.first};
    for (uint32_t i = 0; i < constant.count; i++) {
        constant_step step = instance->module->constant_steps.items[constant.first + i];
        if (step.opcode->form >= FORM_STRUCT_NEW && step.opcode->form <= FORM_ARRAY_NEW_FIXED) {
            weft_error *error = evaluate_object(&e, step, &value);
            if (error)
                return error;
        } else {
            value = evaluate_value(&e, step);
        }
        *e.top++ = value;
    }
    *result = value;
    return NULL;
}
