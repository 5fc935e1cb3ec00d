/* Dense elements, and the length of arrays.
 *
 * An index goes among the elements if it lies near their end, and otherwise into the shape. An
 * object that was filled out of order moves its indices back once enough of them are there, and
 * one that has lost nearly all moves the rest into the shape. */

#include "base/map.h"
#include "js/objects/property.h"

enum {
    MIN_GROWTH = 4,
    MAX_ARRAY_GAP = 1024,
    MAX_OBJECT_GAP = 48,
    MAX_PREALLOCATED_LENGTH = 1 << 25,
    MIN_SPARSE_TO_REVIEW = 16,
    MAX_HOLES_PER_ELEMENT = 6,
    MIN_DENSE_TO_GIVE_UP = 256,
    MIN_DENSE_TO_REVIEW = 1 << 16,
    MAX_HOLES_TO_STAY_DENSE = 32, /* for each element */
};

js_object *js_array_new(js_vm *vm)
{
    return js_object_allocate(vm, vm->shapes[JS_SHAPE_ARRAY], sizeof(js_object), 0);
}

js_object *js_array_from(js_vm *vm, const js_value *values, uint32_t count)
{
    js_object *array = js_array_new(vm);
    if (count) {
        js_value *elements = js_allocate_values(vm, count);
        for (uint32_t i = 0; i < count; i++)
            elements[i] = values[i];
        array->elements = elements;
        array->element_count = array->array_length = count;
    }
    return array;
}

static uint32_t room_in_front(const js_object *object)
{
    return object->cell.flags & JS_OBJECT_SHIFTED ? (uint32_t)js_as_int32(object->elements[-1]) : 0;
}

static void start_elements_at(js_object *object, js_value *allocation, uint32_t front)
{
    object->elements = allocation + front;
    object->cell.flags &= (uint16_t)~JS_OBJECT_SHIFTED;
    if (front > 0) {
        object->elements[-1] = js_int32((int32_t)front);
        object->cell.flags |= JS_OBJECT_SHIFTED;
    }
}

static void reallocate_elements(js_vm *vm, js_object *object, uint32_t front, size_t capacity)
{
    js_value *allocation = js_allocate_values(vm, MIN(front + capacity, UINT32_MAX));
    if (object->element_count)
        memcpy(allocation + front, object->elements, object->element_count * sizeof *allocation);
    start_elements_at(object, allocation, front);
    js_note_store(vm, object);
}

void js_array_reserve(js_vm *vm, js_object *array, uint32_t count)
{
    uint32_t old = array->element_count;
    if (count > js_element_capacity(array))
        reallocate_elements(vm, array, MIN(room_in_front(array), old / 2),
                            MAX(count, (size_t)old + old / 2 + MIN_GROWTH));
}

/* What is cut off becomes holes too, so that it keeps nothing alive. */
static void resize_elements(js_vm *vm, js_object *object, uint32_t count)
{
    uint32_t old = object->element_count;
    if (UNLIKELY(object->cell.flags & JS_OBJECT_ASSUMED))
        js_note_change(vm, object, js_index_key(0));
    js_array_reserve(vm, object, count);
    for (uint32_t i = MIN(old, count); i < MAX(old, count); i++)
        object->elements[i] = JS_HOLE;
    object->element_count = count;
}

js_object *js_array_with_length(js_vm *vm, js_object *prototype, uint32_t length)
{
    js_shape *shape = vm->shapes[JS_SHAPE_ARRAY];
    if (prototype != shape->prototype)
        shape = js_root_shape(vm, JS_KIND_ARRAY, prototype);
    js_object *array = js_object_allocate(vm, shape, sizeof(js_object), 0);
    if (length <= MAX_PREALLOCATED_LENGTH)
        resize_elements(vm, array, length);
    array->array_length = length;
    return array;
}

static inline bool can_grow_densely(const js_object *object)
{
    uint32_t obstacles = JS_OBJECT_INEXTENSIBLE | JS_OBJECT_SPARSE | JS_OBJECT_FIXED_LENGTH;
    return js_kind_of(object) == JS_KIND_ARRAY && !(object->cell.flags & obstacles) &&
           object->element_count == object->array_length;
}

bool js_array_is_dense(const js_object *object)
{
    return can_grow_densely(object) && js_inherits_no_indices(object);
}

