#include "values.h"

#include <stdlib.h>
#include <string.h>

const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static weft_wasm_type type_named(const char *name)
{
    weft_wasm_type type = WEFT_WASM_I32;
    while (type > WEFT_WASM_EXTERNREF && strcmp(weft_wasm_type_name(type), name) != 0)
        type--;
    return type;
}

/* A scalar is a vector of one lane. */
typedef struct lanes {
    const json_t *values;
    size_t count;
    size_t size;
} lanes;

static lanes lanes_of(const json_t *json)
{
    const json_t *values = json_object_get(json, "value");
    if (json_is_array(values))
        return (lanes){values, json_array_size(values), 16 / json_array_size(values)};
    return (lanes){values, 1, strstr(text_of(json, "type"), "32") ? 4 : 8};
}

static const char *lane_text(lanes all, size_t index)
{
    return json_string_value(all.count == 1 ? all.values : json_array_get(all.values, index));
}

weft_wasm_value value_from_json(const json_t *json)
{
    weft_wasm_value value = {.type = type_named(text_of(json, "type")), .v128 = {0}};
    lanes all = lanes_of(json);
    for (size_t i = 0; i < all.count; i++) {
        const char *text = lane_text(all, i);
        uint64_t bits = strtoull(text, NULL, 10);
        if (value.type == WEFT_WASM_EXTERNREF && strcmp(text, "null") != 0)
            bits++; /* the host's value 0 is no null reference */
        memcpy(value.v128 + i * all.size, &bits, all.size);
    }
    return value;
}

static bool is_nan_of_kind(uint64_t bits, size_t size, const char *kind)
{
    uint64_t quiet = size == 4 ? 0x7fc00000 : 0x7ff8000000000000;
    uint64_t all_but_sign = size == 4 ? INT32_MAX : INT64_MAX;
    return (bits & (strcmp(kind, "nan:canonical") == 0 ? all_but_sign : quiet)) == quiet;
}

bool value_matches(const weft_wasm_value *value, const json_t *expected)
{
    weft_wasm_value wanted = value_from_json(expected);
    lanes all = lanes_of(expected);
    bool matches = value->type == wanted.type;
    for (size_t i = 0; i < all.count && matches; i++) {
        const char *text = lane_text(all, i);
        uint64_t bits = 0;
        memcpy(&bits, value->v128 + i * all.size, all.size);
        matches = strncmp(text, "nan:", strlen("nan:")) == 0
                      ? is_nan_of_kind(bits, all.size, text)
                      : memcmp(&bits, wanted.v128 + i * all.size, all.size) == 0;
    }
    return matches;
}
