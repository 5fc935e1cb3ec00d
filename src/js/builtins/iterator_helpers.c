/* Iterator, and the methods that all iterators inherit.
 *
 * Those that return an iterator are written as the step that gives its next value. Whenever a
 * method or a step throws, its source is closed, unless that is what threw. */
#include "js/builtins/iterator.h"

#include <math.h>

typedef enum helper_state { NOT_STARTED, SUSPENDED, RUNNING, FINISHED } helper_state;

typedef struct helper helper;

/* JS_HOLE at the end. */
typedef js_value helper_step(js_vm *vm, helper *h);

struct helper {
    js_instance instance;
    js_iterator source;
    js_iterator inner; /* of flatMap; else done */
    js_value function;
    double count; /* of the values so far; for take and drop, of those that are left */
    helper_step *step;
    helper_state state;
};

static void mark_iterator(js_vm *vm, const js_iterator *iterator)
{
    js_mark_value(vm, iterator->source);
    js_mark_value(vm, iterator->next);
}

static void mark_helper(js_vm *vm, js_object *object)
{
    mark_iterator(vm, &((helper *)object)->source);
    mark_iterator(vm, &((helper *)object)->inner);
    js_mark_value(vm, ((helper *)object)->function);
}

static const js_class helper_class = {"Iterator Helper", sizeof(helper), mark_helper, NULL};

/* Of `Iterator.from`. It uses only the source. */
static const js_class wrapper_class = {"wrapped iterator", sizeof(helper), mark_helper, NULL};

/* GetIteratorFlattenable, up to where it reads `next`. */
static js_value flattenable(js_vm *vm, js_value value)
{
    js_value method = js_get_method(vm, value, vm->symbols.iterator);
    return js_is_undefined(method) ? value : js_call(vm, method, value, NULL, 0);
}

static js_value apply_function(js_vm *vm, helper *h, js_value value)
{
    return js_call(vm, h->function, JS_UNDEFINED, (js_value[]){value, js_number(h->count++)}, 2);
}

/* ---- Steps ---- */

static js_value step_map(js_vm *vm, helper *h)
{
    js_value value = js_iterator_step(vm, &h->source);
    return js_is_hole(value) ? value : apply_function(vm, h, value);
}

static js_value find_next(js_vm *vm, helper *h, bool answer)
{
    js_value value;
    while (!js_is_hole(value = js_iterator_step(vm, &h->source)) &&
           js_to_boolean(apply_function(vm, h, value)) != answer)
        continue;
    return value;
}

static js_value step_filter(js_vm *vm, helper *h)
{
    return find_next(vm, h, true);
}

static js_value step_take(js_vm *vm, helper *h)
{
    if (h->count-- > 0)
        return js_iterator_step(vm, &h->source);
    js_iterator_close(vm, &h->source);
    return JS_HOLE;
}

/* The values that are dropped are not read. */
static js_value step_drop(js_vm *vm, helper *h)
{
    while (h->count > 0) {
        h->count--;
        h->source.done = JS_TRUE;
        js_object *result =
            js_require_result(vm, js_call(vm, h->source.next, h->source.source, NULL, 0));
        if (js_to_boolean(js_get(vm, result, vm->names.done)))
            return JS_HOLE;
        h->source.done = JS_FALSE;
    }
    return js_iterator_step(vm, &h->source);
}

static js_value step_flat_map(js_vm *vm, helper *h)
{
    js_value value;
    while (js_is_hole(value = js_iterator_step(vm, &h->inner))) {
        js_value mapped = step_map(vm, h);
        if (js_is_hole(mapped))
            break;
        if (!js_is_object(mapped))
            js_throw_type_error(vm, "flatMap needs iterable objects, not %s",
                                js_describe(vm, mapped));
        JS_STORE(vm, h->inner, js_iterator_direct(vm, flattenable(vm, mapped)));
    }
    return value;
}

static js_value step_close(js_vm *vm, helper *h)
{
    js_iterator_close(vm, &h->inner);
    js_iterator_close(vm, &h->source);
    return JS_HOLE;
}

/* ---- The methods that run to the end, each as one long step ---- */

static js_value run_for_each(js_vm *vm, helper *h)
{
    while (!js_is_hole(step_map(vm, h)))
        continue;
    return JS_UNDEFINED;
}

static js_value find_and_close(js_vm *vm, helper *h, bool answer)
{
    js_value value = find_next(vm, h, answer);
    js_iterator_close(vm, &h->source);
    return value;
}

static js_value run_find(js_vm *vm, helper *h)
{
    js_value value = find_and_close(vm, h, true);
    return js_is_hole(value) ? JS_UNDEFINED : value;
}

static js_value run_some(js_vm *vm, helper *h)
{
    return js_boolean(!js_is_hole(find_and_close(vm, h, true)));
}

static js_value run_every(js_vm *vm, helper *h)
{
    return js_boolean(js_is_hole(find_and_close(vm, h, false)));
}

/* ---- Running them ---- */

