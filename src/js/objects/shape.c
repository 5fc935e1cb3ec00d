/* Shape transitions, and the unique shapes of dictionaries. */

#include "js/objects/shape.h"

#include "base/map.h"

enum { MIN_TABLE_CAPACITY = 4 };

static void table_append(const js_vm *vm, js_table *table, js_key key, uint32_t attributes)
{
    uint32_t *bucket = js_table_bucket(table, key);
    table->properties[table->count++] = (js_property){key, (uint16_t)attributes, 0, *bucket};
    *bucket = table->count;
    js_note_store(vm, table);
}

/* A table of the shape's properties but the deleted ones, with room for `extra` more. */
static js_table *copy_table(js_vm *vm, const js_shape *shape, uint32_t extra)
{
    size_t needed = (size_t)js_shape_size(shape) + extra;
    if (shape->table)
        needed -= shape->table->deleted;
    size_t capacity = MIN_TABLE_CAPACITY;
    while (capacity < needed)
        capacity *= 2;
    if (capacity > INT32_MAX)
        js_terminate(vm, JS_OUT_OF_MEMORY);

    size_t size = sizeof(js_table) + capacity * (sizeof(js_property) + sizeof(uint32_t));
    js_table *table = js_allocate_cell(vm, JS_KIND_TABLE, size);
    table->cell.length = (uint32_t)capacity;
    for (uint32_t slot = 0; slot < js_shape_size(shape); slot++) {
        const js_property *property = js_shape_property(shape, slot);
        if (property->key.bits) {
            table_append(vm, table, property->key, property->attributes);
            table->properties[table->count - 1].overwrites = property->overwrites;
        }
    }
    return table;
}

static js_shape *shape_new(js_vm *vm, js_kind object_kind, js_object *prototype)
{
    js_shape *shape = js_take_cell(vm, JS_KIND_SHAPE, sizeof *shape);
    shape->object_kind = object_kind;
    shape->prototype = prototype;
    return shape;
}

js_shape *js_root_shape(js_vm *vm, js_kind object_kind, js_object *prototype)
{
    uint32_t hash = (uint32_t)hash_number((uintptr_t)prototype ^ JS_TAG_BITS(object_kind));
    const js_weak_entry *entry;
    for (uint32_t i = 0; (entry = js_weak_set_probe(&vm->transitions, hash, i))->cell; i++) {
        js_shape *shape = (js_shape *)entry->cell;
        if (entry->hash == hash && !shape->parent && shape->prototype == prototype &&
            shape->object_kind == object_kind)
            return shape;
    }
    js_shape *root = shape_new(vm, object_kind, prototype);
    js_weak_set_add(vm, &vm->transitions, &root->cell, hash);
    return root;
}

static uint32_t hash_of_addition(const js_shape *shape, js_key key, uint32_t attributes)
{
    return (uint32_t)hash_number((uintptr_t)shape * 31 + key.bits + attributes);
}

js_shape *js_find_shape_with(const js_vm *vm, const js_shape *shape, js_key key,
                             uint32_t attributes)
{
    uint32_t slot = js_shape_size(shape);
    uint32_t hash = hash_of_addition(shape, key, attributes);
    const js_weak_entry *entry;
    for (uint32_t i = 0; (entry = js_weak_set_probe(&vm->transitions, hash, i))->cell; i++) {
        js_shape *child = (js_shape *)entry->cell;
        if (entry->hash == hash && child->parent == shape && js_shape_size(child) > slot &&
            js_key_equals(js_shape_property(child, slot)->key, key) &&
            js_shape_property(child, slot)->attributes == attributes)
            return child;
    }
    return NULL;
}

js_shape *js_shape_with(js_vm *vm, js_shape *shape, js_key key, uint32_t attributes)
{
    assert(!js_shape_is_unique(shape));
    js_shape *known = js_find_shape_with(vm, shape, key, attributes);
    if (known)
        return known;

    uint32_t slot = js_shape_size(shape);
    js_table *table = shape->table;
    if (!table || table->count != slot || slot == table->cell.length)
        table = copy_table(vm, shape, 1);
    js_shape *child = shape_new(vm, shape->object_kind, shape->prototype);
    table_append(vm, table, key, attributes);
    child->cell.length = slot + 1;
    child->parent = shape;
    child->table = table;
    js_weak_set_add(vm, &vm->transitions, &child->cell, hash_of_addition(shape, key, attributes));
    return child;
}

static uint32_t restricted(const js_property *property, uint32_t removed)
{
    return js_key_is_private(property->key) ? property->attributes
                                            : property->attributes & ~removed;
}

static bool has_attributes_of(const js_shape *shape, const js_shape *origin, uint32_t removed)
{
    for (uint32_t slot = 0; slot < js_shape_size(origin); slot++)
        if (js_shape_property(shape, slot)->attributes !=
            restricted(js_shape_property(origin, slot), removed))
            return false;
    return true;
}