/* A small allocation stays, since scripts often empty an array only to fill it again. */
static void give_back_room(js_vm *vm, js_object *array)
{
    enum { KEPT_CAPACITY = 1024, SPARSE_SHARE = 8 };
    uint32_t capacity = js_element_capacity(array);
    if (capacity > KEPT_CAPACITY && array->element_count < capacity / SPARSE_SHARE)
        reallocate_elements(vm, array, 0, 2 * (size_t)array->element_count + 4);
}

void js_array_resize(js_vm *vm, js_object *array, uint32_t length)
{
    bool shrinks = length < array->element_count;
    resize_elements(vm, array, length);
    array->array_length = length;
    if (shrinks)
        give_back_room(vm, array);
}

void js_array_push(js_vm *vm, js_object *array, js_value value)
{
    uint32_t length = array->array_length;
    if (!can_grow_densely(array) || length > JS_MAX_INDEX) {
        js_define_index(vm, array, length, value);
        return;
    }
    if (length == js_element_capacity(array) || array->cell.flags & JS_OBJECT_ASSUMED)
        resize_elements(vm, array, length + 1);
    js_store(vm, &array->elements[length], value);
    array->element_count = array->array_length = length + 1;
}

void js_array_resize_front(js_vm *vm, js_object *array, uint32_t length)
{
    uint32_t old = array->array_length;
    if (length > old + room_in_front(array))
        reallocate_elements(vm, array, length - old + old / 2,
                            MIN(js_element_capacity(array), old + old / 2));
    for (uint32_t i = length; i < old; i++)
        array->elements[i - length] = JS_HOLE;
    uint32_t front = room_in_front(array);
    start_elements_at(array, array->elements - front, front + old - length);
    array->element_count = array->array_length = length;
}

/* The indices in the object's shape. */
static js_list list_sparse_indices(js_vm *vm, const js_object *object)
{
    js_list indices = {0};
    for (uint32_t slot = 0; slot < js_shape_size(object->shape); slot++) {
        js_key key = js_shape_property(object->shape, slot)->key;
        if (js_key_is_index(key))
            js_list_push(vm, &indices, (js_value){key.bits});
    }
    return indices;
}

static void make_dense_if_worthwhile(js_vm *vm, js_object *object)
{
    uint64_t present = 0;
    uint32_t end = object->element_count;
    for (uint32_t slot = 0; slot < js_shape_size(object->shape); slot++) {
        const js_property *property = js_shape_property(object->shape, slot);
        if (!js_key_is_index(property->key))
            continue;
        if (property->attributes != JS_PLAIN)
            return;
        end = MAX(end, js_key_index(property->key) + 1);
        present++;
    }
    if (end - object->element_count > present * MAX_HOLES_PER_ELEMENT)
        return;

    resize_elements(vm, object, end);
    js_list indices = list_sparse_indices(vm, object);
    for (uint32_t i = 0; i < indices.count; i++) {
        js_key key = {indices.items[i].bits};
        uint32_t slot = js_shape_find(object->shape, key);
        js_store(vm, &object->elements[js_key_index(key)], object->slots[slot]);
        js_remove_slot(vm, object, slot);
    }
    object->cell.flags &= (uint16_t)~JS_OBJECT_SPARSE;
}

/* A sample tells whether a long run of elements is nearly all holes. */
static bool is_worth_extending(const js_object *object, uint32_t index)
{
    enum { SAMPLE = 4096 };
    uint32_t count = object->element_count;
    if (index - count > (js_kind_of(object) == JS_KIND_ARRAY ? MAX_ARRAY_GAP : MAX_OBJECT_GAP))
        return false;
    if (index == count || count < MIN_DENSE_TO_REVIEW || index < js_element_capacity(object))
        return true;
    uint32_t present = 0;
    for (uint32_t i = count - SAMPLE; i < count; i++)
        present += !js_is_hole(object->elements[i]);
    return present * MAX_HOLES_TO_STAY_DENSE >= SAMPLE;
}

void js_add_element(js_vm *vm, js_object *object, uint32_t index, js_value value)
{
    if (index >= object->element_count && is_worth_extending(object, index))
        resize_elements(vm, object, index + 1);
    if (index < object->element_count) {
        js_store(vm, &object->elements[index], value);
        return;
    }
    js_add_slot(vm, object, js_index_key(index), JS_PLAIN, value);
    uint32_t size = js_shape_size(object->shape);
    if (size >= MIN_SPARSE_TO_REVIEW && is_power_of_two(size))
        make_dense_if_worthwhile(vm, object);
}

