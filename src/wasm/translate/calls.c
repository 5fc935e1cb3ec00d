/* Calls: direct ones within the instance, those through an import, a table or a reference,
 * and those to C. */
#include "wasm/translate/objects.h"
#include "weft/speculate.h"

/* Where a call goes: to `function`, or else to `address` with `context`. */
typedef struct call_target {
    const defined_type *type;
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
static void check_signature(const translator *t, const defined_type *type, weft_value key)
{
    weft_block mismatch = plain_block(t);
    weft_block match = plain_block(t);
    weft_block_set_cold(t->builder, mismatch);
    if (type->is_final) {
        weft_branch(t->builder, binary(t, WEFT_OP_EQ, key, wasm_key_of_type(t, type)), match,
                    mismatch);
    } else {
        wasm_test_function_key(t, key, type, mismatch);
        weft_jump(t->builder, match, NULL);
    }

    weft_begin(t->builder, mismatch);
    weft_trap_if(t->builder, is_zero(t, WEFT_I64, key), WEFT_TRAP_UNINITIALIZED_ELEMENT);
    weft_trap(t->builder, WEFT_TRAP_CALL_TYPE);
    weft_begin(t->builder, match);
}

static call_target read_indirect_target(translator *t)
{
    call_target target = {.type = read_defined_type(t)};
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

static call_target read_reference_target(translator *t)
{
    call_target target = {.type = read_defined_type(t)};
    ir_place function = {wasm_pop_non_null(t), 0};
    target.address =
        load_field(t, WEFT_I64, function, FIELD(weft_wasm_function, address), ACCESS_CONSTANT);
    target.context =
        t->module->may_call_foreign
            ? load_field(t, WEFT_I64, function, FIELD(weft_wasm_function, context), ACCESS_CONSTANT)
            : weft_context(t->builder);
    return target;
}

static void call(translator *t, call_target target)
{
    const function_type *type = &target.type->function;
    reserve_operands(t, type->results.count);
    weft_value *arguments = top(t, type->parameters.count);
    weft_value *results = arguments + type->parameters.count;
    wasm_set_handler(t);
    if (target.function)
        weft_call(t->builder, target.function, arguments, results);
    else
        weft_call_indirect(t->builder, target.type->ir, target.address, target.context, arguments,
                           results);
    weft_clear_handler(t->builder);
    t->operands.count -= type->parameters.count;
    for (uint32_t i = 0; i < type->results.count; i++)
        push_typed(t, results[i], type->results.types[i]);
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
    call_target target;
    if (form == FORM_CALL || form == FORM_RETURN_CALL)
        target = read_direct_target(t);
    else if (form == FORM_CALL_REF || form == FORM_RETURN_CALL_REF)
        target = read_reference_target(t);
    else
        target = read_indirect_target(t);
    if (form < FORM_RETURN_CALL)
        call(t, target);
    else
        tail_call(t, target);
}

weft_value wasm_call_helper(const translator *t, uint32_t alias, const char *name,
                            uintptr_t address, const weft_value *arguments, uint32_t count)
{
    enum { MAX_ARGUMENTS = 6 };
    assert(count <= MAX_ARGUMENTS);
    weft_type parameters[MAX_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++)
        parameters[i] = weft_type_of(t->builder, arguments[i]);
    const weft_signature *signature =
        weft_signature_new(t->module->engine, parameters, count, &(weft_type){WEFT_I32}, 1);

    weft_value result = {0};
    weft_call_c_writing(t->builder, alias, signature, weft_symbol(t->builder, name, address),
                        arguments, &result);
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
