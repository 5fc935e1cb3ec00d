/* Making, joining and comparing strings. */

#include "js/vm/vm.h"

#include <unistr.h>

enum {
    FLAT_HEADER_SIZE = offsetof(js_string, hash) + sizeof(uint32_t),
    MIN_ROPE_LENGTH = 24, /* below these, a copy is no larger than a reference */
    MIN_SLICE_LENGTH = 40,
    REPLACEMENT_CHARACTER = 0xfffd,
};

static void check_length(js_vm *vm, size_t length)
{
    if (length > JS_MAX_STRING_LENGTH)
        js_throw_range_error(vm, "invalid string length");
}

static js_string *flat_new(js_vm *vm, size_t length, bool wide)
{
    check_length(vm, length);
    size_t size = align_up(FLAT_HEADER_SIZE + (length << wide), 8);
    js_string *string = js_take_cell(vm, &vm->heap, JS_KIND_STRING, size);
    string->cell.flags = wide ? JS_STRING_WIDE : 0;
    string->cell.length = (uint32_t)length;
    string->narrow = (uint8_t *)string + FLAT_HEADER_SIZE;
    return string;
}

js_string *js_string_new_narrow(js_vm *vm, size_t length, uint8_t **units)
{
    js_string *string = flat_new(vm, length, false);
    *units = (uint8_t *)string->narrow;
    return string;
}

js_string *js_string_new_wide(js_vm *vm, size_t length, uint16_t **units)
{
    js_string *string = flat_new(vm, length, true);
    *units = (uint16_t *)string->wide;
    return string;
}

js_string *js_empty_string(js_vm *vm)
{
    return vm->empty_string;
}

js_string *js_string_from_unit(js_vm *vm, uint16_t unit)
{
    if (unit >= COUNT_OF(vm->unit_strings)) {
        js_string *string = flat_new(vm, 1, true);
        *(uint16_t *)string->wide = unit;
        return string;
    }
    if (!vm->unit_strings[unit]) {
        js_string *string = flat_new(vm, 1, false);
        *(uint8_t *)string->narrow = (uint8_t)unit;
        vm->unit_strings[unit] = js_intern(vm, string);
    }
    return vm->unit_strings[unit];
}

js_string *js_string_from_latin1(js_vm *vm, const uint8_t *units, size_t length)
{
    if (length <= 1)
        return length ? js_string_from_unit(vm, units[0]) : vm->empty_string;
    js_string *string = flat_new(vm, length, false);
    memcpy((uint8_t *)string->narrow, units, length);
    return string;
}

