/* The collector only clears weak values. The registries are searched for those between jobs, so no
 * script runs at a moment that it could not foresee. */

#include "js/objects/weak_ref.h"

#include "js/objects/promise.h"

static js_value *weak_value_new(js_vm *vm, js_value target)
{
    js_value *weak = js_allocate_items(vm, JS_KIND_WEAK_VALUES, 1);
    *weak = target;
    return weak;
}

/* ---- WeakRef ---- */

static void mark_weak_ref(js_vm *vm, js_object *object)
{
    js_mark_allocation(vm, ((js_weak_ref *)object)->target);
}

const js_class js_weak_ref_class = {
    .name = "WeakRef", .size = sizeof(js_weak_ref), .mark = mark_weak_ref};

js_weak_ref *js_weak_ref_new(js_vm *vm, js_object *prototype, js_value target)
{
    js_weak_ref *reference = (js_weak_ref *)js_instance_new(vm, &js_weak_ref_class, prototype);
    js_list_push(vm, &vm->weak.kept, target);
    reference->kept_job = vm->weak.job;
    JS_STORE(vm, reference->target, weak_value_new(vm, target));
    return reference;
}

js_value js_weak_ref_target(js_vm *vm, js_weak_ref *reference)
{
    js_value target = *reference->target;
    if (js_is_hole(target))
        return JS_UNDEFINED;
    if (reference->kept_job != vm->weak.job)
        js_list_push(vm, &vm->weak.kept, target);
    reference->kept_job = vm->weak.job;
    return target;
}

void js_end_job(js_vm *vm)
{
    vm->weak.kept = (js_list){0};
    vm->weak.job++;
    vm->is_exception_caught = true;
}

/* ---- FinalizationRegistry ---- */

/* The items of a registration. It has ended once its target is undefined. */
enum { TARGET, HELD, EARLIER_WITH_TOKEN, REGISTRATION_ITEMS };

static void mark_registry(js_vm *vm, js_object *object)
{
    const js_registry *registry = (js_registry *)object;
    js_weak_map_mark(vm, object);
    js_mark_value(vm, registry->cleanup);
    js_mark_allocation(vm, registry->registrations.items);
}

const js_class js_registry_class = {
    .name = "FinalizationRegistry", .size = sizeof(js_registry), .mark = mark_registry};

static js_value weak_internal(js_vm *vm, js_value target)
{
    return js_internal_value(js_values_of(weak_value_new(vm, target)));
}

js_registry *js_registry_new(js_vm *vm, js_object *prototype, js_value cleanup)
{
    js_registry *registry = (js_registry *)js_instance_new(vm, &js_registry_class, prototype);
    registry->cleanup = cleanup;
    js_list_push(vm, &vm->weak.registries,
                 weak_internal(vm, js_object_value(&registry->tokens.instance.object)));
    return registry;
}

static bool has_ended(js_value registration)
{
    return js_is_undefined(js_as_items(registration)[TARGET]);
}

static void end(js_registry *registry, js_value registration)
{
    js_as_items(registration)[TARGET] = js_as_items(registration)[HELD] = JS_UNDEFINED;
    registry->active_count--;
}

/* Along a token's chain; undefined if there is none. */
static js_value first_active(js_value registration)
{
    while (!js_is_undefined(registration) && has_ended(registration))
        registration = js_as_items(registration)[EARLIER_WITH_TOKEN];
    return registration;
}

static void shorten(js_list *list, uint32_t count)
{
    while (list->count > count)
        list->items[--list->count] = JS_UNDEFINED;
}

/* Takes the ended registrations out of the list, and out of the chains of their tokens. */
static void drop_ended(js_vm *vm, js_list *list)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        js_value *earlier = &js_as_items(list->items[i])[EARLIER_WITH_TOKEN];
        js_store(vm, earlier, first_active(*earlier));
        if (!has_ended(list->items[i]))
            js_store(vm, &list->items[kept++], list->items[i]);
    }
    shorten(list, kept);
}

