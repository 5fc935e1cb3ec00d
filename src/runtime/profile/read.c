/* Loads a profile. The text is first cut into lines of numbers, and checked against its checksum;
 * nothing in the engine changes unless all of it is sound. */
#include "runtime/profile/read.h"
#include "base/error.h"
#include "base/text.h"
#include "runtime/profile/format.h"
#include "runtime/profile/profiles.h"

#include <ctype.h>
#include <stdlib.h>

enum { LARGEST_PROFILE = 256 << 20 };

typedef struct saved_function {
    uint32_t number;
    bool is_hot;
    counters counts;
} saved_function;

/* An entry that is to get a function's address, once that has been declared. */
typedef struct saved_target {
    uint32_t number;
    struct target_count *entry;
} saved_target;

/* Both lists are by rising number, and are used up from the front. */
typedef struct saved_profile {
    VECTOR(saved_function) functions;
    VECTOR(saved_target) targets;
    uint32_t next_function;
    uint32_t next_target;
} saved_profile;

typedef struct text_line {
    const char *word;
    uint32_t word_length;
    uint32_t number; /* of the line */
    uint32_t first;  /* in `numbers` */
    uint32_t count;
} text_line;

typedef struct profile_reader {
    weft_engine *engine;
    arena scratch;
    VECTOR(text_line) lines;
    VECTOR(uint64_t) numbers;
    uint32_t next; /* of the lines */
    saved_profile *result;
    weft_error *error;
    jmp_buf failed;
} profile_reader;

static _Noreturn void refuse(profile_reader *in, uint32_t line, const char *reason)
{
    in->error = weft_error_set_place(weft_error_new(WEFT_INVALID, "%s", reason), "%u", line);
    longjmp(in->failed, 1);
}

/* ---- Lines ---- */

static const char *skip_blanks(const char *next, const char *end)
{
    while (next < end && (*next == ' ' || *next == '\t'))
        next++;
    return next;
}

static void read_line(profile_reader *in, const char *next, const char *end, uint32_t number)
{
    text_line line = {skip_blanks(next, end), .number = number, .first = in->numbers.count};
    for (next = line.word; next < end && !isspace((uint8_t)*next);)
        next++;
    line.word_length = (uint32_t)(next - line.word);
    for (; (next = skip_blanks(next, end)) < end; line.count++) {
        uint64_t value = 0;
        do {
            if (!isdigit((uint8_t)*next) || __builtin_mul_overflow(value, 10, &value) ||
                __builtin_add_overflow(value, *next++ - '0', &value))
                refuse(in, number, "the profile is damaged: expected a number");
        } while (next < end && !isspace((uint8_t)*next));
        vector_push(&in->scratch, &in->numbers, value);
    }
    if (line.word_length)
        vector_push(&in->scratch, &in->lines, line);
}

static bool is_next(const profile_reader *in, const char *word)
{
    const text_line *line = &in->lines.items[in->next];
    return in->next < in->lines.count && line->word_length == strlen(word) &&
           memcmp(line->word, word, line->word_length) == 0;
}

static const text_line *expect(profile_reader *in, const char *word, uint32_t fewest, uint32_t most)
{
    if (in->next == in->lines.count)
        refuse(in, vector_last(&in->lines).number, "the profile is damaged: it is cut short");
    const text_line *line = &in->lines.items[in->next];
    if (!is_next(in, word) || line->count < fewest || line->count > most)
        refuse(in, line->number, "the profile is damaged: this line is out of place or malformed");
    in->next++;
    return line;
}

static const uint64_t *numbers_of(const profile_reader *in, const text_line *line)
{
    return in->numbers.items + line->first;
}

static void read_lines(profile_reader *in, const char *text, size_t size)
{
    static const char magic[] = "weft-profile ";
    const char *end = text + size;
    text += byte_order_mark_size(text, size);
    if ((size_t)(end - text) < strlen(magic) || memcmp(text, magic, strlen(magic)) != 0)
        refuse(in, 1, "this is not a profile");
    if (size > LARGEST_PROFILE)
        refuse(in, 1, "the profile is larger than 256 MiB");

    for (uint32_t number = 1; text < end; number++) {
        const char *line_end = find_line_end(text, end);
        read_line(in, text, line_end, number);
        text = line_end + line_end_size(line_end, end);
        if (number == 1 && *numbers_of(in, expect(in, "weft-profile", 1, 1)) != PROFILE_VERSION)
            refuse(in, 1, "the profile is of a version that this weft does not know");
    }
}

