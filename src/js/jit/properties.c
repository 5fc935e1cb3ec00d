/* Properties, globals and captured variables.
 *
 * A property is found by comparing shapes, with those that the instruction's cache has seen. What
 * lies beyond the object itself is looked up now and relied on, so a method is a constant. */

#include "js/jit/translator.h"
#include "js/objects/module.h"
#include "js/objects/property.h"

enum { MAX_CASES = JS_OLDER_ENTRIES + 1 };

uint32_t js_class_of_key(js_key key)
{
    return FIRST_PROPERTY_CLASS + js_key_hash(key) % (WEFT_ALIAS_MASK + 1 - FIRST_PROPERTY_CLASS);
}

uint32_t js_class_of_variable(uint32_t slot)
{
    return FIRST_SCOPE_CLASS + slot % (FIRST_PROPERTY_CLASS - FIRST_SCOPE_CLASS);
}

weft_value js_shape_in(js_translator *t, weft_value object)
{
    return weft_load(t->b, WEFT_OP_LOAD, WEFT_I64, object, FIELD(js_object, shape), OF_SHAPES);
}

weft_value js_kind_in(js_translator *t, weft_value object)
{
    return weft_load(t->b, WEFT_OP_LOAD8_U, WEFT_I32, object, FIELD(js_cell, kind), UNCHANGING);
}

static weft_value slots_in(js_translator *t, weft_value object)
{
    return weft_load(t->b, WEFT_OP_LOAD, WEFT_I64, object, FIELD(js_object, slots),
                     OF_SLOT_POINTERS);
}

static js_term load_slot(js_translator *t, weft_value object, uint32_t slot, js_key key)
{
    weft_builder *b = t->b;
    return js_boxed_term(LOAD(WEFT_I64, slots_in(t, object), (int32_t)(slot * sizeof(js_value)),
                              js_class_of_key(key)));
}

static void store_slot(js_translator *t, weft_value object, uint32_t slot, js_key key,
                       js_term value)
{
    js_store_term(t, slots_in(t, object), (int32_t)(slot * sizeof(js_value)), value,
                  js_class_of_key(key));
    js_note_effect(t);
}

/* ---- Lookups that are done now --------------------------------------------------------------- */

typedef struct lookup {
    bool is_known;
    js_object *holder; /* NULL if it is absent */
    uint32_t slot;
    uint32_t attributes;
} lookup;

static lookup look_up(js_translator *t, js_object *first, js_key key)
{
    for (js_object *holder = first; holder; holder = holder->shape->prototype) {
        if (js_is_cautious(t->unit) || !js_shape_is_unique(holder->shape) ||
            js_kind_is_typed_array(js_kind_of(holder)) || js_key_is_exotic(t->vm, holder, key))
            return (lookup){0};
        uint32_t slot = js_shape_find(holder->shape, key);
        if (slot != NO_INDEX)
            return (lookup){true, holder, slot, js_shape_property(holder->shape, slot)->attributes};
    }
    return (lookup){.is_known = true, .attributes = JS_PLAIN};
}

static void rely_on_lookup(js_translator *t, js_object *first, js_key key, const lookup *found)
{
    for (js_object *each = first; each; each = each->shape->prototype) {
        js_rely_on(t, each, key);
        if (each == found->holder)
            break;
    }
}

static bool is_volatile(const js_object *holder, uint32_t slot)
{
    return js_shape_property(holder->shape, slot)->overwrites >= JS_VOLATILE_OVERWRITES;
}

static js_term value_of_lookup(js_translator *t, js_object *first, js_key key, const lookup *found)
{
    rely_on_lookup(t, first, key, found);
    if (!found->holder)
        return js_constant_term(t, JS_UNDEFINED);
    js_value value = found->holder->slots[found->slot];
    if (!is_volatile(found->holder, found->slot))
        return js_constant_term(t, value);
    return load_slot(t, js_cell_address(t, found->holder), found->slot, key);
}

/* ---- Cases of a cache ------------------------------------------------------------------------ */

