/* Properties by name.
 *
 * An access compares its object's shape with those of its cases (cases.h), unless the shape is
 * known already. One that has met too many asks the table that all caches share. */

#include "js/jit/cases.h"
#include "js/objects/property.h"

uint32_t js_class_of_key(js_key key)
{
    return FIRST_PROPERTY_CLASS + js_key_hash(key) % (WEFT_ALIAS_MASK + 1 - FIRST_PROPERTY_CLASS);
}

weft_value js_shape_in(js_translator *t, weft_value object)
{
    return weft_load(t->b, WEFT_OP_LOAD, WEFT_I64, object, FIELD(js_object, shape), OF_SHAPES);
}

weft_value js_kind_in(js_translator *t, weft_value object)
{
    uint64_t address;
    /* Behind a test of its tag, in code that never runs, the constant may be any value. */
    if (weft_is_constant(t->b, object, &address) && js_is_object((js_value){address}) &&
        js_is_rooted(t, (js_value){address}))
        return weft_i32(t->b, (int32_t)js_kind_of(js_as_object((js_value){address})));
    return weft_load(t->b, WEFT_OP_LOAD8_U, WEFT_I32, object, FIELD(js_cell, kind), UNCHANGING);
}

weft_value js_is_one_of(js_translator *t, weft_value shape, const js_shapes *shapes)
{
    weft_builder *b = t->b;
    weft_value first = js_cell_address(t, shapes->items[0]);
    weft_value folded = shape;
    for (uint32_t i = 1; i < shapes->count; i++)
        folded = SELECT(BINARY(EQ, shape, js_cell_address(t, shapes->items[i])), first, folded);
    return BINARY(EQ, folded, first);
}

/* ---- Slots ----------------------------------------------------------------------------------- */

static bool has_inner_slots(const js_translator *t, js_term object)
{
    const js_fact *known = object.made ? js_recall(t, JS_FACT_SHAPES, object, 0) : NULL;
    return known && known->has_inner_slots;
}

static weft_value slots_in(js_translator *t, js_term object)
{
    weft_builder *b = t->b;
    if (has_inner_slots(t, object))
        return BINARY(ADD, object.unboxed, I64(sizeof(js_object)));
    return LOAD(WEFT_I64, object.unboxed, FIELD(js_object, slots), OF_SLOT_POINTERS);
}

js_term js_load_slot(js_translator *t, js_term object, uint32_t slot, js_key key)
{
    weft_builder *b = t->b;
    return js_loaded_term(LOAD(WEFT_I64, slots_in(t, object), (int32_t)(slot * sizeof(js_value)),
                               js_class_of_key(key)));
}

void js_store_slot(js_translator *t, js_term object, uint32_t slot, js_key key, js_term value)
{
    js_store_term(t, slots_in(t, object), (int32_t)(slot * sizeof(js_value)), value,
                  js_class_of_key(key));
    js_note_own_effect(t);
    js_learn_by_store(t, (js_fact){JS_FACT_PROPERTY, object, .key = key.bits, value});
    if (js_key_equals(key, t->vm->names.length))
        js_forget_elements(t);
}

/* Its caller stores the result again, which tells weft that the slots have moved. */
static js_value *grown_slots(js_vm *vm, js_object *object, uint64_t count)
{
    js_reserve_slots(vm, object, (uint32_t)count);
    return object->slots;
}

static void make_room(js_translator *t, weft_value object, uint32_t slot)
{
    weft_builder *b = t->b;
    weft_value capacity = LOAD(WEFT_I32, object, FIELD(js_cell, length), OF_SLOT_POINTERS);
    weft_block roomy = js_plain_block(t, false);
    weft_block full = js_plain_block(t, true);
    weft_branch(b, BINARY(GT_U, capacity, I32(slot)), roomy, full);
    weft_begin(b, full);
    weft_value slots = QUIET_RUNTIME(grown_slots, object, I64(slot + 1));
    STORE(object, FIELD(js_object, slots), slots, OF_SLOT_POINTERS);
    weft_jump(b, roomy, NULL);
    weft_begin(b, roomy);
}

