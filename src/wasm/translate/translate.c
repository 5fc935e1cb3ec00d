/* Translates a function, one instruction at a time: variables and arithmetic here, the other
 * families in the files beside this one. Positions are offsets in the module. */
#include "base/error.h"
#include "wasm/translate/translator.h"

void wasm_grow_operand_stack(translator *t, uint32_t extra)
{
    vector_reserve(t->scratch, &t->operands, extra);
    value_type *types = arena_array(t->scratch, value_type, t->operands.capacity);
    if (t->operands.count)
        memcpy(types, t->operand_types, t->operands.count * sizeof *types);
    t->operand_types = types;
}

/* ---- Variables ---- */

static lazy_variable *far_local(translator *t, uint32_t index)
{
    uint32_t *number = number_map_at(t->scratch, &t->far_locals, index);
    if (*number == NO_INDEX) {
        *number = t->variables.count;
        vector_push(t->scratch, &t->variables, (lazy_variable){0});
    }
    return &t->variables.items[*number];
}

/* A local that is declared and never used costs nothing. */
static weft_variable local_variable(translator *t, uint32_t index)
{
    lazy_variable *local =
        index < t->locals.first_types.count ? &t->variables.items[index] : far_local(t, index);
    if (!local->exists) {
        weft_type type = ir_type(local_type(&t->locals, index));
        *local = (lazy_variable){weft_variable_new(t->builder, type), true};
    }
    return local->variable;
}

static void push_local(translator *t, uint32_t index)
{
    push_typed(t, weft_get(t->builder, local_variable(t, index)), local_type(&t->locals, index));
}

static weft_variable read_local(translator *t)
{
    return local_variable(t, read_u32(&t->reader));
}

/* Two imports may be one global; an instance's own globals are distinct from all others. */
static uint32_t global_alias(const translator *t, uint32_t index)
{
    if (is_imported(t->module, WEFT_WASM_GLOBAL, index))
        return ALIAS_IMPORTED_GLOBALS;
    uint32_t end = t->module->has_objects ? ALIAS_FIRST_ARRAY : WEFT_ALIAS_MASK + 1;
    return ALIAS_FIRST_GLOBAL + index % (end - ALIAS_FIRST_GLOBAL);
}

static weft_value get_global(const translator *t, uint32_t index)
{
    const module_global *global = &t->module->globals.items[index];
    weft_type type = ir_type(global->type);
    bool is_known = !global->is_mutable && !is_imported(t->module, WEFT_WASM_GLOBAL, index);
    if (is_known && global->initial.count == 0)
        return weft_constant(t->builder, type, global->initial.first);
    if (is_known && global->initial.count == 1) {
        constant_step step = t->module->constant_steps.items[global->initial.first];
        if (step.opcode->form == FORM_INTEGER || step.opcode->form == FORM_FLOAT)
            return weft_constant(t->builder, type, step.operand);
    }
    uint32_t access = global->is_mutable ? global_alias(t, index) | WEFT_MOVABLE : ACCESS_FIXED;
    return load_field(t, type, item_place(t, WEFT_WASM_GLOBAL, index, global->slot),
                      FIELD(weft_wasm_global, value), access);
}

static void set_global(const translator *t, uint32_t index, weft_value value)
{
    ir_place place = item_place(t, WEFT_WASM_GLOBAL, index, t->module->globals.items[index].slot);
    weft_store(t->builder, WEFT_OP_STORE, place.base, place.offset + FIELD(weft_wasm_global, value),
               value, global_alias(t, index));
}

/* ---- Arithmetic ---- */

static weft_value float_constant(const translator *t, weft_wasm_type type, double value)
{
    return type == WEFT_WASM_F32 ? weft_f32(t->builder, (float)value) : weft_f64(t->builder, value);
}

static weft_value truncate_to_i32(const translator *t, weft_value value, bool is_signed)
{
    weft_value whole = weft_unary(t->builder, WEFT_OP_CHOP, value);
    weft_value low = weft_unary(t->builder, WEFT_OP_WRAP, whole);
    weft_value again = weft_unary(t->builder, is_signed ? WEFT_OP_EXTEND_S : WEFT_OP_EXTEND_U, low);
    weft_trap_if(t->builder, binary(t, WEFT_OP_NE, whole, again), WEFT_TRAP_OVERFLOW);
    return low;
}

