#include "inspect/source.h"

#include "base/text.h"

enum { EXCERPT_BEFORE = 30, EXCERPT_LENGTH = 80 }; /* in characters */
enum { FIRST_TRAILING_BYTE = 0x80, FIRST_LEADING_BYTE = 0xc0, FIRST_PAIR_BYTE = 0xf0 };

static void index_text(source_file *source)
{
    arena *memory = source->memory;
    vector_push(memory, &source->line_starts, 0);
    for (uint32_t at = 0; at < source->size; at++) {
        uint8_t byte = (uint8_t)source->bytes[at];
        if (byte < FIRST_TRAILING_BYTE || byte >= FIRST_LEADING_BYTE)
            vector_push(memory, &source->offsets, at);
        if (byte >= FIRST_PAIR_BYTE)
            vector_push(memory, &source->offsets, at);
        if (line_end_size(source->bytes + at, source->bytes + source->size) == 1)
            vector_push(memory, &source->line_starts, source->offsets.count);
    }
    vector_push(memory, &source->offsets, (uint32_t)source->size);
}

static uint32_t line_holding(const index_vector *starts, uint32_t character)
{
    uint32_t low = 0;
    uint32_t high = starts->count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (starts->items[middle] <= character)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static const char *excerpt(arena *memory, const source_file *source, uint32_t character)
{
    uint32_t last = source->offsets.count - 1;
    uint32_t start = source->offsets.items[MIN(character, last)];
    uint32_t end = source->offsets.items[MIN((uint64_t)character + EXCERPT_LENGTH, last)];
    char *text = arena_string(memory, source->bytes + start, end - start);
    text[strcspn(text, "\r\n")] = '\0';
    return text + strspn(text, " \t");
}

source_place source_locate(arena *memory, source_file *source, uint32_t position)
{
    if (source->unit == POSITION_BYTE)
        return (source_place){text_format(memory, "0x%x", position), ""};
    if (source->offsets.count == 0)
        index_text(source);
    if (source->line_of)
        position = source->line_of(source->map, position);

    const index_vector *starts = &source->line_starts;
    if (source->unit == POSITION_LINE) {
        uint32_t start = position - 1 < starts->count ? starts->items[position - 1] : NO_INDEX;
        return (source_place){text_format(memory, "%u", position), excerpt(memory, source, start)};
    }
    uint32_t line = line_holding(starts, position);
    uint32_t column = position - starts->items[line];
    uint32_t before = column < EXCERPT_LENGTH - EXCERPT_BEFORE ? column : EXCERPT_BEFORE;
    return (source_place){text_format(memory, "%u:%u", line + 1, column + 1),
                          excerpt(memory, source, position - before)};
}
