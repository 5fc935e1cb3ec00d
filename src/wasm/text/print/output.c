/* Collects the printer's text, and hands it on in pieces. */
#include "wasm/text/print/printer.h"

enum { PIECE_SIZE = 1 << 16 };

void wat_flush(wat_printer *p)
{
    p->source.error = p->write(p->text.items, p->text.count, p->data);
    p->text.count = 0;
    if (p->source.error)
        longjmp(*p->source.on_error, 1);
}

static void put_characters(wat_printer *p, const char *characters, size_t length)
{
    if (p->is_rehearsing)
        return;
    if (p->text.count >= PIECE_SIZE)
        wat_flush(p);
    vector_append(p->memory, &p->text, characters, length);
}

void wat_put(wat_printer *p, const char *text)
{
    put_characters(p, text, strlen(text));
}

void wat_print(wat_printer *p, const char *format, ...)
{
    if (p->is_rehearsing)
        return;
    va_list arguments;
    va_start(arguments, format);
    text_print_list(p->memory, &p->text, format, arguments);
    va_end(arguments);
}

/* Indentation stops growing, so that the text stays in proportion to the module. */
void wat_new_line(wat_printer *p, uint32_t depth)
{
    static const char line[] = "\n                                                                ";
    put_characters(p, line, MIN(1 + 2 * (size_t)depth, sizeof line - 1));
}

static void put_quoted(wat_printer *p, const uint8_t *bytes, size_t size, bool is_utf8)
{
    static const char digits[] = "0123456789abcdef";
    wat_put(p, "\"");
    for (size_t i = 0; i < size && !p->is_rehearsing; i++) {
        uint8_t byte = bytes[i];
        if (byte == '"' || byte == '\\')
            put_characters(p, (char[]){'\\', (char)byte}, 2);
        else if (byte < ' ' || byte == 0x7f || (byte > 0x7f && !is_utf8))
            put_characters(p, (char[]){'\\', digits[byte >> 4], digits[byte & 15]}, 3);
        else
            put_characters(p, (const char *)&bytes[i], 1);
    }
    wat_put(p, "\"");
}

void wat_put_bytes(wat_printer *p, const uint8_t *bytes, size_t size)
{
    put_quoted(p, bytes, size, false);
}

void wat_put_name(wat_printer *p, weft_wasm_name name)
{
    put_quoted(p, (const uint8_t *)name.text, name.length, true);
}