void js_register(js_vm *vm, js_registry *registry, js_value target, js_value held, js_value token)
{
    js_value weak = weak_internal(vm, target);
    js_value *items = js_allocate_values(vm, REGISTRATION_ITEMS);
    js_value registration = js_internal_value(js_values_of(items));
    const js_value *earlier =
        js_is_undefined(token) ? NULL : js_weak_map_find(&registry->tokens, token);
    items[TARGET] = weak;
    items[HELD] = held;
    items[EARLIER_WITH_TOKEN] = earlier ? *earlier : JS_UNDEFINED;
    if (registry->registrations.count / 2 > registry->active_count)
        drop_ended(vm, &registry->registrations);
    js_list_push(vm, &registry->registrations, registration);
    registry->active_count++;
    if (!js_is_undefined(token))
        js_weak_map_put(vm, &registry->tokens, token, registration);
}

bool js_unregister(js_registry *registry, js_value token)
{
    const js_value *latest = js_weak_map_find(&registry->tokens, token);
    uint32_t count = registry->active_count;
    for (js_value each = latest ? first_active(*latest) : JS_UNDEFINED; !js_is_undefined(each);
         each = first_active(each))
        end(registry, each);
    js_weak_map_delete(&registry->tokens, token);
    return registry->active_count < count;
}

/* A job, whose data is the registry and the registration. That may have been ended meanwhile. */
static js_value clean_up(js_vm *vm, const js_arguments *arguments)
{
    const js_value *pair = js_as_items(arguments->callee->data);
    js_registry *registry = (js_registry *)js_as_object(pair[0]);
    js_value held = js_as_items(pair[1])[HELD];
    if (has_ended(pair[1]))
        return JS_UNDEFINED;
    end(registry, pair[1]);
    return js_call(vm, registry->cleanup, JS_UNDEFINED, &held, 1);
}

static void queue_cleanups_of(js_vm *vm, js_value owner)
{
    js_list *list = &((js_registry *)js_as_object(owner))->registrations;
    drop_ended(vm, list);
    for (uint32_t i = 0; i < list->count; i++) {
        js_value *target = js_as_items(js_as_items(list->items[i])[TARGET]);
        if (!js_is_hole(*target))
            continue;
        js_value *pair = js_allocate_values(vm, 2);
        pair[0] = owner;
        pair[1] = list->items[i];
        js_enqueue_call(
            vm, js_anonymous_native(vm, clean_up, 0, 0, js_internal_value(js_values_of(pair))));
        *target = JS_UNDEFINED; /* so that it is queued once */
    }
    vm->weak.searched_count += list->count;
}

/* A search follows each major collection, and minor ones once they have paid for it. */
static bool is_search_due(const js_vm *vm, const weft_heap_statistics *now)
{
    enum { SEARCHED_PER_MINOR_COLLECTION = 10000 };
    return now->major_collections > vm->weak.major_collections ||
           (now->minor_collections - vm->weak.minor_collections) * SEARCHED_PER_MINOR_COLLECTION >
               vm->weak.searched_count;
}

void js_queue_cleanups(js_vm *vm)
{
    js_list *all = &vm->weak.registries;
    if (all->count == 0)
        return;
    weft_heap_statistics now = weft_heap_measure(vm->heap);
    if (!is_search_due(vm, &now))
        return;
    vm->weak.major_collections = now.major_collections;
    vm->weak.minor_collections = now.minor_collections;
    vm->weak.searched_count = all->count;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < all->count; i++) {
        js_value registry = js_as_items(all->items[i])[0];
        if (js_is_hole(registry))
            continue;
        SWAP(all->items[kept], all->items[i]);
        js_note_store(vm, &all->items[kept++]);
        js_note_store(vm, &all->items[i]);
        queue_cleanups_of(vm, registry);
    }
    shorten(all, kept);
}
