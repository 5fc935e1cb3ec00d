#include "runtime/functions.h"

#include "runtime/compile/jobs.h"
#include "runtime/misuse.h"
#include "runtime/profile/read.h"
#include "runtime/stack/c_entry.h"
#include "runtime/tiering/failures.h"

#include <stdlib.h>

#define KNOWN_FLAGS (2U * WEFT_FUNCTION_BOUNDED_ABOVE - 1)

uintptr_t stub_new(weft_engine *engine, runtime_routine routine, uintptr_t argument)
{
    uintptr_t stub = space_allocate_code(&engine->space, STUB_SIZE, NULL);
    if (!stub)
        return 0;
    target_write_stub(space_writable(&engine->space, stub), stub, argument,
                      (uintptr_t)&engine->routine_cells[routine]);
    target_publish_code(stub, STUB_SIZE);
    return stub;
}

void stub_free(weft_engine *engine, uintptr_t stub)
{
    space_free_code(&engine->space, stub, STUB_SIZE);
}

static bool add_cell(function_record *record)
{
    weft_engine *engine = record->engine;
    function_cell *cell = allocate_data(&engine->space.cells, sizeof *cell);
    if (!cell)
        return false;
    record->stub = stub_new(engine, ROUTINE_COMPILE, (uintptr_t)cell);
    if (!record->stub) {
        free_data(&engine->space.cells, cell, sizeof *cell);
        return false;
    }
    cell->record = record;
    cell->entry = record->stub;
    record->declaration.address = (uintptr_t)cell;
    return true;
}

function_record *function_at(const weft_engine *engine, uint32_t address)
{
    const region *cells = &engine->space.cells;
    uint32_t offset = address - (uint32_t)(uintptr_t)cells->bytes;
    if (offset >= cells->used || offset % sizeof(function_cell) != 0)
        return NULL;
    const function_cell *cell = (const function_cell *)(cells->bytes + offset);
    function_record *record =
        (const uintptr_t *)cell < engine->routine_cells + ROUTINE_COUNT ? NULL : cell->record;
    return record && !record->is_freed ? record : NULL;
}

/* Until now code may have compared targets with its address, so no other function could have it. */
static void destroy_record(weft_engine *engine, resource *lifetime)
{
    function_record *record = resource_owner(lifetime, function_record);
    engine->destroyed_count++;
    free_failure_sites(record);
    stub_free(engine, record->stub);
    cell_of(record)->record = NULL;
    free_data(&engine->space.cells, cell_of(record), sizeof(function_cell));
    free(record->own_data);
    free(record);
}

weft_function *weft_function_new(weft_engine *engine, const char *name,
                                 const weft_signature *signature, uint32_t flags,
                                 weft_build_callback *build, void *data)
{
    size_t name_size = strlen(name) + 1;
    bool is_sound = signature && !(flags & ~KNOWN_FLAGS);
    function_record *record = is_sound ? calloc(1, sizeof *record + name_size) : NULL;
    if (!record)
        return NULL;
    memcpy(record->name, name, name_size);
    record->engine = engine;
    record->lifetime.destroy = destroy_record;
    record->declaration = (weft_function){
        .name = record->name, .signature = signature, .flags = flags, .build = build, .data = data};

    engine_lock(engine);
    bool has_cell = add_cell(record);
    if (has_cell) {
        list_add(&engine->functions, &record->in_engine);
        record->number = engine->declared_count++;
        attach_saved_profile(record);
    }
    engine_unlock(engine);
    if (has_cell)
        return &record->declaration;
    free(record);
    return NULL;
}

weft_error *missing_function_error(void)
{
    return weft_error_new(WEFT_OUT_OF_MEMORY,
                          "the function is NULL: memory ran out, or a type or flag in its "
                          "declaration was unknown");
}

void discard_function(function_record *record)
{
    record->discarded_at = ++record->engine->clock;
    retire_dependents(&record->lifetime);
}

void weft_function_discard(weft_function *declaration)
{
    function_record *record = record_of(declaration);
    weft_engine *engine = record->engine;
    if (is_refused_in_callback(engine, "discard"))
        return;
    engine_lock(engine);
    discard_function(record);
    reclaim_when_due(engine);
    engine_unlock(engine);
}

static void free_function(function_record *record)
{
    weft_engine *engine = record->engine;

    engine_lock(engine);
    record->is_freed = true;
    list_remove(&record->in_engine);
    list_remove(&record->in_adapted);
    free_c_entries(record);
    discard_function(record);
    wait_for_builders(engine);
    if (record->profile)
        release_resource(engine, &record->profile->lifetime);
    record->profile = NULL;
    release_resource(engine, &record->lifetime);
    reclaim_when_due(engine);
    engine_unlock(engine);
}

void weft_function_free(weft_function *declaration)
{
    if (!declaration || is_refused_in_callback(record_of(declaration)->engine, "free"))
        return;
    for_each_member (adapter, &record_of(declaration)->adapters, function_record, in_adapted)
        free_function(adapter);
    free_function(record_of(declaration));
}

void weft_function_set_hot(weft_function *declaration)
{
    record_of(declaration)->is_hot = true;
}

void weft_function_set_size(weft_function *declaration, uint32_t size)
{
    declaration->size = size;
}

void weft_function_set_deoptimizer(weft_function *declaration, weft_deoptimize_callback *finish)
{
    record_of(declaration)->finish = finish;
}

void weft_function_set_object_maker(weft_function *declaration, const weft_object_maker *maker)
{
    declaration->object_maker = maker;
}

uint64_t weft_function_address(const weft_function *declaration)
{
    return declaration->address;
}
