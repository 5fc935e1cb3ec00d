/* A pointer is a stub for ROUTINE_C_ENTRY. That calls the function's code directly if it needs no
 * run. Otherwise it gathers C's arguments, and its hook hands them to weft_run. */
#include "runtime/stack/c_entry.h"

#include "base/error.h"

typedef struct c_entry {
    direct_entry direct;
    function_record *record;
    weft_error_callback *on_error;
    uintptr_t stub;
    list_link in_function;
} c_entry;

enum { MOST_C_PARAMETERS = 127 }; /* as many as every C compiler admits */

void runtime_c_entry_hook(uintptr_t argument, c_call *call)
{
    const c_entry *entry = (const c_entry *)argument;
    weft_function *callee = &entry->record->declaration;
    weft_datum arguments[MOST_C_PARAMETERS];
    weft_datum result = {0};
    target_read_c_arguments(call, callee->signature, arguments);

    weft_error *error = weft_run(NULL, callee, entry->direct.context, arguments, &result);
    if (error && entry->on_error)
        entry->on_error(error, entry->direct.context);
    else
        weft_error_free(error);
    target_write_c_result(call, result);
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
    wanted.stub = stub_new(engine, ROUTINE_C_ENTRY, (uintptr_t)entry);
    *entry = wanted;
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
    if (callee->signature->parameter_count > MOST_C_PARAMETERS)
        return weft_error_new(WEFT_LIMIT, "C cannot call %s, which has over %d parameters",
                              callee->name, MOST_C_PARAMETERS);
    weft_error *error = weft_compile(&callee, 1);
    if (error)
        return error;

    function_record *record = record_of(callee);
    c_entry wanted = {.record = record, .on_error = on_error};
    target_describe_direct_entry(&wanted.direct, callee->signature, &this_thread.words);
    wanted.direct.code = (_Atomic(const code_entrance *) *)&record->code;
    wanted.direct.context = context;
    engine_lock(record->engine);
    uintptr_t stub = add_entry(wanted);
    engine_unlock(record->engine);
    *pointer = (weft_c_function *)stub;
    return stub ? NULL : error_out_of_memory();
}

void free_c_entries(function_record *record)
{
    for_each_member (entry, &record->c_entries, c_entry, in_function) {
        stub_free(record->engine, entry->stub);
        free_data(&record->engine->space.data, entry, sizeof *entry);
    }
}
