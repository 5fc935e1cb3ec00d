#include "js/builtins/collection.h"

#include "js/objects/weak_map.h"

/* The low bits of every variant are the family. Above them, an iterating method has its
 * js_iteration. */
#define ITERATING(family, iteration) ((family) + (iteration)*JS_FAMILY_COUNT)

static void mark_collection(js_vm *vm, js_object *object)
{
    js_ordered_mark(vm, &((js_collection *)object)->table);
}

const js_class js_collection_classes[] = {
    [JS_MAP] = {"Map", sizeof(js_collection), mark_collection, NULL},
    [JS_SET] = {"Set", sizeof(js_collection), mark_collection, NULL},
    [JS_WEAK_MAP] = {"WeakMap", sizeof(js_weak_map), js_weak_map_mark, NULL},
    [JS_WEAK_SET] = {"WeakSet", sizeof(js_weak_map), js_weak_map_mark, NULL},
};

static uint32_t family_of(const js_arguments *arguments)
{
    return (uint32_t)arguments->variant % JS_FAMILY_COUNT;
}

static bool is_map(uint32_t family)
{
    return family == JS_MAP || family == JS_WEAK_MAP;
}

static js_collection *this_collection(js_vm *vm, const js_arguments *arguments)
{
    return (js_collection *)js_this_instance(vm, arguments,
                                             &js_collection_classes[family_of(arguments)]);
}

static js_value value_of(const js_entry *entry, uint32_t family)
{
    return family == JS_MAP ? entry->value : entry->key;
}

js_collection *js_collection_new(js_vm *vm, js_family family)
{
    js_need_part(vm, JS_PART_COLLECTIONS);
    return (js_collection *)js_instance_new(vm, &js_collection_classes[family],
                                            vm->intrinsics[JS_MAP_PROTOTYPE + family]);
}

static js_value group_in_map(js_vm *vm, js_object *groups, js_value key)
{
    js_ordered_table *table = &((js_collection *)groups)->table;
    if (!js_ordered_find(vm, table, key))
        js_ordered_put(vm, table, key, js_object_value(js_array_new(vm)));
    return js_ordered_find(vm, table, key)->value;
}

static js_value map_group_by(js_vm *vm, const js_arguments *arguments)
{
    return js_group_by(vm, arguments, &js_collection_new(vm, JS_MAP)->instance.object,
                       group_in_map);
}

typedef struct filling {
    js_value target;
    js_value adder;
    js_ordered_table *table; /* if the adder is the library's, and so need not be called */
} filling;

static void add_value(js_vm *vm, js_value value, void *context)
{
    const filling *f = context;
    if (f->table)
        js_ordered_put(vm, f->table, value, JS_UNDEFINED);
    else
        js_call(vm, f->adder, f->target, &value, 1);
}

static void add_pair(js_vm *vm, js_value pair, void *context)
{
    const filling *f = context;
    js_entry entry = js_read_entry(vm, pair);
    if (f->table)
        js_ordered_put(vm, f->table, entry.key, entry.value);
    else
        js_call(vm, f->adder, f->target, (js_value[]){entry.key, entry.value}, 2);
}

static js_value collection_construct(js_vm *vm, const js_arguments *arguments)
{
    js_require_new(vm, arguments);
    uint32_t family = family_of(arguments);
    js_object *object = js_instance_new(vm, &js_collection_classes[family],
                                        js_new_prototype(vm, arguments, JS_MAP_PROTOTYPE + family));
    if (js_is_nullish(js_argument(arguments, 0)))
        return js_object_value(object);
    js_key adder = is_map(family) ? vm->names.set : vm->names.add;
    filling f = {js_object_value(object), js_get(vm, object, adder), NULL};
    if (js_is_native(f.adder, js_collection_put) &&
        (uint32_t)((js_native *)js_as_object(f.adder))->variant == family)
        f.table = &((js_collection *)object)->table;
    if (!js_is_callable(f.adder))
        js_throw_type_error(vm, "`%s` of the new %s is not a function", js_key_to_utf8(vm, adder),
                            js_collection_classes[family].name);
    js_iterator iterator = js_iterator_open(vm, arguments->values[0]);
    js_iterate(vm, &iterator, is_map(family) ? add_pair : add_value, &f);
    return f.target;
}

