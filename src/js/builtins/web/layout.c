#include "js/builtins/web/layout.h"

#include "js/text/unicode.h"

#include <math.h>
#include <stdio.h>

enum { LINE_WIDTH = 80, STEP = 2, SEPARATOR_WIDTH = 2 };

static void append_spaces(js_vm *vm, js_builder *text, uint32_t count)
{
    while (count-- > 0)
        js_append_unit(vm, text, ' ');
}

static void break_line(js_vm *vm, js_builder *text, uint32_t indent)
{
    js_append_unit(vm, text, '\n');
    append_spaces(vm, text, indent);
}

static bool holds(const js_string *flat, const char *part)
{
    return span_find(js_span(flat), span_of_latin1(part, (uint32_t)strlen(part)), 0) != NO_INDEX;
}

js_string *js_indent(js_vm *vm, js_string *text, uint32_t indent)
{
    js_builder indented = {0};
    for (uint32_t i = 0; i < js_string_length(js_flatten(vm, text)); i++) {
        js_append_unit(vm, &indented, js_string_at(text, i));
        append_spaces(vm, &indented, js_string_at(text, i) == '\n' ? indent : 0);
    }
    return js_builder_finish(vm, &indented);
}

/* ---- Strings ---- */

static void append_escaped(js_vm *vm, js_builder *quoted, uint32_t character, char quote)
{
    static const char letters[] = "btn fr"; /* of the controls from '\b' on */
    char escape[sizeof "\\uffff"] = "";
    if (character == '\\' || character == (uint32_t)quote)
        snprintf(escape, sizeof escape, "\\%c", character);
    else if (character >= '\b' && character <= '\r' && character != '\v')
        snprintf(escape, sizeof escape, "\\%c", letters[character - '\b']);
    else if (character < ' ' || (character >= MAX_ASCII && character < 0xa0))
        snprintf(escape, sizeof escape, "\\x%02X", (uint8_t)character);
    else if (is_surrogate(character))
        snprintf(escape, sizeof escape, "\\u%04x", (uint16_t)character);
    else
        js_append_code_point(vm, quoted, character);
    js_append_ascii(vm, quoted, escape);
}

/* Takes the first kind of quote that needs no escapes. */
static void append_quoted(js_vm *vm, js_builder *quoted, const js_string *text)
{
    char quote = '\'';
    if (holds(text, "'") && !holds(text, "\""))
        quote = '"';
    else if (holds(text, "'") && !holds(text, "`") && !holds(text, "${"))
        quote = '`';
    js_append_unit(vm, quoted, (uint16_t)quote);
    for (uint32_t i = 0, character; i < js_string_length(text); i += utf16_length(character)) {
        js_poll(vm);
        character = span_code_point_at(js_span(text), i);
        append_escaped(vm, quoted, character, quote);
    }
    js_append_unit(vm, quoted, (uint16_t)quote);
}

js_string *js_quote(js_vm *vm, js_string *text, uint32_t indent)
{
    enum { MARGIN = 4 };
    uint32_t length = js_string_length(js_flatten(vm, text));
    bool splits = indent != NO_INDEX && length + indent + MARGIN > LINE_WIDTH;
    js_builder quoted = {0};
    for (uint32_t start = 0;;) {
        uint32_t found =
            splits ? span_find(js_span(text), span_of_latin1("\n", 1), start) : NO_INDEX;
        uint32_t end = found == NO_INDEX ? length : found + 1;
        append_quoted(vm, &quoted, js_substring(vm, text, start, end));
        if ((start = end) == length)
            return js_builder_finish(vm, &quoted);
        js_append_ascii(vm, &quoted, " +");
        break_line(vm, &quoted, indent + STEP);
    }
}

/* ---- Listings ---- */

static uint32_t width_of(const js_listing *listing, uint32_t entry)
{
    return js_string_length(js_as_string(listing->entries.items[entry]));
}

