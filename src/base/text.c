#include "base/text.h"

#include "os/locale.h"

#include <stdio.h>

void text_append(arena *memory, text_buffer *text, const char *characters, size_t length)
{
    vector_reserve(memory, text, length + 1);
    vector_append(memory, text, characters, length);
    text->items[text->count] = '\0';
}

static WEFT_PRINTF(3, 0) size_t
    print_in_c_locale(char *to, size_t room, const char *format, va_list arguments)
{
    locale_t host = uselocale(os_c_locale());
    int length = vsnprintf(to, room, format, arguments);
    uselocale(host);
    return (size_t)length;
}

void text_print_list(arena *memory, text_buffer *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    vector_reserve(memory, text, 1);
    size_t room = text->capacity - text->count;
    size_t length = print_in_c_locale(text->items + text->count, room, format, arguments);
    if (length >= room) {
        vector_reserve(memory, text, length + 1);
        print_in_c_locale(text->items + text->count, length + 1, format, again);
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
