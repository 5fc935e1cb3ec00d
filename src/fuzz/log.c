#include "fuzz/log.h"

static const char *find_or_end(const char *start, const char *end, char wanted)
{
    const char *found = memchr(start, wanted, (size_t)(end - start));
    return found ? found : end;
}

line_vector log_lines(arena *memory, const char *log, size_t size)
{
    line_vector lines = {0};
    size_t at = byte_order_mark_size(log, size);
    for (uint32_t number = 1; at < size; number++) {
        const char *start = log + at;
        const char *end = find_line_end(start, log + size);
        at = (size_t)(end - log) + line_end_size(end, log + size);

        end = find_or_end(start, end, '#');
        while (start < end && is_log_blank(*start))
            start++;
        while (start < end && is_log_blank(end[-1]))
            end--;
        if (start < end)
            vector_push(memory, &lines, (log_line){start, (uint32_t)(end - start), number});
    }
    return lines;
}

text_buffer log_without(arena *memory, const char *log, size_t size, const index_vector *numbers)
{
    text_buffer kept = {0};
    uint32_t dropped = 0;
    for (size_t at = 0, number = 1; at < size; number++) {
        const char *end = find_line_end(log + at, log + size);
        size_t next = (size_t)(end - log) + line_end_size(end, log + size);
        if (dropped < numbers->count && numbers->items[dropped] == number)
            dropped++;
        else
            text_append(memory, &kept, log + at, next - at);
        at = next;
    }
    return kept;
}
