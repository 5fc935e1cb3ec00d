/* Building a string piece by piece. It stays narrow until a wide unit comes. The units lie in a
 * flat string, which a long result takes over. */

#include "js/text/unicode.h"
#include "js/values/vm.h"

enum { MIN_CAPACITY = 68, MIN_ADOPTED_LENGTH = 256 };

static void reallocate(js_vm *vm, js_builder *builder, size_t capacity, bool wide)
{
    uint8_t *units = (uint8_t *)js_flat_new(vm, capacity, wide)->narrow;
    if (wide != builder->wide)
        for (uint32_t i = 0; i < builder->length; i++)
            ((uint16_t *)units)[i] = builder->units[i];
    else if (builder->length)
        memcpy(units, builder->units, (size_t)builder->length << wide);
    *builder = (js_builder){units, builder->length, (uint32_t)capacity, wide};
}

static inline void reserve(js_vm *vm, js_builder *builder, size_t extra, bool wide)
{
    size_t needed = builder->length + extra;
    if (UNLIKELY(needed > builder->capacity)) {
        js_check_string_length(vm, needed);
        size_t capacity = MIN(MAX(needed + needed / 2, MIN_CAPACITY), JS_MAX_STRING_LENGTH);
        reallocate(vm, builder, capacity, wide || builder->wide);
    } else if (UNLIKELY(wide && !builder->wide)) {
        reallocate(vm, builder, builder->capacity, true);
    }
}

void js_builder_expect(js_vm *vm, js_builder *builder, const js_string *model)
{
    size_t length = js_string_length(model);
    if (length > builder->capacity && length >= MIN_ADOPTED_LENGTH)
        reallocate(vm, builder, MIN(length + length / 8, JS_MAX_STRING_LENGTH), builder->wide);
}

void js_append_unit_slowly(js_vm *vm, js_builder *builder, uint16_t unit)
{
    reserve(vm, builder, 1, unit > UINT8_MAX);
    if (builder->wide)
        ((uint16_t *)builder->units)[builder->length++] = unit;
    else
        builder->units[builder->length++] = (uint8_t)unit;
}

void js_append_code_point(js_vm *vm, js_builder *builder, uint32_t code_point)
{
    uint16_t units[2];
    if (code_point < FIRST_SUPPLEMENTARY) {
        js_append_unit(vm, builder, (uint16_t)code_point);
        return;
    }
    encode_utf16(code_point, units);
    js_append_unit(vm, builder, units[0]);
    js_append_unit(vm, builder, units[1]);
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
        js_copy_bytes(builder->units + builder->length, units, length);
    builder->length += (uint32_t)length;
}

void js_append_ascii(js_vm *vm, js_builder *builder, const char *terminated)
{
    js_append_latin1(vm, builder, (const uint8_t *)terminated, strlen(terminated));
}

void js_append_substring(js_vm *vm, js_builder *builder, js_string *string, uint32_t start,
                         uint32_t end)
{
    if (!js_string_is_wide(js_flatten(vm, string)) || start == end) {
        js_append_latin1(vm, builder, string->narrow + start, end - start);
        return;
    }
    reserve(vm, builder, end - start, false);
    if (!builder->wide) {
        uint8_t *next = builder->units + builder->length;
        for (const uint16_t *units = string->wide; start < end && units[start] <= UINT8_MAX;)
            *next++ = (uint8_t)units[start++];
        builder->length = (uint32_t)(next - builder->units);
    }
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
    js_builder built = *builder;
    if (built.length < MIN_ADOPTED_LENGTH || built.length < built.capacity / 3 * 2)
        return built.wide ? js_string_from_utf16(vm, (uint16_t *)built.units, built.length)
                          : js_string_from_latin1(vm, built.units, built.length);
    *builder = (js_builder){0};
    js_string *string = (js_string *)(built.units - JS_FLAT_HEADER_SIZE);
    string->cell.length = built.length;
    return string;
}
