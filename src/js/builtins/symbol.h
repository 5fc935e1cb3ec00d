#pragma once

#include "js/builtins/builtins.h"

/* Such as `Symbol(name)`. */
js_string *js_symbol_to_string(js_vm *vm, const js_symbol *symbol);
