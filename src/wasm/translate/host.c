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

#define TYPE_OF(index) ((index) * sizeof(weft_wasm_value) + offsetof(weft_wasm_value, type))
#define BITS_OF(index) ((index) * sizeof(weft_wasm_value) + offsetof(weft_wasm_value, v128))

static bool takes_only_numbers(const weft_wasm_signature *signature)
{
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        if (is_reference_type(signature->parameters[i]))
            return false;
    for (uint32_t i = 0; i < signature->result_count; i++)
        if (is_reference_type(signature->results[i]))
            return false;
    return true;
}

static weft_value load(weft_builder *builder, weft_type type, weft_value base, size_t offset)
{
    return weft_load(builder, WEFT_OP_LOAD, type, base, (int32_t)offset, WEFT_ALIAS_ANY);
}

static void store(weft_builder *builder, weft_value base, size_t offset, weft_value value)
{
    weft_store(builder, WEFT_OP_STORE, base, (int32_t)offset, value, WEFT_ALIAS_ANY);
}

static void require_equal(weft_builder *builder, weft_value a, weft_value b, weft_block otherwise)
{
    weft_block next = weft_block_new(builder, NULL, 0);
    weft_branch(builder, weft_binary(builder, WEFT_OP_EQ, a, b), next, otherwise);
    weft_begin(builder, next);
}

static void set_float_mode(weft_builder *builder, const host_entry *entry, weft_float_mode mode)
{
    weft_call_c(builder, weft_signature_new(entry->engine, &(weft_type){WEFT_I32}, 1, NULL, 0),
                weft_symbol(builder, "weft_set_float_mode", (uintptr_t)weft_set_float_mode),
                (weft_value[]){weft_i32(builder, (int32_t)mode)}, NULL);
}

/* Finding out which mode the host has left costs more than all the rest of the call. So guests that
 * do not compute with floats go on in the host's mode. */
static void leave_host_mode(weft_builder *builder, const host_entry *entry, weft_value owner)
{
    weft_block needed = weft_block_new(builder, NULL, 0);
    weft_block done = weft_block_new(builder, NULL, 0);
    weft_branch(builder,
                weft_load(builder, WEFT_OP_LOAD8_U, WEFT_I32, owner,
                          offsetof(weft_wasm_store, uses_floats), WEFT_ALIAS_ANY),
                needed, done);
    weft_begin(builder, needed);
    set_float_mode(builder, entry, WEFT_FLOATS_STANDARD);
    weft_jump(builder, done, NULL);
    weft_begin(builder, done);
}

static weft_value call_callback(weft_builder *builder, const host_entry *entry, weft_value values)
{
    static const weft_type words[] = {WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I64};
    const weft_wasm_signature *signature = entry->signature;
    for (uint32_t i = 0; i < signature->result_count; i++) {
        size_t index = signature->parameter_count + i;
        store(builder, values, TYPE_OF(index), weft_i32(builder, (int32_t)signature->results[i]));
        store(builder, values, BITS_OF(index), weft_v128(builder, (const uint8_t[16]){0}));
    }
    weft_value host = weft_context(builder);
    weft_value arguments[] = {
        load(builder, WEFT_I64, host, offsetof(host_function, data)),
        load(builder, WEFT_I64, host, offsetof(host_function, caller)),
        values,
        weft_binary(builder, WEFT_OP_ADD, values,
                    weft_i64(builder, (int64_t)TYPE_OF(signature->parameter_count))),
    };
    weft_value error;
    weft_call_c(builder, weft_signature_new(entry->engine, words, COUNT_OF(words), words, 1),
                load(builder, WEFT_I64, host, offsetof(host_function, callback)), arguments,
                &error);
    return error;
}