static void make_sparse_if_worthwhile(js_vm *vm, js_object *object)
{
    uint32_t present = 0;
    for (uint32_t i = 0; i < object->element_count; i++)
        present += !js_is_hole(object->elements[i]);
    if (present >= object->element_count / MAX_HOLES_TO_STAY_DENSE)
        return;
    for (uint32_t i = 0; i < object->element_count; i++) {
        if (!js_is_hole(object->elements[i])) {
            js_add_slot(vm, object, js_index_key(i), JS_PLAIN, object->elements[i]);
            object->elements[i] = JS_HOLE;
        }
    }
    object->elements = NULL;
    object->element_count = 0;
    object->cell.flags &= (uint16_t)~JS_OBJECT_SHIFTED;
}

/* A deletion leads to a count by chance, and so seldom that it pays for a few elements. Any fixed
 * rhythm could miss one of two objects that take turns. */
void js_delete_element(js_vm *vm, js_object *object, uint32_t index)
{
    enum { ELEMENTS_PER_DELETION = 8 };
    object->elements[index] = JS_HOLE;
    uint32_t count = object->element_count;
    if (count >= MIN_DENSE_TO_GIVE_UP && js_kind_of(object) != JS_KIND_ARGUMENTS &&
        (uint32_t)hash_number(++vm->deleted_elements) % count < ELEMENTS_PER_DELETION)
        make_sparse_if_worthwhile(vm, object);
}

/* Deletes the indices in the shape from `length` up, stopping at the highest that is not
 * configurable. Returns the length that results. */
static uint32_t truncate_sparse(js_vm *vm, js_object *array, uint32_t length)
{
    if (array->array_length - length <= js_shape_size(array->shape)) {
        for (uint32_t end = array->array_length; end > length; end--)
            if (!js_delete(vm, array, js_index_key(end - 1), JS_OR_FALSE))
                return end;
        return length;
    }
    js_list indices = list_sparse_indices(vm, array);
    for (uint32_t i = 0; i < indices.count; i++) {
        js_key key = {indices.items[i].bits};
        uint32_t slot = js_shape_find(array->shape, key);
        if (!(js_shape_property(array->shape, slot)->attributes & JS_CONFIGURABLE))
            length = MAX(length, js_key_index(key) + 1);
    }
    for (uint32_t i = 0; i < indices.count; i++) {
        js_key key = {indices.items[i].bits};
        if (js_key_index(key) >= length)
            js_delete(vm, array, key, JS_OR_FALSE);
    }
    return length;
}

static void change_length(js_vm *vm, js_object *array, uint32_t length)
{
    if (length < array->array_length && array->cell.flags & JS_OBJECT_SPARSE)
        length = truncate_sparse(vm, array, length);
    bool stays_dense = can_grow_densely(array) && length <= array->array_length + MAX_ARRAY_GAP;
    if (length < array->element_count || stays_dense)
        js_array_resize(vm, array, length);
    else
        array->array_length = length;
}

bool js_define_array_length(js_vm *vm, js_object *array, const js_descriptor *descriptor,
                            js_refusal refusal)
{
    uint32_t length = array->array_length;
    if (descriptor->present & JS_HAS_VALUE) {
        length = js_to_uint32(vm, descriptor->value);
        if (length != js_to_number(vm, descriptor->value))
            js_throw_range_error(vm, "invalid array length");
    }
    uint32_t raised = descriptor->present & descriptor->attributes;
    bool is_fixed = array->cell.flags & JS_OBJECT_FIXED_LENGTH;
    if (js_descriptor_is_accessor(descriptor) || raised & (JS_CONFIGURABLE | JS_ENUMERABLE) ||
        (is_fixed && (raised & JS_WRITABLE || length != array->array_length)))
        return js_refuse(vm, refusal, "cannot redefine the property %s", vm->names.length);

    change_length(vm, array, length);
    if (descriptor->present & ~descriptor->attributes & JS_WRITABLE)
        array->cell.flags |= JS_OBJECT_FIXED_LENGTH;
    return array->array_length == length || js_refuse(vm, refusal, "cannot delete the property %s",
                                                      js_index_key(array->array_length - 1));
}

static bool has_element(const js_object *object, uint64_t index)
{
    return index < object->element_count && !js_is_hole(object->elements[index]);
}