/* Many short entries make a block that is about as high as it is wide. 1 means no block. */
static uint32_t count_columns(const js_listing *listing, uint32_t indent)
{
    enum { FEW = 6, MOST_COLUMNS = 12, LEAST_ROWS = 5 };
    const double character_aspect = 2.5;
    double total = 0;
    double widest = 0;
    for (uint32_t i = 0; i < listing->column_count; i++) {
        total += width_of(listing, i) + SEPARATOR_WIDTH;
        widest = fmax(widest, width_of(listing, i) + SEPARATOR_WIDTH);
    }
    if (listing->entries.count <= FEW || listing->column_count == 0 ||
        3 * widest + indent >= LINE_WIDTH ||
        (total / widest <= LEAST_ROWS && widest > FEW + SEPARATOR_WIDTH))
        return 1;
    double typical = fmax(widest - 3 - sqrt(widest - total / listing->entries.count), 1);
    double square = round(sqrt(character_aspect * listing->column_count / typical));
    return (uint32_t)fmax(fmin(fmin(square, floor((LINE_WIDTH - indent) / widest)), MOST_COLUMNS),
                          1);
}

static void append_block(js_vm *vm, js_builder *text, const js_listing *listing, uint32_t columns,
                         uint32_t indent)
{
    for (uint32_t i = 0; i < listing->column_count; i++) {
        uint32_t widest = 0;
        for (uint32_t other = i % columns; other < listing->column_count; other += columns)
            widest = MAX(widest, width_of(listing, other));
        bool ends_row = (i + 1) % columns == 0 || i + 1 == listing->column_count;
        uint32_t padding = widest - width_of(listing, i);
        if (i % columns == 0)
            break_line(vm, text, indent);
        append_spaces(vm, text, listing->is_numeric ? padding : 0);
        js_append_string(vm, text, js_as_string(listing->entries.items[i]));
        js_append_ascii(vm, text, i + 1 < listing->entries.count ? "," : "");
        append_spaces(vm, text, ends_row ? 0 : 1 + (listing->is_numeric ? 0 : padding));
    }
}

static bool fits_on_a_line(js_vm *vm, const js_listing *listing, const js_string *heading,
                           uint32_t indent)
{
    enum { MARGIN = 11 };
    uint64_t width = (uint64_t)indent + js_string_length(heading) + MARGIN;
    for (uint32_t i = 0; i < listing->entries.count; i++) {
        width += width_of(listing, i) + SEPARATOR_WIDTH;
        if (width > LINE_WIDTH ||
            holds(js_flatten(vm, js_as_string(listing->entries.items[i])), "\n"))
            return false;
    }
    return !holds(heading, "\n");
}

js_string *js_lay_out(js_vm *vm, js_listing *listing, uint32_t indent)
{
    js_builder *text = &listing->heading;
    js_append_ascii(vm, text, text->length > 0 ? " " : "");
    js_string *heading = js_builder_finish(vm, text);
    text = &(js_builder){0};
    js_append_string(vm, text, heading);
    js_append_unit(vm, text, (uint16_t)listing->brackets[0]);

    uint32_t count = listing->entries.count;
    uint32_t columns = count_columns(listing, indent);
    bool is_one_line =
        columns == 1 && !listing->is_deep && fits_on_a_line(vm, listing, heading, indent);
    if (columns > 1)
        append_block(vm, text, listing, columns, indent + STEP);
    for (uint32_t i = columns > 1 ? listing->column_count : 0; i < count; i++) {
        if (is_one_line)
            js_append_unit(vm, text, ' ');
        else
            break_line(vm, text, indent + STEP);
        js_append_string(vm, text, js_as_string(listing->entries.items[i]));
        js_append_ascii(vm, text, i + 1 < count ? "," : "");
    }
    if (count > 0 && is_one_line)
        js_append_unit(vm, text, ' ');
    else if (count > 0)
        break_line(vm, text, indent);
    js_append_unit(vm, text, (uint16_t)listing->brackets[1]);
    return js_builder_finish(vm, text);
}
