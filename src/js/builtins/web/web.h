/* What scripts take for granted from browsers and node, though no standard of the language has it.
 * None of it reaches outside the engine. An embedder asks for it. */
#pragma once

#include "js/builtins/builtins.h"

void js_define_web_globals(js_vm *vm);
void js_install_structured_clone(js_vm *vm);

/* Throws an Error that has the name and the code of that DOMException. */
_Noreturn void js_throw_web_error(js_vm *vm, const char *name, int32_t code, const char *message);

/* The line that `console.log` makes of its arguments, in format.c. */
js_string *js_format(js_vm *vm, const js_value *values, uint32_t count);

/* A value with its contents, down to that depth, in inspect.c. */
js_string *js_inspect(js_vm *vm, js_value value, uint32_t depth);
