/* Constant expressions, extended ones included: checked once as the module is decoded, and
 * evaluated for each instance. */
#include "wasm/instance.h"

enum { END = 0x0b, I32_CONST = 0x41 };

static bool is_constant_arithmetic(const wasm_opcode *opcode)
{
    return opcode->form == FORM_BINARY &&
           (opcode->op == WEFT_OP_ADD || opcode->op == WEFT_OP_SUB || opcode->op == WEFT_OP_MUL);
}

/* Reads the immediate of an instruction that takes no operands, and gives its result's type. */
static weft_wasm_type read_leaf(weft_wasm_module *module, wasm_reader *reader, constant_step *step)
{
    switch (step->opcode->form) {
    case FORM_INTEGER:
    case FORM_FLOAT:
        step->operand = read_scalar(reader, step->opcode);
        return step->opcode->result;
    case FORM_VECTOR:
        step->operand = (uint64_t)(read_bytes(reader, VECTOR_BYTES) - module->bytes);
        return WEFT_WASM_V128;
    case FORM_REF_NULL:
        return wasm_read_heap_type(reader);
    case FORM_REF_FUNC:
        step->operand = read_index(reader, module->functions.count, "function");
        module->functions.items[step->operand].is_referenced = true;
        return WEFT_WASM_FUNCREF;
    case FORM_GLOBAL_GET:
        step->operand = read_index(reader, module->globals.count, "global");
        if (!is_imported(module, WEFT_WASM_GLOBAL, (uint32_t)step->operand))
            reader_invalid(reader, "unknown global: without the GC proposal, a constant expression "
                                   "reads only imported globals");
        if (module->globals.items[step->operand].is_mutable)
            reader_invalid(reader, "constant expression required: the global is mutable");
        return module->globals.items[step->operand].type;
    default:
        reader_invalid(reader, "constant expression required: found %s", step->opcode->name);
    }
}

module_constant wasm_decode_constant(weft_wasm_module *module, wasm_reader *reader,
                                     weft_wasm_type type, index_vector *stack, arena *scratch)
{
    wasm_reader ahead = *reader;
    if (type == WEFT_WASM_I32 && read_byte(&ahead) == I32_CONST) {
        uint32_t value = (uint32_t)read_signed(&ahead, 32);
        if (read_byte(&ahead) == END) {
            *reader = ahead;
            return (module_constant){value, 0};
        }
    }

    uint32_t first = module->constant_steps.count;
    stack->count = 0;
    for (;;) {
        constant_step step = {.opcode = read_opcode(reader)};
        if (step.opcode->form == FORM_END)
            break;
        if (!is_constant_arithmetic(step.opcode))
            vector_push(scratch, stack, read_leaf(module, reader, &step));
        else if (stack->count < 2 || vector_pop(stack) != step.opcode->result ||
                 vector_last(stack) != step.opcode->result)
            reader_invalid(reader, "type mismatch in the operands of %s", step.opcode->name);
        vector_push(&module->memory, &module->constant_steps, step);
        module->constant_depth = MAX(module->constant_depth, stack->count);
    }
    if (stack->count != 1 || stack->items[0] != type)
        reader_invalid(reader, "type mismatch: the constant expression must give one %s",
                       weft_wasm_type_name(type));
    return (module_constant){first, module->constant_steps.count - first};
}

static weft_datum evaluate_leaf(weft_wasm_instance *instance, constant_step step)
{
    weft_datum value = {0};
    switch (step.opcode->form) {
    case FORM_VECTOR:
        memcpy(value.v128, instance->module->bytes + step.operand, VECTOR_BYTES);
        return value;
    case FORM_REF_FUNC:
        value.pointer = instance_function(instance, (uint32_t)step.operand);
        return value;
    case FORM_GLOBAL_GET:
        return instance_global(instance, (uint32_t)step.operand)->value;
    default:
        value.i64 = (int64_t)step.operand;
        return value;
    }
}

/* The low half of the result is right for i32 too, whatever the high halves hold. */
static uint64_t evaluate_arithmetic(weft_op op, uint64_t a, uint64_t b)
{
    if (op == WEFT_OP_MUL)
        return a * b;
    return op == WEFT_OP_ADD ? a + b : a - b;
}

weft_datum wasm_evaluate_constant(weft_wasm_instance *instance, module_constant constant,
                                  weft_datum *stack)
{
    if (constant.count == 0)
        return (weft_datum){.i64 = constant.first};
    uint32_t height = 0;
    for (uint32_t i = 0; i < constant.count; i++) {
        constant_step step = instance->module->constant_steps.items[constant.first + i];
        if (step.opcode->form == FORM_BINARY) {
            uint64_t b = (uint64_t)stack[--height].i64;
            weft_datum *a = &stack[height - 1];
            a->i64 = (int64_t)evaluate_arithmetic(step.opcode->op, (uint64_t)a->i64, b);
        } else {
            stack[height++] = evaluate_leaf(instance, step);
        }
    }
    return stack[0];
}