js_string *js_string_from_utf16(js_vm *vm, const uint16_t *units, size_t length)
{
    if (length <= 1)
        return length ? js_string_from_unit(vm, units[0]) : vm->empty_string;
    uint32_t all_bits = 0;
    for (size_t i = 0; i < length; i++)
        all_bits |= units[i];
    js_string *string = flat_new(vm, length, all_bits > UINT8_MAX);
    if (js_string_is_wide(string))
        memcpy((uint16_t *)string->wide, units, length * sizeof *units);
    else
        for (size_t i = 0; i < length; i++)
            ((uint8_t *)string->narrow)[i] = (uint8_t)units[i];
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

js_string *js_string_from_utf8(js_vm *vm, const char *bytes, size_t size)
{
    const uint8_t *start = (const uint8_t *)bytes;
    size_t length = size;
    ucs4_t all_bits = 0;
    ucs4_t code_point;
    for (size_t at = 0; (at = skip_ascii(start, at, size)) < size;) {
        size_t taken = (size_t)u8_mbtouc(&code_point, start + at, size - at);
        at += taken;
        length -= taken - (code_point > UINT16_MAX ? 2 : 1);
        all_bits |= code_point;
    }
    if (all_bits == 0)
        return js_string_from_latin1(vm, start, size);

    js_string *string = flat_new(vm, length, all_bits > UINT8_MAX);
    uint8_t *narrow = (uint8_t *)string->narrow;
    uint16_t *wide = js_string_is_wide(string) ? (uint16_t *)string->wide : NULL;
    for (size_t at = 0; at < size;) {
        at += (size_t)u8_mbtouc(&code_point, start + at, size - at);
        if (!wide)
            *narrow++ = (uint8_t)code_point;
        else if (code_point <= UINT16_MAX)
            *wide++ = (uint16_t)code_point;
        else
            wide += u16_uctomb(wide, code_point, 2);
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
        ucs4_t code_point = js_string_at(string, at++);
        if (code_point >> 10 == 0xd800 >> 10 && at < length &&
            js_string_at(string, at) >> 10 == 0xdc00 >> 10)
            code_point = 0x10000 + ((code_point & 0x3ff) << 10 | (string->wide[at++] & 0x3ff));
        else if (code_point >> 11 == 0xd800 >> 11)
            code_point = REPLACEMENT_CHARACTER;
        used += (size_t)u8_uctomb(bytes + used, code_point, 4);
    }
    if (size)
        *size = used;
    return (const char *)bytes;
}

static inline void copy_units(const js_string *target, uint32_t offset, const js_string *source)
{
    bool wide = js_string_is_wide(target);
    uint32_t length = js_string_length(source);
    if (wide == js_string_is_wide(source))
        memcpy((uint8_t *)target->narrow + ((size_t)offset << wide), source->narrow,
               (size_t)length << wide);
    else
        for (uint32_t i = 0; i < length; i++)
            ((uint16_t *)target->wide)[offset + i] = source->narrow[i];
}

/* Recurses only into the shorter side, so no deeper than the logarithm of the length. */
static void copy_rope(const js_string *target, uint32_t offset, const js_string *rope)
{
    while (!rope->narrow) {
        uint32_t middle = offset + js_string_length(rope->left);
        if (js_string_length(rope->left) >= js_string_length(rope->right)) {
            copy_rope(target, middle, rope->right);
            rope = rope->left;
        } else {
            copy_rope(target, offset, rope->left);
            rope = rope->right;
            offset = middle;
        }
    }
    copy_units(target, offset, rope);
}

/* A string that is read between appends would be copied whole each time. So a rope whose leftmost
 * leaf was itself flattened gets a buffer with room to spare: a string that no script sees, whose
 * length is the part in use and whose hash is the capacity. The next rope goes on in that room. */
static js_string *buffer_with_room(const js_string *leftmost, const js_string *rope)
{
    js_string *buffer = leftmost->owner;
    bool fits = buffer && buffer->cell.flags & JS_STRING_BUFFER &&
                buffer->narrow == leftmost->narrow &&
                js_string_length(buffer) == js_string_length(leftmost) &&
                js_string_is_wide(buffer) == js_string_is_wide(rope) &&
                buffer->hash >= js_string_length(rope);
    return fits ? buffer : NULL;
}

void js_flatten_rope(js_vm *vm, js_string *rope)
{
    const js_string *leftmost = rope;
    while (!leftmost->narrow)
        leftmost = leftmost->left;

    uint32_t length = js_string_length(rope);
    js_string *buffer = buffer_with_room(leftmost, rope);
    if (buffer) {
        for (const js_string *node = rope; node != leftmost; node = node->left)
            copy_rope(buffer, js_string_length(node->left), node->right);
    } else {
        bool is_growing = leftmost->owner && leftmost->owner->cell.flags & JS_STRING_BUFFER &&
                          js_string_length(leftmost) > length / 2;
        uint32_t capacity = is_growing ? MIN(length + length / 2, JS_MAX_STRING_LENGTH) : length;
        buffer = flat_new(vm, capacity, js_string_is_wide(rope));
        buffer->cell.flags |= JS_STRING_BUFFER;
        buffer->hash = capacity;
        copy_rope(buffer, 0, rope);
    }
    buffer->cell.length = length;
    rope->narrow = buffer->narrow;
    rope->owner = buffer;
    rope->right = NULL;
}

js_string *js_concatenate(js_vm *vm, js_string *left, js_string *right)
{
    if (js_string_length(left) == 0)
        return right;
    if (js_string_length(right) == 0)
        return left;
    uint32_t length = js_string_length(left) + js_string_length(right);
    bool wide = js_string_is_wide(left) || js_string_is_wide(right);
    if (length < MIN_ROPE_LENGTH) {
        js_string *flat = flat_new(vm, length, wide);
        copy_units(flat, 0, left);
        copy_units(flat, js_string_length(left), right);
        return flat;
    }
    check_length(vm, length);
    js_string *rope = js_take_cell(vm, &vm->heap, JS_KIND_STRING, sizeof *rope);
    rope->cell.flags = wide ? JS_STRING_WIDE : 0;
    rope->cell.length = length;
    rope->left = left;
    rope->right = right;
    return rope;
}

js_string *js_substring(js_vm *vm, js_string *string, uint32_t start, uint32_t end)
{
    assert(start <= end && end <= js_string_length(string));
    js_flatten(vm, string);
    uint32_t length = end - start;
    bool wide = js_string_is_wide(string);
    if (length == js_string_length(string))
        return string;
    if (length < MIN_SLICE_LENGTH)
        return wide ? js_string_from_utf16(vm, string->wide + start, length)
                    : js_string_from_latin1(vm, string->narrow + start, length);

    js_string *slice = js_take_cell(vm, &vm->heap, JS_KIND_STRING, sizeof *slice);
    slice->cell.flags = wide ? JS_STRING_WIDE : 0;
    slice->cell.length = length;
    slice->narrow = string->narrow + ((size_t)start << wide);
    slice->owner = string->owner ? string->owner : string;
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
    if (js_string_length(a) && a->narrow && b->narrow && js_string_at(a, 0) != js_string_at(b, 0))
        return false;
    return js_string_compare(vm, a, b) == 0;
}

js_symbol *js_symbol_new(js_vm *vm, js_string *description)
{
    js_symbol *symbol = js_allocate_cell(vm, JS_KIND_SYMBOL, sizeof *symbol);
    symbol->description = description;
    return symbol;
}
