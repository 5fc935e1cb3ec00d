/* Making and comparing flat strings. */

#include "js/text/unicode.h"
#include "js/values/vm.h"

enum {
    MIN_SLICE_LENGTH = 40, /* below this, a copy is no larger than a reference */
    SMALL_PART = 4,        /* a substring shorter than its owner by this factor is worth copying */
    ALWAYS_COPIED_TAIL = 256,
    ALWAYS_COPIED_LENGTH = 16384,
};

js_string *js_flat_new(js_vm *vm, size_t length, bool wide)
{
    js_check_string_length(vm, length);
    size_t size = align_up(JS_FLAT_HEADER_SIZE + (length << wide), 8);
    js_string *string = js_take_cell(vm, JS_KIND_STRING, size);
    string->cell.flags = wide ? JS_STRING_WIDE : 0;
    string->cell.length = (uint32_t)length;
    vm->slice_credit += length;
    string->narrow = (uint8_t *)string + JS_FLAT_HEADER_SIZE;
    return string;
}

js_string *js_string_new_narrow(js_vm *vm, size_t length, uint8_t **units)
{
    js_string *string = js_flat_new(vm, length, false);
    *units = (uint8_t *)string->narrow;
    return string;
}

js_string *js_empty_string(js_vm *vm)
{
    return vm->empty_string;
}

js_string *js_string_from_unit(js_vm *vm, uint16_t unit)
{
    if (unit >= COUNT_OF(vm->unit_strings)) {
        js_string *string = js_flat_new(vm, 1, true);
        *(uint16_t *)string->wide = unit;
        return string;
    }
    if (!vm->unit_strings[unit]) {
        js_string *string = js_flat_new(vm, 1, false);
        *(uint8_t *)string->narrow = (uint8_t)unit;
        vm->unit_strings[unit] = js_intern(vm, string);
    }
    return vm->unit_strings[unit];
}

js_string *js_string_from_latin1(js_vm *vm, const uint8_t *units, size_t length)
{
    if (length <= 1)
        return length ? js_string_from_unit(vm, units[0]) : vm->empty_string;
    js_string *string = js_flat_new(vm, length, false);
    js_copy_bytes((uint8_t *)string->narrow, units, length);
    return string;
}

js_string *js_string_from_utf16(js_vm *vm, const uint16_t *units, size_t length)
{
    if (length <= 1)
        return length ? js_string_from_unit(vm, units[0]) : vm->empty_string;
    uint32_t all_bits = 0;
    for (size_t i = 0; i < length && all_bits <= UINT8_MAX; i++)
        all_bits |= units[i];
    js_string *string = js_flat_new(vm, length, all_bits > UINT8_MAX);
    if (js_string_is_wide(string))
        memcpy((uint16_t *)string->wide, units, length * sizeof *units);
    else
        for (uint8_t *next = (uint8_t *)string->narrow; length > 0; length--)
            *next++ = (uint8_t)*units++;
    return string;
}