/* Does what wasm_enter_host would, and leaves whatever is unusual to wasm_leave_host. */
static void call_with_numbers(weft_builder *builder, const host_entry *entry, weft_value values)
{
    static const weft_type leaving[] = {WEFT_I64, WEFT_I64, WEFT_I64, WEFT_I32, WEFT_I32};
    const size_t floor = offsetof(weft_wasm_store, loans.floor);
    const size_t count = offsetof(weft_wasm_store, loans.count);
    const weft_wasm_signature *signature = entry->signature;
    weft_value host = weft_context(builder);
    weft_value owner = load(builder, WEFT_I64, host, offsetof(host_function, function.store));
    weft_value outer_floor = load(builder, WEFT_I32, owner, floor);
    weft_value outer_count = load(builder, WEFT_I32, owner, count);
    store(builder, owner, floor, outer_count);
    set_float_mode(builder, entry, WEFT_FLOATS_HOST);
    weft_value error = call_callback(builder, entry, values);
    leave_host_mode(builder, entry, owner);

    weft_block unusual = weft_block_new(builder, NULL, 0);
    weft_block done = weft_block_new(builder, NULL, 0);
    weft_block_set_cold(builder, unusual);
    require_equal(builder, error, weft_i64(builder, 0), unusual);
    require_equal(builder, load(builder, WEFT_I32, owner, count), outer_count, unusual);
    for (uint32_t i = 0; i < signature->result_count; i++)
        require_equal(builder,
                      load(builder, WEFT_I32, values, TYPE_OF(signature->parameter_count + i)),
                      weft_i32(builder, (int32_t)signature->results[i]), unusual);
    store(builder, owner, floor, outer_floor);
    weft_jump(builder, done, NULL);

    weft_begin(builder, unusual);
    weft_call_c(builder, weft_signature_new(entry->engine, leaving, COUNT_OF(leaving), NULL, 0),
                weft_symbol(builder, "wasm_leave_host", (uintptr_t)wasm_leave_host),
                (weft_value[]){host, values, error, outer_floor, outer_count}, NULL);
    weft_jump(builder, done, NULL);
    weft_begin(builder, done);
}

static void call_with_references(weft_builder *builder, const host_entry *entry, weft_value values)
{
    static const weft_type words[] = {WEFT_I64, WEFT_I64};
    weft_call_c(builder, weft_signature_new(entry->engine, words, COUNT_OF(words), NULL, 0),
                weft_symbol(builder, "wasm_enter_host", (uintptr_t)wasm_enter_host),
                (weft_value[]){weft_context(builder), values}, NULL);
}

static void build_host_entry(weft_builder *builder, void *data)
{
    const host_entry *entry = data;
    const weft_wasm_signature *signature = entry->signature;
    uint32_t count = signature->parameter_count + signature->result_count;
    weft_value values = weft_slot(builder, MAX(count, 1) * (uint32_t)sizeof(weft_wasm_value));
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        store(builder, values, TYPE_OF(i), weft_i32(builder, (int32_t)signature->parameters[i]));
        store(builder, values, BITS_OF(i), weft_parameter(builder, i));
    }
    if (takes_only_numbers(signature))
        call_with_numbers(builder, entry, values);
    else
        call_with_references(builder, entry, values);

    weft_value results[WASM_MAX_RESULTS];
    for (uint32_t i = 0; i < signature->result_count; i++)
        results[i] = load(builder, ir_type(signature->results[i]), values,
                          BITS_OF(signature->parameter_count + i));
    weft_return(builder, results);
}

weft_function *wasm_declare_host_entry(weft_engine *engine, const char *name,
                                       const weft_wasm_signature *signature, arena *memory)
{
    host_entry *entry = arena_array(memory, host_entry, 1);
    *entry = (host_entry){engine, signature};
    uint32_t flags =
        WEFT_FUNCTION_THREAD_SAFE | WEFT_FUNCTION_TRUSTED | WEFT_FUNCTION_STANDARD_FLOATS;
    weft_function *function = weft_function_new(engine, name, wasm_ir_signature(engine, *signature),
                                                flags, build_host_entry, entry);
    if (!function)
        arena_exhausted(memory);
    return function;
}
