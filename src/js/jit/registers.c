/* Registers, constants and frame states.
 *
 * A register is just a term. It is written to a variable of weft's only for a jump to where it is
 * live, and read from there only if the ways into that label differ. */

#include "base/bitset.h"
#include "js/jit/translator.h"

static weft_variable variable_of(js_translator *t, js_register_state *state)
{
    if (!state->has_variable)
        state->variable = weft_variable_new(t->b, WEFT_I64);
    state->has_variable = true;
    return state->variable;
}

js_term js_read(js_translator *t, uint32_t number)
{
    js_activation *f = t->now;
    if (number == JS_REGISTER_CALLEE || number == JS_REGISTER_SCOPE)
        return number == JS_REGISTER_CALLEE ? f->callee : f->scope;
    js_register_state *state = &f->registers[number];
    if (state->term)
        return *state->term;
    /* It is not remembered: this may be a block that does not dominate the next instruction. */
    return js_boxed_term(weft_get(t->b, variable_of(t, state)));
}

void js_write(js_translator *t, uint32_t number, js_term term)
{
    t->now->registers[number].term = arena_copy(&t->memory, &term, sizeof term);
    t->now->registers[number].is_dirty = true;
}

void js_save_registers(js_translator *t, uint32_t offset)
{
    js_activation *f = t->now;
    const uint64_t *live = js_live_at(&f->facts, offset);
    for_each_register (number, &f->facts, live) {
        js_register_state *state = &f->registers[number];
        if (state->is_dirty)
            weft_set(t->b, variable_of(t, state), state->term->boxed);
    }
}

void js_forget_registers(js_translator *t)
{
    js_activation *f = t->now;
    for (uint32_t i = 0; i < f->code->frame_size; i++) {
        f->registers[i].term = NULL;
        f->registers[i].is_dirty = false;
    }
}

void js_restore_register(js_translator *t, uint32_t number, const js_term *term)
{
    js_register_state *state = &t->now->registers[number];
    state->term = term;
    if (!term)
        js_write(t, number, js_read(t, number));
    state->is_dirty = false;
}

bool js_is_rooted(const js_translator *t, js_value constant)
{
    return number_map_get(&t->rooted, constant.bits) != NO_INDEX;
}

static void keep_alive(js_translator *t, js_value value)
{
    uint32_t *is_kept = number_map_at(&t->memory, &t->rooted, value.bits);
    if (*is_kept == NO_INDEX)
        vector_push(&t->unit->memory, &t->unit->roots, value);
    *is_kept = true;
    js_note_store(t->vm, t->unit->code);
}

weft_value js_cell_address(js_translator *t, const void *cell)
{
    keep_alive(t, js_internal_value(cell));
    return weft_i64(t->b, (int64_t)(uintptr_t)cell);
}

js_term js_constant_term(js_translator *t, js_value value)
{
    weft_builder *b = t->b;
    js_term term = js_boxed_term(I64(value.bits));
    if (js_is_int32(value) || js_is_boolean(value))
        term = js_term_as(t, js_is_int32(value) ? AS_INT32 : AS_BOOLEAN, I32(js_as_int32(value)));
    else if (js_is_double(value))
        term = js_term_as(t, AS_DOUBLE, F64(js_as_double(value)));
    else if (js_is_object(value) || js_is_string(value))
        term =
            js_term_as(t, js_is_object(value) ? AS_OBJECT : AS_STRING, ADDRESS(js_as_cell(value)));
    else if (js_is_undefined(value))
        term = js_term_as(t, AS_UNDEFINED, I32(0));
    if (js_tag_of(value) <= JS_TAG_INTERNAL)
        keep_alive(t, value);
    term.constant = value;
    return term;
}

typedef VECTOR(weft_value) value_vector;

static void record(js_translator *t, value_vector *values, uint32_t number, js_term term)
{
    vector_push(&t->memory, values, term.boxed);
    vector_push(&t->unit->memory, &t->unit->registers, number);
}

