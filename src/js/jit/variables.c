/* Globals, captured variables and imports. */

#include "js/jit/cases.h"
#include "js/objects/module.h"

uint32_t js_class_of_variable(uint32_t slot)
{
    return FIRST_SCOPE_CLASS + slot % (FIRST_PROPERTY_CLASS - FIRST_SCOPE_CLASS);
}

/* ---- Globals --------------------------------------------------------------------------------- */

/* For cautious code, which may not look it up now. This reads the cache as the interpreter does. */
static js_term get_global_by_cache(js_translator *t, js_instruction *at, const js_cache *cache)
{
    weft_builder *b = t->b;
#define ENTRY(type, member) LOAD(type, ADDRESS(cache), FIELD(js_cache, entry.member), OF_THE_ENGINE)
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_value holder = ENTRY(WEFT_I64, holder);
    weft_block miss = js_split(t, BINARY(NE, holder, I64(0)), true);
    js_split_to(t, BINARY(EQ, js_shape_in(t, holder), ENTRY(WEFT_I64, shape)), miss);
    weft_value slots = LOAD(WEFT_I64, holder, FIELD(js_object, slots), OF_SLOT_POINTERS);
    js_join(t, &choice,
            LOAD(WEFT_I64, js_item_address(b, slots, ENTRY(WEFT_I32, slot), sizeof(js_value)), 0,
                 js_class_of_key(cache->key)));
    weft_begin(b, miss);
    return js_boxed_term(js_close_choice(t, &choice, js_call_operation(t, at)));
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
    js_lookup found = holder ? js_look_up(t, holder, name) : (js_lookup){0};
    if (!found.holder || found.attributes & JS_ACCESSOR || js_is_hole(holder->slots[found.slot]))
        return false;
    bool is_volatile = js_is_volatile(holder, found.slot);
    if (stores && !(found.attributes & JS_WRITABLE && is_volatile))
        return false;
    js_rely_on(t, holder, name);
    if (!is_volatile) {
        WRITE(0, js_constant_term(t, holder->slots[found.slot]));
        return true;
    }
    js_term object = js_constant_term(t, js_object_value(holder));
    const js_fact *known = js_recall(t, JS_FACT_PROPERTY, object, name.bits);
    if (stores) {
        js_store_slot(t, object, found.slot, name, READ(1));
    } else if (known) {
        WRITE(0, known->value);
    } else {
        WRITE(0, js_load_slot(t, object, found.slot, name));
        js_learn(t, (js_fact){JS_FACT_PROPERTY, object, .key = name.bits, READ(0)});
    }
    return true;
}

/* ---- Scopes ---------------------------------------------------------------------------------- */

static weft_value items_of(js_translator *t, js_term scope)
{
    weft_builder *b = t->b;
    return BINARY(SUB, scope.boxed, I64(JS_TAG_BITS(JS_TAG_INTERNAL)));
}

static js_term parent_of(js_translator *t, js_term scope)
{
    weft_builder *b = t->b;
    if (scope.constant.bits)
        return js_constant_term(t, js_as_items(scope.constant)[0]);
    if (scope.made)
        return scope.made->outer;
    const js_fact *known = js_recall(t, JS_FACT_VARIABLE, scope, 0);
    if (known)
        return known->value;
    js_term parent =
        js_boxed_term(LOAD(WEFT_I64, items_of(t, scope), js_item_offset(0), UNCHANGING));
    js_learn(t, (js_fact){JS_FACT_VARIABLE, scope, .key = 0, parent});
    return parent;
}

static js_term outer_scope(js_translator *t, uint32_t hops)
{
    js_term scope = t->now->scope;
    while (hops--)
        scope = parent_of(t, scope);
    return scope;
}

js_term js_load_variable(js_translator *t, js_term scope, uint32_t slot)
{
    weft_builder *b = t->b;
    if (slot == 0)
        return parent_of(t, scope);
    const js_fact *known = js_recall(t, JS_FACT_VARIABLE, scope, slot);
    if (known)
        return known->value;
    js_term value = js_boxed_term(
        LOAD(WEFT_I64, items_of(t, scope), js_item_offset(slot), js_class_of_variable(slot)));
    js_learn(t, (js_fact){JS_FACT_VARIABLE, scope, .key = slot, value});
    return value;
}

bool js_build_scope_access(js_translator *t, js_instruction *at)
{
    bool loads = at->opcode == OP_get_local || at->opcode == OP_get_outer;
    bool is_outer = at->opcode == OP_get_outer || at->opcode == OP_set_outer;
    js_term scope = is_outer ? outer_scope(t, OPERAND_AT(loads)) : READ(loads);
    uint32_t slot = OPERAND_AT(loads + 1);
    js_value value = scope.constant.bits ? js_as_items(scope.constant)[slot] : JS_HOLE;
    if (!loads) {
        js_store_term(t, items_of(t, scope), js_item_offset(slot), READ(2),
                      js_class_of_variable(slot));
        js_note_own_effect(t);
        js_learn_by_store(t, (js_fact){JS_FACT_VARIABLE, scope, .key = slot, READ(2)});
    } else if (at->feedback & JS_IS_SET_ONCE && !js_is_hole(value) && !js_is_undefined(value)) {
        WRITE(0, js_constant_term(t, value));
    } else {
        WRITE(0, js_load_variable(t, scope, slot));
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