static void change_shape(js_translator *t, js_term object, const js_case *addition)
{
    bool has_room = object.made && addition->slot < object.made->capacity;
    bool stays_inner = has_room && has_inner_slots(t, object);
    if (!has_room)
        make_room(t, object.unboxed, addition->slot);
    js_store_term(t, object.unboxed, FIELD(js_object, shape),
                  js_boxed_term(js_cell_address(t, addition->next_shape)), OF_SHAPES);
    js_learn_by_store(t, (js_fact){JS_FACT_SHAPES, object, .shapes = {{addition->next_shape}, 1},
                                   .has_inner_slots = stays_inner});
}

/* ---- One case -------------------------------------------------------------------------------- */

static js_term inherited_value(js_translator *t, const js_case *each, js_key key)
{
    for (uint32_t i = 1; i < each->shapes.count; i++)
        js_rely_on_lookup(t, each->shapes.items[i]->prototype, key, &each->inherited);
    return js_value_of_lookup(t, each->shapes.items[0]->prototype, key, &each->inherited);
}

js_term js_call_accessor(js_translator *t, js_instruction *at, js_value accessors, js_term receiver,
                         js_term stored)
{
    bool stores = stored.boxed.id;
    js_value function = js_as_items(accessors)[stores ? JS_SETTER_ITEM : JS_GETTER_ITEM];
    js_call_site site = {at,
                         js_constant_term(t, function),
                         receiver,
                         NO_TERM,
                         arena_copy(&t->memory, &stored, sizeof stored),
                         stores};
    js_term result = js_call_known(t, &site, WEFT_GUARD_CLASS);
    return stores ? stored : result;
}

/* A store gives the value that it was given. */
static js_term build_case(js_translator *t, const js_property_access *a, const js_case *each)
{
    weft_builder *b = t->b;
    js_key key = a->cache->key;
    if (each->access == JS_ACCESS_ACCESSOR) {
        js_term present = each->inherited.holder ? inherited_value(t, each, key)
                                                 : js_load_slot(t, a->base, each->slot, key);
        js_check(t, BINARY(EQ, present.boxed, js_constant_term(t, each->accessors).boxed));
        return js_call_accessor(t, a->at, each->accessors, a->base, a->stored);
    }
    if (!a->stored.boxed.id && each->access != JS_ACCESS_OWN)
        return inherited_value(t, each, key);
    if (!a->stored.boxed.id)
        return js_load_slot(t, a->base, each->slot, key);
    if (each->access == JS_ACCESS_ADD)
        js_rely_on_lookup(t, each->shapes.items[0]->prototype, key, &each->inherited);
    if (each->next_shape)
        change_shape(t, a->base, each);
    js_store_slot(t, a->base, each->slot, key, a->stored);
    return a->stored;
}

/* ---- Several cases --------------------------------------------------------------------------- */

static void learn_shapes(js_translator *t, js_term object, const js_shapes *shapes)
{
    js_learn(t, (js_fact){JS_FACT_SHAPES, object, .shapes = *shapes,
                          .has_inner_slots = has_inner_slots(t, object)});
}

static bool are_methods(const js_cases *all)
{
    for (const js_case *each = all->items; each < all->items + all->count; each++) {
        const js_object *holder = each->inherited.holder;
        if (each->access != JS_ACCESS_INHERITED || !holder ||
            js_is_volatile(holder, each->inherited.slot) ||
            !js_is_callable(holder->slots[each->inherited.slot]))
            return false;
    }
    return true;
}

static bool writes_elsewhere(const js_instruction *at, int32_t number)
{
    bool is_single =
        at->opcode == OP_move || at->opcode == OP_load_int || at->opcode == OP_load_constant;
    return is_single && at->operands[0] != number;
}

/* Whether nothing that needs a frame state comes between this load and a call of what it gives. */
static bool is_called_at_once(const js_translator *t, js_instruction *load)
{
    const js_activation *f = t->now;
    for (js_instruction *at = load; load->opcode == OP_get_property;) {
        at = js_next_instruction(at);
        if (f->facts.is_target[js_number_at(&f->facts, js_offset_of(f, at))] ||
            js_has_never_run(at))
            return false;
        if (!writes_elsewhere(at, load->operands[0]))
            return at->opcode == OP_call && at->operands[4] == load->operands[0];
    }
    return false;
}

/* The call that follows will branch on the shape, and most often leave this value unused. If it
 * follows at once, its last branch serves as the check. */