/* No cached addition applies to the result, since no extensible object ever has it. */
static js_shape *restricted_shape(js_vm *vm, js_shape *origin, uint32_t removed)
{
    uint32_t hash = hash_of_addition(origin, (js_key){0}, removed);
    const js_weak_entry *entry;
    for (uint32_t i = 0; (entry = js_weak_set_probe(&vm->transitions, hash, i))->cell; i++) {
        js_shape *known = (js_shape *)entry->cell;
        if (entry->hash == hash && known->parent == origin &&
            js_shape_size(known) == js_shape_size(origin) &&
            has_attributes_of(known, origin, removed))
            return known;
    }
    js_table *table = copy_table(vm, origin, 0);
    for (uint32_t slot = 0; slot < table->count; slot++)
        table->properties[slot].attributes =
            (uint16_t)restricted(&table->properties[slot], removed);
    js_shape *shape = shape_new(vm, origin->object_kind, origin->prototype);
    shape->cell.length = js_shape_size(origin);
    shape->parent = origin;
    shape->table = table;
    js_weak_set_add(vm, &vm->transitions, &shape->cell, hash);
    return shape;
}

bool js_restrict_shape(js_vm *vm, js_object *object, uint32_t attributes)
{
    js_shape *old = object->shape;
    if (js_kind_of(object) != JS_KIND_OBJECT || js_shape_is_unique(old) || object->element_count ||
        has_attributes_of(old, old, attributes))
        return false;
    JS_STORE(vm, object->shape, restricted_shape(vm, old, attributes));
    object->cell.flags |= JS_OBJECT_INEXTENSIBLE;
    return true;
}

static void take_unique_shape(js_vm *vm, js_object *object, js_table *table)
{
    js_shape *shape = shape_new(vm, object->shape->object_kind, object->shape->prototype);
    shape->cell.flags = JS_SHAPE_UNIQUE;
    shape->cell.length = table->count;
    shape->table = table;
    JS_STORE(vm, object->shape, shape);
}

void js_detach_shape(js_vm *vm, js_object *object)
{
    js_shape *old = object->shape;
    if (old->cell.flags != JS_SHAPE_UNIQUE)
        take_unique_shape(vm, object,
                          js_shape_is_unique(old) ? old->table : copy_table(vm, old, 1));
}

bool js_freeze_list(js_vm *vm, js_object *object)
{
    uint32_t count = object->element_count;
    if (object->shape != vm->shapes[JS_SHAPE_ARRAY] || object->cell.flags & ~JS_OBJECT_SHIFTED ||
        count == 0 || count != object->array_length)
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (js_is_hole(object->elements[i]))
            return false;
    js_value *slots = js_allocate_values(vm, count);
    memcpy(slots, object->elements, count * sizeof *slots);
    js_table *table = copy_table(vm, object->shape, count);
    for (uint32_t i = 0; i < count; i++)
        table_append(vm, table, js_index_key(i), JS_ENUMERABLE);
    take_unique_shape(vm, object, table);
    JS_STORE(vm, object->slots, slots);
    object->cell.length = count;
    object->elements = NULL;
    object->element_count = 0;
    object->cell.flags = JS_OBJECT_FROZEN_LIST | JS_OBJECT_INEXTENSIBLE | JS_OBJECT_SPARSE |
                         JS_OBJECT_FIXED_LENGTH | JS_OBJECT_OUTER_SLOTS;
    return true;
}

void js_note_change(js_vm *vm, js_object *object, js_key key)
{
    if (UNLIKELY(object->cell.flags & JS_OBJECT_ASSUMED))
        vm->hooks.break_assumptions(vm, object, key);
}

void js_note_intact(js_vm *vm, js_object *object)
{
    js_detach_shape(vm, object);
    object->cell.flags |= JS_OBJECT_INTACT;
}

static void note_change_of_slot(js_vm *vm, js_object *object, uint32_t slot)
{
    object->cell.flags &= (uint16_t)~JS_OBJECT_INTACT;
    js_note_change(vm, object, js_shape_property(object->shape, slot)->key);
}

bool js_note_overwrite(js_vm *vm, js_object *object, uint32_t slot)
{
    js_property *property = js_shape_property(object->shape, slot);
    if (!js_shape_is_unique(object->shape) || property->overwrites >= JS_VOLATILE_OVERWRITES)
        return true;
    note_change_of_slot(vm, object, slot);
    property->overwrites =
        js_is_undefined(object->slots[slot]) ? property->overwrites + 1 : JS_VOLATILE_OVERWRITES;
    return false;
}

/* What the first objects of a class gain after `new`, the later ones get room for. */
static void note_growth(const js_vm *vm, js_shape *shape, uint32_t count)
{
    if (!shape->prototype || shape->prototype == vm->intrinsics[JS_OBJECT_PROTOTYPE])
        return;
    while (shape->parent)
        shape = shape->parent;
    if (shape->instance_count < JS_TRIAL_INSTANCES)
        shape->instance_slots = (uint16_t)MAX(shape->instance_slots, count);
}

