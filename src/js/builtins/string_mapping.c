/* The methods of strings that need Unicode's tables: case, normal forms and collation. The locale
 * is always the root one. */
#include "js/builtins/builtins.h"
#include "js/text/case.h"
#include "js/text/collate.h"
#include "js/text/normalize.h"

enum { TO_LOWER, TO_UPPER };

/* A normal form is a sum of these. */
enum { COMPOSED = 1, COMPATIBLE = 2, FORM_COUNT = 4 };

/* At least its highest unit, and less than twice that. */
static uint32_t bits_of_units(const js_string *string)
{
    uint32_t all_bits = 0;
    if (js_string_is_wide(string))
        for (uint32_t i = 0; i < js_string_length(string); i++)
            all_bits |= string->wide[i];
    else
        for (uint32_t i = 0; i < js_string_length(string); i++)
            all_bits |= string->narrow[i];
    return all_bits;
}

static js_string *change_ascii_case(js_vm *vm, js_string *string, int32_t change)
{
    enum { LETTERS = 26 };
    uint32_t first_changed = change == TO_LOWER ? 'A' : 'a';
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

static js_value string_change_case(js_vm *vm, const js_arguments *arguments)
{
    js_string *string = js_this_string(vm, arguments);
    if (bits_of_units(string) <= MAX_ASCII)
        return js_string_value(change_ascii_case(vm, string, arguments->variant));
    bool to_lower = arguments->variant == TO_LOWER;
    js_builder changed = {0};
    js_builder_expect(vm, &changed, string);
    for (uint32_t i = 0; i < js_string_length(string); i++) {
        uint16_t unit = js_string_at(string, i);
        if (unit <= MAX_ASCII) {
            bool flips = to_lower ? unit >= 'A' && unit <= 'Z' : unit >= 'a' && unit <= 'z';
            js_append_unit(vm, &changed, flips ? unit ^ ('a' - 'A') : unit);
            continue;
        }
        js_poll(vm);
        uint32_t mapped[MAX_CASE_LENGTH];
        uint32_t count = (to_lower ? lower_case_at : upper_case_at)(js_span(string), i, mapped);
        for (uint32_t k = 0; k < count; k++)
            js_append_code_point(vm, &changed, mapped[k]);
        i += mapped[0] >= FIRST_SUPPLEMENTARY;
    }
    return js_string_value(js_builder_finish(vm, &changed));
}

/* Decomposed characters that wait for the marks which may follow. As many again are spare. */
typedef struct pending_text {
    uint32_t *characters;
    size_t length;
    size_t capacity;
} pending_text;

static void reserve(js_vm *vm, pending_text *text)
{
    if (text->length + MAX_DECOMPOSED_LENGTH <= text->capacity)
        return;
    text->capacity *= 2;
    uint32_t *characters = js_allocate_bytes(vm, 2 * text->capacity * sizeof *characters);
    text->characters = memcpy(characters, text->characters, text->length * sizeof *characters);
}

/* Writes what no later character can change: all before the last starter, or at the end all. */
static void flush(js_vm *vm, pending_text *text, uint32_t form, bool is_end, js_builder *normal)
{
    order_marks(text->characters, text->length, text->characters + text->capacity);
    if (form & COMPOSED)
        text->length = compose(text->characters, text->length);
    size_t done = text->length - !is_end;
    for (size_t i = 0; i < done; i++)
        js_append_code_point(vm, normal, text->characters[i]);
    text->characters[0] = text->characters[text->length - 1];
    text->length -= done;
}

static js_string *normalize(js_vm *vm, js_string *string, uint32_t form)
{
    enum { BATCH = 96 };
    if (bits_of_units(string) < (form == COMPOSED ? FIRST_COMBINING : FIRST_DECOMPOSABLE))
        return string;
    uint32_t first_characters[4 * BATCH];
    pending_text text = {first_characters, 0, 2 * BATCH};
    js_builder normal = {0};
    for (uint32_t i = 0; i < js_string_length(string);) {
        js_poll(vm);
        uint32_t character = span_code_point_at(js_span(string), i);
        i += utf16_length(character);
        reserve(vm, &text);
        text.length += decompose(character, form & COMPATIBLE, text.characters + text.length);
        bool is_end = i == js_string_length(string);
        if (is_end || (text.length >= BATCH && !combining_class(text.characters[text.length - 1])))
            flush(vm, &text, form, is_end, &normal);
    }
    return js_builder_finish(vm, &normal);
}

static js_value string_normalize(js_vm *vm, const js_arguments *arguments)
{
    static const char *const forms[FORM_COUNT] = {"NFD", "NFC", "NFKD", "NFKC"};
    js_string *string = js_this_string(vm, arguments);
    if (js_is_undefined(js_argument(arguments, 0)))
        return js_string_value(normalize(vm, string, COMPOSED));
    js_string *name = js_string_argument(vm, arguments, 0);
    for (uint32_t form = 0; form < FORM_COUNT; form++) {
        if (js_string_equals(vm, name, js_string_from_text(vm, forms[form])))
            return js_string_value(normalize(vm, string, form));
    }
    js_throw_range_error(vm, "a normal form is NFC, NFD, NFKC or NFKD, not %s",
                         js_describe(vm, js_string_value(name)));
}

static js_value string_locale_compare(js_vm *vm, const js_arguments *arguments)
{
    js_string *a = normalize(vm, js_this_string(vm, arguments), 0);
    js_string *b = normalize(vm, js_string_argument(vm, arguments, 0), 0);
    return js_int32(collate(js_span(a), js_span(b)));
}

static const js_native_entry methods[] = {
    METHOD("localeCompare", string_locale_compare, 1),
    METHOD("normalize", string_normalize, 0),
    VARIANT("toLocaleLowerCase", string_change_case, 0, TO_LOWER),
    VARIANT("toLocaleUpperCase", string_change_case, 0, TO_UPPER),
    VARIANT("toLowerCase", string_change_case, 0, TO_LOWER),
    VARIANT("toUpperCase", string_change_case, 0, TO_UPPER),
};

void js_install_string_mappings(js_vm *vm)
{
    DEFINE_NATIVES(vm, vm->intrinsics[JS_STRING_PROTOTYPE], methods);
}
