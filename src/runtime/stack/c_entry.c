/* A pointer is a stub for a routine of the target. That calls the function's code directly if it
 * needs no run. Otherwise it gathers C's arguments, and its hook begins a run. */
#include "runtime/stack/c_entry.h"

#include "base/error.h"
#include "codegen/border.h"
#include "runtime/code/foreign_unwinding.h"
#include "runtime/stack/run.h"

typedef struct c_entry {
    direct_entry direct;
    entry_method method;
    function_record *record;
    weft_error_callback *on_error;
    uintptr_t stub;
    list_link in_function;
} c_entry;

enum { MOST_C_PARAMETERS = 127 }; /* as many as every C compiler admits */

static NEVER_INLINE weft_error *run_without_loader(const c_entry *entry, c_call *call)
{
    const weft_signature *signature = entry->method.signature;
    weft_datum arguments[MOST_C_PARAMETERS];
    weft_datum results[MOST_C_RESULTS] = {0};
    target_read_c_arguments(call, signature, arguments);
    weft_error *error = run_by_method(NULL, entry->record, entry->direct.context, arguments,
                                      results, &entry->method);
    target_write_c_results(call, signature, results);
    return error;
}

/* The one result goes into the first register of either kind. */
static weft_error *run_with_loader(const c_entry *entry, c_call *call)
{
    weft_datum result = {0};
    weft_error *error =
        run_by_method(NULL, entry->record, entry->direct.context, call, &result, &entry->method);
    call->registers.integers[0] = (uint64_t)result.i64;
    call->registers.vectors[0] = result;
    return error;
}

/* The entry is not read after the run, which may have freed it with its function. */
void runtime_c_entry_hook(uintptr_t argument, c_call *call)
{
    const c_entry *entry = (const c_entry *)argument;
    weft_error_callback *on_error = entry->on_error;
    void *context = entry->direct.context;
    weft_error *error =
        entry->method.loader ? run_with_loader(entry, call) : run_without_loader(entry, call);
    if (error && on_error)
        on_error(error, context);
    else if (error)
        weft_error_free(error);
}

static uintptr_t write_stub(weft_engine *engine, const c_entry *entry)
{
    runtime_routine routine =
        target_popped_size(entry->method.signature) ? ROUTINE_C_ENTRY : ROUTINE_DIRECT_ENTRY;
    uintptr_t stub = space_allocate_code(&engine->space, C_STUB_SIZE, NULL);
    if (!stub)
        return 0;
    target_write_c_stub(space_writable(&engine->space, stub), stub, entry->method.signature,
                        (uintptr_t)entry, (uintptr_t)&engine->routine_cells[routine]);
    target_publish_code(stub, C_STUB_SIZE);
    return stub;
}

static uintptr_t add_entry(c_entry wanted)
{
    for_each_member (known, &wanted.record->c_entries, c_entry, in_function)
        if (known->direct.context == wanted.direct.context && known->on_error == wanted.on_error)
            return known->stub;

    weft_engine *engine = wanted.record->engine;
    c_entry *entry = allocate_data(&engine->space.data, sizeof *entry);
    if (!entry)
        return 0;
    *entry = wanted;
    entry->stub = wanted.stub = write_stub(engine, entry);
    if (wanted.stub)
        list_add(&wanted.record->c_entries, &entry->in_function);
    else
        free_data(&engine->space.data, entry, sizeof *entry);
    return wanted.stub;
}

weft_error *weft_function_pointer(weft_function *callee, void *context,
                                  weft_error_callback *on_error, weft_c_function **pointer)
{
    if (!callee)
        return missing_function_error();
    if (callee->signature->result_count > 1)
        return weft_error_new(WEFT_INVALID, "C cannot call %s, which has several results",
                              callee->name);
    return make_c_entry(callee, context, on_error, pointer);
}

weft_error *make_c_entry(weft_function *callee, void *context, weft_error_callback *on_error,
                         weft_c_function **pointer)
{
    if (callee->signature->parameter_count > MOST_C_PARAMETERS)
        return weft_error_new(WEFT_LIMIT, "C cannot call %s, which has over %d parameters",
                              callee->name, MOST_C_PARAMETERS);
    weft_error *error = weft_compile(&callee, 1);
    if (error)
        return error;

    function_record *record = record_of(callee);
    if (!offer_unwinding(record->engine))
        return error_out_of_memory();
    const weft_signature *signature = callee->signature;
    c_entry wanted = {
        .direct = {(_Atomic(const code_entrance *) *)&record->code, context},
        .method = {target_popped_size(signature) || signature->result_count > 1
                       ? 0
                       : target_c_call_loader(),
                   signature->result_count ? signature->results[0] : TYPE_NONE, signature},
        .record = record,
        .on_error = on_error,
    };
    engine_lock(record->engine);
    uintptr_t stub = add_entry(wanted);
    engine_unlock(record->engine);
    *pointer = (weft_c_function *)stub;
    return stub ? NULL : error_out_of_memory();
}

void free_c_entries(function_record *record)
{
    for_each_member (entry, &record->c_entries, c_entry, in_function) {
        space_free_code(&record->engine->space, entry->stub, C_STUB_SIZE);
        free_data(&record->engine->space.data, entry, sizeof *entry);
    }
}
