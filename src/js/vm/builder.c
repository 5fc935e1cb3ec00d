/* Building a string piece by piece. It stays narrow until a wide unit comes. */

#include "js/vm/vm.h"

enum { MIN_CAPACITY = 56 };

static void reallocate(js_vm *vm, js_builder *builder, size_t needed, bool wide)
{
    if (needed > JS_MAX_STRING_LENGTH)
        js_throw_range_error(vm, "invalid string length");
    size_t capacity = MIN(MAX(needed + needed / 2, MIN_CAPACITY), JS_MAX_STRING_LENGTH);
    uint8_t *units = js_allocate_bytes(vm, capacity << wide);
    if (wide != builder->wide)
        for (uint32_t i = 0; i < builder->length; i++)
            ((uint16_t *)units)[i] = builder->units[i];
    else if (builder->length)
        memcpy(units, builder->units, (size_t)builder->length << wide);
    *builder = (js_builder){units, builder->length, (uint32_t)capacity, wide};
}

static inline void reserve(js_vm *vm, js_builder *builder, size_t extra, bool wide)
{
    if (UNLIKELY(extra > builder->capacity - builder->length || (wide && !builder->wide)))
        reallocate(vm, builder, builder->length + extra, wide || builder->wide);
}

void js_append_unit(js_vm *vm, js_builder *builder, uint16_t unit)
{
    reserve(vm, builder, 1, unit > UINT8_MAX);
    if (builder->wide)
        ((uint16_t *)builder->units)[builder->length++] = unit;
    else
        builder->units[builder->length++] = (uint8_t)unit;
}

void js_append_code_point(js_vm *vm, js_builder *builder, uint32_t code_point)
{
    if (code_point > UINT16_MAX) {
        js_append_unit(vm, builder, (uint16_t)(0xd800 + ((code_point - 0x10000) >> 10)));
        code_point = 0xdc00 + (code_point & 0x3ff);
    }
    js_append_unit(vm, builder, (uint16_t)code_point);
}

void js_append_latin1(js_vm *vm, js_builder *builder, const uint8_t *units, size_t length)
{
    if (length == 0)
        return;
    reserve(vm, builder, length, false);
    if (builder->wide)
        for (size_t i = 0; i < length; i++)
            ((uint16_t *)builder->units)[builder->length + i] = units[i];
    else
        memcpy(builder->units + builder->length, units, length);
    builder->length += (uint32_t)length;
}

void js_append_ascii(js_vm *vm, js_builder *builder, const char *terminated)
{
    js_append_latin1(vm, builder, (const uint8_t *)terminated, strlen(terminated));
}

void js_append_substring(js_vm *vm, js_builder *builder, js_string *string, uint32_t start,
                         uint32_t end)
{
    if (!js_string_is_wide(js_flatten(vm, string))) {
        js_append_latin1(vm, builder, string->narrow + start, end - start);
        return;
    }
    while (start < end && !builder->wide)
        js_append_unit(vm, builder, string->wide[start++]);
    if (start == end)
        return;
    reserve(vm, builder, end - start, true);
    memcpy((uint16_t *)builder->units + builder->length, string->wide + start,
           (end - start) * sizeof(uint16_t));
    builder->length += end - start;
}

void js_append_string(js_vm *vm, js_builder *builder, js_string *string)
{
    js_append_substring(vm, builder, string, 0, js_string_length(string));
}

js_string *js_builder_finish(js_vm *vm, js_builder *builder)
{
    return builder->wide ? js_string_from_utf16(vm, (uint16_t *)builder->units, builder->length)
                         : js_string_from_latin1(vm, builder->units, builder->length);
}
