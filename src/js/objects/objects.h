/* All that a built-in needs of values and objects. */
#pragma once

#include "js/objects/array.h"
#include "js/objects/convert.h"
#include "js/objects/error.h"
#include "js/objects/function.h"
#include "js/objects/iterate.h"
#include "js/values/bigint.h"
#include "js/values/vm.h"

/* Tells the heap what each kind of cell refers to. */
weft_error *js_declare_layouts(weft_heap *heap);