static weft_state state_of(js_translator *t, const uint64_t *live)
{
    js_activation *f = t->now;
    js_unit *unit = t->unit;
    bool constructs = f->new_target.boxed.id;
    uint32_t flags = constructs ? JS_FRAME_CONSTRUCTS : 0;
    if (f->caller && !js_is_call(f->caller->at))
        flags |= JS_FRAME_RETURNS_TO_ACCESS;
    js_resume_point point = {js_offset_of(f, f->at), f->base,
                             f->argument_count,      flags,
                             unit->registers.count,  .register_count = 0};
    value_vector values = {0};
    if (f->caller)
        record(t, &values, JS_REGISTER_CALLEE, f->callee);
    else
        vector_push(&t->memory, &values, t->frame);
    if (constructs) {
        record(t, &values, JS_REGISTER_NEW_TARGET, f->new_target);
        record(t, &values, JS_REGISTER_THIS, f->receiver);
    }
    for (uint32_t i = 0; js_needs_all_arguments(f) && i < f->argument_count; i++)
        record(t, &values, JS_REGISTER_ARGUMENTS + i, f->arguments[i]);
    for_each_register (number, &f->facts, live) {
        if (f->caller || number != JS_REGISTER_THIS ||
            js_read(t, number).boxed.id != t->first_this.id)
            record(t, &values, number, js_read(t, number));
    }
    point.register_count = unit->registers.count - point.first_register;
    vector_push(&unit->memory, &unit->resume_points, point);
    return weft_frame_state(t->b, f->caller_state, unit->resume_points.count - 1, values.items,
                            values.count);
}

weft_state js_state(js_translator *t)
{
    js_activation *f = t->now;
    if (!t->state.id)
        t->state = state_of(t, js_live_at(&f->facts, js_offset_of(f, f->at)));
    return t->state;
}

weft_state js_state_during_call(js_translator *t)
{
    js_activation *f = t->now;
    uint64_t *live = arena_array(&t->memory, uint64_t, f->facts.words);
    for (uint32_t i = 0; i < f->facts.words; i++)
        live[i] = js_live_during_call(&f->facts, f->code, js_offset_of(f, f->at), i);
    return state_of(t, live);
}

void js_check(js_translator *t, weft_value holds)
{
    weft_check(t->b, holds, js_state(t));
}

js_term js_refined(const js_translator *t, js_term term)
{
    const js_fact *known = term.as == AS_BOXED ? js_recall(t, JS_FACT_OBJECT, term, 0) : NULL;
    return known ? known->value : term;
}

/* False unless the term's representation is known, and is one that the policy takes as it is. */
static bool keeps(const weft_policy *policy, js_term term, weft_operand *operand)
{
    *operand = (weft_operand){term.as == AS_BOXED ? term.boxed : term.unboxed, term.as};
    return (term.as != AS_BOXED || term.constant.bits) &&
           policy->rules[term.as].treatment == WEFT_KEEP;
}

/* What needs no conversion is lowered at once, so that a branch on it can be decided. */
weft_value js_apply_to_two(js_translator *t, js_dynamic_operation operation, js_term x, js_term y)
{
    const weft_dynamic_operation *row = &js_types.operations[operation];
    weft_state state = js_state(t);
    weft_operand operands[2];
    if (!keeps(row->policies[0], js_refined(t, x), &operands[0]) ||
        (row->policies[1] && !keeps(row->policies[1], js_refined(t, y), &operands[1])))
        return weft_apply(t->b, operation, x.boxed, y.boxed, state);
    return row->lower ? row->lower(t->b, operands, state, &t->unit->lowering) : operands[0].value;
}

weft_value js_apply(js_translator *t, js_dynamic_operation operation, js_term operand)
{
    return js_apply_to_two(t, operation, operand, operand);
}

js_term js_object_of(js_translator *t, js_term term)
{
    js_term object = js_refined(t, term);
    if (object.as == AS_OBJECT)
        return object;
    object = js_boxed_term(term.boxed);
    object.unboxed = js_apply(t, NEED_OBJECT, term);
    object.as = AS_OBJECT;
    js_learn(t, (js_fact){JS_FACT_OBJECT, term, .value = object});
    return object;
}

void js_note_own_effect(js_translator *t)
{
    t->effects++;
    t->state = NO_STATE;
}

void js_note_effect(js_translator *t)
{
    js_note_own_effect(t);
    js_forget_facts(t);
}

void js_rely_on(js_translator *t, js_object *object, js_key key)
{
    uint32_t *is_known =
        number_map_at(&t->memory, &t->relied_on, hash_number((uintptr_t)object) ^ key.bits);
    const js_dependency *all = t->unit->dependencies.items;
    if (*is_known == NO_INDEX || all[*is_known].object != object) {
        *is_known = t->unit->dependencies.count;
        js_depend_on(t->unit, object, key);
        keep_alive(t, js_object_value(object));
    }
    if (!t->is_assumption_checked) {
        weft_state state = js_state(t);
        weft_check(t->b, weft_assume(t->b, t->unit->assumption), state);
    }
    t->is_assumption_checked = true;
}
