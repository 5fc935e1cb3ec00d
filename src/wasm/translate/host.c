/* The way from compiled code into a host function: arguments are written to an array of
 * weft_wasm_value in the frame, and the results are read from behind them. */
#include "wasm/instance.h"
#include "wasm/limits.h"
#include "wasm/translate/translate.h"

typedef struct host_entry {
    weft_engine *engine;
    const weft_wasm_signature *signature;
} host_entry;

const weft_signature *wasm_ir_signature(weft_engine *engine, weft_wasm_signature signature)
{
    weft_type parameters[WASM_MAX_PARAMETERS];
    weft_type results[WASM_MAX_RESULTS];
    for (uint32_t i = 0; i < signature.parameter_count; i++)
        parameters[i] = ir_type(signature.parameters[i]);
    for (uint32_t i = 0; i < signature.result_count; i++)
        results[i] = ir_type(signature.results[i]);
    return weft_signature_new(engine, parameters, signature.parameter_count, results,
                              signature.result_count);
}

static int32_t field_of_value(uint32_t index, size_t field)
{
    return (int32_t)(index * sizeof(weft_wasm_value) + field);
}

static void build_host_entry(weft_builder *builder, void *data)
{
    const host_entry *entry = data;
    const weft_wasm_signature *signature = entry->signature;
    const size_t type = offsetof(weft_wasm_value, type);
    const size_t bits = offsetof(weft_wasm_value, v128);
    uint32_t count = signature->parameter_count + signature->result_count;
    weft_value values = weft_slot(builder, MAX(count, 1) * (uint32_t)sizeof(weft_wasm_value));

    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        weft_store(builder, WEFT_OP_STORE, values, field_of_value(i, type),
                   weft_i32(builder, (int32_t)signature->parameters[i]), WEFT_ALIAS_ANY);
        weft_store(builder, WEFT_OP_STORE, values, field_of_value(i, bits),
                   weft_parameter(builder, i), WEFT_ALIAS_ANY);
    }

    const weft_type words[] = {WEFT_I64, WEFT_I64};
    weft_call_c(builder, weft_signature_new(entry->engine, words, COUNT_OF(words), NULL, 0),
                weft_symbol(builder, "wasm_enter_host", (uintptr_t)wasm_enter_host),
                (weft_value[]){weft_context(builder), values}, NULL);

    weft_value results[WASM_MAX_RESULTS];
    for (uint32_t i = 0; i < signature->result_count; i++)
        results[i] =
            weft_load(builder, WEFT_OP_LOAD, ir_type(signature->results[i]), values,
                      field_of_value(signature->parameter_count + i, bits), WEFT_ALIAS_ANY);
    weft_return(builder, results);
}

weft_function *wasm_declare_host_entry(weft_engine *engine, const char *name,
                                       const weft_wasm_signature *signature, arena *memory)
{
    host_entry *entry = arena_array(memory, host_entry, 1);
    *entry = (host_entry){engine, signature};
    weft_function *function = weft_function_new(engine, name, wasm_ir_signature(engine, *signature),
                                                WEFT_FUNCTION_THREAD_SAFE | WEFT_FUNCTION_TRUSTED |
                                                    WEFT_FUNCTION_STANDARD_FLOATS,
                                                build_host_entry, entry);
    if (!function)
        arena_exhausted(memory);
    return function;
}
