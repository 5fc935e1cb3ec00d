/* Date objects. */
#pragma once

#include "js/builtins/builtins.h"

typedef struct js_date {
    js_instance instance;
    double time;
} js_date;

extern const js_class js_date_class;

/* Or else "Invalid Date". */
js_string *js_date_to_iso(js_vm *vm, double time);