typedef struct cases {
    js_cache_entry entries[MAX_CASES];
    lookup inherited[MAX_CASES];
    uint32_t count;
    bool is_complete; /* they are all that has been seen */
} cases;

static void add_case(js_translator *t, cases *all, const js_cache_entry *entry, js_key key)
{
    for (uint32_t i = 0; i < all->count; i++)
        if (all->entries[i].shape == entry->shape)
            return;
    lookup found = {.is_known = entry->access != JS_ACCESS_ACCESSOR};
    if (found.is_known && entry->access != JS_ACCESS_OWN && entry->access != JS_ACCESS_DEFINE)
        found = look_up(t, entry->shape->prototype, key);
    if (!found.is_known || found.attributes & JS_ACCESSOR ||
        (entry->access == JS_ACCESS_ADD && !(found.attributes & JS_WRITABLE))) {
        all->is_complete = false;
        return;
    }
    all->inherited[all->count] = found;
    all->entries[all->count++] = *entry;
}

static cases cases_of(js_translator *t, const js_cache *cache)
{
    cases all = {.is_complete = !cache->is_irregular && cache->misses <= JS_OLDER_ENTRIES};
    if (!cache->entry.shape || cache->misses >= JS_MEGAMORPHIC_MISSES)
        return (cases){0};
    add_case(t, &all, &cache->entry, cache->key);
    for (uint32_t i = 0; cache->older && i < JS_OLDER_ENTRIES; i++)
        if (cache->older[i].shape)
            add_case(t, &all, &cache->older[i], cache->key);
    return all;
}

/* Its caller stores the result again, which tells weft that the slots have moved. */
static js_value *grown_slots(js_vm *vm, js_object *object, uint64_t count)
{
    js_reserve_slots(vm, object, (uint32_t)count);
    return object->slots;
}

/* Carries out one case; a store gives the value that it was given. */
static js_term build_case(js_translator *t, const cases *all, uint32_t index, js_key key,
                          weft_value object, js_term stored)
{
    weft_builder *b = t->b;
    const js_cache_entry *entry = &all->entries[index];
    if (!stored.boxed.id)
        return entry->access == JS_ACCESS_OWN
                   ? load_slot(t, object, entry->slot, key)
                   : value_of_lookup(t, entry->shape->prototype, key, &all->inherited[index]);
    if (entry->access == JS_ACCESS_ADD)
        rely_on_lookup(t, entry->shape->prototype, key, &all->inherited[index]);
    if (entry->access != JS_ACCESS_OWN) {
        weft_value capacity = LOAD(WEFT_I32, object, FIELD(js_cell, length), OF_SLOT_POINTERS);
        weft_block roomy = js_plain_block(t, false);
        weft_block full = js_plain_block(t, true);
        weft_branch(b, BINARY(GT_U, capacity, I32(entry->slot)), roomy, full);
        weft_begin(b, full);
        weft_value slots = QUIET_RUNTIME(grown_slots, object, I64(entry->slot + 1));
        STORE(object, FIELD(js_object, slots), slots, OF_SLOT_POINTERS);
        weft_jump(b, roomy, NULL);
        weft_begin(b, roomy);
        js_store_term(t, object, FIELD(js_object, shape),
                      js_boxed_term(js_cell_address(t, entry->next_shape)), OF_SHAPES);
    }
    store_slot(t, object, entry->slot, key, stored);
    return stored;
}

static bool are_alike(const cases *all)
{
    for (uint32_t i = 1; i < all->count; i++) {
        const js_cache_entry *entry = &all->entries[i];
        if (entry->access != JS_ACCESS_OWN || all->entries[0].access != JS_ACCESS_OWN ||
            entry->slot != all->entries[0].slot)
            return false;
    }
    return true;
}

static weft_value has_shape(js_translator *t, weft_value shape, const js_cache_entry *entry)
{
    return weft_binary(t->b, WEFT_OP_EQ, shape, js_cell_address(t, entry->shape));
}