static js_term choose_method(js_translator *t, const js_property_access *a, const js_cases *all,
                             weft_value shape)
{
    weft_builder *b = t->b;
    js_method_table table = {a->base, .shape = shape};
    if (all->coverage != JS_COVERS_POSSIBLE) {
        if (is_called_at_once(t, a->at)) {
            js_state(t);
            table.unchecked = a->at;
        } else {
            js_check(t, js_is_one_of(t, shape, &all->shapes));
        }
        learn_shapes(t, a->base, &all->shapes);
    }
    table.known = js_recall(t, JS_FACT_SHAPES, a->base, 0);
    weft_value chosen = NO_VALUE;
    for (const js_case *each = all->items; each < all->items + all->count; each++) {
        js_term method = inherited_value(t, each, a->cache->key);
        for (uint32_t i = 0; i < each->shapes.count; i++) {
            table.methods[table.shapes.count] = method.constant;
            js_shapes_add(&table.shapes, each->shapes.items[i]);
        }
        chosen = chosen.id ? SELECT(js_is_one_of(t, shape, &each->shapes), method.unboxed, chosen)
                           : method.unboxed;
    }
    js_term method = js_term_as(t, AS_OBJECT, chosen);
    method.method = arena_copy(&t->memory, &table, sizeof table);
    return method;
}

/* Ends with the block begun in which the shape is none of those cases'. */
static void try_cases(js_translator *t, js_choice *choice, const js_property_access *a,
                      weft_value shape, const js_case *cases, uint32_t count, weft_block otherwise)
{
    for (uint32_t i = 0; i < count; i++) {
        weft_block next = i + 1 < count ? js_plain_block(t, false) : otherwise;
        js_split_to(t, js_is_one_of(t, shape, &cases[i].shapes), next);
        learn_shapes(t, a->base, &cases[i].shapes);
        js_join_term(t, choice, build_case(t, a, &cases[i]));
        weft_begin(t->b, next);
    }
}

/* Any other shape deoptimizes. */
static js_term access_by_cases(js_translator *t, js_property_access a, const js_cases *all)
{
    a.base = js_object_of(t, a.base);
    bool is_certain = all->coverage == JS_COVERS_POSSIBLE;
    if (is_certain && all->count == 1)
        return build_case(t, &a, &all->items[0]);
    weft_value shape = js_shape_in(t, a.base.unboxed);
    if (all->count == 1) {
        js_check(t, js_is_one_of(t, shape, &all->shapes));
        learn_shapes(t, a.base, &all->shapes);
        return build_case(t, &a, &all->items[0]);
    }
    if (are_methods(all))
        return choose_method(t, &a, all, shape);
    const js_case *last = &all->items[all->count - 1];
    js_choice choice = js_open_choice(t, WEFT_I64);
    try_cases(t, &choice, &a, shape, all->items, all->count - 1, js_plain_block(t, false));
    if (!is_certain)
        js_check(t, js_is_one_of(t, shape, &last->shapes));
    learn_shapes(t, a.base, &last->shapes);
    return js_close_term_choice(t, &choice, build_case(t, &a, last));
}

static weft_value refusal(js_translator *t)
{
    return weft_i64(t->b, js_code_is_strict(t->now->code) ? JS_OR_THROW : JS_OR_FALSE);
}

static js_term access_by_cache(js_translator *t, const js_property_access *a)
{
    weft_builder *b = t->b;
    if (!a->stored.boxed.id)
        return js_boxed_term(RUNTIME(js_cached_get, ADDRESS(a->cache), a->base.boxed));
    RUNTIME(js_cached_set, ADDRESS(a->cache), a->base.boxed, a->stored.boxed, refusal(t));
    return a->stored;
}

static js_term access_by_table(js_translator *t, const js_property_access *a)
{
    weft_builder *b = t->b;
    weft_value key = I64(a->cache->key.bits);
    if (!a->stored.boxed.id)
        return js_get_by_table(t, a->base, key, C_FUNCTION(js_shared_get));
    RUNTIME(js_shared_set, a->base.boxed, key, a->stored.boxed, refusal(t));
    return a->stored;
}

/* Any other shape goes by the cache, which so learns of it. */
static js_term access_by_cases_or_cache(js_translator *t, const js_property_access *a,
                                        const js_cases *all, bool is_surprise)
{
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block other = js_split(t, js_apply(t, IS_OBJECT, a->base), is_surprise);
    js_property_access narrowed = *a;
    narrowed.base.unboxed = js_apply(t, FILTER_OBJECT, a->base);
    narrowed.base.as = AS_OBJECT;
    try_cases(t, &choice, &narrowed, js_shape_in(t, narrowed.base.unboxed), all->items, all->count,
              other);
    if (is_surprise)
        js_count_surprise(t);
    return js_close_term_choice(t, &choice, access_by_cache(t, a));
}

