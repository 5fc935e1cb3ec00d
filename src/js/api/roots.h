/* An engine's heap, and the roots from which it is collected. */
#pragma once

#include "js/values/vm.h"

/* False if memory ran out. */
bool js_open_heap(js_vm *vm);

/* While this is on, a store that was not reported to the heap terminates the script. */
void js_check_barriers(js_vm *vm, bool is_checking);
