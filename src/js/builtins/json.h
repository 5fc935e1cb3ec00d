/* What the two halves of JSON share. */
#pragma once

#include "js/builtins/builtins.h"

/* The units that have an escape of one letter, and those letters. */
#define JSON_ESCAPED_UNITS "\"\\\b\f\n\r\t/"
#define JSON_ESCAPE_LETTERS "\"\\bfnrt/"

js_native_function js_json_stringify;

js_value js_json_parse_text(js_vm *vm, js_string *text);