/* Reads the data that a cache's first entry leads to when the code runs, as the interpreter does.
 */
static weft_value read_through_entry(js_translator *t, const js_cache *cache, weft_value holder)
{
    weft_builder *b = t->b;
    weft_value slot = LOAD(WEFT_I32, ADDRESS(cache), FIELD(js_cache, entry.slot), OF_THE_ENGINE);
    weft_value offset = BINARY(MUL, UNARY(EXTEND_U, slot), I64(sizeof(js_value)));
    return LOAD(WEFT_I64, BINARY(ADD, slots_in(t, holder), offset), 0, js_class_of_key(cache->key));
}

static weft_value entry_field(weft_builder *b, const js_cache *cache, weft_type type, size_t offset)
{
    return LOAD(type, ADDRESS(&cache->entry), (int32_t)offset, OF_THE_ENGINE);
}

#define ENTRY_FIELD(type, member) entry_field(b, cache, type, offsetof(js_cache_entry, member))

/* For cautious code, which may not look up an inherited property now. */
static js_term get_inherited_by_cache(js_translator *t, js_cache *cache, js_term base)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block miss = js_split(t, js_apply(t, IS_OBJECT, base), true);
    weft_value shape = js_shape_in(t, js_apply(t, FILTER_OBJECT, base));
    weft_value epoch =
        LOAD(WEFT_I64, weft_context(b), FIELD(js_vm, prototype_epoch), OF_THE_ENGINE);
    js_split_to(t, BINARY(EQ, shape, ENTRY_FIELD(WEFT_I64, shape)), miss);
    js_split_to(t, BINARY(EQ, ENTRY_FIELD(WEFT_I32, access), I32(JS_ACCESS_INHERITED)), miss);
    js_split_to(t, BINARY(EQ, epoch, ENTRY_FIELD(WEFT_I64, epoch)), miss);
    js_join(t, &choice, read_through_entry(t, cache, ENTRY_FIELD(WEFT_I64, holder)));
    weft_begin(b, miss);
    return js_boxed_term(
        js_close_choice(t, &choice, RUNTIME(js_cached_get, ADDRESS(cache), base.boxed)));
}

static js_term get_global_by_cache(js_translator *t, js_instruction *at, const js_cache *cache)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_value holder = ENTRY_FIELD(WEFT_I64, holder);
    weft_block miss = js_split(t, BINARY(NE, holder, I64(0)), true);
    js_split_to(t, BINARY(EQ, js_shape_in(t, holder), ENTRY_FIELD(WEFT_I64, shape)), miss);
    js_join(t, &choice, read_through_entry(t, cache, holder));
    weft_begin(b, miss);
    return js_boxed_term(js_close_choice(t, &choice, js_call_operation(t, at)));
}

static js_term access_by_cache(js_translator *t, js_cache *cache, js_term base, js_term stored)
{
    weft_builder *b = t->b;
    if (!stored.boxed.id && js_is_cautious(t->unit) && cache->entry.access == JS_ACCESS_INHERITED)
        return get_inherited_by_cache(t, cache, base);
    if (!stored.boxed.id)
        return js_boxed_term(RUNTIME(js_cached_get, ADDRESS(cache), base.boxed));
    RUNTIME(js_cached_set, ADDRESS(cache), base.boxed, stored.boxed,
            I64(js_code_is_strict(t->now->code) ? JS_OR_THROW : JS_OR_FALSE));
    return stored;
}