/* The IR's conversions do not trap, so what must is tested apart. */
static weft_value truncate_or_trap(const translator *t, const wasm_opcode *opcode, weft_value value)
{
    weft_builder *builder = t->builder;
    bool is_signed = opcode->op == WEFT_OP_TO_I32_S || opcode->op == WEFT_OP_TO_I64_S;
    weft_trap_if(builder, binary(t, WEFT_OP_FNE, value, value), WEFT_TRAP_INVALID_CONVERSION);
    if (opcode->result == WEFT_WASM_I32)
        return truncate_to_i32(t, value, is_signed);

    weft_value below = float_constant(t, opcode->first, is_signed ? -0x1p63 : -1);
    weft_value above = float_constant(t, opcode->first, is_signed ? 0x1p63 : 0x1p64);
    weft_trap_if(builder, binary(t, is_signed ? WEFT_OP_FLT : WEFT_OP_FLE, value, below),
                 WEFT_TRAP_OVERFLOW);
    weft_trap_if(builder, binary(t, WEFT_OP_FGE, value, above), WEFT_TRAP_OVERFLOW);
    return weft_unary(builder, is_signed ? WEFT_OP_CHOP : opcode->op, value);
}

static weft_value read_vector(translator *t)
{
    return weft_v128(t->builder, read_bytes(&t->reader, VECTOR_BYTES));
}

static weft_value pop_ternary(translator *t, weft_op op, weft_value third)
{
    weft_value second = pop(t);
    return weft_ternary(t->builder, op, pop(t), second, third);
}

/* ---- Instructions ---- */

/* Translates an instruction that gives one value, taking its operands off the stack. */
static weft_value translate_value(translator *t, const wasm_opcode *opcode)
{
    weft_builder *builder = t->builder;
    weft_value last;
    switch (opcode->form) {
    case FORM_INTEGER:
    case FORM_FLOAT:
        return weft_constant(builder, ir_type(opcode->result), read_scalar(&t->reader, opcode));
    case FORM_VECTOR:
        return read_vector(t);
    case FORM_EQZ:
        return is_zero(t, ir_type(opcode->first), pop(t));
    case FORM_UNARY:
        return weft_unary(builder, opcode->op, pop(t));
    case FORM_EXTEND32:
        return weft_unary(builder, opcode->op, weft_unary(builder, WEFT_OP_WRAP, pop(t)));
    case FORM_TRUNCATE:
        return truncate_or_trap(t, opcode, pop(t));
    case FORM_BINARY:
        last = pop(t);
        return binary(t, opcode->op, pop(t), last);
    case FORM_TERNARY:
        return pop_ternary(t, opcode->op, pop(t));
    case FORM_SELECT:
    case FORM_TYPED_SELECT:
        wasm_skip_immediates(&t->reader, opcode);
        return pop_ternary(t, WEFT_OP_SELECT, pop(t));
    case FORM_SHUFFLE:
        return pop_ternary(t, opcode->op, read_vector(t));
    case FORM_EXTRACT_LANE:
        return weft_extract_lane(builder, opcode->op, pop(t), read_byte(&t->reader));
    case FORM_REPLACE_LANE:
        last = pop(t);
        return weft_replace_lane(builder, opcode->op, pop(t), read_byte(&t->reader), last);
    default:
        UNREACHABLE();
    }
}

