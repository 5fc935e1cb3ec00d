/* The properties that optimized code relies on without testing them.
 *
 * Each unit has one assumption, and a list of what it stands for. All index keys count as one. */

#include "base/bitset.h"
#include "js/jit/tier.h"
#include "js/jit/unit.h"

static js_key normalized(js_key key)
{
    return js_key_is_index(key) ? js_index_key(0) : key;
}

static uint32_t hash_of(const js_object *object, js_key key)
{
    return hash_number((uintptr_t)object * 31 + key.bits) % JS_DEPENDENCY_BITS;
}

void js_depend_on(js_unit *unit, js_object *object, js_key key)
{
    js_jit *jit = unit->vm->jit;
    assert(js_shape_is_unique(object->shape));
    object->cell.flags |= JS_OBJECT_ASSUMED;
    vector_push(&unit->memory, &unit->dependencies, (js_dependency){object, key});
    bitset_add((bitset){jit->depended_on}, hash_of(object, key));
}

static const js_dependency *find_dependency(const js_unit *unit, const js_object *object,
                                            js_key key)
{
    for (uint32_t i = 0; i < unit->dependencies.count; i++) {
        const js_dependency *each = &unit->dependencies.items[i];
        if (each->object == object && (!key.bits || js_key_equals(each->key, key)))
            return each;
    }
    return NULL;
}

void js_forget_dependencies(js_jit *jit)
{
    memset(jit->depended_on, 0, sizeof jit->depended_on);
    for (const js_unit *unit = jit->units; unit; unit = unit->next) {
        const js_dependency *all = unit->dependencies.items;
        for (uint32_t i = 0; i < unit->dependencies.count; i++)
            bitset_add((bitset){jit->depended_on}, hash_of(all[i].object, all[i].key));
    }
}

void js_break_assumptions(js_vm *vm, js_object *object, js_key key)
{
    js_jit *jit = vm->jit;
    key = normalized(key);
    if (!key.bits)
        object->cell.flags &= (uint16_t)~JS_OBJECT_ASSUMED;
    else if (!bitset_has((bitset){jit->depended_on}, hash_of(object, key)))
        return;
    bool has_discarded = false;
    for (js_unit *unit = jit->units; unit; unit = unit->next) {
        const js_dependency *broken = find_dependency(unit, object, key);
        if (broken && js_is_cautious(unit)) {
            object->cell.flags |= JS_OBJECT_ASSUMED;
            js_start_quiet_period(unit);
        } else if (broken) {
            unit->culprit = *broken;
            unit->invalidations++;
            js_discard_unit(unit);
            has_discarded = true;
        }
    }
    if (has_discarded)
        js_forget_dependencies(jit);
}
