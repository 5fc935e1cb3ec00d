/* A module: what its text imports and exports, and how far it has come. src/js/modules has the
 * algorithms. */
#pragma once

#include "js/objects/code.h"

/* Each of these three lies in a js_list, as so many values. */
typedef struct js_module_request {
    js_value specifier;
    js_value type;     /* the attribute: a string, or undefined */
    js_value position; /* an int32, as are the `request`s below */
    js_value module;   /* undefined until it is loaded */
} js_module_request;

typedef struct js_import_entry {
    js_value request;
    js_value name; /* a string, or JS_NAMESPACE */
    js_value local;
    js_value position;
} js_import_entry;

typedef struct js_export_entry {
    js_value request; /* undefined if it is the module's own */
    js_value name;    /* of the variable, or in the other module, or JS_NAMESPACE */
    js_value position;
} js_export_entry;

#define JS_NAMESPACE JS_TRUE

#define JS_ENTRY_COUNT(list, type) ((list).count / (uint32_t)(sizeof(type) / sizeof(js_value)))
#define JS_ENTRY_AT(list, type, index) (&((type *)(list).items)[index])

/* What the variable of an import holds: the items of an internal value. */
enum { JS_REFERENCE_SCOPE, JS_REFERENCE_SLOT, JS_REFERENCE_IS_SET_ONCE, JS_REFERENCE_ITEMS };

typedef enum js_module_status {
    JS_MODULE_UNLINKED,
    JS_MODULE_LINKED,
    JS_MODULE_EVALUATING,
    JS_MODULE_EVALUATING_ASYNC,
    JS_MODULE_EVALUATED,
} js_module_status;

typedef struct js_module {
    js_instance instance;
    js_string *name;
    js_code *code;     /* NULL if it was made from a value, such as JSON's */
    js_layout *layout; /* of its variables; NULL if it has none that matter outside */
    js_list requests;
    js_list imports;
    js_list exports;
    js_list stars;             /* the requests of `export *` */
    js_object *export_indices; /* by exported name */

    js_value coroutine; /* of its code, once that has made its scope */
    js_value scope;
    js_object *namespace_object;
    js_module_status status;
    uint64_t visit; /* the latest search that has come here */

    /* For evaluation, under the standard's names. */
    bool has_failed;
    js_value error;
    js_place error_place;
    uint32_t dfs_index;
    uint32_t dfs_ancestor_index;
    struct js_module *cycle_root;
    uint64_t async_order; /* 0 unless it waits, or is running asynchronously */
    uint32_t pending_dependencies;
    js_list async_parents;
    js_object *promise; /* of an evaluation that started here */
} js_module;

js_module *js_module_new(js_vm *vm, js_string *name);

/* Appends an entry to one of its lists, and gives its index there. */
uint32_t js_module_append(js_vm *vm, js_list *list, const void *entry, size_t size);

/* False if the name is exported already. */
bool js_module_add_export(js_vm *vm, js_module *module, js_value name, js_export_entry entry);

/* NULL if it has no export of that name, but perhaps through `export *`. */
const js_export_entry *js_module_find_export(js_vm *vm, const js_module *module, js_value name);

static inline js_value js_follow_reference(js_value reference)
{
    const js_value *items = js_as_items(reference);
    return js_as_items(items[JS_REFERENCE_SCOPE])[js_as_int32(items[JS_REFERENCE_SLOT])];
}