/* Any other shape deoptimizes. */
static js_term access_known_shapes(js_translator *t, const cases *all, js_key key, js_term base,
                                   js_term stored)
{
    weft_builder *b = t->b;
    weft_value object = js_apply(t, NEED_OBJECT, base);
    weft_value shape = js_shape_in(t, object);
    uint32_t last = all->count - 1;
    if (are_alike(all)) {
        weft_value is_known = has_shape(t, shape, &all->entries[0]);
        for (uint32_t i = 1; i <= last; i++)
            is_known = BINARY(OR, is_known, has_shape(t, shape, &all->entries[i]));
        js_check(t, is_known);
        return build_case(t, all, 0, key, object, stored);
    }
    js_choice choice = js_open_choice(t, WEFT_I64);
    for (uint32_t i = 0; i < last; i++) {
        weft_block next = js_split(t, has_shape(t, shape, &all->entries[i]), false);
        js_join(t, &choice, build_case(t, all, i, key, object, stored).boxed);
        weft_begin(b, next);
    }
    js_check(t, has_shape(t, shape, &all->entries[last]));
    return js_boxed_term(
        js_close_choice(t, &choice, build_case(t, all, last, key, object, stored).boxed));
}

static js_term access_property(js_translator *t, js_instruction *at, js_cache *cache, js_term base,
                               js_term stored)
{
    weft_builder *b = t->b;
    bool saw_primitives = at->feedback & (JS_SAW_STRING | JS_SAW_OTHER);
    cases all = cases_of(t, cache);
    if (all.count == 0)
        return access_by_cache(t, cache, base, stored);
    if (all.is_complete && js_may_guess(at) && !saw_primitives)
        return access_known_shapes(t, &all, cache->key, base, stored);

    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block other = js_split(t, js_apply(t, IS_OBJECT, base), false);
    weft_value object = js_apply(t, FILTER_OBJECT, base);
    weft_value shape = js_shape_in(t, object);
    for (uint32_t i = 0; i < all.count; i++) {
        weft_block next = i + 1 < all.count ? js_plain_block(t, false) : other;
        js_split_to(t, has_shape(t, shape, &all.entries[i]), next);
        js_join(t, &choice, build_case(t, &all, i, cache->key, object, stored).boxed);
        weft_begin(b, next);
    }
    return js_boxed_term(
        js_close_choice(t, &choice, access_by_cache(t, cache, base, stored).boxed));
}

js_term js_get_of_known(js_translator *t, js_object *object, js_key key)
{
    lookup found = object ? look_up(t, object, key) : (lookup){0};
    if (!found.is_known || found.attributes & JS_ACCESSOR)
        return NO_TERM;
    return value_of_lookup(t, object, key, &found);
}

js_term js_get_cached_data(js_translator *t, const js_cache *cache, js_term base)
{
    js_term known = js_get_of_known(t, js_known_object(base), cache->key);
    if (known.boxed.id)
        return known;
    cases all = cases_of(t, cache);
    return all.count && all.is_complete ? access_known_shapes(t, &all, cache->key, base, NO_TERM)
                                        : NO_TERM;
}

/* Inlines the getter or setter of a site that has had one shape. If it is the object's own, the
 * object must be known. */
static bool build_accessor(js_translator *t, js_instruction *at, const js_cache *cache,
                           js_term base, const js_term *stored)
{
    weft_builder *b = t->b;
    const js_cache_entry *entry = &cache->entry;
    if (!js_uses_accessor(at) || js_feedback(at) || !js_may_guess(at) || cache->older ||
        cache->is_irregular)
        return false;
    js_object *known = js_known_object(base);
    lookup found = {0};
    if (entry->holder)
        found = look_up(t, entry->shape->prototype, cache->key);
    else if (known && known->shape == entry->shape)
        found = (lookup){true, known, entry->slot, JS_ACCESSOR};
    if (!(found.attributes & JS_ACCESSOR))
        return false;
    js_value pair = found.holder->slots[found.slot];
    js_term callee =
        js_constant_term(t, js_as_items(pair)[stored ? JS_SETTER_ITEM : JS_GETTER_ITEM]);
    js_call_site site = {at, callee, NO_TERM, NO_TERM, stored, stored != NULL};
    if (!js_can_inline(t, &site))
        return false;

    weft_value object = js_apply(t, NEED_OBJECT, base);
    js_check(t, has_shape(t, js_shape_in(t, object), entry));
    js_term present = entry->holder
                          ? value_of_lookup(t, entry->shape->prototype, cache->key, &found)
                          : load_slot(t, object, found.slot, cache->key);
    js_check(t, BINARY(EQ, present.boxed, js_constant_term(t, pair).boxed));
    site.receiver = known ? base : js_term_as(t, AS_OBJECT, object);
    js_term result = js_call_inline(t, &site, WEFT_GUARD_CLASS);
    if (t->is_open && !stored)
        WRITE(0, result);
    return true;
}

