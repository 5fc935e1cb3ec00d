/* Spread in calls and in arrays.
 *
 *     function log(...parts) { write(prefix, ...parts); }
 *
 * While the elements of a list are known, it is a list of terms: to append to it makes a longer
 * one, and to call with it is an ordinary call. The arrays that nothing reads are never made. */

#include "js/jit/translator.h"

static bool append_to_made(js_translator *t, js_instruction *at, const js_term *values,
                           uint32_t count)
{
    const js_made_cell *list = js_made_array(t, READ(0));
    js_term all[JS_MAX_FORWARDED_ARGUMENTS];
    if (!list || list->element_count + count > COUNT_OF(all))
        return false;
    for (uint32_t i = 0; i < list->element_count + count; i++)
        all[i] = i < list->element_count ? list->elements[i] : values[i - list->element_count];
    WRITE(0, js_new_array(t, all, list->element_count + count));
    return true;
}

bool js_build_append(js_translator *t, js_instruction *at)
{
    enum { MAX_PUSHED = 8 };
    const js_term *values = js_read_run(t, at);
    if (!js_is_hole(values[0].constant) && append_to_made(t, at, values, OPERAND_AT(2)))
        return true;
    if (OPERAND_AT(2) > MAX_PUSHED || !js_may_guess(at))
        return false;
    js_push(t, READ(0), values, OPERAND_AT(2));
    return true;
}

bool js_build_append_spread(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    const js_made_cell *source = js_made_array(t, READ(1));
    uint32_t counts = js_feedback(at);
    bool can_guess = is_power_of_two(counts) && counts != JS_SAW_MANY_ARGUMENTS && js_may_guess(at);
    if (!js_made_array(t, READ(0)) || !(source || can_guess) || !js_rely_on_array_iteration(t))
        return false;
    if (source)
        return append_to_made(t, at, source->elements, source->element_count);
    uint32_t count = lowest_bit(counts);
    js_term array = js_object_of(t, READ(1));
    js_check(t, BINARY(EQ, js_plain_array_length(t, array.unboxed), I32(count)));
    js_term values[JS_MAX_FORWARDED_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++)
        values[i] = js_dense_element(t, array.unboxed, I32(i));
    return append_to_made(t, at, values, count);
}

/* Says whether the list is known, and if so makes it the site's arguments. */
static bool take_arguments(js_translator *t, js_call_site *site, js_term list)
{
    const js_made_cell *made = js_made_array(t, list);
    if (!made || made->element_count > JS_MAX_FORWARDED_ARGUMENTS)
        return false;
    site->arguments = made->elements;
    site->count = made->element_count;
    return true;
}

static js_term call_with_any_list(js_translator *t, const js_call_site *site, js_term list)
{
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block other = js_plain_block(t, false);
    js_join_term(t, &choice, js_call_with_list(t, site, list, other));
    weft_begin(t->b, other);
    return js_close_term_choice(t, &choice, js_boxed_term(js_call_operation(t, site->at)));
}

bool js_build_call_spread(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    js_call_site site = {at, .callee = READ(1), .receiver = READ(2)};
    if (!js_may_guess(at))
        return false;
    /* Only the operation can name in its error what is no function. */
    if (!js_known_object(site.callee) || !js_is_callable(site.callee.constant))
        js_check(t, BINARY(GE_U, js_kind_in(t, js_apply(t, NEED_OBJECT, site.callee)),
                           I32(JS_KIND_CLOSURE)));
    js_term result = take_arguments(t, &site, READ(4)) ? js_call_any(t, &site)
                                                       : call_with_any_list(t, &site, READ(4));
    if (t->is_open)
        WRITE(0, result);
    return true;
}

bool js_build_construct_spread(js_translator *t, js_instruction *at)
{
    js_call_site site = {at, .callee = READ(1), .new_target = READ(2)};
    if (!take_arguments(t, &site, READ(3)) || !js_known_object(site.callee) ||
        !js_is_constructor(site.callee.constant) || !js_may_guess(at))
        return false;
    site.receiver = js_new_this(t, site.callee, site.new_target, NULL);
    if (!site.receiver.boxed.id)
        return false;
    js_term result = js_call_any(t, &site);
    if (t->is_open)
        WRITE(0, result);
    return true;
}

bool js_build_rest(js_translator *t, js_instruction *at)
{
    const js_activation *f = t->now;
    if (!js_know_arguments(t, at))
        return false;
    uint32_t skipped = MIN(OPERAND_AT(2), f->argument_count);
    WRITE(0, js_new_array(t, skipped ? f->arguments + skipped : f->arguments,
                          f->argument_count - skipped));
    return true;
}
