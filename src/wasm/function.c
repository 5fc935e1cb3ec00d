/* Calls across the border: from the host into a guest, and from a guest into the host. */
#include "base/error.h"
#include "wasm/instance.h"
#include "wasm/limits.h"
#include "wasm/translate/translate.h"
#include "weft/speculate.h"

static bool are_public_types(const weft_wasm_type *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!wasm_is_public_type(types[i]))
            return false;
    }
    return true;
}

weft_error *wasm_check_signature(weft_wasm_signature signature)
{
    if (signature.parameter_count > WASM_MAX_PARAMETERS ||
        signature.result_count > WASM_MAX_RESULTS)
        return weft_error_new(WEFT_LIMIT, "a function has at most %d parameters and %d results",
                              WASM_MAX_PARAMETERS, WASM_MAX_RESULTS);
    if (!are_public_types(signature.parameters, signature.parameter_count) ||
        !are_public_types(signature.results, signature.result_count))
        return weft_error_new(WEFT_INVALID, "the signature holds something that is no value type");
    return NULL;
}

weft_error *weft_wasm_function_new(weft_wasm_store *store, weft_wasm_signature signature,
                                   weft_wasm_callback *callback, void *data,
                                   weft_wasm_function **function)
{
    *function = NULL;
    weft_error *error = wasm_check_signature(signature);
    if (error)
        return error;

    RETURN_IF_EXHAUSTED(store);
    defined_type type = wasm_host_type(store, signature);
    host_function *host = arena_array(&store->memory, host_function, 1);
    *host = (host_function){.callback = callback, .data = data};
    host->function.key = type.key;
    host->function.context = host;
    host->function.signature = arena_copy(&store->memory, &type.signature, sizeof type.signature);
    host->function.store = store;
    *function = &host->function;
    return NULL;
}

weft_wasm_signature weft_wasm_function_signature(const weft_wasm_function *function)
{
    return *function->signature;
}

weft_error *wasm_give_entry(weft_wasm_function *function)
{
    weft_wasm_store *store = function->store;
    RETURN_IF_EXHAUSTED(store);
    vector_reserve(&store->memory, &store->host_entries, 1);
    function->code = wasm_declare_host_entry(store->engine, "host function", function->signature,
                                             &store->memory);
    function->address = weft_function_address(function->code);
    vector_push(&store->memory, &store->host_entries, function->code);
    return NULL;
}

/* Admits the value of a parameter or a result, which are counted in that order. It may be boxed, so
 * it is lent to keep it while the next is admitted. */
static weft_error *admit_slowly(const weft_wasm_function *function, uint32_t index,
                                weft_wasm_type shown, const weft_wasm_value *value,
                                weft_datum *datum)
{
    const runtime_type *own = type_of_key(function->key);
    weft_error *error = wasm_admit_value(
        function->store, own ? own->fields[index] : (exact_type){.type = shown}, value, datum);
    if (!error && is_managed(shown) && is_object((uint64_t)datum->i64) &&
        !wasm_lend(&function->store->loans, (uint64_t)datum->i64))
        return error_out_of_memory();
    return error;
}

static inline bool is_plain_number(weft_wasm_type shown, const weft_wasm_value *value)
{
    return value->type == shown && !is_reference_type(shown);
}

static inline weft_error *admit(const weft_wasm_function *function, uint32_t index,
                                weft_wasm_type shown, const weft_wasm_value *value,
                                weft_datum *datum)
{
    if (UNLIKELY(!is_plain_number(shown, value)))
        return admit_slowly(function, index, shown, value, datum);
    memcpy(datum->v128, value->v128, sizeof datum->v128);
    return NULL;
}

static inline void end_loans(weft_wasm_store *store)
{
    if (UNLIKELY(store->loans.count > store->loans.floor))
        wasm_end_loans(&store->loans);
}

/* ---- From a guest into the host ---- */

