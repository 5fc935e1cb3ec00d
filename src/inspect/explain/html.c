#include "inspect/explain/html.h"

const char *html_escape(arena *memory, const char *text)
{
    static const char *const entities[] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;"};

    text_buffer escaped = {0};
    text_append(memory, &escaped, "", 0);
    for (; *text; text++) {
        uint8_t byte = (uint8_t)*text;
        if (byte < COUNT_OF(entities) && entities[byte])
            text_print(memory, &escaped, "%s", entities[byte]);
        else
            text_append(memory, &escaped, text, 1);
    }
    return escaped.items;
}