typedef struct job {
    helper *helper;
    helper_step *step;
    js_value result;
} job;

static void run_job(js_vm *vm, void *context)
{
    job *j = context;
    j->result = j->step(vm, j->helper);
}

static js_value run_step(js_vm *vm, helper *h, helper_step *step)
{
    job j = {h, step, JS_UNDEFINED};
    if (js_protect(vm, run_job, &j))
        return j.result;
    if (!vm->termination)
        js_iterator_abandon(vm, &h->source);
    h->state = FINISHED;
    js_rethrow(vm);
}

/* The variant says whether it is `return`. */
static js_value helper_resume(js_vm *vm, const js_arguments *arguments)
{
    helper *h = (helper *)js_this_instance(vm, arguments, &helper_class);
    if (h->state == RUNNING)
        js_throw_type_error(vm, "the iterator is already running");
    js_value value = JS_HOLE;
    if (h->state != FINISHED) {
        h->state = arguments->variant && h->state == NOT_STARTED ? FINISHED : RUNNING;
        value = run_step(vm, h, arguments->variant ? step_close : h->step);
        h->state = js_is_hole(value) ? FINISHED : SUSPENDED;
    }
    return js_iterator_result(vm, js_is_hole(value) ? JS_UNDEFINED : value, js_is_hole(value));
}

/* These two find the method's argument in `function`. */
static js_value check_function(js_vm *vm, helper *h)
{
    if (!js_is_callable(h->function))
        js_throw_type_error(vm, "a method of an iterator needs a function, not %s",
                            js_describe(vm, h->function));
    return JS_UNDEFINED;
}

static js_value check_count(js_vm *vm, helper *h)
{
    h->count = trunc(js_to_number(vm, h->function));
    if (!(h->count >= 0) || (isfinite(h->count) && h->count > (double)JS_MAX_SAFE_INTEGER))
        js_throw_range_error(vm, "cannot take or drop %s values",
                             js_describe(vm, js_number(h->count)));
    return JS_UNDEFINED;
}

static helper *helper_new(js_vm *vm, const js_arguments *arguments, helper_step *check,
                          helper_step *step)
{
    js_value source = js_object_value(js_this_object(vm, arguments));
    helper *h =
        (helper *)js_instance_new(vm, &helper_class, vm->intrinsics[JS_ITERATOR_HELPER_PROTOTYPE]);
    h->source = (js_iterator){source, JS_UNDEFINED, JS_FALSE};
    h->inner = (js_iterator){JS_UNDEFINED, JS_UNDEFINED, JS_TRUE};
    h->function = js_argument(arguments, 0);
    h->step = step;
    run_step(vm, h, check);
    JS_STORE(vm, h->source,
             step == step_drop ? js_iterator_by_calls(vm, source) : js_iterator_direct(vm, source));
    return h;
}

static const struct {
    const char *name;
    helper_step *check;
    helper_step *step;
    bool is_lazy;
} helpers[] = {
    {"drop", check_count, step_drop, true},
    {"every", check_function, run_every, false},
    {"filter", check_function, step_filter, true},
    {"find", check_function, run_find, false},
    {"flatMap", check_function, step_flat_map, true},
    {"forEach", check_function, run_for_each, false},
    {"map", check_function, step_map, true},
    {"some", check_function, run_some, false},
    {"take", check_count, step_take, true},
};

static js_value iterator_help(js_vm *vm, const js_arguments *arguments)
{
    helper *h = helper_new(vm, arguments, helpers[arguments->variant].check,
                           helpers[arguments->variant].step);
    return helpers[arguments->variant].is_lazy ? js_object_value(&h->instance.object)
                                               : run_step(vm, h, h->step);
}

typedef struct reduction {
    helper *helper;
    js_value total; /* JS_HOLE until there is one */
} reduction;

static void reduce_value(js_vm *vm, js_value value, void *context)
{
    reduction *r = context;
    js_value values[] = {r->total, value, js_number(r->helper->count++)};
    r->total = js_is_hole(r->total)
                   ? value
                   : js_call(vm, r->helper->function, JS_UNDEFINED, values, COUNT_OF(values));
}

static js_value iterator_reduce(js_vm *vm, const js_arguments *arguments)
{
    reduction r = {helper_new(vm, arguments, check_function, NULL),
                   arguments->count > 1 ? arguments->values[1] : JS_HOLE};
    js_iterate(vm, &r.helper->source, reduce_value, &r);
    if (js_is_hole(r.total))
        js_throw_type_error(vm, "reduce of an empty iterator needs an initial value");
    return r.total;
}

static js_value iterator_to_array(js_vm *vm, const js_arguments *arguments)
{
    js_iterator source = js_iterator_direct(vm, js_object_value(js_this_object(vm, arguments)));
    js_object *array = js_array_new(vm);
    js_iterator_drain(vm, &source, array);
    return js_object_value(array);
}

/* ---- Iterator itself ---- */