bool js_build_get_property(js_translator *t, js_instruction *at)
{
    js_cache *cache = js_cache_operand(at, 2);
    js_term base = READ(1);
    if (build_accessor(t, at, cache, base, NULL))
        return true;
    js_term value = js_get_of_known(t, js_known_object(base), cache->key);
    const js_fresh_object *fresh = js_freshness(t, base);
    if (fresh && js_shape_size(fresh->shape) == 0)
        value = js_get_of_known(t, fresh->shape->prototype, cache->key);
    js_object *strings = t->vm->intrinsics[JS_STRING_PROTOTYPE];
    if (!value.boxed.id && at->opcode == OP_get_property && js_feedback(at) == JS_SAW_STRING &&
        js_may_guess(at) && !cache->older) {
        js_apply(t, NEED_STRING, base);
        value = js_get_of_known(t, strings, cache->key);
    }
    WRITE(0, value.boxed.id ? value : access_property(t, at, cache, base, NO_TERM));
    return true;
}

bool js_build_set_property(js_translator *t, js_instruction *at)
{
    js_cache *cache = js_cache_operand(at, 1);
    js_term stored = READ(2);
    if (!build_accessor(t, at, cache, READ(0), &stored))
        access_property(t, at, cache, READ(0), stored);
    return true;
}

bool js_build_own_access(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    bool loads = at->opcode == OP_get_private;
    const js_cache *cache = js_cache_operand(at, 3);
    cases all = cases_of(t, cache);
    if (!all.count || !all.is_complete || !js_may_guess(at))
        return false;
    js_check(t, BINARY(EQ, READ(loads + 1).boxed,
                       js_constant_term(t, (js_value){cache->key.bits}).boxed));
    js_term result =
        access_known_shapes(t, &all, cache->key, READ(loads), loads ? NO_TERM : READ(2));
    if (loads)
        WRITE(0, result);
    return true;
}

/* The `length` of typed arrays of one shape, while its getter is the library's. */
static weft_value typed_length(js_translator *t, const js_cache *cache, js_term base)
{
    const js_shape *shape = cache->entry.shape;
    if (!shape || cache->older || !js_kind_is_typed_array(shape->object_kind) ||
        cache->entry.access != JS_ACCESS_ACCESSOR || !cache->entry.holder)
        return NO_VALUE;
    lookup found = look_up(t, shape->prototype, cache->key);
    if (!(found.attributes & JS_ACCESSOR) || is_volatile(found.holder, found.slot) ||
        js_as_object(js_as_items(found.holder->slots[found.slot])[JS_GETTER_ITEM]) !=
            t->vm->intrinsics[JS_TYPED_LENGTH_GETTER])
        return NO_VALUE;
    weft_value array = js_apply(t, NEED_OBJECT, base);
    js_check(t, has_shape(t, js_shape_in(t, array), &cache->entry));
    rely_on_lookup(t, shape->prototype, cache->key, &found);
    return js_typed_range_of(t, base, array, shape->object_kind).length;
}

static weft_value array_length(js_translator *t, weft_value array)
{
    weft_builder *b = t->b;
    weft_value length = LOAD(WEFT_I32, array, FIELD(js_object, array_length), OF_ARRAY_HEADERS);
    js_check(t, BINARY(GE_S, length, I32(0)));
    return length;
}

