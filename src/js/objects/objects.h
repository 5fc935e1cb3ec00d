/* All that a built-in needs of values and objects. */
#pragma once

#include "js/objects/array.h"
#include "js/objects/buffer.h"
#include "js/objects/convert.h"
#include "js/objects/error.h"
#include "js/objects/function.h"
#include "js/objects/iterate.h"
#include "js/values/bigint.h"
#include "js/values/vm.h"

/* Whether a cell may lead to any amount of a script's data, so that neither a profile nor optimized
 * code should keep it alive. A shape does so by its prototype, or as that of a dictionary. */
bool js_is_held_weakly(const js_vm *vm, const js_cell *cell);

/* Of such cells, a shared shape is worth keeping for as long as its prototype lives: there may be
 * no instance just now, but the next one will have that shape again. */
void js_trace_if_reusable(const js_vm *vm, const js_cell *cell);

/* Tells the heap what each kind of cell refers to. */
weft_error *js_declare_layouts(weft_heap *heap);
