/* Saves the counts of an engine's functions. */
#include "base/error.h"
#include "base/text.h"
#include "runtime/profile/format.h"
#include "runtime/tiering/tiering.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct profile_writer {
    arena memory;
    text_buffer text;
    uint64_t checksum;
} profile_writer;

static void write_word(profile_writer *out, const char *word)
{
    text_print(&out->memory, &out->text, "%s%s", out->text.count ? "\n" : "", word);
}

static void write_number(profile_writer *out, uint64_t number)
{
    text_print(&out->memory, &out->text, " %" PRIu64, number);
    out->checksum = add_to_checksum(out->checksum, number);
}

static void write_table(profile_writer *out, const weft_engine *engine, const target_table *table)
{
    uint64_t others = 0;
    write_word(out, "call");
    for (uint32_t i = 0; i < TARGET_TABLE_SIZE; i++) {
        const function_record *callee = function_at(engine, table->entries[i].target);
        uint32_t count = table->entries[i].count;
        if (callee && count) {
            write_number(out, callee->number);
            write_number(out, count);
        } else {
            others += count;
        }
    }
    write_number(out, others);
}

static void write_function(profile_writer *out, const function_record *record)
{
    const counters *counts = counts_of(record);
    write_word(out, "function");
    write_number(out, record->number);
    write_number(out, record->is_hot || (record->profile && has_been_hot(record->profile)));
    write_number(out, counts->shape.hash);
    write_word(out, "runs");
    for (uint32_t i = 0; i < counts->shape.tick_count; i++)
        write_number(out, tick_count(&counts->ticks[i]));
    write_word(out, "edges");
    for (uint32_t i = 0; i < counts->shape.edge_count; i++)
        write_number(out, counts->edges[i]);
    for (uint32_t i = 0; i < counts->shape.table_count; i++)
        write_table(out, record->engine, &counts->tables[i]);
}

static bool write_profile(profile_writer *out, const weft_engine *engine, uint64_t program)
{
    jmp_buf exhausted;
    out->memory.on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return false;
    write_word(out, "weft-profile");
    write_number(out, PROFILE_VERSION);
    write_word(out, "program");
    write_number(out, program);

    VECTOR(const function_record *) latest_first = {0};
    for_each_member (record, &engine->functions, function_record, in_engine)
        if (counts_of(record))
            vector_push(&out->memory, &latest_first, record);
    while (latest_first.count)
        write_function(out, vector_pop(&latest_first));
    text_print(&out->memory, &out->text, "\nend %" PRIu64 "\n", out->checksum);
    return true;
}

weft_error *weft_engine_save_profile(weft_engine *engine, const void *program, size_t program_size,
                                     char **text, size_t *size)
{
    profile_writer out = {0};
    uint64_t digest = profile_digest(program, program_size);
    engine_lock(engine);
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    bool is_written = write_profile(&out, engine, digest);
    weft_set_float_mode(former);
    engine_unlock(engine);
    *text = is_written ? strdup(out.text.items) : NULL;
    *size = *text ? out.text.count : 0;
    arena_free(&out.memory);
    return *text ? NULL : error_out_of_memory();
}
