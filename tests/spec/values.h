/* Values as wast2json writes them. Numbers are their bits in decimal, floats too. */
#pragma once

#include "weft/wasm.h"

#include <jansson.h>

/* The empty string if there is no such member. */
const char *text_of(const json_t *object, const char *key);

weft_wasm_value value_from_json(const json_t *json);

/* Compares bits, but for a NaN that is given only as canonical or arithmetic. */
bool value_matches(const weft_wasm_value *value, const json_t *expected);