static js_term length_of_any(js_translator *t, js_instruction *at, js_term base)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I64);
    if (at->feedback & JS_SAW_STRING) {
        weft_block next = js_split(t, js_apply(t, IS_STRING, base), false);
        js_join(t, &choice,
                weft_box(b, AS_INT32, js_length_in(b, js_apply(t, FILTER_STRING, base))));
        weft_begin(b, next);
    }
    if (at->feedback & JS_SAW_DENSE && js_may_guess(at)) {
        weft_block next = js_split(t, js_apply(t, IS_OBJECT, base), false);
        weft_value object = js_apply(t, FILTER_OBJECT, base);
        js_split_to(t, BINARY(EQ, js_kind_in(t, object), I32(JS_KIND_ARRAY)), next);
        js_join(t, &choice, weft_box(b, AS_INT32, array_length(t, object)));
        weft_begin(b, next);
    }
    js_term other = access_by_cache(t, js_cache_operand(at, 2), base, NO_TERM);
    return js_boxed_term(js_close_choice(t, &choice, other.boxed));
}

bool js_build_get_length(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    const js_cache *cache = js_cache_operand(at, 2);
    js_term base = READ(1);
    uint32_t seen = js_may_guess(at) ? js_feedback(at) : JS_SAW_OTHER;
    weft_value length = NO_VALUE;
    if (seen == JS_SAW_DENSE && !cache->entry.shape) {
        weft_value array = js_apply(t, NEED_OBJECT, base);
        js_check(t, BINARY(EQ, js_kind_in(t, array), I32(JS_KIND_ARRAY)));
        length = array_length(t, array);
    } else if (seen == JS_SAW_STRING && !cache->entry.shape) {
        length = js_length_in(b, js_apply(t, NEED_STRING, base));
    } else if (seen == 0) {
        return js_build_get_property(t, at);
    } else if (seen % JS_SAW_INT8_ARRAY == 0) {
        length = typed_length(t, cache, base);
    }
    WRITE(0, length.id ? js_term_as(t, AS_INT32, length) : length_of_any(t, at, base));
    return true;
}

bool js_build_global(js_translator *t, js_instruction *at)
{
    bool stores = at->opcode == OP_set_global;
    js_key name = js_cache_operand(at, !stores)->key;
    if (!stores && js_is_cautious(t->unit)) {
        WRITE(0, get_global_by_cache(t, at, js_cache_operand(at, 1)));
        return true;
    }
    js_object *holder = js_global_holder(t->vm, name);
    lookup found = holder ? look_up(t, holder, name) : (lookup){0};
    if (!found.holder || found.attributes & JS_ACCESSOR || js_is_hole(holder->slots[found.slot]) ||
        (stores && !(found.attributes & JS_WRITABLE && is_volatile(holder, found.slot))))
        return false;
    if (stores) {
        js_rely_on(t, holder, name);
        store_slot(t, js_cell_address(t, holder), found.slot, name, READ(1));
    } else {
        WRITE(0, value_of_lookup(t, holder, name, &found));
    }
    return true;
}

/* ---- Scopes ---------------------------------------------------------------------------------- */

static weft_value items_of(js_translator *t, js_term scope)
{
    weft_builder *b = t->b;
    return BINARY(SUB, scope.boxed, I64(JS_TAG_BITS(JS_TAG_INTERNAL)));
}

static js_term outer_scope(js_translator *t, uint32_t hops)
{
    weft_builder *b = t->b;
    js_term scope = t->now->scope;
    while (hops--)
        scope =
            scope.constant.bits
                ? js_constant_term(t, js_as_items(scope.constant)[0])
                : js_boxed_term(LOAD(WEFT_I64, items_of(t, scope), js_item_offset(0), UNCHANGING));
    return scope;
}

bool js_build_scope_access(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    bool loads = at->opcode == OP_get_local || at->opcode == OP_get_outer;
    bool is_outer = at->opcode == OP_get_outer || at->opcode == OP_set_outer;
    js_term scope = is_outer ? outer_scope(t, OPERAND_AT(loads)) : READ(loads);
    uint32_t slot = OPERAND_AT(loads + 1);
    js_value value = scope.constant.bits ? js_as_items(scope.constant)[slot] : JS_HOLE;
    if (!loads) {
        js_store_term(t, items_of(t, scope), js_item_offset(slot), READ(2),
                      js_class_of_variable(slot));
        js_note_effect(t);
    } else if (at->feedback & JS_IS_SET_ONCE && !js_is_hole(value) && !js_is_undefined(value)) {
        WRITE(0, js_constant_term(t, value));
    } else {
        WRITE(0, js_boxed_term(LOAD(WEFT_I64, items_of(t, scope), js_item_offset(slot),
                                    js_class_of_variable(slot))));
    }
    return true;
}