js_value js_collection_get(js_vm *vm, const js_arguments *arguments)
{
    const js_entry *entry =
        js_ordered_find(vm, &this_collection(vm, arguments)->table, js_argument(arguments, 0));
    return entry ? entry->value : JS_UNDEFINED;
}

js_value js_collection_has(js_vm *vm, const js_arguments *arguments)
{
    return js_boolean(js_ordered_find(vm, &this_collection(vm, arguments)->table,
                                      js_argument(arguments, 0)) != NULL);
}

js_value js_collection_put(js_vm *vm, const js_arguments *arguments)
{
    js_value value = family_of(arguments) == JS_MAP ? js_argument(arguments, 1) : JS_UNDEFINED;
    js_ordered_put(vm, &this_collection(vm, arguments)->table, js_argument(arguments, 0), value);
    return arguments->this_value;
}

static js_value collection_delete(js_vm *vm, const js_arguments *arguments)
{
    return js_boolean(
        js_ordered_delete(vm, &this_collection(vm, arguments)->table, js_argument(arguments, 0)));
}

static js_value collection_clear(js_vm *vm, const js_arguments *arguments)
{
    js_ordered_clear(&this_collection(vm, arguments)->table);
    return JS_UNDEFINED;
}

js_value js_collection_size(js_vm *vm, const js_arguments *arguments)
{
    return js_integer(this_collection(vm, arguments)->table.size);
}

js_value js_collection_for_each(js_vm *vm, const js_arguments *arguments)
{
    const js_ordered_table *table = &this_collection(vm, arguments)->table;
    js_value callback = js_function_argument(vm, arguments, 0);
    js_cursor cursor = {0};
    for (const js_entry *entry; (entry = js_ordered_next(table, &cursor));) {
        js_value values[] = {value_of(entry, family_of(arguments)), entry->key,
                             arguments->this_value};
        js_call(vm, callback, js_argument(arguments, 1), values, COUNT_OF(values));
    }
    return JS_UNDEFINED;
}

static js_value step_through(js_vm *vm, js_native_iterator *iterator)
{
    const js_collection *source = js_as_cell(iterator->source);
    const js_entry *entry = js_ordered_next(&source->table, &iterator->cursor);
    uint32_t family = (uint32_t)(source->instance.class - js_collection_classes);
    return entry ? js_iteration_item(vm, iterator->iteration, entry->key, value_of(entry, family))
                 : JS_HOLE;
}

js_value js_collection_iterator_new(js_vm *vm, const js_arguments *arguments, js_object *prototype,
                                    js_iteration iteration)
{
    return js_native_iterator_new(vm, JS_OVER_MAP + family_of(arguments), prototype,
                                  js_object_value(&this_collection(vm, arguments)->instance.object),
                                  iteration, step_through);
}

static js_value collection_iterate(js_vm *vm, const js_arguments *arguments)
{
    return js_collection_iterator_new(
        vm, arguments, vm->intrinsics[JS_MAP_ITERATOR_PROTOTYPE + family_of(arguments)],
        (js_iteration)(arguments->variant / JS_FAMILY_COUNT));
}

/* ---- The weak ones ---- */

static js_weak_map *this_weak_map(js_vm *vm, const js_arguments *arguments)
{
    return (js_weak_map *)js_this_instance(vm, arguments,
                                           &js_collection_classes[family_of(arguments)]);
}

static const js_value *find_weak(js_vm *vm, const js_arguments *arguments)
{
    const js_weak_map *map = this_weak_map(vm, arguments);
    js_value key = js_argument(arguments, 0);
    return js_can_be_held_weakly(key) ? js_weak_map_find(map, key) : NULL;
}

static js_value weak_get(js_vm *vm, const js_arguments *arguments)
{
    const js_value *value = find_weak(vm, arguments);
    return value ? *value : JS_UNDEFINED;
}

static js_value weak_has(js_vm *vm, const js_arguments *arguments)
{
    return js_boolean(find_weak(vm, arguments) != NULL);
}

