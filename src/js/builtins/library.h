/* What the rest of the engine needs of the library. */
#pragma once

#include "js/values/value.h"

/* Fills the global object and the intrinsics. */
void js_install_library(js_vm *vm);

/* Makes the part of the library that has this global, which is JS_DEFERRED. */
void js_install_global(js_vm *vm, js_key name);

/* Makes all parts that are still waiting. */
void js_complete_library(js_vm *vm);

/* Makes the part that has this intrinsic, which is still NULL. */
void js_install_intrinsic(js_vm *vm, uint32_t intrinsic);

/* Compiles a literal into an object that serves only as a template. Throws a SyntaxError. */
js_object *js_regexp_compile(js_vm *vm, js_string *pattern, js_string *flags);

/* A new RegExp object, for one evaluation of the literal. */
js_object *js_regexp_instantiate(js_vm *vm, js_object *compiled);

/* For a native that has a self-hosted form for so many arguments: a new record as
 * objects/hosting.h describes it. Otherwise undefined. */
js_value js_host_method(js_vm *vm, js_value method, uint32_t argument_count);
