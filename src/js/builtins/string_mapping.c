/* The methods of strings that need Unicode's tables: case, normal forms and collation. The locale
 * is always the root one. */
#include "js/builtins/builtins.h"
#include "js/text/unicode.h"

#include <stdlib.h>

static bool is_ascii(const js_string *string)
{
    uint32_t all_bits = 0;
    if (js_string_is_wide(string))
        for (uint32_t i = 0; i < js_string_length(string); i++)
            all_bits |= string->wide[i];
    else
        for (uint32_t i = 0; i < js_string_length(string); i++)
            all_bits |= string->narrow[i];
    return all_bits <= MAX_ASCII;
}

static js_string *map_ascii(js_vm *vm, js_string *string, text_mapping mapping)
{
    enum { LETTERS = 26 };
    if (mapping != MAP_TO_LOWER && mapping != MAP_TO_UPPER)
        return string;
    uint32_t first_changed = mapping == MAP_TO_LOWER ? 'A' : 'a';
    text_span text = js_span(string);
    uint32_t unchanged = 0;
    while (unchanged < text.length && span_at(text, unchanged) - first_changed >= LETTERS)
        unchanged++;
    if (unchanged == text.length)
        return string;
    uint8_t *units;
    js_string *mapped = js_string_new_narrow(vm, text.length, &units);
    for (uint32_t i = 0; i < text.length; i++) {
        uint32_t unit = span_at(text, i);
        units[i] = (uint8_t)(unit - first_changed < LETTERS ? unit ^ ('a' - 'A') : unit);
    }
    return mapped;
}

typedef struct mapped_text {
    uint16_t *units; /* from malloc */
    size_t length;
    js_string *string;
} mapped_text;

static void copy_to_heap(js_vm *vm, void *context)
{
    mapped_text *text = context;
    text->string = js_string_from_utf16(vm, text->units, text->length);
}

/* The squared words and Arabic ligatures decompose to as many as 18 units each. */
static size_t working_size(const js_string *string, text_mapping mapping)
{
    enum { BYTES_PER_UNIT = 6, LONGEST_EXPANSION = 18 };
    size_t units = js_string_length(string);
    for (uint32_t i = 0; mapping >= MAP_TO_NFKC && i < js_string_length(string); i++) {
        uint32_t unit = js_string_at(string, i);
        if ((unit >= 0x3200 && unit <= 0x33ff) || (unit >= 0xfdf0 && unit <= 0xfdfc))
            units += LONGEST_EXPANSION;
    }
    return units * BYTES_PER_UNIT;
}

static js_string *map(js_vm *vm, js_string *string, text_mapping mapping)
{
    if (is_ascii(string))
        return map_ascii(vm, string, mapping);
    js_heap_require(vm, working_size(string, mapping));
    mapped_text text = {0};
    text.units = unicode_map(js_span(string), mapping, &text.length);
    if (!text.units)
        js_terminate(vm, JS_OUT_OF_MEMORY);
    bool returned = js_protect(vm, copy_to_heap, &text);
    free(text.units);
    if (!returned)
        js_rethrow(vm);
    return text.string;
}

static js_value string_change_case(js_vm *vm, const js_arguments *arguments)
{
    return js_string_value(
        map(vm, js_this_string(vm, arguments), (text_mapping)arguments->variant));
}

static js_value string_normalize(js_vm *vm, const js_arguments *arguments)
{
    static const char *const forms[] = {
        [MAP_TO_NFC] = "NFC", [MAP_TO_NFD] = "NFD", [MAP_TO_NFKC] = "NFKC", [MAP_TO_NFKD] = "NFKD"};
    js_string *string = js_this_string(vm, arguments);
    if (js_is_undefined(js_argument(arguments, 0)))
        return js_string_value(map(vm, string, MAP_TO_NFC));
    js_string *name = js_string_argument(vm, arguments, 0);
    for (text_mapping form = MAP_TO_NFC; form <= MAP_TO_NFKD; form++) {
        if (js_string_equals(vm, name, js_string_from_text(vm, forms[form])))
            return js_string_value(map(vm, string, form));
    }
    js_throw_range_error(vm, "a normal form is NFC, NFD, NFKC or NFKD, not %s",
                         js_describe(vm, js_string_value(name)));
}

/* The levels of Unicode's collation, in a sketch that is exact for printable ASCII. */
typedef enum level { BY_LETTER, BY_ACCENT, BY_CASE, LEVEL_COUNT } level;

/* 0 for a unit of decomposed text that this level passes over. */
static uint32_t weight(uint16_t unit, level by)
{
    enum { FIRST_ACCENT = 0x300, LAST_ACCENT = 0x36f };
    static const char before_letters[] = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789";
    bool is_accent = unit >= FIRST_ACCENT && unit <= LAST_ACCENT;
    if (by == BY_ACCENT)
        return is_accent ? unit : 1;
    if (by == BY_CASE)
        return canonical_case(unit) == unit ? 2 : 1;
    if (is_accent)
        return 0;
    const char *sign =
        unit <= MAX_ASCII ? memchr(before_letters, unit, sizeof before_letters - 1) : NULL;
    return sign ? (uint32_t)(sign - before_letters) + 1
                : COUNT_OF(before_letters) + canonical_case(unit);
}

/* 0 at the end. */
static uint32_t next_weight(const js_string *string, uint32_t *index, level by)
{
    uint32_t found = 0;
    while (found == 0 && *index < js_string_length(string))
        found = weight(js_string_at(string, (*index)++), by);
    return found;
}

static int compare_at_level(const js_string *a, const js_string *b, uint32_t start, level by)
{
    for (uint32_t in_a = start, in_b = start;;) {
        uint32_t of_a = next_weight(a, &in_a, by);
        uint32_t of_b = next_weight(b, &in_b, by);
        if (of_a != of_b || of_a == 0)
            return (of_a > of_b) - (of_a < of_b);
    }
}

static js_value string_locale_compare(js_vm *vm, const js_arguments *arguments)
{
    js_string *a = map(vm, js_this_string(vm, arguments), MAP_TO_NFD);
    js_string *b = map(vm, js_string_argument(vm, arguments, 0), MAP_TO_NFD);
    uint32_t common = 0;
    while (common < MIN(js_string_length(a), js_string_length(b)) &&
           js_string_at(a, common) == js_string_at(b, common))
        common++;
    int order = 0;
    for (level by = BY_LETTER; by < LEVEL_COUNT && order == 0; by++)
        order = compare_at_level(a, b, common, by);
    if (order == 0)
        order = js_string_compare(vm, a, b);
    return js_int32((order > 0) - (order < 0));
}

static const js_native_entry methods[] = {
    METHOD("localeCompare", string_locale_compare, 1),
    METHOD("normalize", string_normalize, 0),
    VARIANT("toLocaleLowerCase", string_change_case, 0, MAP_TO_LOWER),
    VARIANT("toLocaleUpperCase", string_change_case, 0, MAP_TO_UPPER),
    VARIANT("toLowerCase", string_change_case, 0, MAP_TO_LOWER),
    VARIANT("toUpperCase", string_change_case, 0, MAP_TO_UPPER),
};

void js_install_string_mappings(js_vm *vm)
{
    DEFINE_NATIVES(vm, vm->intrinsics[JS_STRING_PROTOTYPE], methods);
}
