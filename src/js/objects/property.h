/* What the VM's own files share about properties, beyond object.h. */
#pragma once

#include "js/objects/shape.h"

/* An arguments object. While mapping[i] is an int32, element i is a hole and the property stands
 * for a variable: see js_mapping. */
typedef struct js_arguments_object {
    js_object object;
    js_value scope;
    js_value *mapping; /* or NULL */
} js_arguments_object;

static inline js_value js_mapping(uint32_t scope_slot, uint32_t attributes)
{
    return js_int32((int32_t)(scope_slot << 3 | attributes));
}

/* The variable that an element stands for, or NULL. The object may be of any kind. */
static inline js_value *js_mapped_variable(const js_object *object, uint32_t index)
{
    const js_arguments_object *arguments = (const js_arguments_object *)object;
    const js_value *mapping = js_kind_of(object) == JS_KIND_ARGUMENTS ? arguments->mapping : NULL;
    if (!mapping || index >= js_values_of(mapping)->cell.length || !js_is_int32(mapping[index]))
        return NULL;
    return &js_as_items(arguments->scope)[(uint32_t)js_as_int32(mapping[index]) >> 3];
}

/* The items of the internal value in an accessor's slot. */
enum { JS_GETTER_ITEM, JS_SETTER_ITEM };

js_value js_accessors_new(js_vm *vm, js_value getter, js_value setter);
js_value js_call_getter(js_vm *vm, js_value accessors, js_value receiver);
bool js_call_setter(js_vm *vm, js_value accessors, js_key key, js_value receiver, js_value value,
                    js_refusal refusal);

/* Whether the object's shape does not tell if it has this key, which is no index. */
bool js_key_is_exotic(js_vm *vm, js_object *object, js_key key);

js_object *js_prototype_of_primitive(js_vm *vm, js_value primitive);
void js_set_of_value(js_vm *vm, js_value base, js_key key, js_value value, js_refusal refusal);

/* `problem` has one %s, for the key. Returns false. */
bool js_refuse(js_vm *vm, js_refusal refusal, const char *problem, js_key key);

/* Stores a plain index property that the object lacks, densely if that wastes little. */
void js_add_element(js_vm *vm, js_object *object, uint32_t index, js_value value);

/* Makes a hole. Once there is little else, what is left moves into the shape. */
void js_delete_element(js_vm *vm, js_object *object, uint32_t index);

/* The standard's ArraySetLength. */
bool js_define_array_length(js_vm *vm, js_object *array, const js_descriptor *descriptor,
                            js_refusal refusal);

static inline uint32_t js_element_capacity(const js_object *object)
{
    if (!object->elements)
        return 0;
    uint32_t shift = 0;
    if (UNLIKELY(object->cell.flags & JS_OBJECT_SHIFTED))
        shift = (uint32_t)js_as_int32(object->elements[-1]);
    return js_values_of(object->elements - shift)->cell.length - shift;
}

/* Whether all its index properties are in `elements`. */
static inline bool js_has_only_dense_indices(const js_object *object)
{
    js_kind kind = js_kind_of(object);
    if (object->cell.flags & JS_OBJECT_SPARSE)
        return false;
    if (kind <= JS_KIND_ARRAY)
        return true;
    return kind != JS_KIND_ARGUMENTS && !js_is_exotic(object) && !js_kind_is_typed_array(kind) &&
           (kind != JS_KIND_STRING_WRAPPER ||
            js_string_length(js_as_string(((const js_wrapper *)object)->primitive)) == 0);
}

static inline bool js_inherits_no_indices(const js_object *object)
{
    while ((object = object->shape->prototype))
        if (object->element_count || !js_has_only_dense_indices(object))
            return false;
    return true;
}

/* The state of a for-in loop, in three registers. Its keys are the items of a js_values. */
enum { JS_FOR_IN_OBJECT, JS_FOR_IN_KEYS, JS_FOR_IN_INDEX };

/* While the object has the shape that is item 0, the items from the index on are the keys that are
 * left. They are strings, and zero bits end them. */
static inline bool js_for_in_goes_by_shape(const js_value state[3])
{
    return js_identical(js_as_items(state[JS_FOR_IN_KEYS])[0],
                        js_internal_value(js_as_object(state[JS_FOR_IN_OBJECT])->shape));
}

void js_for_in_open(js_vm *vm, js_value state[3], js_value subject);
js_value js_for_in_next(js_vm *vm, js_value state[3]); /* JS_HOLE at the end */
