/* That the lines and columns of NonSemantic.Shader.DebugInfo lie within the text of their source.
 */

#include "spirv/check/extended/extended.h"

struct spirv_sources {
    number_map places;            /* by the id of a DebugSource that has a text */
    VECTOR(index_vector) columns; /* of each source: for each line, one more than its length */
    uint32_t last;                /* the place of the latest source, or NO_INDEX */
    size_t bytes_left;
};

/* Any number of sources may name one long string, so only so much is measured. */
enum { MOST_BYTES = 1 << 26 };

static void add_text(spirv_checker *checker, spirv_id string)
{
    struct spirv_sources *sources = checker->sources;
    const spirv_instruction *text = spirv_definition(checker->module, string);
    index_vector *columns = &sources->columns.items[sources->last];
    if (text->count * sizeof(uint32_t) > sources->bytes_left) {
        columns->count = 0;
        sources->last = NO_INDEX;
        return;
    }
    sources->bytes_left -= text->count * sizeof(uint32_t);
    for (const char *next = spirv_string(text, 0); *next; next++) {
        if (*next == '\n')
            vector_push(checker->lasting, columns, 1);
        else
            vector_last(columns)++;
    }
}

static void add_source(spirv_checker *checker)
{
    struct spirv_sources *sources = checker->sources;
    sources->last = checker->count > 1 ? sources->columns.count : NO_INDEX;
    if (sources->last == NO_INDEX)
        return;
    *number_map_at(checker->lasting, &sources->places, checker->at->result) = sources->last;
    vector_push(checker->lasting, &sources->columns, (index_vector){0});
    vector_push(checker->lasting, &vector_last(&sources->columns), 1);
    add_text(checker, operand(checker, 1));
}

static uint32_t number_at(const spirv_checker *checker, uint32_t index)
{
    uint64_t value = 0;
    is_known_at(checker, index, &value);
    return (uint32_t)value;
}

static void check_position(spirv_checker *checker, uint32_t source, uint32_t line_index,
                           uint32_t column_index)
{
    uint32_t place = number_map_get(&checker->sources->places, operand(checker, source));
    uint32_t line = number_at(checker, line_index), column = number_at(checker, column_index);
    const index_vector *columns =
        place == NO_INDEX ? NULL : &checker->sources->columns.items[place];
    if (!columns || !columns->count || line == 0)
        return;
    require(line <= columns->count, "%s is %u, but the source has %u lines", OPERAND(line_index),
            line, columns->count);
    require(column <= columns->items[line - 1],
            "%s is %u, but line %u of the source ends at column %u", OPERAND(column_index), column,
            line, columns->items[line - 1]);
}

static void check_range(spirv_checker *checker)
{
    enum { SOURCE, FIRST_LINE, LAST_LINE, FIRST_COLUMN, LAST_COLUMN };
    uint32_t first = number_at(checker, FIRST_LINE), last = number_at(checker, LAST_LINE);
    require(first > 0, "%s is 0, but lines count from 1", OPERAND(FIRST_LINE));
    require(first < last || (first == last &&
                             number_at(checker, FIRST_COLUMN) <= number_at(checker, LAST_COLUMN)),
            "its end comes before its start");
    check_position(checker, SOURCE, LAST_LINE, LAST_COLUMN);
    check_position(checker, SOURCE, FIRST_LINE, FIRST_COLUMN);
}

void spirv_check_debug_lines(spirv_checker *checker)
{
    if (!checker->sources)
        checker->sources = arena_copy(
            checker->lasting, &(struct spirv_sources){.last = NO_INDEX, .bytes_left = MOST_BYTES},
            sizeof *checker->sources);
    if (checker->opcode == SpvDebugSource)
        add_source(checker);
    else if (checker->opcode == SpvDebugSourceContinued && checker->sources->last != NO_INDEX)
        add_text(checker, operand(checker, 0));
    else if (checker->opcode == SpvDebugLine)
        check_range(checker);

    for (uint32_t i = 0; i < MIN(checker->count, 4); i++) {
        if (strcmp(spirv_operand_name(checker->entry, i), "Source") == 0 &&
            strcmp(spirv_operand_name(checker->entry, i + 2), "Column") == 0)
            check_position(checker, i, i + 1, i + 2);
    }
}
