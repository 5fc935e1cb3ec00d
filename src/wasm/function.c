/* Calls across the border: from the host into a guest, and from a guest into the host. */
#include "base/error.h"
#include "wasm/instance.h"
#include "wasm/limits.h"
#include "wasm/translate/translate.h"

#include <stdlib.h>

static bool are_value_types(const weft_wasm_type *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!is_value_type(types[i]))
            return false;
    }
    return true;
}

static const weft_wasm_signature *copy_signature(arena *memory, weft_wasm_signature signature)
{
    signature.parameters = arena_copy(memory, signature.parameters,
                                      signature.parameter_count * sizeof(weft_wasm_type));
    signature.results =
        arena_copy(memory, signature.results, signature.result_count * sizeof(weft_wasm_type));
    return arena_copy(memory, &signature, sizeof signature);
}

weft_error *weft_wasm_function_new(weft_wasm_store *store, weft_wasm_signature signature,
                                   weft_wasm_callback *callback, void *data,
                                   weft_wasm_function **function)
{
    *function = NULL;
    if (signature.parameter_count > WASM_MAX_PARAMETERS ||
        signature.result_count > WASM_MAX_RESULTS)
        return weft_error_new(WEFT_LIMIT, "a function has at most %d parameters and %d results",
                              WASM_MAX_PARAMETERS, WASM_MAX_RESULTS);
    if (!are_value_types(signature.parameters, signature.parameter_count) ||
        !are_value_types(signature.results, signature.result_count))
        return weft_error_new(WEFT_INVALID, "the signature holds something that is no value type");

    RETURN_IF_EXHAUSTED(store);
    host_function *host = arena_array(&store->memory, host_function, 1);
    *host = (host_function){.callback = callback, .data = data};
    host->function.key = wasm_signature_key(store, signature);
    host->function.context = host;
    host->function.signature = copy_signature(&store->memory, signature);
    host->function.store = store;
    *function = &host->function;
    return NULL;
}

weft_wasm_signature weft_wasm_function_signature(const weft_wasm_function *function)
{
    return *function->signature;
}

wasm_entry wasm_entry_of(weft_wasm_type type, void *reference)
{
    if (type != WEFT_WASM_FUNCREF || !reference)
        return (wasm_entry){.reference = reference};
    const weft_wasm_function *function = reference;
    return (wasm_entry){function->key, weft_function_address(function->code), function->context,
                        reference};
}

/* An import brings its own way into the host. Any other use of a function needs one made. */
static weft_error *give_entry(weft_wasm_store *store, weft_wasm_function *function)
{
    RETURN_IF_EXHAUSTED(store);
    vector_reserve(&store->memory, &store->host_entries, 1);
    function->code = wasm_declare_host_entry(store->engine, "host function", function->signature,
                                             &store->memory);
    vector_push(&store->memory, &store->host_entries, function->code);
    return NULL;
}

weft_error *wasm_admit_value(weft_wasm_store *store, weft_wasm_type type,
                             const weft_wasm_value *value)
{
    if (value->type != type)
        return weft_error_new(WEFT_INVALID, "type mismatch: expected %s, found %s",
                              weft_wasm_type_name(type), weft_wasm_type_name(value->type));
    if (type != WEFT_WASM_FUNCREF || !value->funcref)
        return NULL;
    if (value->funcref->store != store)
        return weft_error_new(WEFT_INVALID, "the funcref belongs to another store");
    return value->funcref->code ? NULL : give_entry(store, value->funcref);
}

static weft_error *admit_values(weft_wasm_store *store, const weft_wasm_type *types,
                                const weft_wasm_value *values, uint32_t count)
{
    weft_error *error = NULL;
    for (uint32_t i = 0; i < count && !error; i++)
        error = wasm_admit_value(store, types[i], &values[i]);
    return error;
}

void wasm_enter_host(const host_function *host, weft_wasm_value *values)
{
    const weft_wasm_signature *signature = host->function.signature;
    weft_wasm_value *results = values + signature->parameter_count;
    for (uint32_t i = 0; i < signature->result_count; i++)
        results[i] = (weft_wasm_value){.type = signature->results[i], .v128 = {0}};
    weft_set_float_mode(WEFT_FLOATS_HOST);
    weft_error *error = host->callback(host->data, host->caller, values, results);
    weft_set_float_mode(WEFT_FLOATS_STANDARD);
    if (!error)
        error = admit_values(host->function.store, signature->results, results,
                             signature->result_count);
    if (error)
        weft_raise(error);
}

/* A host function too is entered through compiled code, which checks the stack: a guest can export
 * an import, and so have the host call itself without end. */
static weft_error *run(const weft_wasm_function *function, const weft_wasm_value *arguments,
                       weft_wasm_value *results)
{
    enum { FEW = 8 };
    const weft_wasm_signature *signature = function->signature;
    uint32_t count = signature->parameter_count + signature->result_count;
    weft_datum few[FEW] = {0};
    weft_datum *data = count <= FEW ? few : calloc(count, sizeof *data);
    if (!data)
        return error_out_of_memory();

    weft_datum *returned = data + signature->parameter_count;
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        data[i] = datum_of_value(&arguments[i]);
    weft_error *error =
        weft_run(function->store->thread, function->code, function->context, data, returned);
    for (uint32_t i = 0; i < signature->result_count && !error; i++)
        results[i] = value_of_datum(signature->results[i], &returned[i]);
    if (data != few)
        free(data);
    return error;
}

weft_error *weft_wasm_call(weft_wasm_function *function, const weft_wasm_value *arguments,
                           uint32_t argument_count, weft_wasm_value *results, uint32_t result_count)
{
    if (!function)
        return weft_error_new(WEFT_INVALID, "there is no function to call");
    const weft_wasm_signature *signature = function->signature;
    if (argument_count != signature->parameter_count || result_count != signature->result_count)
        return weft_error_new(
            WEFT_INVALID, "the function has %u parameters and %u results, not %u and %u",
            signature->parameter_count, signature->result_count, argument_count, result_count);

    weft_wasm_store *store = function->store;
    weft_error *error = admit_values(store, signature->parameters, arguments, argument_count);
    if (!error && !function->code)
        error = give_entry(store, function);
    if (error)
        return error;
    store->call_depth++;
    error = run(function, arguments, results);

    /* An interrupt ends every call of the store, and is over once it has ended the outermost. */
    if (--store->call_depth == 0 && error && weft_error_status(error) == WEFT_INTERRUPTED)
        weft_wasm_resume(store);
    return error;
}
