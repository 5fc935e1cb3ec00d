/* What the files behind weft/js.h share. */
#pragma once

#include "js/builtins/ordered_table.h"
#include "weft/js.h"

struct weft_js {
    js_vm *vm;
    js_ordered_table *kept; /* how often each value is; it lies in a permanent object */

    /* NULL unless a callback is running. Then it holds the ticket of the latest exception that the
     * innermost has been handed, which it may return whatever it has released. */
    js_value *latest_ticket;

    weft_js_loader loader;
    bool ignores_rejections;
    bool is_to_be_freed; /* once the outermost call has returned */
    char *failed_script; /* from malloc, or NULL */
};

/* Outside, all zeros is undefined. */
static inline js_value js_import(weft_js_value value)
{
    return (js_value){value.bits ^ JS_UNDEFINED.bits};
}

static inline weft_js_value js_export(js_value value)
{
    return (weft_js_value){value.bits ^ JS_UNDEFINED.bits};
}

/* The operands of a public function, of which each uses a few. */
typedef struct js_request {
    weft_js *js;
    weft_js_value subject;
    weft_js_value key;
    weft_js_value value;
    const weft_js_value *values;
    const char *name;
    const char *text;
    size_t size;
    weft_js_callback *callback;
    void *data;
} js_request;

typedef js_value js_service(js_vm *vm, js_request *request);

/* Enters the VM and runs `service`, which may throw. Holds its result, if that is wanted. */
weft_error *js_serve(js_service *service, js_request *request, weft_js_value *result);

/* Keeps the value alive until the next release. */
void js_hold(js_vm *vm, js_value value);

/* The error for what has just unwound to an entry, within that entry. */
weft_error *js_error_for_embedder(weft_js *js);

/* The reverse: takes the error, and leaves an exception or a termination for js_rethrow. */
void js_take_from_host(weft_js *js, weft_error *error);

/* The request's text, without its byte-order mark. */
js_string *js_source_of(js_vm *vm, const js_request *request);

/* As String(value). */
js_string *js_display(js_vm *vm, js_value value);