static weft_error *call_host(const host_function *host, weft_wasm_value *values)
{
    const weft_wasm_signature *signature = host->function.signature;
    weft_wasm_store *store = host->function.store;
    weft_wasm_value *results = values + signature->parameter_count;
    weft_error *error = NULL;
    for (uint32_t i = 0; i < signature->parameter_count && !error; i++)
        error = lend_value(store, &values[i]);
    if (error)
        return error;
    for (uint32_t i = 0; i < signature->result_count; i++)
        results[i] = (weft_wasm_value){.type = signature->results[i], .v128 = {0}};

    /* The arguments outlast any calls that the function makes. */
    store->loans.floor = store->loans.count;
    weft_set_float_mode(WEFT_FLOATS_HOST);
    error = host->callback(host->data, host->caller, values, results);
    weft_set_float_mode(WEFT_FLOATS_STANDARD);
    return error;
}

static weft_error *admit_results(const host_function *host, weft_wasm_value *values)
{
    const weft_wasm_signature *signature = host->function.signature;
    weft_wasm_value *results = values + signature->parameter_count;
    weft_error *error = NULL;
    for (uint32_t i = 0; i < signature->result_count && !error; i++) {
        if (is_plain_number(signature->results[i], &results[i]))
            continue;
        weft_datum datum = {0};
        error = admit_slowly(&host->function, signature->parameter_count + i, signature->results[i],
                             &results[i], &datum);
        memcpy(results[i].v128, datum.v128, sizeof datum.v128);
    }
    return error;
}

void wasm_enter_host(const host_function *host, weft_wasm_value *values)
{
    weft_wasm_store *store = host->function.store;
    uint32_t outer_floor = store->loans.floor;
    uint32_t outer_count = store->loans.count;
    wasm_leave_host(host, values, call_host(host, values), outer_floor, outer_count);
}

void wasm_leave_host(const host_function *host, weft_wasm_value *values, weft_error *error,
                     uint32_t outer_floor, uint32_t outer_count)
{
    weft_wasm_store *store = host->function.store;
    if (!error)
        error = admit_results(host, values);
    weft_wasm_ref *thrown = error ? weft_wasm_thrown(store, error) : NULL;
    store->loans.floor = outer_count;
    end_loans(store);
    store->loans.floor = outer_floor;

    if (thrown) {
        weft_error_free(error);
        weft_throw_from_c((uintptr_t)thrown);
    }
    if (error) {
        store->raised = error;
        weft_raise(error);
    }
}

/* ---- From the host into a guest ---- */

static weft_error *conclude_failure(weft_wasm_store *store, weft_error *error)
{
    bool is_from_host = error == store->raised;
    store->raised = NULL;
    if (weft_error_status(error) == WEFT_EXCEPTION && !is_from_host)
        return wasm_report_uncaught(store, error);

    /* An interrupt ends every call of the store, and is over once it has ended the outermost. */
    if (weft_error_status(error) == WEFT_INTERRUPTED && !weft_thread_is_running(store->thread))
        weft_wasm_resume(store);
    return error;
}

/* A host function that was left by longjmp or a foreign exception has not closed its scope. */
static NEVER_INLINE weft_error *conclude_call(weft_wasm_store *store, weft_error *error)
{
    if (!weft_thread_is_running(store->thread))
        store->loans.floor = 0;
    end_loans(store);
    return error ? conclude_failure(store, error) : NULL;
}

/* A host function too is entered through compiled code, which checks the stack: a guest can export
 * an import, and so have the host call itself without end. */
static inline weft_error *run(const weft_wasm_function *function, const weft_datum *arguments,
                              weft_datum *results)
{
    weft_error *error =
        weft_run(function->store->thread, function->code, function->context, arguments, results);
    weft_wasm_store *store = function->store;
    return UNLIKELY(error || store->loans.count) ? conclude_call(store, error) : NULL;
}

/* Most calls pass a few scalars, and take back at most one. Their types are packed into one word,
 * with two bits for each below a leading 1. */
