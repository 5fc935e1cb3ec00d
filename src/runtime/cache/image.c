/* Images. A saved one is a header, the size of each function's entry, and the entries. An entry is
 * packed tables and then the code before relocation. It names functions and symbols by their place
 * in the image's lists, and is unpacked only when its function is first called.
 *
 * An entry is a function's first code. What is later made from a profile is not kept, since it
 * would hold the next run to the habits of this one. For the same reason, an engine that would
 * start with code that counts takes no saved code that does not. */
#include "runtime/cache/image.h"

#include "base/error.h"
#include "runtime/cache/packing.h"
#include "runtime/tiering/tiering.h"
#include "weft/image.h"

#include <stdlib.h>

typedef struct image_header {
    uint64_t fingerprint;
    uint32_t function_count;
    uint32_t symbol_count;
} image_header;

typedef struct image_entry {
    const uint8_t *bytes;
    uint32_t size; /* 0 if there is no code */
    bool is_owned;
} image_entry;

struct weft_image {
    weft_engine *engine;
    image_header header;
    weft_function **functions;
    uintptr_t *symbols;
    image_entry *entries; /* by function, under the engine's lock; an owned one never changes */
    _Atomic bool has_grown;
};

weft_error *weft_image_new(weft_engine *engine, weft_function *const *functions,
                           uint32_t function_count, const uintptr_t *symbols, uint32_t symbol_count,
                           weft_image **image)
{
    size_t each_function = sizeof(image_entry) + sizeof(weft_function *);
    weft_image *made =
        calloc(1, sizeof *made + function_count * each_function + symbol_count * sizeof *symbols);
    *image = made;
    if (!made)
        return error_out_of_memory();

    made->engine = engine;
    made->header = (image_header){weft_engine_fingerprint(engine), function_count, symbol_count};
    made->entries = (image_entry *)(made + 1);
    made->functions = (weft_function **)(made->entries + function_count);
    made->symbols = (uintptr_t *)(made->functions + function_count);
    for (uint32_t i = 0; i < symbol_count; i++)
        made->symbols[i] = symbols[i];
    for (uint32_t i = 0; i < function_count; i++) {
        made->functions[i] = functions[i];
        record_of(functions[i])->image = made;
        record_of(functions[i])->place_in_image = i;
    }
    return NULL;
}

void weft_image_free(weft_image *image)
{
    for (uint32_t i = 0; image && i < image->header.function_count; i++) {
        if (image->entries[i].is_owned)
            free((void *)image->entries[i].bytes);
    }
    free(image);
}

static image_entry entry_at(weft_image *image, uint32_t place)
{
    engine_lock(image->engine);
    image_entry entry = image->entries[place];
    engine_unlock(image->engine);
    return entry;
}

/* ---- From code to an entry ---- */

/* An entry's numbers for things: a signature, which has no address; the runtime's hooks; the
 * functions; the symbols. */
enum {
    NUMBER_OF_SIGNATURE,
    FIRST_HOOK_NUMBER,
    FIRST_FUNCTION_NUMBER = FIRST_HOOK_NUMBER + HOOK_COUNT
};

static uint32_t function_number(const weft_image *image, weft_function *declaration)
{
    const function_record *record = record_of(declaration);
    return record->image == image ? FIRST_FUNCTION_NUMBER + record->place_in_image : NO_INDEX;
}

static uint32_t symbol_number(const weft_image *image, const symbol *named)
{
    if (named->function)
        return function_number(image, named->function);
    if (named->signature)
        return NUMBER_OF_SIGNATURE;
    for (hook_id id = 0; id < HOOK_COUNT; id++) {
        if (image->engine->hooks[id].address == named->address)
            return FIRST_HOOK_NUMBER + id;
    }
    for (uint32_t i = 0; i < image->header.symbol_count; i++) {
        if (image->symbols[i] == named->address)
            return FIRST_FUNCTION_NUMBER + image->header.function_count + i;
    }
    return NO_INDEX;
}

/* False if the code names something that the image does not list. */
static bool pack_names(const weft_image *image, const function *fn, byte_vector *packed)
{
    bool are_known = true;
    pack_number(fn->memory, packed, fn->symbols.count);
    for (uint32_t i = 0; i < fn->symbols.count; i++) {
        uint32_t number = symbol_number(image, &fn->symbols.items[i]);
        pack_number(fn->memory, packed, number);
        are_known &= number != NO_INDEX;
    }
    pack_number(fn->memory, packed, fn->inlined_frames.count);
    for (uint32_t i = 0; i < fn->inlined_frames.count; i++) {
        const inlined_frame *frame = &fn->inlined_frames.items[i];
        uint32_t number = function_number(image, frame->function);
        pack_number(fn->memory, packed, number);
        pack_number(fn->memory, packed, frame->call_site.offset);
        pack_number(fn->memory, packed, frame->call_site.frame);
        are_known &= number != NO_INDEX;
    }
    return are_known;
}

