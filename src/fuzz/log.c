#include "fuzz/log.h"

#include "base/text.h"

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
        const char *end = find_or_end(start, log + size, '\n');
        at = (size_t)(end - log) + 1;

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