static void check_sum(profile_reader *in)
{
    uint32_t start = in->next;
    in->next = in->lines.count - 1;
    if (!is_next(in, "end"))
        refuse(in, vector_last(&in->lines).number, "the profile is damaged: it is cut short");
    const text_line *last = expect(in, "end", 1, 1);
    uint64_t checksum = 0;
    for (uint32_t i = 0; i < last->first; i++)
        checksum = add_to_checksum(checksum, in->numbers.items[i]);
    if (checksum != *numbers_of(in, last))
        refuse(in, last->number, "the profile is damaged: its checksum is wrong");
    in->next = start;
}

/* ---- Functions ---- */

static uint32_t narrowed(uint64_t number)
{
    return (uint32_t)MIN(number, UINT32_MAX);
}

/* Pairs of a target and its count, and last the count of all other targets. */
static void fill_table(profile_reader *in, const text_line *line, target_table *table)
{
    const uint64_t *numbers = numbers_of(in, line);
    if (line->count % 2 == 0)
        refuse(in, line->number, "the profile is damaged: a target has no count");
    table->entries[TARGET_TABLE_SIZE - 1].count = narrowed(numbers[line->count - 1]);
    for (size_t i = 0; i < line->count / 2; i++) {
        table->entries[i].count = narrowed(numbers[2 * i + 1]);
        vector_push(&in->engine->memory, &in->result->targets,
                    (saved_target){narrowed(numbers[2 * i]), &table->entries[i]});
    }
}

static void read_function(profile_reader *in)
{
    const text_line *head = expect(in, "function", 3, 3);
    const text_line *runs = expect(in, "runs", 1, UINT32_MAX);
    const text_line *edges = expect(in, "edges", 0, UINT32_MAX);
    profile_shape shape = {numbers_of(in, head)[2], runs->count, edges->count, 0};
    for (; is_next(in, "call"); shape.table_count++)
        expect(in, "call", 1, 2 * TARGET_TABLE_SIZE + 1);

    saved_profile *result = in->result;
    saved_function saved = {narrowed(numbers_of(in, head)[0]), .is_hot = numbers_of(in, head)[1]};
    if (result->functions.count && vector_last(&result->functions).number >= saved.number)
        refuse(in, head->number, "the profile is damaged: its functions are out of order");
    if (!allocate_counters(in->engine, shape, &saved.counts))
        arena_exhausted(&in->scratch);
    for (uint32_t i = 0; i < shape.tick_count; i++)
        saved.counts.ticks[i].granted = numbers_of(in, runs)[i];
    for (uint32_t i = 0; i < shape.edge_count; i++)
        saved.counts.edges[i] = numbers_of(in, edges)[i];
    for (uint32_t i = 0; i < shape.table_count; i++)
        fill_table(in, &edges[1 + i], &saved.counts.tables[i]);
    vector_push(&in->engine->memory, &result->functions, saved);
}

static int by_number(const void *a, const void *b)
{
    uint32_t first = ((const saved_target *)a)->number;
    uint32_t second = ((const saved_target *)b)->number;
    return (first > second) - (first < second);
}

static void read_profile(profile_reader *in, uint64_t program, const char *text, size_t size)
{
    in->scratch.on_exhausted = in->engine->memory.on_exhausted = &in->failed;
    if (setjmp(in->failed)) {
        in->error = in->error ? in->error : error_out_of_memory();
        return;
    }
    read_lines(in, text, size);
    check_sum(in);
    const text_line *named = expect(in, "program", 1, 1);
    if (*numbers_of(in, named) != program)
        refuse(in, named->number, "the profile is that of another program");

    saved_profile *result = in->result = arena_zeroed(&in->engine->memory, saved_profile, 1);
    while (in->next + 1 < in->lines.count)
        read_function(in);
    if (result->targets.count)
        qsort(result->targets.items, result->targets.count, sizeof(saved_target), by_number);
    in->engine->saved = result;
}

weft_error *weft_engine_load_profile(weft_engine *engine, const void *program, size_t program_size,
                                     const char *text, size_t size)
{
    profile_reader in = {.engine = engine};
    uint64_t digest = profile_digest(program, program_size);
    engine_lock(engine);
    if (engine->declared_count)
        in.error =
            weft_error_new(WEFT_INVALID, "a profile is loaded before any function is declared");
    else
        read_profile(&in, digest, text, size);
    engine_unlock(engine);
    arena_free(&in.scratch);
    return in.error;
}

void attach_saved_profile(function_record *record)
{
    saved_profile *saved = record->engine->saved;
    if (!saved)
        return;
    if (saved->next_function < saved->functions.count &&
        saved->functions.items[saved->next_function].number == record->number) {
        const saved_function *found = &saved->functions.items[saved->next_function++];
        record->saved_counts = &found->counts;
        record->is_hot = found->is_hot;
    }
    while (saved->next_target < saved->targets.count &&
           saved->targets.items[saved->next_target].number == record->number)
        saved->targets.items[saved->next_target++].entry->target =
            (uint32_t)record->declaration.address;
}