static bool has_unique_shape(const js_shapes *shapes)
{
    for (uint32_t i = 0; i < shapes->count; i++)
        if (js_shape_is_unique(shapes->items[i]))
            return true;
    return false;
}

static bool are_enough(const js_property_access *a, const js_cases *all)
{
    return all->coverage == JS_COVERS_POSSIBLE ||
           (all->count && all->coverage == JS_COVERS_SEEN && js_may_guess(a->at));
}

static bool is_own_data(const js_cases *all)
{
    for (uint32_t i = 0; i < all->count; i++)
        if (all->items[i].access != JS_ACCESS_OWN)
            return false;
    return true;
}

/* Loads the same value only once, so that what is learned of it serves each time. */
static js_term access_and_learn(js_translator *t, const js_property_access *a, const js_cases *all)
{
    js_term value = access_by_cases(t, *a, all);
    if (!a->stored.boxed.id && is_own_data(all))
        js_learn(t, (js_fact){JS_FACT_PROPERTY, a->base, .key = a->cache->key.bits, value});
    return value;
}

static js_term known_value(js_translator *t, const js_property_access *a)
{
    const js_fact *known = js_recall(t, JS_FACT_PROPERTY, a->base, a->cache->key.bits);
    return known ? known->value : js_get_of_known(t, js_known_object(a->base), a->cache->key);
}

static js_term access_property(js_translator *t, const js_property_access *a)
{
    bool saw_primitives = js_feedback(a->at) & (JS_SAW_STRING | JS_SAW_OTHER);
    js_cases all = js_cases_of(t, a);
    if (all.coverage == JS_COVERS_POSSIBLE || (are_enough(a, &all) && !saw_primitives))
        return access_and_learn(t, a, &all);
    bool keeps_changing = !js_may_guess(a->at) && has_unique_shape(&all.shapes);
    if (a->cache->misses >= JS_MEGAMORPHIC_MISSES || keeps_changing ||
        (js_is_cautious(t->unit) && a->cache->entry.access == JS_ACCESS_INHERITED))
        return access_by_table(t, a);
    if (all.count == 0)
        return access_by_cache(t, a);
    return access_by_cases_or_cache(t, a, &all, all.coverage != JS_COVERS_SOME && !saw_primitives);
}

/* ---- Instructions ---------------------------------------------------------------------------- */

js_term js_get_cached_data(js_translator *t, js_cache *cache, js_term base)
{
    js_property_access a = {t->now->at, cache, JS_USES_ANY, .base = base};
    js_term known = known_value(t, &a);
    if (known.boxed.id)
        return known;
    js_cases all = js_cases_of(t, &a);
    for (uint32_t i = 0; i < all.count; i++)
        if (all.items[i].access == JS_ACCESS_ACCESSOR)
            return NO_TERM;
    return all.count && all.coverage >= JS_COVERS_SEEN ? access_and_learn(t, &a, &all) : NO_TERM;
}

js_value js_known_getter(js_translator *t, js_object *object, js_key key)
{
    js_lookup found = object ? js_look_up(t, object, key) : (js_lookup){0};
    if (!found.is_known || !(found.attributes & JS_ACCESSOR) || !t->can_call ||
        js_is_volatile(found.holder, found.slot))
        return JS_UNDEFINED;
    js_value accessors = found.holder->slots[found.slot];
    if (!js_has_kind(js_as_items(accessors)[JS_GETTER_ITEM], JS_KIND_CLOSURE))
        return JS_UNDEFINED;
    js_rely_on_lookup(t, object, key, &found);
    return accessors;
}

static js_term get_property(js_translator *t, const js_property_access *a)
{
    js_key key = a->cache->key;
    js_term value = known_value(t, a);
    if (value.boxed.id)
        return value;
    js_value accessors = js_known_getter(t, js_known_object(a->base), key);
    if (!js_is_undefined(accessors))
        return js_call_accessor(t, a->at, accessors, a->base, NO_TERM);
    bool is_of_string = a->base.as == AS_STRING || (js_feedback(a->at) == JS_SAW_STRING &&
                                                    js_may_guess(a->at) && !a->cache->older);
    if (a->at->opcode == OP_get_property && is_of_string) {
        js_apply(t, NEED_STRING, a->base);
        value = js_get_of_known(t, t->vm->intrinsics[JS_STRING_PROTOTYPE], key);
    }
    return value.boxed.id ? value : access_property(t, a);
}