static void pack_hash(arena *memory, byte_vector *packed, uint64_t hash)
{
    pack_number(memory, packed, (uint32_t)hash);
    pack_number(memory, packed, (uint32_t)(hash >> 32));
}

/* All that a profile is before its code has run. */
static void pack_profile(arena *memory, byte_vector *packed, const profile *counted)
{
    profile_shape shape = counted->counts.shape;
    pack_hash(memory, packed, shape.hash);
    pack_number(memory, packed, shape.tick_count);
    pack_number(memory, packed, shape.edge_count);
    pack_number(memory, packed, shape.table_count);
    pack_hash(memory, packed, counted->body_hash);
    pack_number(memory, packed, counted->size);
    pack_number(memory, packed, counted->has_tail_calls);
    for (const tick *each = counted->counts.ticks; shape.tick_count-- > 0; each++) {
        pack_number(memory, packed, each->weight);
        pack_number(memory, packed, each->block);
        pack_number(memory, packed, each->can_be_entered);
    }
}

/* The next process will not have discarded anything yet. Requires the engine's lock. */
static bool is_as_declared(const function *fn)
{
    for (uint32_t i = 0; i < fn->inlined_frames.count; i++)
        if (record_of(fn->inlined_frames.items[i].function)->discarded_at)
            return false;
    return true;
}

static void add_entry(const compile_job *job, byte_vector packed, byte_vector code)
{
    const function_record *record = job->record;
    uint32_t size = packed.count + code.count;
    uint8_t *bytes = malloc(size);
    if (!bytes)
        return;
    memcpy(mempcpy(bytes, packed.items, packed.count), code.items, code.count);

    engine_lock(record->engine);
    image_entry *entry = &record->image->entries[record->place_in_image];
    bool is_new = !entry->is_owned && is_as_declared(job->fn);
    if (is_new)
        *entry = (image_entry){bytes, size, .is_owned = true};
    engine_unlock(record->engine);
    if (is_new)
        record->image->has_grown = true;
    else
        free(bytes);
}

weft_error *image_keep(compile_job *job)
{
    const function_record *record = job->record;
    const function *fn = job->fn;
    const machine_code *code = &job->code;
    byte_vector packed = {0};
    pack_number(fn->memory, &packed, job->kind);
    if (job->assumptions.count || fn->finisher || !pack_names(record->image, fn, &packed))
        return NULL;
    pack_vector(fn->memory, &packed, &code->relocations);
    pack_vector(fn->memory, &packed, &code->sites);
    pack_vector(fn->memory, &packed, &job->feedback.failure_sites);
    pack_vector(fn->memory, &packed, &code->references);
    pack_number(fn->memory, &packed, code->frame_size);
    pack_vector(fn->memory, &packed, &code->frame_rows);
    pack_number(fn->memory, &packed, (uint32_t)code->saved);
    pack_number(fn->memory, &packed, code->calls_compiled_code);
    pack_number(fn->memory, &packed, code->uses_floats);
    pack_number(fn->memory, &packed, code->may_fault);
    if (is_counting(job))
        pack_profile(fn->memory, &packed, job->profile);
    add_entry(job, packed, code->bytes);
    return NULL;
}

/* ---- From an entry to code ---- */

static symbol numbered_symbol(const weft_image *image, uint32_t number)
{
    if (number == NUMBER_OF_SIGNATURE)
        return (symbol){0};
    if (number < FIRST_FUNCTION_NUMBER)
        return (symbol){.address = image->engine->hooks[number - FIRST_HOOK_NUMBER].address};
    number -= FIRST_FUNCTION_NUMBER;
    if (number >= image->header.function_count)
        return (symbol){.address = image->symbols[number - image->header.function_count]};
    weft_function *named = image->functions[number];
    return (symbol){named->name, named->address, named, named->signature};
}

static void unpack_names(const weft_image *image, const uint8_t **next, function *fn)
{
    for (uint32_t count = unpack_number(next); count > 0; count--)
        vector_push(fn->memory, &fn->symbols, numbered_symbol(image, unpack_number(next)));
    for (uint32_t count = unpack_number(next); count > 0; count--) {
        inlined_frame frame = {.function = numbered_symbol(image, unpack_number(next)).function};
        frame.call_site.offset = unpack_number(next);
        frame.call_site.frame = unpack_number(next);
        vector_push(fn->memory, &fn->inlined_frames, frame);
    }
}