static bool has_typed_element(const js_object *object, uint64_t index)
{
    return js_kind_is_typed_array(js_kind_of(object)) &&
           index < js_typed_length((const js_typed_array *)object);
}

js_value js_get_index(js_vm *vm, js_object *object, uint64_t index)
{
    if (has_element(object, index))
        return object->elements[index];
    if (js_has_frozen_elements(object, index + 1))
        return object->slots[index];
    if (has_typed_element(object, index))
        return js_element_load(vm, js_kind_of(object), js_typed_bytes((js_typed_array *)object),
                               (uint32_t)index);
    return js_get(vm, object, js_key_from_integer(vm, index));
}

void js_set_index(js_vm *vm, js_object *object, uint64_t index, js_value value)
{
    if (has_element(object, index))
        js_store(vm, &object->elements[index], value);
    else if (js_kind_is_typed_array(js_kind_of(object)))
        js_typed_set(vm, (js_typed_array *)object, index, value);
    else
        js_set(vm, object, js_key_from_integer(vm, index), value);
}

void js_define_index(js_vm *vm, js_object *object, uint64_t index, js_value value)
{
    if (index < object->element_count && can_grow_densely(object))
        js_store(vm, &object->elements[index], value);
    else if (index == object->element_count && index < INT32_MAX && can_grow_densely(object))
        js_array_push(vm, object, value);
    else
        js_define(vm, object, js_key_from_integer(vm, index), value, JS_PLAIN);
}

bool js_has_index(js_vm *vm, js_object *object, uint64_t index)
{
    return has_element(object, index) || has_typed_element(object, index) ||
           js_has_frozen_elements(object, index + 1) ||
           js_has_property(vm, object, js_key_from_integer(vm, index));
}

static bool is_usual_arguments(const js_vm *vm, const js_object *object)
{
    return (object->shape == vm->shapes[JS_SHAPE_SLOPPY_ARGUMENTS] ||
            object->shape == vm->shapes[JS_SHAPE_STRICT_ARGUMENTS]) &&
           js_identical(object->slots[0], js_integer(object->element_count));
}

uint64_t js_length_of(js_vm *vm, js_object *array_like)
{
    if (js_kind_of(array_like) == JS_KIND_ARRAY)
        return array_like->array_length;
    if (is_usual_arguments(vm, array_like))
        return array_like->element_count;
    return js_to_length(vm, js_get(vm, array_like, vm->names.length));
}

bool js_has_own_data(const js_object *object, js_key key, const js_object *expected)
{
    uint32_t slot = js_shape_find(object->shape, key);
    return slot != NO_INDEX && js_identical(object->slots[slot], js_object_value(expected));
}

static js_value plain_element(const js_object *list, uint32_t index)
{
    const js_value *variable =
        js_is_hole(list->elements[index]) ? js_mapped_variable(list, index) : NULL;
    return variable ? *variable : list->elements[index];
}

uint32_t js_copy_short_list(const js_vm *vm, const js_object *list, js_value *target, uint32_t room)
{
    uint32_t count = list->element_count;
    bool is_plain = js_kind_of(list) == JS_KIND_ARRAY ? list->array_length == count
                                                      : is_usual_arguments(vm, list);
    if (!is_plain || count > room)
        return NO_INDEX;
    for (uint32_t i = 0; i < count; i++)
        if (js_is_hole(plain_element(list, i)))
            return NO_INDEX;
    for (uint32_t i = 0; i < count; i++)
        target[i] = plain_element(list, i);
    return count;
}

js_value js_get_of_array(js_vm *vm, js_object *object, js_key key)
{
    if (object->shape != vm->shapes[JS_SHAPE_ARRAY])
        return js_get(vm, object, key);
    const js_object *holder = vm->intrinsics[JS_ARRAY_PROTOTYPE];
    uint32_t slot = js_shape_find(holder->shape, key);
    if (slot != NO_INDEX && js_tag_of(holder->slots[slot]) != JS_TAG_INTERNAL)
        return holder->slots[slot];
    const js_object *last = vm->intrinsics[JS_OBJECT_PROTOTYPE];
    bool is_absent = slot == NO_INDEX && holder->shape->prototype == last &&
                     js_shape_find(last->shape, key) == NO_INDEX;
    return is_absent ? JS_UNDEFINED : js_get(vm, object, key);
}
