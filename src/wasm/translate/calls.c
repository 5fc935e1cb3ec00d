/* Calls: direct ones within the instance, those through an import or a table, and those to C. */
#include "wasm/translate/translator.h"

/* Where a call goes: to `function`, or else to `address` with `context`. */
typedef struct call_target {
    const module_type *type;
    weft_function *function;
    weft_value address;
    weft_value context;
} call_target;

static call_target read_direct_target(translator *t)
{
    uint32_t index = read_u32(&t->reader);
    const module_function *function = &t->module->functions.items[index];
    call_target target = {.type = type_of_function(t->module, index)};
    if (!is_imported(t->module, WEFT_WASM_FUNCTION, index)) {
        target.function = function->code;
        return target;
    }
    ir_place entry = context_place(t, function->slot + FIELD(function_import, entry));
    target.address = load_field(t, WEFT_I64, entry, FIELD(wasm_entry, address), ACCESS_FIXED);
    target.context = load_field(t, WEFT_I64, entry, FIELD(wasm_entry, context), ACCESS_FIXED);
    return target;
}

/* A null element has no signature, so one test serves both traps until it fails. */
static void check_signature(const translator *t, const module_type *type, weft_value key)
{
    weft_value wanted =
        type->key != NO_SIGNATURE
            ? weft_constant(t->builder, WEFT_I64, type->key)
            : load_field(t, WEFT_I64, context_place(t, type->slot), 0, ACCESS_FIXED);
    weft_block mismatch = weft_block_new(t->builder, NULL, 0);
    weft_block match = weft_block_new(t->builder, NULL, 0);
    weft_block_set_cold(t->builder, mismatch);
    weft_branch(t->builder, binary(t, WEFT_OP_EQ, key, wanted), match, mismatch);

    weft_begin(t->builder, mismatch);
    weft_trap_if(t->builder, is_zero(t, WEFT_I64, key), WEFT_TRAP_UNINITIALIZED_ELEMENT);
    weft_trap(t->builder, WEFT_TRAP_CALL_TYPE);
    weft_begin(t->builder, match);
}

static call_target read_indirect_target(translator *t)
{
    call_target target = {.type = &t->module->types.items[read_u32(&t->reader)]};
    uint32_t table = read_u32(&t->reader);
    bool is_own = !t->module->tables.items[table].may_hold_foreign;
    uint32_t access = is_own ? ALIAS_ELEMENTS | WEFT_INVARIANT : ALIAS_ELEMENTS;

    ir_place entry = wasm_checked_entry(t, table, pop(t), WEFT_TRAP_UNDEFINED_ELEMENT);
    check_signature(t, target.type, load_field(t, WEFT_I64, entry, FIELD(wasm_entry, key), access));
    target.address = load_field(t, WEFT_I64, entry, FIELD(wasm_entry, address), access);
    target.context = is_own ? weft_context(t->builder)
                            : load_field(t, WEFT_I64, entry, FIELD(wasm_entry, context), access);
    return target;
}

static void call(translator *t, call_target target)
{
    uint32_t argument_count = target.type->signature.parameter_count;
    uint32_t result_count = target.type->signature.result_count;
    vector_reserve(t->scratch, &t->operands, result_count);
    weft_value *arguments = top(t, argument_count);
    weft_value *results = arguments + argument_count;
    if (target.function)
        weft_call(t->builder, target.function, arguments, results);
    else
        weft_call_indirect(t->builder, target.type->ir, target.address, target.context, arguments,
                           results);
    memmove(arguments, results, result_count * sizeof *results);
    t->operands.count = t->operands.count - argument_count + result_count;
}

static void tail_call(translator *t, call_target target)
{
    const weft_value *arguments = top(t, target.type->signature.parameter_count);
    if (target.function)
        weft_tail_call(t->builder, target.function, arguments);
    else
        weft_tail_call_indirect(t->builder, target.type->ir, target.address, target.context,
                                arguments);
    t->is_reachable = false;
}

void wasm_translate_call(translator *t, wasm_form form)
{
    bool is_direct = form == FORM_CALL || form == FORM_RETURN_CALL;
    call_target target = is_direct ? read_direct_target(t) : read_indirect_target(t);
    if (form == FORM_CALL || form == FORM_CALL_INDIRECT)
        call(t, target);
    else
        tail_call(t, target);
}

weft_value wasm_call_helper(const translator *t, const char *name, uintptr_t address,
                            const weft_value *arguments, uint32_t count)
{
    enum { MAX_ARGUMENTS = 6 };
    assert(count <= MAX_ARGUMENTS);
    weft_type parameters[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = weft_type_of(t->builder, arguments[i]);
    const weft_signature *signature =
        weft_signature_new(t->module->engine, parameters, count, &(weft_type){WEFT_I32}, 1);

    weft_value result = {0};
    weft_call_c(t->builder, signature, weft_symbol(t->builder, name, address), arguments, &result);
    return result;
}

void wasm_trap_on_failure(const translator *t, weft_value status, weft_trap_code code)
{
    weft_trap_if(t->builder, binary(t, WEFT_OP_LT_S, status, weft_i32(t->builder, 0)), code);
}

void wasm_translate_drop(translator *t, context_offset flags)
{
    weft_store(t->builder, WEFT_OP_STORE8, weft_context(t->builder),
               flags + (int32_t)read_u32(&t->reader), weft_i32(t->builder, true), ALIAS_DROPPED);
}