bool js_build_import(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    js_value reference = READ(1).constant;
    if (!reference.bits)
        return false;
    const js_value *items = js_as_items(reference);
    js_value value = js_follow_reference(reference);
    uint32_t slot = (uint32_t)js_as_int32(items[JS_REFERENCE_SLOT]);
    if (js_as_boolean(items[JS_REFERENCE_IS_SET_ONCE]) && !js_is_hole(value) &&
        !js_is_undefined(value))
        WRITE(0, js_constant_term(t, value));
    else
        WRITE(0, js_boxed_term(LOAD(WEFT_I64,
                                    js_cell_address(t, js_as_cell(items[JS_REFERENCE_SCOPE])),
                                    js_item_offset(slot), js_class_of_variable(slot))));
    return true;
}

/* ---- instanceof ------------------------------------------------------------------------------ */

/* A chain that ends in an exotic object, or in a function, is left to the interpreter. */
static weft_value inherits_from(js_translator *t, js_term value, weft_value prototype)
{
    weft_builder *b = t->b;
    js_choice choice = js_open_choice(t, WEFT_I32);
    weft_block no = js_split(t, js_apply(t, IS_INSTANCE_CANDIDATE, value), false);
    weft_block step = weft_block_new(b, (const weft_type[]){WEFT_I64}, 1);
    weft_jump(b, step, VALUES(js_apply(t, FILTER_OBJECT, value)));
    weft_begin(b, step);
    weft_value shape = js_shape_in(t, weft_block_parameter(b, step, 0));
    weft_value parent = LOAD(WEFT_I64, shape, FIELD(js_shape, prototype), OF_SHAPES);
    weft_block other = js_split(t, BINARY(EQ, parent, prototype), false);
    js_join(t, &choice, I32(true));
    weft_begin(b, other);
    weft_block again = js_plain_block(t, false);
    weft_block end = js_plain_block(t, false);
    weft_branch_likely(b, BINARY(NE, parent, I64(0)), again, end, 0.5F);
    weft_begin(b, end);
    weft_value kind = LOAD(WEFT_I32, shape, FIELD(js_shape, object_kind), UNCHANGING);
    js_check(t, BINARY(LT_U, kind, I32(JS_KIND_EXOTIC)));
    weft_jump(b, no, NULL);
    weft_begin(b, again);
    weft_jump(b, step, &parent);
    weft_begin(b, no);
    return js_close_choice(t, &choice, I32(false));
}

bool js_build_instance_of(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    if (at->feedback & (JS_SAW_OTHER | JS_GUESS_FAILED))
        return false;
    js_term method = js_get_cached_data(t, js_cache_operand(at, 3), READ(2));
    js_term prototype = js_get_cached_data(t, js_cache_operand(at, 4), READ(2));
    if (!method.boxed.id || !prototype.boxed.id)
        return false;
    js_check(t, BINARY(EQ, method.boxed, ADDRESS(t->vm->intrinsics[JS_FUNCTION_HAS_INSTANCE])));
    weft_value kind = js_kind_in(t, js_apply(t, NEED_OBJECT, READ(2)));
    js_check(t, BINARY(LE_U, BINARY(SUB, kind, I32(JS_KIND_CLOSURE)),
                       I32(JS_KIND_NATIVE - JS_KIND_CLOSURE)));
    WRITE(0, js_term_as(t, AS_BOOLEAN,
                        inherits_from(t, READ(1), js_apply(t, NEED_OBJECT, prototype))));
    return true;
}
