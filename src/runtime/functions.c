#include "runtime/functions.h"

#include "runtime/c_entry.h"
#include "runtime/code.h"

#include <stdlib.h>

uintptr_t stub_new(weft_engine *engine, runtime_routine routine, uintptr_t argument)
{
    uintptr_t stub = space_allocate_code(&engine->space, STUB_SIZE, NULL);
    if (stub)
        target_write_stub(space_writable(&engine->space, stub), stub, argument,
                          (uintptr_t)&engine->routine_cells[routine]);
    return stub;
}

void stub_free(weft_engine *engine, uintptr_t stub)
{
    space_free_code(&engine->space, stub, STUB_SIZE);
}

static bool add_cell(function_record *record)
{
    weft_engine *engine = record->engine;
    function_cell *cell = space_allocate_data(&engine->space, sizeof *cell);
    if (!cell)
        return false;
    record->stub = stub_new(engine, ROUTINE_COMPILE, (uintptr_t)cell);
    if (!record->stub) {
        space_free_data(&engine->space, cell, sizeof *cell);
        return false;
    }
    cell->record = record;
    cell->entry = record->stub;
    record->declaration.address = (uintptr_t)cell;
    return true;
}

weft_function *weft_function_new(weft_engine *engine, const char *name,
                                 const weft_signature *signature, uint32_t flags,
                                 weft_build_callback *build, void *data)
{
    size_t name_size = strlen(name) + 1;
    function_record *record = signature ? calloc(1, sizeof *record + name_size) : NULL;
    if (!record)
        return NULL;
    memcpy(record->name, name, name_size);
    record->engine = engine;
    record->declaration = (weft_function){
        .name = record->name, .signature = signature, .flags = flags, .build = build, .data = data};

    engine_lock(engine);
    bool has_cell = add_cell(record);
    if (has_cell)
        list_add(&engine->functions, &record->in_engine);
    engine_unlock(engine);
    if (has_cell)
        return &record->declaration;
    free(record);
    return NULL;
}

void weft_function_free(weft_function *declaration)
{
    if (!declaration)
        return;
    function_record *record = record_of(declaration);
    weft_engine *engine = record->engine;

    engine_lock(engine);
    list_remove(&record->in_engine);
    free_c_entries(record);
    if (record->code)
        code_free(record->code);
    stub_free(engine, record->stub);
    space_free_data(&engine->space, cell_of(record), sizeof(function_cell));
    engine_unlock(engine);
    free(record);
}

uint64_t weft_function_address(const weft_function *declaration)
{
    return declaration->address;
}