static js_value weak_put(js_vm *vm, const js_arguments *arguments)
{
    js_weak_map *map = this_weak_map(vm, arguments);
    js_value value = is_map(family_of(arguments)) ? js_argument(arguments, 1) : JS_UNDEFINED;
    js_value key = js_argument(arguments, 0);
    if (!js_can_be_held_weakly(key))
        js_throw_type_error(vm, "%s cannot be held weakly", js_describe(vm, key));
    js_weak_map_put(vm, map, key, value);
    return arguments->this_value;
}

static js_value weak_delete(js_vm *vm, const js_arguments *arguments)
{
    const js_weak_map *map = this_weak_map(vm, arguments);
    js_value key = js_argument(arguments, 0);
    return js_boolean(js_can_be_held_weakly(key) && js_weak_map_delete(map, key));
}

/* ---- Installing ---- */

static js_object *install_constructor(js_vm *vm, int32_t family)
{
    js_object *prototype = js_new_intrinsic(vm, JS_MAP_PROTOTYPE + (uint32_t)family);
    static const js_native_entry map_functions[] = {METHOD("groupBy", map_group_by, 2)};
    js_object *constructor = js_define_constructor(vm, js_collection_classes[family].name,
                                                   collection_construct, 0, family, prototype);
    if (family == JS_MAP)
        DEFINE_NATIVES(vm, constructor, map_functions);
    if (family <= JS_SET)
        js_define_species(vm, constructor);
    js_define_tag(vm, prototype, js_collection_classes[family].name);
    return prototype;
}

static js_object *install_family(js_vm *vm, int32_t family)
{
    const js_native_entry methods[] = {
        VARIANT("clear", collection_clear, 0, family),
        VARIANT("delete", collection_delete, 1, family),
        VARIANT("entries", collection_iterate, 0, ITERATING(family, JS_ITERATE_ENTRIES)),
        VARIANT("forEach", js_collection_for_each, 1, family),
        VARIANT("has", js_collection_has, 1, family),
        GETTER("size", js_collection_size, family),
        VARIANT("values", collection_iterate, 0, ITERATING(family, JS_ITERATE_VALUES)),
    };
    js_object *prototype = install_constructor(vm, family);
    DEFINE_NATIVES(vm, prototype, methods);
    js_define_native_iterator_prototype(vm, JS_MAP_ITERATOR_PROTOTYPE + (uint32_t)family,
                                        JS_OVER_MAP + (uint32_t)family);
    return prototype;
}

static const js_native_entry map_methods[] = {
    VARIANT("get", js_collection_get, 1, JS_MAP),
    VARIANT("keys", collection_iterate, 0, ITERATING(JS_MAP, JS_ITERATE_KEYS)),
    VARIANT("set", js_collection_put, 2, JS_MAP),
};

static const js_native_entry set_methods[] = {VARIANT("add", js_collection_put, 1, JS_SET)};

static const js_native_entry weak_map_methods[] = {
    VARIANT("delete", weak_delete, 1, JS_WEAK_MAP),
    VARIANT("get", weak_get, 1, JS_WEAK_MAP),
    VARIANT("has", weak_has, 1, JS_WEAK_MAP),
    VARIANT("set", weak_put, 2, JS_WEAK_MAP),
};

static const js_native_entry weak_set_methods[] = {
    VARIANT("add", weak_put, 1, JS_WEAK_SET),
    VARIANT("delete", weak_delete, 1, JS_WEAK_SET),
    VARIANT("has", weak_has, 1, JS_WEAK_SET),
};

void js_install_collections(js_vm *vm)
{
    js_object *map = install_family(vm, JS_MAP);
    DEFINE_NATIVES(vm, map, map_methods);
    js_define_alias(vm, map, vm->symbols.iterator, "entries");

    js_object *set = install_family(vm, JS_SET);
    DEFINE_NATIVES(vm, set, set_methods);
    js_define_set_operations(vm, set);
    js_define_alias(vm, set, js_key_from_text(vm, "keys"), "values");
    js_define_alias(vm, set, vm->symbols.iterator, "values");

    DEFINE_NATIVES(vm, install_constructor(vm, JS_WEAK_MAP), weak_map_methods);
    DEFINE_NATIVES(vm, install_constructor(vm, JS_WEAK_SET), weak_set_methods);
}
