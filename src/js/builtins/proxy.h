/* What the rest of the library may know of a proxy. */
#pragma once

#include "js/builtins/builtins.h"
#include "js/objects/exotic.h"

typedef struct js_proxy {
    js_instance instance;
    js_object *target; /* both are NULL once it is revoked */
    js_object *handler;
} js_proxy;

extern const js_exotic_class js_proxy_class;

static inline js_proxy *js_as_proxy(js_value value)
{
    return js_has_exotic_class(value, &js_proxy_class) ? (js_proxy *)js_as_object(value) : NULL;
}

/* The object behind any number of proxies. Throws if one of them is revoked. */
js_object *js_innermost_target(js_vm *vm, js_object *object);

/* IsArray. */
static inline bool js_is_array(js_vm *vm, js_value value)
{
    return js_has_kind(value, JS_KIND_ARRAY) ||
           (js_has_kind(value, JS_KIND_EXOTIC) &&
            js_kind_of(js_innermost_target(vm, js_as_object(value))) == JS_KIND_ARRAY);
}
