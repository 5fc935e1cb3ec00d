/* Making a weft_js, entering it, its limits, and how long values are held. */

#include "base/error.h"
#include "js/api/api.h"
#include "js/api/realm.h"
#include "js/api/roots.h"
#include "js/objects/weak_ref.h"
#include "weft/speculate.h"

#include <stdlib.h>

typedef struct service_call {
    js_service *service;
    js_request *request;
    weft_js_value *result;
    weft_error *error;
} service_call;

static void call_service(js_vm *vm, void *context)
{
    const service_call *call = context;
    /* Code that runs keeps what it has built in, which may be the data of the script that failed.
     */
    if (vm->has_met_limit && !vm->frame) {
        vm->has_met_limit = false;
        js_collect(vm);
    }
    js_value result = call->service(vm, call->request);
    if (!vm->frame)
        js_end_job(vm);
    if (call->result) {
        js_hold(vm, result);
        *call->result = js_export(result);
    }
}

static void answer(js_vm *vm, void *context)
{
    service_call *call = context;
    if (js_protect(vm, call_service, call))
        return;
    if (call->result)
        *call->result = weft_js_undefined();
    call->error = js_error_for_embedder(call->request->js);
    vm->exception = JS_UNDEFINED;
    vm->has_met_limit |= vm->termination == JS_PAST_MEMORY_LIMIT;
    vm->termination = JS_NOT_TERMINATED;
}

weft_error *js_serve(js_service *service, js_request *request, weft_js_value *result)
{
    if (!js_is_on_its_stack(request->js->vm)) {
        if (result)
            *result = weft_js_undefined();
        return weft_error_new(WEFT_INVALID, "this stack needs weft_js_set_stack");
    }
    service_call call = {service, request, result, NULL};
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    js_enter(request->js->vm, answer, &call);
    weft_set_float_mode(former);
    if (!request->js->is_to_be_freed)
        return call.error;
    weft_error_free(call.error);
    weft_js_free(request->js);
    if (result)
        *result = weft_js_undefined();
    return weft_error_new(WEFT_INTERRUPTED, "a callback has freed the script's context");
}

/* ---- Holding values ---- */

void js_hold(js_vm *vm, js_value value)
{
    if (js_tag_of(value) <= JS_TAG_INTERNAL)
        js_list_push(vm, &vm->handles, value);
}

size_t weft_js_mark(const weft_js *js)
{
    return js->vm->handles.count;
}

void weft_js_release(weft_js *js, size_t mark)
{
    js_list *handles = &js->vm->handles;
    while (handles->count > mark)
        handles->items[--handles->count] = JS_UNDEFINED;
}

typedef struct keeper {
    js_instance instance;
    js_ordered_table table;
} keeper;

static void mark_keeper(js_vm *vm, js_object *object)
{
    js_ordered_mark(vm, &((keeper *)object)->table);
}

static const js_class keeper_class = {"kept values", sizeof(keeper), mark_keeper, NULL};

/* Strings are told apart by their addresses here, so the key is an address and the entry's value a
 * pair of the value and its count. */
enum { KEPT_VALUE, KEPT_COUNT };

static js_value identity_of(weft_js_value value)
{
    return js_double((double)(js_import(value).bits & JS_ADDRESS_MASK));
}

static js_value keep(js_vm *vm, js_request *request)
{
    weft_js *js = request->js;
    if (!js->kept) {
        js_object *object = js_instance_new(vm, &keeper_class, NULL);
        js_list_push(vm, &vm->permanent, js_object_value(object));
        js->kept = &((keeper *)object)->table;
    }
    const js_entry *entry = js_ordered_find(vm, js->kept, identity_of(request->value));
    if (entry) {
        js_value *count = &js_as_items(entry->value)[KEPT_COUNT];
        *count = js_number(js_as_number(*count) + 1);
        return JS_UNDEFINED;
    }
    js_value *pair = js_allocate_values(vm, 2);
    pair[KEPT_VALUE] = js_import(request->value);
    pair[KEPT_COUNT] = js_int32(1);
    js_ordered_put(vm, js->kept, identity_of(request->value),
                   js_internal_value(js_values_of(pair)));
    return JS_UNDEFINED;
}

static js_value drop(js_vm *vm, js_request *request)
{
    js_ordered_table *kept = request->js->kept;
    const js_entry *entry = kept ? js_ordered_find(vm, kept, identity_of(request->value)) : NULL;
    if (entry) {
        js_value *count = &js_as_items(entry->value)[KEPT_COUNT];
        *count = js_number(js_as_number(*count) - 1);
        if (js_as_number(*count) == 0)
            js_ordered_delete(vm, kept, entry->key);
    }
    return JS_UNDEFINED;
}

weft_error *weft_js_keep(weft_js *js, weft_js_value value)
{
    if (weft_js_type_of(value) < WEFT_JS_STRING)
        return NULL;
    return js_serve(keep, &(js_request){js, .value = value}, NULL);
}

void weft_js_drop(weft_js *js, weft_js_value value)
{
    if (weft_js_type_of(value) >= WEFT_JS_STRING)
        weft_error_free(js_serve(drop, &(js_request){js, .value = value}, NULL));
}

static js_value collect(js_vm *vm, js_request *request)
{
    (void)request;
    js_collect(vm);
    return JS_UNDEFINED;
}

void weft_js_collect(weft_js *js)
{
    weft_error_free(js_serve(collect, &(js_request){.js = js}, NULL));
}

void weft_js_set_collecting_always(weft_js *js, bool is_always)
{
    weft_heap_set_stress(js->vm->heap, is_always ? WEFT_COLLECT_MAJOR : WEFT_COLLECT_NONE);
}

void weft_js_stress_collector(weft_js *js, weft_collection kind)
{
    weft_heap_set_stress(js->vm->heap, kind);
    js_check_barriers(js->vm, kind != WEFT_COLLECT_NONE);
}

weft_heap_statistics weft_js_measure_heap(const weft_js *js)
{
    return weft_heap_measure(js->vm->heap);
}

/* ---- Life and limits ---- */

weft_error *weft_js_new(weft_engine *engine, weft_js **js)
{
    js_options options = {engine, engine ? weft_engine_tier(engine) : WEFT_TIER_QUICK,
                          engine && weft_engine_is_stressed(engine)};
    *js = calloc(1, sizeof **js);
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    if (*js)
        (*js)->vm = js_vm_new(&options);
    weft_set_float_mode(former);
    if (*js && (*js)->vm)
        return NULL;
    free(*js);
    *js = NULL;
    return error_out_of_memory();
}

void weft_js_free(weft_js *js)
{
    if (!js)
        return;
    if (js->vm->catcher && js_is_on_its_stack(js->vm)) {
        js->is_to_be_freed = true;
        js_interrupt(js->vm);
        return;
    }
    js_vm_free(js->vm);
    free(js->failed_script);
    free(js);
}

void weft_js_set_memory_limit(weft_js *js, size_t bytes)
{
    weft_heap_set_limit(js->vm->heap, bytes);
}

size_t weft_js_memory_used(const weft_js *js)
{
    return weft_heap_size(js->vm->heap);
}

void weft_js_set_stack(weft_js *js, void *lowest, size_t size)
{
    js_set_c_stack(js->vm, lowest, size);
}

void weft_js_interrupt(weft_js *js)
{
    js_interrupt(js->vm);
}

void weft_js_resume(weft_js *js)
{
    js_resume(js->vm);
}
