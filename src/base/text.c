#include "base/text.h"

#include <stdio.h>

void text_append(arena *memory, text_buffer *text, const char *characters, size_t length)
{
    vector_reserve(memory, text, length + 1);
    vector_append(memory, text, characters, length);
    text->items[text->count] = '\0';
}

void text_print_list(arena *memory, text_buffer *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    vector_reserve(memory, text, 1);
    size_t room = text->capacity - text->count;
    size_t length = (size_t)vsnprintf(text->items + text->count, room, format, arguments);
    if (length >= room) {
        vector_reserve(memory, text, length + 1);
        vsnprintf(text->items + text->count, length + 1, format, again);
    }
    text->count += (uint32_t)length;
    va_end(again);
}

void text_print(arena *memory, text_buffer *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_print_list(memory, text, format, arguments);
    va_end(arguments);
}

const char *text_format(arena *memory, const char *format, ...)
{
    text_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(memory, &text, format, arguments);
    va_end(arguments);
    return text.items;
}