enum { MOST_SCALARS = 8, NO_SCALARS = 1 };

static inline bool is_scalar(weft_wasm_type type)
{
    return type >= WEFT_WASM_F64 && type <= WEFT_WASM_I32;
}

static inline uint32_t pack_scalar(uint32_t packed, weft_wasm_type type)
{
    return packed << 2 | (type - WEFT_WASM_F64);
}

static void open_short_way(weft_wasm_function *function)
{
    const weft_wasm_signature *signature = function->signature;
    if (signature->parameter_count > MOST_SCALARS || signature->result_count > 1 ||
        (signature->result_count && !is_scalar(signature->results[0])))
        return;
    uint32_t packed = NO_SCALARS;
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        if (!is_scalar(signature->parameters[i]))
            return;
        packed = pack_scalar(packed, signature->parameters[i]);
    }
    function->scalar_parameters = packed;
    function->scalar_result = signature->result_count ? signature->results[0] : 0;
}

static NEVER_INLINE weft_error *call_in_general(weft_wasm_function *function,
                                                const weft_wasm_value *arguments,
                                                uint32_t argument_count, weft_wasm_value *results,
                                                uint32_t result_count)
{
    if (!function)
        return weft_error_new(WEFT_INVALID, "there is no function to call");
    const weft_wasm_signature *signature = function->signature;
    if (argument_count != signature->parameter_count || result_count != signature->result_count)
        return weft_error_new(
            WEFT_INVALID, "the function has %u parameters and %u results, not %u and %u",
            signature->parameter_count, signature->result_count, argument_count, result_count);
    weft_error *error = function->code ? NULL : wasm_give_entry(function);
    if (!error)
        open_short_way(function);

    weft_datum data[argument_count + result_count + 1];
    weft_datum *returned = data + argument_count;
    for (uint32_t i = 0; i < argument_count && !error; i++)
        error = admit(function, i, signature->parameters[i], &arguments[i], &data[i]);
    if (!error)
        error = run(function, data, returned);
    for (uint32_t i = 0; i < result_count && !error; i++) {
        results[i] = value_of_datum(signature->results[i], &returned[i]);
        error = lend_value(function->store, &results[i]);
    }
    return error;
}

/* Reads in halves, since a load that is wider than the host's store would have to wait for it. */
static inline uint64_t bits_of_scalar(const weft_wasm_value *value)
{
    const volatile int32_t *halves = &value->i32;
    return (uint32_t)halves[0] | (uint64_t)halves[1] << 32;
}

/* Returns whether the values have the types that are packed in `wanted`. */
static inline bool admit_scalars(const weft_wasm_value *values, uint32_t count, uint32_t wanted,
                                 weft_datum *data)
{
    uint32_t packed = NO_SCALARS;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < MOST_SCALARS; i++) {
        if (i == count)
            break;
        if (UNLIKELY(!is_scalar(values[i].type)))
            return false;
        packed = pack_scalar(packed, values[i].type);
        data[i].i64 = (int64_t)bits_of_scalar(&values[i]);
    }
    return packed == wanted;
}

weft_error *weft_wasm_call(weft_wasm_function *function, const weft_wasm_value *arguments,
                           uint32_t argument_count, weft_wasm_value *results, uint32_t result_count)
{
    weft_datum data[MOST_SCALARS];
    if (UNLIKELY(!function || argument_count > MOST_SCALARS ||
                 result_count != (function->scalar_result != 0) ||
                 !admit_scalars(arguments, argument_count, function->scalar_parameters, data)))
        return call_in_general(function, arguments, argument_count, results, result_count);
    weft_wasm_value unwanted;
    weft_wasm_value *result = result_count ? results : &unwanted;
    weft_error *error = run(function, data, (weft_datum *)result->v128);
    if (UNLIKELY(error))
        return error;
    result->type = (weft_wasm_type)function->scalar_result;
    return NULL;
}