/* Where the ASCII that starts at `at` ends. */
static size_t skip_ascii(const uint8_t *bytes, size_t at, size_t size)
{
    for (uint64_t word; size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    while (at < size && bytes[at] <= INT8_MAX)
        at++;
    return at;
}

static uint16_t *widen(uint16_t *restrict wide, const uint8_t *restrict narrow, size_t count)
{
    enum { STEP = 16 }; /* a loop of a fixed length is one that compilers vectorize */
    for (; count >= STEP; count -= STEP, wide += STEP, narrow += STEP)
        for (size_t i = 0; i < STEP; i++)
            wide[i] = narrow[i];
    while (count-- > 0)
        *wide++ = *narrow++;
    return wide;
}

js_string *js_string_from_utf8(js_vm *vm, const char *bytes, size_t size)
{
    const uint8_t *start = (const uint8_t *)bytes;
    size_t length = size;
    uint32_t all_bits = 0;
    uint32_t code_point;
    for (size_t at = 0; (at = skip_ascii(start, at, size)) < size;) {
        size_t taken = decode_utf8(start + at, size - at, &code_point);
        at += taken;
        length -= taken - (code_point > UINT16_MAX ? 2 : 1);
        all_bits |= code_point;
    }
    if (all_bits == 0)
        return js_string_from_latin1(vm, start, size);

    js_string *string = js_flat_new(vm, length, all_bits > UINT8_MAX);
    uint8_t *narrow = (uint8_t *)string->narrow;
    uint16_t *wide = js_string_is_wide(string) ? (uint16_t *)string->wide : NULL;
    for (size_t at = 0; at < size;) {
        size_t run = skip_ascii(start, at, size) - at;
        if (wide)
            wide = widen(wide, start + at, run);
        else
            narrow = mempcpy(narrow, start + at, run);
        if ((at += run) == size)
            break;
        at += decode_utf8(start + at, size - at, &code_point);
        if (wide)
            wide += encode_utf16(code_point, wide);
        else
            *narrow++ = (uint8_t)code_point;
    }
    return string;
}

js_string *js_string_from_text(js_vm *vm, const char *terminated_utf8)
{
    return js_string_from_utf8(vm, terminated_utf8, strlen(terminated_utf8));
}

const char *js_string_to_utf8(js_vm *vm, js_string *string, size_t *size)
{
    uint32_t length = js_string_length(js_flatten(vm, string));
    size_t capacity = 1;
    for (uint32_t at = 0; at < length; at++)
        capacity += js_string_at(string, at) <= INT8_MAX ? 1 : 3;

    uint8_t *bytes = js_allocate_bytes(vm, capacity);
    size_t used = 0;
    for (uint32_t at = 0; at < length;) {
        uint32_t code_point = span_code_point_at(js_span(string), at);
        at += code_point >= FIRST_SUPPLEMENTARY ? 2 : 1;
        used += encode_utf8(code_point, bytes + used);
    }
    if (size)
        *size = used;
    return (const char *)bytes;
}

js_string *js_copy_substring(js_vm *vm, js_string *flat, uint32_t start, uint32_t end)
{
    return js_string_is_wide(flat) ? js_string_from_utf16(vm, flat->wide + start, end - start)
                                   : js_string_from_latin1(vm, flat->narrow + start, end - start);
}

/* A slice keeps all of its owner alive, so a small part is copied. But a script that takes the rest
 * of one text again and again would then take quadratic time. So each unit that is made pays for
 * copying SMALL_PART units, and without credit a tail or a long part is shared after all. */
static bool is_worth_copying(js_vm *vm, const js_string *owner, uint32_t length, bool is_tail)
{
    if (length < MIN_SLICE_LENGTH || length >= js_string_length(owner) / SMALL_PART)
        return length < MIN_SLICE_LENGTH;
    size_t price = length + length / SMALL_PART; /* the copy itself earns `length` */
    if (price > vm->slice_credit)
        return length <= (is_tail ? ALWAYS_COPIED_TAIL : ALWAYS_COPIED_LENGTH);
    vm->slice_credit -= price;
    return true;
}

js_string *js_substring(js_vm *vm, js_string *string, uint32_t start, uint32_t end)
{
    assert(start <= end && end <= js_string_length(string));
    js_flatten(vm, string);
    uint32_t length = end - start;
    bool wide = js_string_is_wide(string);
    if (length == js_string_length(string))
        return string;
    js_string *owner = string->owner ? string->owner : string;
    if (is_worth_copying(vm, owner, length, end == js_string_length(string)))
        return js_copy_substring(vm, string, start, end);

    js_string *slice = js_take_cell(vm, JS_KIND_STRING, sizeof *slice);
    slice->cell.flags = wide ? JS_STRING_WIDE : 0;
    slice->cell.length = length;
    slice->narrow = string->narrow + ((size_t)start << wide);
    slice->owner = owner;
    return slice;
}

int js_string_compare(js_vm *vm, js_string *a, js_string *b)
{
    uint32_t a_length = js_string_length(js_flatten(vm, a));
    uint32_t b_length = js_string_length(js_flatten(vm, b));
    uint32_t common = MIN(a_length, b_length);
    int order = 0;
    if (!js_string_is_wide(a) && !js_string_is_wide(b))
        order = memcmp(a->narrow, b->narrow, common);
    else
        for (uint32_t i = 0; i < common && order == 0; i++)
            order = js_string_at(a, i) - js_string_at(b, i);
    return order ? order : (a_length > b_length) - (a_length < b_length);
}

bool js_string_equals(js_vm *vm, js_string *a, js_string *b)
{
    if (a == b || !js_may_be_equal(a, b))
        return a == b;
    js_flatten(vm, a);
    js_flatten(vm, b);
    return js_string_length(a) == 0 ||
           (js_string_at(a, 0) == js_string_at(b, 0) && span_matches_at(js_span(a), 0, js_span(b)));
}

js_symbol *js_symbol_new(js_vm *vm, js_string *description)
{
    js_symbol *symbol = js_allocate_cell(vm, JS_KIND_SYMBOL, sizeof *symbol);
    symbol->description = description;
    return symbol;
}
