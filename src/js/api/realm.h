/* Making and freeing an engine. */
#pragma once

#include "js/values/vm.h"

/* NULL if memory ran out. */
js_vm *js_vm_new(const js_options *options);
void js_vm_free(js_vm *vm);

/* Adds a realm to the engine, and gives its global object. */
js_object *js_realm_new(js_vm *vm);
