/* Checks constant expressions, and keeps their steps for each instance to evaluate. */
#include "wasm/decode/decoder.h"

enum { END = 0x0b, I32_CONST = 0x41 };

static value_type pop(decoder *d, const constant_step *step, value_type expected)
{
    if (d->constant_stack.count == 0 ||
        !matches(d->module, vector_last(&d->constant_stack), expected))
        reader_invalid(d->reader, "type mismatch in the operands of %s", step->opcode->name);
    return vector_pop(&d->constant_stack);
}

static _Noreturn void reject(const decoder *d, const constant_step *step)
{
    reader_invalid(d->reader, "constant expression required: found %s", step->opcode->name);
}

static value_type check_arithmetic(decoder *d, const constant_step *step)
{
    const wasm_opcode *opcode = step->opcode;
    if (opcode->op != WEFT_OP_ADD && opcode->op != WEFT_OP_SUB && opcode->op != WEFT_OP_MUL)
        reject(d, step);
    pop(d, step, opcode->result);
    return pop(d, step, opcode->result);
}

static value_type check_global(decoder *d, constant_step *step)
{
    step->operand = read_index(d->reader, d->module->globals.count, "global");
    const module_global *global = &d->module->globals.items[step->operand];
    if (global->is_mutable)
        reader_invalid(d->reader, "constant expression required: the global is mutable");
    return global->type;
}

static value_type check_function(decoder *d, constant_step *step)
{
    weft_wasm_module *module = d->module;
    uint32_t index = read_index(d->reader, module->functions.count, "function");
    step->operand = index;
    module->functions.items[index].is_referenced = true;
    return reference_to(module, type_of_function(module, index)) | TYPE_NOT_NULL;
}

static value_type check_allocation(decoder *d, constant_step *step)
{
    wasm_form form = step->opcode->form;
    bool is_struct = form == FORM_STRUCT_NEW || form == FORM_STRUCT_NEW_DEFAULT;
    const defined_type *type =
        wasm_read_type_index(d->module, d->reader, is_struct ? HEAP_STRUCT : HEAP_ARRAY);
    value_type result = reference_to(d->module, type) | TYPE_NOT_NULL;
    step->operand = type_number(result);

    uint32_t count = type->fields.count;
    if (form == FORM_ARRAY_NEW_FIXED) {
        count = wasm_read_fixed_length(d->reader);
        step->operand |= (uint64_t)count << 32;
    } else if (!is_struct) {
        pop(d, step, WEFT_WASM_I32);
    }
    if (form != FORM_STRUCT_NEW_DEFAULT && form != FORM_ARRAY_NEW_DEFAULT) {
        while (count-- > 0)
            pop(d, step, unpacked(type->fields.types[is_struct ? count : 0]));
    } else if (!type->has_defaults) {
        reader_invalid(d->reader, "type mismatch: type %u is not defaultable", type->index);
    }
    return result;
}

/* Reads the immediates, takes the operands, and gives the result's type. */
static value_type check_step(decoder *d, constant_step *step)
{
    switch (step->opcode->form) {
    case FORM_INTEGER:
    case FORM_FLOAT:
        step->operand = read_scalar(d->reader, step->opcode);
        return step->opcode->result;
    case FORM_VECTOR:
        step->operand = (uint64_t)(read_bytes(d->reader, VECTOR_BYTES) - d->module->bytes);
        return WEFT_WASM_V128;
    case FORM_BINARY:
        return check_arithmetic(d, step);
    case FORM_GLOBAL_GET:
        return check_global(d, step);
    case FORM_REF_NULL:
        return wasm_read_heap_type(d->module, d->reader);
    case FORM_REF_FUNC:
        return check_function(d, step);
    case FORM_REF_I31:
        pop(d, step, WEFT_WASM_I32);
        return HEAP_I31 | TYPE_NOT_NULL;
    case FORM_INTERNALIZE:
        return HEAP_ANY | (pop(d, step, HEAP_EXTERN) & TYPE_NOT_NULL);
    case FORM_EXTERNALIZE:
        return HEAP_EXTERN | (pop(d, step, HEAP_ANY) & TYPE_NOT_NULL);
    case FORM_STRUCT_NEW:
    case FORM_STRUCT_NEW_DEFAULT:
    case FORM_ARRAY_NEW:
    case FORM_ARRAY_NEW_DEFAULT:
    case FORM_ARRAY_NEW_FIXED:
        return check_allocation(d, step);
    default:
        reject(d, step);
    }
}

module_constant wasm_decode_constant(decoder *d, value_type type)
{
    weft_wasm_module *module = d->module;
    wasm_reader ahead = *d->reader;
    if (type == WEFT_WASM_I32 && read_byte(&ahead) == I32_CONST) {
        uint32_t value = (uint32_t)read_signed(&ahead, 32);
        if (read_byte(&ahead) == END) {
            *d->reader = ahead;
            return (module_constant){value, 0};
        }
    }

    uint32_t first = module->constant_steps.count;
    index_vector *stack = &d->constant_stack;
    stack->count = 0;
    for (;;) {
        constant_step step = {.opcode = read_opcode(d->reader)};
        if (step.opcode->form == FORM_END)
            break;
        value_type result = check_step(d, &step);
        vector_push(d->scratch, stack, result);
        vector_push(d->memory, &module->constant_steps, step);
        module->constant_depth = MAX(module->constant_depth, stack->count);
    }
    if (stack->count != 1 || !matches(module, stack->items[0], type))
        reader_invalid(d->reader, "type mismatch: the constant expression must give one %s",
                       describe_type(d, type));
    return (module_constant){first, module->constant_steps.count - first};
}
