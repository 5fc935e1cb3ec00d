#include "runtime/code.h"

#include "runtime/debugger.h"
#include "runtime/perf_map.h"
#include "runtime/thread.h"

#include <stdlib.h>

static uintptr_t referenced_address(const installed_code *code, const function *fn,
                                    const relocation *field)
{
    switch ((reference_kind)field->reference) {
    case REFERENCE_SYMBOL:
        return fn->symbols.items[field->index].address;
    case REFERENCE_ROUTINE:
        return (uintptr_t)&code->owner->engine->routine_cells[field->index];
    case REFERENCE_CODE:
        return code->start + field->index;
    case REFERENCE_THREAD:
        return (uintptr_t)target_thread_offset(&this_thread.words) + field->index;
    default:
        UNREACHABLE();
    }
}

static void relocate(uint8_t *bytes, const installed_code *code, const function *fn,
                     const relocation *field)
{
    uint64_t amount = referenced_address(code, fn, field);
    if (field->kind == RELOCATE_RELATIVE32)
        amount -= code->start + field->offset;

    uint64_t contents = 0;
    size_t size = field->kind == RELOCATE_ABSOLUTE64 ? sizeof(uint64_t) : sizeof(uint32_t);
    assert(size == sizeof(uint64_t) || (int64_t)amount == (int32_t)amount);
    memcpy(&contents, bytes + field->offset, size);
    contents += amount;
    memcpy(bytes + field->offset, &contents, size);
}

/* Copies a table to `*room`, and moves that past it. */
static void *place_table(uint8_t **room, const void *items, size_t size)
{
    uint8_t *table = *room;
    *room += size;
    return size ? memcpy(table, items, size) : table;
}

/* The record and its tables are one allocation. */
static installed_code *describe(const function *fn, const machine_code *made)
{
    size_t frames_size = fn->inlined_frames.count * sizeof(inlined_frame);
    size_t sites_size = made->sites.count * sizeof(code_site);
    size_t references_size = made->references.count * sizeof(uint32_t);
    installed_code *code = malloc(sizeof *code + frames_size + sites_size + references_size);
    if (!code)
        return NULL;

    *code = (installed_code){.size = made->bytes.count,
                             .frame_size = made->frame_size,
                             .site_count = made->sites.count,
                             .reference_count = made->references.count,
                             .frame_count = fn->inlined_frames.count};
    uint8_t *room = (uint8_t *)(code + 1);
    code->frames = place_table(&room, fn->inlined_frames.items, frames_size);
    code->sites = place_table(&room, made->sites.items, sites_size);
    code->references = place_table(&room, made->references.items, references_size);
    return code;
}

installed_code *code_install(function_record *owner, const function *fn, const machine_code *made)
{
    code_space *space = &owner->engine->space;
    installed_code *code = describe(fn, made);
    uintptr_t start = code ? space_allocate_code(space, code->size, code) : 0;
    if (!start) {
        free(code);
        return NULL;
    }

    code->owner = owner;
    code->start = start;
    uint8_t *bytes = memcpy(space_writable(space, start), made->bytes.items, code->size);
    for (uint32_t i = 0; i < made->relocations.count; i++)
        relocate(bytes, code, fn, &made->relocations.items[i]);
    code->debug = debugger_add(&owner->declaration, made, start);
    perf_map_add(owner->engine, owner->name, start, code->size);
    return code;
}

void code_free(installed_code *code)
{
    debugger_remove(code->debug);
    space_free_code(&code->owner->engine->space, code->start, code->size);
    free(code);
}

const code_site *find_site(const installed_code *code, uintptr_t address)
{
    uintptr_t offset = address - code->start;
    uint32_t low = 0;
    uint32_t high = code->site_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (code->sites[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < code->site_count && code->sites[low].offset == offset ? &code->sites[low] : NULL;
}
