/* All that a built-in needs of values and objects. */
#pragma once

#include "js/objects/array.h"
#include "js/objects/convert.h"
#include "js/objects/error.h"
#include "js/objects/function.h"
#include "js/objects/iterate.h"
#include "js/values/vm.h"

void js_collect(js_vm *vm);

/* Runs the finalizers that are left, for an engine that is being freed. */
void js_finalize_all(js_vm *vm);