static void translate_instruction(translator *t, const wasm_opcode *opcode)
{
    wasm_form form = opcode->form;
    switch (form) {
    case FORM_NOP:
        break;
    case FORM_DROP:
        pop(t);
        break;
    case FORM_LOCAL_GET:
        push_local(t, read_u32(&t->reader));
        break;
    case FORM_LOCAL_SET:
        weft_set(t->builder, read_local(t), pop(t));
        break;
    case FORM_LOCAL_TEE:
        weft_set(t->builder, read_local(t), *top(t, 1));
        break;
    case FORM_GLOBAL_GET: {
        uint32_t index = read_u32(&t->reader);
        push_typed(t, get_global(t, index), t->module->globals.items[index].type);
        break;
    }
    case FORM_GLOBAL_SET:
        set_global(t, read_u32(&t->reader), pop(t));
        break;
    case FORM_DATA_DROP:
        wasm_translate_drop(t, t->module->dropped_data);
        break;
    case FORM_ELEM_DROP:
        wasm_translate_drop(t, t->module->dropped_elements);
        break;
    case FORM_UNREACHABLE ... FORM_RETURN:
        wasm_translate_control(t, form);
        break;
    case FORM_CALL ... FORM_RETURN_CALL_REF:
        wasm_translate_call(t, form);
        break;
    case FORM_TRY_TABLE ... FORM_RETHROW:
        wasm_translate_exception_handling(t, form);
        break;
    case FORM_REF_NULL ... FORM_I31_GET:
        wasm_translate_reference(t, opcode);
        break;
    case FORM_STRUCT_NEW ... FORM_STRUCT_SET:
        wasm_translate_struct(t, opcode);
        break;
    case FORM_ARRAY_NEW ... FORM_ARRAY_INIT_ELEM:
        wasm_translate_array(t, opcode);
        break;
    case FORM_LOAD ... FORM_STORE_LANE:
        wasm_translate_access(t, opcode);
        break;
    case FORM_ATOMIC_LOAD ... FORM_ATOMIC_FENCE:
        wasm_translate_atomic(t, opcode);
        break;
    case FORM_RELAXED:
        wasm_translate_relaxed(t, opcode);
        break;
    case FORM_MEMORY_SIZE ... FORM_MEMORY_INIT:
        wasm_translate_memory(t, form);
        break;
    case FORM_TABLE_GET ... FORM_TABLE_INIT:
        wasm_translate_table(t, form);
        break;
    default: {
        weft_value result = translate_value(t, opcode);
        push(t, result);
    }
    }
}

static void enter_function(translator *t, const function_type *signature)
{
    enum { USUAL_DEPTH = 64 };
    weft_set_position(t->builder, reader_offset(&t->reader));
    wasm_read_locals(&t->locals, &t->reader, t->module, signature, t->scratch);
    t->variables.count = t->variables.capacity = t->locals.first_types.count;
    t->variables.items = arena_zeroed(t->scratch, lazy_variable, t->variables.count);
    for (uint32_t i = 0; i < signature->parameters.count; i++)
        weft_set(t->builder, local_variable(t, i), weft_parameter(t->builder, i));

    reserve_operands(t, USUAL_DEPTH);
    vector_push(t->scratch, &t->frames,
                (control_frame){.type = signature, .form = FORM_BLOCK, .handler = NO_INDEX});
}

/* Kept out of line, so that the setjmp of its caller does not cost it its registers. */
__attribute__((noinline)) static void translate_body(translator *t, const module_function *function)
{
    enter_function(t, &t->module->types.items[function->type].function);
    while (t->frames.count) {
        t->position = reader_offset(&t->reader);
        weft_set_position(t->builder, t->position);
        if (t->is_reachable)
            translate_instruction(t, read_opcode(&t->reader));
        else
            wasm_skip_unreachable(t);
    }
}

static void translate_or_fail(weft_builder *builder, const module_function *function,
                              arena *scratch)
{
    jmp_buf failed;
    wasm_source source = {
        .bytes = function->module->bytes, .function = NO_INDEX, .on_error = &failed};
    translator t = {.builder = builder,
                    .module = function->module,
                    .scratch = scratch,
                    .reader = reader_of_span(&source, function->body),
                    .is_reachable = true,
                    .compares_bounds = wasm_is_accessor(function)};
    scratch->on_exhausted = &failed;
    if (setjmp(failed))
        weft_fail(builder, error_out_of_memory());
    else
        translate_body(&t, function);
    scratch->on_exhausted = NULL;
}

void wasm_translate(weft_builder *builder, void *data)
{
    arena scratch = {0};
    translate_or_fail(builder, data, &scratch);
    arena_free(&scratch);
}
