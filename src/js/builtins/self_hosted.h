/* Methods of the library that are written in JavaScript too, and the natives that those call. */
#pragma once

#include "js/builtins/builtins.h"

/* A new closure with code of its own. `text` starts at its parameters. */
js_value js_self_host(js_vm *vm, js_string *name, const char *text, js_native *method);

/* derive(array, length) is ArraySpeciesCreate, and define(array, index, value) CreateDataProperty.
 * The second has the variant `true` where the index is that of the array's end. */
js_native_function js_hosted_derive, js_hosted_define;