static uint64_t unpack_hash(const uint8_t **next)
{
    uint64_t low = unpack_number(next);
    return (uint64_t)unpack_number(next) << 32 | low;
}

static void unpack_profile(compile_job *job, const uint8_t **next)
{
    profile_shape shape = {.hash = unpack_hash(next)};
    shape.tick_count = unpack_number(next);
    shape.edge_count = unpack_number(next);
    shape.table_count = unpack_number(next);
    engine_lock(job->record->engine);
    profile *made = job->profile = profile_new(job->record, shape);
    engine_unlock(job->record->engine);
    if (!made)
        arena_exhausted(job->memory);

    made->body_hash = unpack_hash(next);
    job->record->declaration.size = made->size = unpack_number(next);
    made->has_tail_calls = unpack_number(next);
    for (tick *each = made->counts.ticks; shape.tick_count-- > 0; each++) {
        each->weight = unpack_number(next);
        each->block = unpack_number(next);
        each->can_be_entered = unpack_number(next);
    }
    start_ticking(made);
}

bool image_restore(compile_job *job)
{
    function_record *record = job->record;
    arena *memory = job->memory;
    machine_code *code = &job->code;
    image_entry entry = entry_at(record->image, record->place_in_image);
    if (entry.size == 0)
        return false;
    const uint8_t *next = entry.bytes;
    code_kind kind = unpack_number(&next);
    if (kind != job->kind && !(kind == CODE_OPTIMIZED_COUNTING && job->kind == CODE_COUNTING))
        return false;

    function *fn = job->fn = arena_zeroed(memory, function, 1);
    fn->memory = memory;
    fn->declaration = &record->declaration;
    unpack_names(record->image, &next, fn);
    unpack_vector(memory, &next, &code->relocations);
    unpack_vector(memory, &next, &code->sites);
    unpack_vector(memory, &next, &job->feedback.failure_sites);
    unpack_vector(memory, &next, &code->references);
    code->frame_size = unpack_number(&next);
    unpack_vector(memory, &next, &code->frame_rows);
    code->saved = unpack_number(&next);
    code->calls_compiled_code = unpack_number(&next);
    code->uses_floats = unpack_number(&next);
    code->may_fault = unpack_number(&next);
    if (is_counting(job))
        unpack_profile(job, &next);
    code->bytes.items = (uint8_t *)next;
    code->bytes.count = (uint32_t)(entry.bytes + entry.size - next);
    return true;
}

/* ---- Loading and saving ---- */

static uint32_t saved_size(const uint8_t *saved, uint32_t place)
{
    uint32_t size;
    memcpy(&size, saved + sizeof(image_header) + place * sizeof size, sizeof size);
    return size;
}

weft_error *weft_image_load(weft_image *image, const uint8_t *bytes, size_t size)
{
    uint32_t count = image->header.function_count;
    size_t start = sizeof(image_header) + count * sizeof(uint32_t);
    if (size < start || memcmp(bytes, &image->header, sizeof image->header) != 0)
        return weft_error_new(WEFT_INVALID, "the saved code is of another engine or program");
    size_t end = start;
    for (uint32_t i = 0; i < count; i++)
        end += saved_size(bytes, i);
    if (end != size)
        return weft_error_new(WEFT_INVALID, "the saved code has %zu bytes, not %zu", size, end);

    for (uint32_t i = 0; i < count; i++) {
        if (image->entries[i].size == 0)
            image->entries[i] = (image_entry){bytes + start, saved_size(bytes, i), false};
        start += saved_size(bytes, i);
    }
    return NULL;
}

bool weft_image_has_grown(const weft_image *image)
{
    return image->has_grown;
}

weft_error *weft_image_save(weft_image *image, weft_write_callback *write, void *data)
{
    uint32_t count = image->header.function_count;
    image_entry *entries = calloc((size_t)count + 1, sizeof *entries);
    if (!entries)
        return error_out_of_memory();
    engine_lock(image->engine);
    memcpy(entries, image->entries, count * sizeof *entries);
    engine_unlock(image->engine);

    weft_error *error = write(&image->header, sizeof image->header, data);
    for (uint32_t i = 0; i < count && !error; i++)
        error = write(&entries[i].size, sizeof entries[i].size, data);
    for (uint32_t i = 0; i < count && !error; i++) {
        if (entries[i].size)
            error = write(entries[i].bytes, entries[i].size, data);
    }
    free(entries);
    return error;
}
