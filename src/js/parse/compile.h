/* From source text to bytecode. Each function throws a SyntaxError for a fault in the text. */
#pragma once

#include "js/objects/module.h"

/* Interns the keywords, and notes in each which token it is. */
void js_register_keywords(js_vm *vm);

js_code *js_compile_script(js_vm *vm, js_string *name, js_string *source);
js_module *js_compile_module(js_vm *vm, js_string *name, js_string *source);

/* `flags` are those that it inherits; `outer` describes the scope in which it runs. */
js_code *js_compile_eval(js_vm *vm, js_string *source, uint32_t flags, js_layout *outer);

/* Checks the text of a function for the Function constructor. */
js_code *js_compile_dynamic_function(js_vm *vm, js_function_kind kind, js_string *parameters,
                                     js_string *body);

/* For a strict function of the library. The text starts at its parameters, and is not read yet. */
js_code *js_declare_self_hosted(js_vm *vm, js_string *text);

/* Gives a function its instructions, before its first call. */
void js_compile_function(js_vm *vm, js_code *code);
