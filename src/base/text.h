/* Text that grows in an arena. All zeros is empty; once written to, `items` is terminated. */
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

/* A new string. */
const char *text_format(arena *memory, const char *format, ...) WEFT_PRINTF(2, 3);