static js_value iterator_construct(js_vm *vm, const js_arguments *arguments)
{
    if (!arguments->new_target || arguments->new_target == &arguments->callee->object)
        js_throw_type_error(vm, "Iterator is only a class to extend");
    return js_object_value(
        js_object_with_prototype(vm, js_new_prototype(vm, arguments, JS_ITERATOR_PROTOTYPE)));
}

static js_value iterator_from(js_vm *vm, const js_arguments *arguments)
{
    js_value value = js_argument(arguments, 0);
    if (!js_is_object(value) && !js_is_string(value))
        js_throw_type_error(vm, "%s is not iterable", js_describe(vm, value));
    js_iterator source = js_iterator_by_calls(vm, flattenable(vm, value));
    if (js_inherits_from(vm, js_as_object(source.source),
                         js_object_value(vm->intrinsics[JS_ITERATOR_PROTOTYPE])))
        return source.source;
    js_object *wrapper =
        js_instance_new(vm, &wrapper_class, vm->intrinsics[JS_ITERATOR_WRAPPER_PROTOTYPE]);
    ((helper *)wrapper)->source = source;
    return js_object_value(wrapper);
}

/* The variant says whether it is `return`. */
static js_value wrapper_resume(js_vm *vm, const js_arguments *arguments)
{
    js_iterator source = ((helper *)js_this_instance(vm, arguments, &wrapper_class))->source;
    js_value method =
        arguments->variant ? js_get_method(vm, source.source, vm->names.return_) : source.next;
    if (arguments->variant && js_is_undefined(method))
        return js_iterator_result(vm, JS_UNDEFINED, true);
    return js_call(vm, method, source.source, NULL, 0);
}

/* These two are accessors, so that they can be set on an heir of a frozen prototype. */
enum { CONSTRUCTOR, TAG };

static js_value get_inherited(js_vm *vm, const js_arguments *arguments)
{
    return arguments->variant == TAG ? js_text_value(vm, "Iterator")
                                     : js_object_value(vm->intrinsics[JS_ITERATOR_CONSTRUCTOR]);
}

static js_value set_on_heir(js_vm *vm, const js_arguments *arguments)
{
    js_object *heir = js_this_object(vm, arguments);
    js_key key = arguments->variant == TAG ? vm->symbols.toStringTag : vm->names.constructor;
    if (heir == vm->intrinsics[JS_ITERATOR_PROTOTYPE])
        js_throw_type_error(vm, "the property '%s' is read-only", js_key_to_utf8(vm, key));
    if (js_get_own_property(vm, heir, key, NULL))
        js_set(vm, heir, key, js_argument(arguments, 0));
    else
        js_define(vm, heir, key, js_argument(arguments, 0), JS_PLAIN);
    return JS_UNDEFINED;
}

static const js_native_entry methods[] = {
    GETTER("constructor", get_inherited, CONSTRUCTOR),
    SETTER("constructor", set_on_heir, CONSTRUCTOR),
    METHOD("reduce", iterator_reduce, 1),
    METHOD("toArray", iterator_to_array, 0),
    GETTER("[Symbol.toStringTag]", get_inherited, TAG),
    SETTER("[Symbol.toStringTag]", set_on_heir, TAG),
};

void js_install_iterator_helpers(js_vm *vm)
{
    static const js_native_entry entry = {"Iterator", iterator_construct, 0, 0, JS_CONSTRUCTOR};
    static const js_native_entry functions[] = {METHOD("from", iterator_from, 1)};
    static const js_native_entry of_helpers[] = {VARIANT("return", helper_resume, 0, true)};
    static const js_native_entry of_wrappers[] = {VARIANT("next", wrapper_resume, 0, false),
                                                  VARIANT("return", wrapper_resume, 0, true)};

    js_object *prototype = vm->intrinsics[JS_ITERATOR_PROTOTYPE];
    js_object *constructor = vm->intrinsics[JS_ITERATOR_CONSTRUCTOR] =
        &js_native_new(vm, &entry)->object;
    js_define(vm, constructor, vm->names.prototype, js_object_value(prototype), 0);
    js_define_global(vm, entry.name, constructor);
    DEFINE_NATIVES(vm, constructor, functions);
    DEFINE_NATIVES(vm, prototype, methods);
    for (uint32_t i = 0; i < COUNT_OF(helpers); i++)
        js_define_natives(vm, prototype,
                          &(js_native_entry)VARIANT(helpers[i].name, iterator_help, 1, (int32_t)i),
                          1);

    js_define_iterator_prototype(vm, JS_ITERATOR_HELPER_PROTOTYPE, &helper_class, helper_resume,
                                 false);
    DEFINE_NATIVES(vm, vm->intrinsics[JS_ITERATOR_HELPER_PROTOTYPE], of_helpers);
    vm->intrinsics[JS_ITERATOR_WRAPPER_PROTOTYPE] = js_object_with_prototype(vm, prototype);
    DEFINE_NATIVES(vm, vm->intrinsics[JS_ITERATOR_WRAPPER_PROTOTYPE], of_wrappers);
}
