/* Shapes: what an object's prototype is, and which key and attributes each of its slots has.
 *
 * A shared shape never changes. Objects of one kind and prototype that gain the same keys in the
 * same order have the same one, so comparing it tells where a property is. An object that is used
 * as a dictionary gets a unique shape, which changes in place; once an inline cache has seen it, a
 * change that would mislead the cache first replaces it by a copy. */
#pragma once

#include "js/objects/objects.h"

enum { JS_MAX_SHARED_PROPERTIES = 96, JS_MAX_INSTANCE_SLOTS = 64, JS_TRIAL_INSTANCES = 64 };

typedef struct js_property {
    js_key key; /* zero bits once it is deleted */
    uint16_t attributes;
    uint16_t overwrites; /* in a unique shape; see js_note_overwrite */
    uint32_t next;       /* in its bucket, counted from 1 */
} js_property;

/* Properties by slot, followed by as many hash buckets. The cell's length is the capacity. A chain
 * of shared shapes has one table, of which each sees a prefix. No property moves within a table:
 * gaps are closed in a copy. */
typedef struct js_table {
    js_cell cell;
    uint32_t count;
    uint32_t deleted;
    uint32_t first; /* all before it are deleted */
    js_property properties[];
} js_table;

enum {
    JS_SHAPE_UNIQUE = 1,
    JS_SHAPE_SLOTS_CACHED = 2,   /* a cache relies on what it has */
    JS_SHAPE_ABSENCE_CACHED = 4, /* a cache relies on what it lacks */
};

struct js_shape {
    js_cell cell; /* its length is the number of slots */
    js_object *prototype;
    js_shape *parent; /* of a shared shape: the one without its last property, or restriction */
    js_table *table;
    js_value *for_in_keys; /* of a shared shape: its enumerable string keys, or NULL */
    js_kind object_kind;

    /* Of a root: how many slots the objects of its class have needed, and how many have told. */
    uint16_t instance_slots;
    uint16_t instance_count;
};

static inline uint32_t js_shape_size(const js_shape *shape)
{
    return shape->cell.length;
}

static inline bool js_shape_is_unique(const js_shape *shape)
{
    return shape->cell.flags & JS_SHAPE_UNIQUE;
}

static inline js_property *js_shape_property(const js_shape *shape, uint32_t slot)
{
    return &shape->table->properties[slot];
}

static inline uint32_t *js_table_bucket(const js_table *table, js_key key)
{
    uint32_t *buckets = (uint32_t *)(table->properties + table->cell.length);
    return &buckets[js_key_hash(key) & (table->cell.length - 1)];
}

/* The key's slot, or NO_INDEX. */
static inline uint32_t js_shape_find(const js_shape *shape, js_key key)
{
    const js_table *table = shape->table;
    if (!table)
        return NO_INDEX;
    for (uint32_t at = *js_table_bucket(table, key); at; at = table->properties[at - 1].next)
        if (js_key_equals(table->properties[at - 1].key, key))
            return at <= js_shape_size(shape) ? at - 1 : NO_INDEX;
    return NO_INDEX;
}

static inline void js_count_instance(js_shape *root)
{
    root->instance_count = (uint16_t)MIN(root->instance_count + 1, JS_TRIAL_INSTANCES);
}

js_shape *js_root_shape(js_vm *vm, js_kind object_kind, js_object *prototype);

/* The shared shape that has one more property, which `shape` lacks. */
js_shape *js_shape_with(js_vm *vm, js_shape *shape, js_key key, uint32_t attributes);
js_shape *js_find_shape_with(const js_vm *vm, const js_shape *shape, js_key key,
                             uint32_t attributes); /* NULL if there is none yet */

/* An object whose structure has `size` bytes, followed by room for `capacity` slots. The caller
 * fills those that `shape` names. */
static inline js_object *js_object_allocate(js_vm *vm, js_shape *shape, size_t size,
                                            uint32_t capacity)
{
    js_object *object = js_take_cell(vm, shape->object_kind, size + capacity * sizeof(js_value));
    object->cell.length = capacity;
    object->shape = shape;
    object->slots = (js_value *)((uint8_t *)object + size);
    return object;
}

/* These change an object's shape and slots with no regard for the language's rules. */
void js_reserve_slots(js_vm *vm, js_object *object, uint32_t count);
void js_add_slot(js_vm *vm, js_object *object, js_key key, uint32_t attributes, js_value value);
void js_remove_slot(js_vm *vm, js_object *object, uint32_t slot);
void js_change_slot(js_vm *vm, js_object *object, uint32_t slot, uint32_t attributes);
void js_change_prototype(js_vm *vm, js_object *object, js_object *prototype);

/* Makes an object inextensible, and takes `attributes` from all its properties, of which
 * JS_WRITABLE only from data. Objects that were alike stay so. False, having done nothing, unless
 * it is a plain object with a shared shape and only named properties, of which some change. */
bool js_restrict_shape(js_vm *vm, js_object *object, uint32_t attributes);

/* Makes a JS_OBJECT_FROZEN_LIST. False, having done nothing, unless it is an array of the usual
 * shape that has elements and no holes. */
bool js_freeze_list(js_vm *vm, js_object *object);

/* Gives the object a unique shape that no cache knows. */
void js_detach_shape(js_vm *vm, js_object *object);

/* Optimized code may take a property of an object with a unique shape for a constant, or rely on
 * its absence. It then marks the object as JS_OBJECT_ASSUMED. */
enum { JS_VOLATILE_OVERWRITES = 2 };

/* To be called before a property is added, removed or redefined. Zero bits stand for all. */
void js_note_change(js_vm *vm, js_object *object, js_key key);

/* To be called before a slot is overwritten. True once its property is known as one that changes,
 * so that a cache may overwrite it without calling this. */
bool js_note_overwrite(js_vm *vm, js_object *object, uint32_t slot);

/* Makes it JS_OBJECT_INTACT until one of its properties is overwritten, redefined or removed. Only
 * for an object that no script has seen. */
void js_note_intact(js_vm *vm, js_object *object);

/* Tells the caches that look through `object` to a holder, or hold it, that it is changing. */
static inline void js_notify_watchers(js_vm *vm, js_object *object)
{
    if (object->cell.flags & JS_OBJECT_WATCHED) {
        object->cell.flags &= (uint16_t)~JS_OBJECT_WATCHED;
        vm->prototype_epoch++;
    }
}
