/* What the parser and the VM need of src/js/builtins, which defines all of these. */
#pragma once

#include "js/vm/value.h"

/* Fills the global object and the intrinsics. */
void js_install_library(js_vm *vm);

js_string *js_number_to_string(js_vm *vm, double number);
double js_string_to_number(js_vm *vm, js_string *string);

/* The value of a well-formed decimal literal without a sign; of digits in radix 2, 8 or 16. */
double js_parse_decimal(const char *characters, size_t length);
double js_parse_digits(const char *digits, size_t length, uint32_t radix);

/* ID_Start and ID_Continue of Unicode. The lexer asks only beyond ASCII. */
bool js_is_identifier_start(uint32_t code_point);
bool js_is_identifier_part(uint32_t code_point);

/* Compiles a literal into an object that serves only as a template. Throws a SyntaxError. */
js_object *js_regexp_compile(js_vm *vm, js_string *pattern, js_string *flags);

/* A new RegExp object, for one evaluation of the literal. */
js_object *js_regexp_instantiate(js_vm *vm, js_object *compiled);
