#include "runtime/code/installed.h"

#include "runtime/code/assumptions.h"
#include "runtime/code/debugger.h"
#include "runtime/code/perf_map.h"
#include "runtime/tiering/failures.h"

#include <stdlib.h>

/* ---- Relocation ---- */

static failure_site *numbered_site(const compile_job *job, uint32_t index)
{
    source_position position = job->feedback.failure_sites.items[index];
    weft_function *owner = job->fn->inlined_frames.items[position.frame].function;
    return failure_site_at(record_of(owner), position.offset);
}

static uintptr_t counter_address(const compile_job *job, const installed_code *code,
                                 uint32_t offset)
{
    if (offset < FIRST_FAILURE_OFFSET)
        return (code->sentinels ? (uintptr_t)code->sentinels
                                : (uintptr_t)job->profile->counts.ticks) +
               offset;
    offset -= FIRST_FAILURE_OFFSET;
    const failure_site *site = numbered_site(job, offset / (uint32_t)sizeof(failure_counters));
    return (uintptr_t)&site->counters + offset % sizeof(failure_counters);
}

static uintptr_t referenced_address(const compile_job *job, const installed_code *code,
                                    const relocation *field)
{
    switch ((reference_kind)field->reference) {
    case REFERENCE_SYMBOL:
        return job->fn->symbols.items[field->index].address;
    case REFERENCE_COUNTERS:
        return counter_address(job, code, field->index);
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

static void relocate(uint8_t *bytes, const compile_job *job, installed_code *code,
                     const relocation *field)
{
    if (field->kind == RELOCATE_PATCH_POINT) {
        code->patch_points[code->patch_point_count++] = (patch_point){
            assumption_of(instruction_at(job->fn, field->index)), code->start + field->offset,
            target_open_patch_point(bytes + field->offset)};
        return;
    }
    uint64_t address = referenced_address(job, code, field);
    if (field->kind == RELOCATE_ABSOLUTE64)
        memcpy(bytes + field->offset, &address, sizeof address);
    else
        target_relocate(bytes + field->offset, field->kind, code->start + field->offset, address);
}

/* ---- The record, which is one allocation with its tables ---- */

typedef struct table_space {
    uint8_t *bytes; /* NULL while it is measured */
    size_t used;
} table_space;

/* `items` may be NULL, for a table that is filled later. */
static void *place_table(table_space *room, const void *items, size_t size)
{
    uint8_t *table = room->bytes ? room->bytes + room->used : NULL;
    room->used += align_up(size, _Alignof(installed_code));
    return table && items ? memcpy(table, items, size) : table;
}

#define place_vector(room, vector) \
    place_table(room, (vector).items, (vector).count * sizeof *(vector).items)

static uint32_t count_patch_points(const compile_job *job)
{
    uint32_t count = 0;
    for (uint32_t i = 0; job->assumptions.count && i < job->code.relocations.count; i++)
        count += job->code.relocations.items[i].kind == RELOCATE_PATCH_POINT;
    return count;
}

static uint32_t count_named_functions(const compile_job *job)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < job->fn->symbols.count; i++)
        count += job->fn->symbols.items[i].function != NULL;
    return count;
}

static void place_tables(table_space *room, installed_code *code, const compile_job *job)
{
    size_t most_dependencies = (size_t)job->fn->inlined_frames.count + job->assumptions.count + 1;
    code->frames = place_vector(room, job->fn->inlined_frames);
    code->sites = place_vector(room, job->code.sites);
    code->unwinding.rows = place_vector(room, job->code.frame_rows);
    code->references = place_vector(room, job->code.references);
    const exit_tables *exits = &job->code.exits;
    code->exits.exits.items = place_vector(room, exits->exits);
    code->exits.states.items = place_vector(room, exits->states);
    code->exits.values.items = place_vector(room, exits->values);
    code->exits.types.items = place_vector(room, exits->types);
    code->exits.held.items = place_vector(room, exits->held);
    code->exits.constants.items = place_vector(room, exits->constants);
    code->exit_sites = place_table(room, NULL, exits->exits.count * sizeof *code->exit_sites);
    code->code_exits = place_vector(room, job->watch.exits);
    code->patch_points = place_table(room, NULL, count_patch_points(job) * sizeof(patch_point));
    code->dependencies = place_table(room, NULL, most_dependencies * sizeof(dependency));
    code->named = place_table(room, NULL, count_named_functions(job) * sizeof(function_record *));
}

uint32_t most_needs(const weft_function *declaration)
{
    return NEEDS_RUN | NEEDS_STANDARD_FLOATS |
           (declaration->flags & WEFT_FUNCTION_NEVER_FAULTS ? 0 : NEEDS_FAULT_SIGNALS) |
           (declaration->flags & WEFT_FUNCTION_ENTERS_LOOP ? NEEDS_STATISTIC : 0);
}

/* Code that counts may need anything, since a tick can replace it on the way in. */
static uint32_t needs_of(const compile_job *job)
{
    const machine_code *code = &job->code;
    uint32_t most = most_needs(&job->record->declaration);
    if (code->calls_compiled_code || is_counting(job))
        return most;
    uint32_t needs = NEEDS_STATISTIC | (code->uses_floats ? NEEDS_STANDARD_FLOATS : 0) |
                     (code->may_fault ? NEEDS_FAULT_SIGNALS : 0);
    for (uint32_t i = 0; i < code->sites.count; i++)
        needs |= NEEDS_RUN | (code->sites.items[i].trap ? 0 : NEEDS_STANDARD_FLOATS);
    return needs & most;
}