bool js_build_get_property(js_translator *t, js_instruction *at)
{
    js_term value = get_property(
        t, &(js_property_access){at, js_cache_operand(at, 2), JS_USES_ANY, .base = READ(1)});
    if (t->is_open)
        WRITE(0, value);
    return true;
}

bool js_build_set_property(js_translator *t, js_instruction *at)
{
    access_property(
        t, &(js_property_access){at, js_cache_operand(at, 1), JS_USES_ANY, READ(0), READ(2)});
    return true;
}

bool js_build_own_access(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    bool loads = at->opcode == OP_get_private;
    js_property_access a = {at, js_cache_operand(at, 3),
                            at->opcode == OP_define_field ? JS_DEFINES_ANEW : JS_USES_OWN,
                            READ(loads), loads ? NO_TERM : READ(2)};
    if (!a.cache->key.bits || !js_may_guess(at))
        return false;
    js_cases all = js_cases_of(t, &a);
    js_term key = READ(loads + 1);
    if (!are_enough(&a, &all) || (key.constant.bits && key.constant.bits != a.cache->key.bits))
        return false;
    js_check(t, BINARY(EQ, key.boxed, js_constant_term(t, (js_value){a.cache->key.bits}).boxed));
    const js_fact *known = js_recall(t, JS_FACT_PROPERTY, a.base, a.cache->key.bits);
    js_term value = loads && known ? known->value : access_and_learn(t, &a, &all);
    if (loads)
        WRITE(0, value);
    return true;
}

/* ---- Lengths --------------------------------------------------------------------------------- */

/* The `length` of typed arrays of one shape, while its getter is the library's. */
static weft_value typed_length(js_translator *t, const js_cache *cache, js_term base)
{
    const js_shape *shape = cache->entry.shape;
    if (!shape || cache->older || !js_kind_is_typed_array(shape->object_kind) ||
        cache->entry.access != JS_ACCESS_ACCESSOR || !cache->entry.holder)
        return NO_VALUE;
    js_lookup found = js_look_up(t, shape->prototype, cache->key);
    if (!(found.attributes & JS_ACCESSOR) || js_is_volatile(found.holder, found.slot) ||
        js_as_object(js_as_items(found.holder->slots[found.slot])[JS_GETTER_ITEM]) !=
            t->vm->intrinsics[JS_TYPED_LENGTH_GETTER])
        return NO_VALUE;
    weft_value array = js_object_of(t, base).unboxed;
    js_check(t, js_is_one_of(t, js_shape_in(t, array), &(js_shapes){{shape}, 1}));
    js_rely_on_lookup(t, shape->prototype, cache->key, &found);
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
    js_property_access other = {at, js_cache_operand(at, 2), JS_USES_ANY, .base = base};
    js_cases all = js_cases_of(t, &other);
    return js_close_term_choice(t, &choice,
                                all.count && is_own_data(&all)
                                    ? access_by_cases_or_cache(t, &other, &all, false)
                                    : access_by_cache(t, &other));
}

bool js_build_get_length(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    const js_cache *cache = js_cache_operand(at, 2);
    js_term base = READ(1);
    uint32_t seen = js_may_guess(at) ? js_feedback(at) : JS_SAW_OTHER;
    weft_value length = NO_VALUE;
    if (js_recall(t, JS_FACT_PROPERTY, base, cache->key.bits))
        return js_build_get_property(t, at);
    if (seen == JS_SAW_DENSE && !cache->entry.shape) {
        weft_value array = js_object_of(t, base).unboxed;
        js_check(t, BINARY(EQ, js_kind_in(t, array), I32(JS_KIND_ARRAY)));
        length = array_length(t, array);
    } else if (base.as == AS_STRING || (seen == JS_SAW_STRING && !cache->entry.shape)) {
        length = js_length_in(b, js_apply(t, NEED_STRING, base));
    } else if (seen == 0) {
        return js_build_get_property(t, at);
    } else if (seen % JS_SAW_INT8_ARRAY == 0) {
        length = typed_length(t, cache, base);
    }
    WRITE(0, length.id ? js_term_as(t, AS_INT32, length) : length_of_any(t, at, base));
    return true;
}
