/* Text that grows in an arena. All zeros is empty; once written to, `items` is terminated. Numbers
 * are printed as in the C locale. */
#pragma once

#include "base/vector.h"
#include "weft/error.h"

#include <stdarg.h>

typedef VECTOR(char) text_buffer;

void text_append(arena *memory, text_buffer *text, const char *characters, size_t length);
void text_print(arena *memory, text_buffer *text, const char *format, ...) WEFT_PRINTF(3, 4);
void text_print_list(arena *memory, text_buffer *text, const char *format, va_list arguments)
    WEFT_PRINTF(3, 0);

/* How many bytes a UTF-8 byte-order mark takes at the start of the text: none, or three. */
static inline size_t byte_order_mark_size(const char *text, size_t size)
{
    static const char mark[] = {'\xef', '\xbb', '\xbf'};
    return size >= sizeof mark && memcmp(text, mark, sizeof mark) == 0 ? sizeof mark : 0;
}

/* A line ends with LF, CR LF or CR. How many bytes the line end at `at` takes: 0 if there is none.
 */
static inline size_t line_end_size(const char *at, const char *end)
{
    if (at == end || (*at != '\r' && *at != '\n'))
        return 0;
    return *at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1;
}

/* The first line end from `at` on, or else `end`. */
static inline const char *find_line_end(const char *at, const char *end)
{
    while (at < end && *at != '\r' && *at != '\n')
        at++;
    return at;
}

/* A new string. */
const char *text_format(arena *memory, const char *format, ...) WEFT_PRINTF(2, 3);