void js_reserve_slots(js_vm *vm, js_object *object, uint32_t count)
{
    if (count <= object->cell.length)
        return;
    if (!(object->cell.flags & JS_OBJECT_OUTER_SLOTS) && count <= JS_MAX_INSTANCE_SLOTS)
        note_growth(vm, object->shape, count);
    uint32_t capacity = MAX(count + count / 2, 5);
    js_value *slots = js_allocate_values(vm, capacity);
    memcpy(slots, object->slots, js_shape_size(object->shape) * sizeof *slots);
    JS_STORE(vm, object->slots, slots);
    object->cell.length = capacity;
    object->cell.flags |= JS_OBJECT_OUTER_SLOTS;
}

/* Rebuilds a unique shape's table, which closes the gaps that deletions left among the slots. */
static void rebuild_table(js_vm *vm, js_object *object)
{
    if (object->shape->table->deleted) {
        js_note_change(vm, object, (js_key){0});
        js_detach_shape(vm, object);
    }
    js_shape *shape = object->shape;
    js_table *table = copy_table(vm, shape, (js_shape_size(shape) - shape->table->deleted) / 2 + 1);
    uint32_t kept = 0;
    for (uint32_t slot = 0; slot < js_shape_size(shape); slot++)
        if (js_shape_property(shape, slot)->key.bits)
            js_store(vm, &object->slots[kept++], object->slots[slot]);
    for (uint32_t slot = kept; slot < js_shape_size(shape); slot++)
        object->slots[slot] = JS_UNDEFINED;
    JS_STORE(vm, shape->table, table);
    shape->cell.length = kept;
}

static void add_to_unique_shape(js_vm *vm, js_object *object, js_key key, uint32_t attributes)
{
    if (!js_shape_is_unique(object->shape) || object->shape->cell.flags & JS_SHAPE_ABSENCE_CACHED)
        js_detach_shape(vm, object);
    if (object->shape->table->count == object->shape->table->cell.length)
        rebuild_table(vm, object);
    table_append(vm, object->shape->table, key, attributes);
    object->shape->cell.length++;
}

void js_add_slot(js_vm *vm, js_object *object, js_key key, uint32_t attributes, js_value value)
{
    uint32_t size = js_shape_size(object->shape);
    js_note_change(vm, object, key);
    js_notify_watchers(vm, object);
    js_reserve_slots(vm, object, size + 1);
    if (js_shape_is_unique(object->shape) || size >= JS_MAX_SHARED_PROPERTIES ||
        js_key_is_index(key))
        add_to_unique_shape(vm, object, key, attributes);
    else
        JS_STORE(vm, object->shape, js_shape_with(vm, object->shape, key, attributes));
    js_store(vm, &object->slots[js_shape_size(object->shape) - 1], value);
    if (js_key_is_index(key))
        object->cell.flags |= JS_OBJECT_SPARSE;
}

void js_remove_slot(js_vm *vm, js_object *object, uint32_t slot)
{
    note_change_of_slot(vm, object, slot);
    js_notify_watchers(vm, object);
    js_detach_shape(vm, object);
    js_table *table = object->shape->table;
    js_property *property = &table->properties[slot];
    uint32_t *link = js_table_bucket(table, property->key);
    while (*link != slot + 1)
        link = &table->properties[*link - 1].next;
    *link = property->next;
    *property = (js_property){0};
    object->slots[slot] = JS_UNDEFINED;
    while (table->first < table->count && !table->properties[table->first].key.bits)
        table->first++;
    if (++table->deleted > table->count / 2 + MIN_TABLE_CAPACITY)
        rebuild_table(vm, object);
}

void js_change_slot(js_vm *vm, js_object *object, uint32_t slot, uint32_t attributes)
{
    if (js_shape_property(object->shape, slot)->attributes == attributes)
        return;
    note_change_of_slot(vm, object, slot);
    js_notify_watchers(vm, object);
    js_detach_shape(vm, object);
    js_shape_property(object->shape, slot)->attributes = (uint16_t)attributes;
}

void js_change_prototype(js_vm *vm, js_object *object, js_object *prototype)
{
    js_note_change(vm, object, (js_key){0});
    js_notify_watchers(vm, object);
    const js_shape *old = object->shape;
    if (js_shape_is_unique(old)) {
        js_detach_shape(vm, object);
        JS_STORE(vm, object->shape->prototype, prototype);
        return;
    }
    js_shape *shape = js_root_shape(vm, old->object_kind, prototype);
    for (uint32_t slot = 0; slot < js_shape_size(old); slot++) {
        const js_property *property = js_shape_property(old, slot);
        shape = js_shape_with(vm, shape, property->key, property->attributes);
    }
    JS_STORE(vm, object->shape, shape);
}