static installed_code *describe(const compile_job *job)
{
    installed_code described = {
        .entrance.needs = needs_of(job),
        .owner = job->record,
        .profile =
            is_counting(job) || job->loop || job->watch.sentinels.count ? job->profile : NULL,
        .loop = job->loop,
        .popped_size = target_popped_size(job->fn->declaration->signature),
        .size = job->code.bytes.count,
        .unwinding = describe_frames(job->fn->declaration, &job->code),
        .frame_size = job->code.frame_size,
        .site_count = job->code.sites.count,
        .reference_count = job->code.references.count,
        .frame_count = job->fn->inlined_frames.count,
        .exits = job->code.exits,
        .sentinel_count = job->watch.sentinels.count,
        .code_exit_count = job->watch.exits.count,
        .has_prelude = is_counting(job) && !job->exit,
        .is_optimized = job->kind & (CODE_OPTIMIZED | CODE_LOOP_ENTRY),
    };
    table_space room = {NULL, sizeof described};
    place_tables(&room, &described, job);
    installed_code *code = calloc(1, room.used);
    if (code) {
        *code = described;
        place_tables(&(table_space){(uint8_t *)code, sizeof *code}, code, job);
    }
    return code;
}

static void depend_on(installed_code *code, resource *needed)
{
    dependency *link = &code->dependencies[code->dependency_count++];
    *link = (dependency){.code = code, .needed = needed};
    list_remove(&needed->in_unused);
    list_add(&needed->dependents, &link->in_resource);
}

static void add_dependencies(installed_code *code, const compile_job *job)
{
    for (uint32_t i = 0; i < code->frame_count; i++)
        depend_on(code, &record_of(code->frames[i].function)->lifetime);
    for (uint32_t i = 0; i < job->assumptions.count; i++)
        depend_on(code, &job->assumptions.items[i]->lifetime);
    if (code->profile)
        depend_on(code, &code->profile->lifetime);
    for (uint32_t i = 0; i < job->fn->symbols.count; i++) {
        function_record *named = record_of(job->fn->symbols.items[i].function);
        if (named) {
            code->named[code->named_count++] = named;
            hold_resource(&named->lifetime);
        }
    }
}

/* ---- Code ---- */

static uint32_t prelude_size(const installed_code *code)
{
    return code->has_prelude ? PRELUDE_SIZE : 0;
}

static bool place_sentinels(installed_code *code, const compile_job *job)
{
    size_t size = code->sentinel_count * sizeof(sentinel);
    if (code->code_exit_count)
        job->fn->symbols.items[job->watch.exits_symbol].address = (uintptr_t)code->code_exits;
    if (size == 0)
        return true;
    code->sentinels = allocate_data(&code->owner->engine->space.data, size);
    if (code->sentinels)
        memcpy(code->sentinels, job->watch.sentinels.items, size);
    return code->sentinels;
}

static void free_record(installed_code *code)
{
    if (code && code->sentinels)
        free_data(&code->owner->engine->space.data, code->sentinels,
                  code->sentinel_count * sizeof(sentinel));
    free(code);
}

installed_code *code_install(const compile_job *job)
{
    weft_engine *engine = job->record->engine;
    code_space *space = &engine->space;
    for (uint32_t i = 0; i < job->feedback.failure_sites.count; i++)
        if (!numbered_site(job, i))
            return NULL;
    installed_code *code = describe(job);
    uintptr_t room = code && place_sentinels(code, job)
                         ? space_allocate_code(space, prelude_size(code) + code->size, code)
                         : 0;
    if (!room) {
        free_record(code);
        return NULL;
    }

    code->entrance.address = code->start = room + prelude_size(code);
    code->unwinding.start = code->start;
    if (prelude_size(code))
        code->entrance.address = target_write_prelude(
            space_writable(space, room), room, (uintptr_t)code->profile->counts.ticks,
            (uintptr_t)&engine->routine_cells[ROUTINE_TICK]);
    uint8_t *bytes = memcpy(space_writable(space, code->start), job->code.bytes.items, code->size);
    for (uint32_t i = 0; i < job->code.relocations.count; i++)
        relocate(bytes, job, code, &job->code.relocations.items[i]);
    target_publish_code(room, prelude_size(code) + code->size);
    add_dependencies(code, job);
    code->debug = debugger_add(job->fn->declaration, &job->code, code->start);
    perf_map_add(engine, code->owner->name, code->start, code->size);
    return code;
}

void code_patch(const installed_code *code, const weft_assumption *broken)
{
    const code_space *space = &code->owner->engine->space;
    for (uint32_t i = 0; i < code->patch_point_count; i++)
        if (code->patch_points[i].assumption == broken)
            target_patch(space_writable(space, code->patch_points[i].address),
                         code->patch_points[i].address, code->patch_points[i].jump);
}

/* NOLINTNEXTLINE(misc-no-recursion): the code of an exit has no exits */
void code_free(installed_code *code)
{
    weft_engine *engine = code->owner->engine;
    for (uint32_t i = 0; i < code->code_exit_count; i++)
        if (code->code_exits[i].code)
            code_free(code->code_exits[i].code);
    debugger_remove(code->debug);
    for (uint32_t i = 0; i < code->dependency_count; i++)
        drop_dependency(engine, &code->dependencies[i]);
    for (uint32_t i = 0; i < code->named_count; i++)
        drop_hold(engine, &code->named[i]->lifetime);
    engine->statistics[STATISTIC_CODE_FREED] += code->size;
    if (!engine->perf_map) /* which can give an address only one name */
        space_free_code(&engine->space, code->start - prelude_size(code),
                        prelude_size(code) + code->size);
    free_record(code);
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
