/* Calls of what is known, and of anything.
 *
 * A small closure is built into its caller, and any other is entered through its code's `entry`.
 * `call`, `apply` and bound functions are looked through, to the function that they would call. */

#include "js/jit/translator.h"
#include "js/objects/property.h"

static bool constructs(const js_call_site *site)
{
    return site->new_target.boxed.id;
}

uint32_t js_callee_base(const js_translator *t, const js_call_site *site)
{
    return js_is_call(site->at) ? (uint32_t)site->at->operands[1] : t->now->code->frame_size;
}

weft_value js_code_in(weft_builder *b, weft_value closure)
{
    return LOAD(WEFT_I64, closure, FIELD(js_closure, code), UNCHANGING);
}

js_term js_constructed(js_translator *t, js_term returned, js_term receiver)
{
    weft_builder *b = t->b;
    if (returned.as != AS_BOXED)
        return returned.as == AS_OBJECT ? returned : receiver;
    weft_value is_object = js_has_tag(b, returned.boxed, JS_TAG_OBJECT);
    return js_term_as(t, AS_OBJECT, SELECT(is_object, returned.boxed, receiver.boxed));
}

/* ---- Calls that stay calls ------------------------------------------------------------------- */

static weft_value frame_for(js_translator *t, const js_call_site *site)
{
    return js_frame_address(t, t->now->base + js_callee_base(t, site));
}

/* `count` is an i64. */
static void fill_frame(js_translator *t, const js_call_site *site, weft_value count)
{
    weft_builder *b = t->b;
    uint32_t base = js_callee_base(t, site);
    int32_t start = js_register_offset(t, base);
    uint64_t flags = JS_FRAME_RETURNS_TO_C | (constructs(site) ? JS_FRAME_CONSTRUCTS : 0);
    for (uint32_t i = 0; i < site->count; i++)
        js_store_register(t, base + JS_REGISTER_ARGUMENTS + i, site->arguments[i]);
    js_store_register(t, base + JS_REGISTER_CALLEE, site->callee);
    js_store_register(t, base + JS_REGISTER_THIS, site->receiver);
    if (constructs(site))
        js_store_register(t, base + JS_REGISTER_NEW_TARGET, site->new_target);
    STORE(t->frame, start + FIELD(js_frame, caller), js_frame_address(t, t->now->base), OF_FRAMES);
    STORE(t->frame, start + FIELD(js_frame, argument_count), BINARY(OR, count, I64(flags << 32)),
          OF_FRAMES);
    js_describe_frames(t);
    js_prepare_to_throw(t);
    t->calls++;
}

/* `code` is that of the callee, if it is a closure; `otherwise` is reached if it is not. */
static js_term call_through_entry(js_translator *t, const js_call_site *site, weft_value code,
                                  weft_block otherwise, bool is_as_written)
{
    weft_builder *b = t->b;
    const js_jit *jit = t->vm->jit;
    weft_block done = weft_block_new(b, (const weft_type[]){WEFT_I64}, 1);
    weft_value result;
    if (code.id) {
        weft_value entry = LOAD(WEFT_I64, code, FIELD(js_code, entry), OF_THE_ENGINE);
        js_split_to(t, BINARY(NE, entry, I64(0)), otherwise);
        weft_call_indirect(b, jit->on_words[1], entry, weft_context(b), VALUES(frame_for(t, site)),
                           &result);
        weft_jump(b, done, &result);
        weft_begin(b, otherwise);
    }
    weft_call_c(b, jit->on_words[2],
                is_as_written ? C_FUNCTION(js_finish_call) : C_FUNCTION(js_finish_other_call),
                VALUES(weft_context(b), frame_for(t, site)), &result);
    weft_jump(b, done, &result);
    weft_begin(b, done);
    js_note_effect(t);
    t->is_assumption_checked = false;
    js_term returned = js_boxed_term(weft_block_parameter(b, done, 0));
    return constructs(site) ? js_constructed(t, returned, site->receiver) : returned;
}

static js_term call_filled(js_translator *t, const js_call_site *site, bool is_as_written)
{
    weft_builder *b = t->b;
    const js_object *known = js_known_object(site->callee);
    if (known && js_kind_of(known) != JS_KIND_CLOSURE)
        return call_through_entry(t, site, NO_VALUE, (weft_block){0}, is_as_written);
    weft_value callee = js_address_of(site->callee);
    weft_block other = js_plain_block(t, false);
    if (site->callee.as != AS_OBJECT)
        js_split_to(t, js_has_tag(b, callee, JS_TAG_OBJECT), other);
    js_split_to(t, BINARY(EQ, js_kind_in(t, callee), I32(JS_KIND_CLOSURE)), other);
    weft_value code = js_code_in(b, callee);
    weft_value realm = LOAD(WEFT_I32, code, FIELD(js_code, realm), UNCHANGING);
    js_split_to(t, BINARY(EQ, realm, I32(t->vm->realm)), other);
    return call_through_entry(t, site, code, other, is_as_written);
}

/* Whether the collector finds the whole frame among the operands of the instruction. */
static bool is_as_written(const js_call_site *site)
{
    return js_is_call(site->at) ? site->count <= (uint32_t)site->at->operands[2]
                                : site->at->opcode == OP_iterator_next;
}

js_term js_call_unknown(js_translator *t, const js_call_site *site)
{
    fill_frame(t, site, weft_i64(t->b, site->count));
    return call_filled(t, site, is_as_written(site));
}

js_term js_call_code(js_translator *t, const js_call_site *site, js_code *code, weft_guard guard)
{
    if (js_can_inline(t, site, code))
        return js_call_inline(t, site, code, guard);
    if (code->realm != t->vm->realm)
        return js_call_unknown(t, site);
    if (js_would_inline_if_bold(t, site, code))
        js_count_missed_call(t);
    fill_frame(t, site, weft_i64(t->b, site->count));
    return call_through_entry(t, site, js_cell_address(t, code), js_plain_block(t, true),
                              is_as_written(site));
}

/* ---- `call`, `apply` and `bind` -------------------------------------------------------------- */

static js_term argument_of(js_translator *t, const js_call_site *site, uint32_t index)
{
    return index < site->count ? site->arguments[index] : js_constant_term(t, JS_UNDEFINED);
}

/* The call that `call` or `apply` makes, as yet without arguments. */
static js_call_site forwarded(js_translator *t, const js_call_site *site)
{
    return (js_call_site){site->at, site->receiver, .receiver = argument_of(t, site, 0)};
}

static js_term call_by_call(js_translator *t, const js_call_site *site, weft_guard guard)
{
    js_call_site direct = forwarded(t, site);
    direct.arguments = site->count ? site->arguments + 1 : NULL;
    direct.count = site->count - (site->count > 0);
    return js_call_known(t, &direct, guard);
}

static uint64_t spread_into(const js_vm *vm, js_frame *frame, js_value list)
{
    return js_is_object(list) ? js_copy_short_list(vm, js_as_object(list), frame->arguments,
                                                   JS_MAX_FORWARDED_ARGUMENTS)
                              : NO_INDEX;
}

js_term js_call_with_list(js_translator *t, const js_call_site *site, js_term list,
                          weft_block otherwise)
{
    weft_builder *b = t->b;
    weft_value count;
    weft_call_c_writing(b, OF_FRAMES, t->vm->jit->on_words[3], C_FUNCTION(spread_into),
                        VALUES(weft_context(b), frame_for(t, site), list.boxed), &count);
    js_split_to(t, BINARY(LE_U, count, I64(JS_MAX_FORWARDED_ARGUMENTS)), otherwise);
    fill_frame(t, site, count);
    return call_filled(t, site, false);
}

static js_term apply_to_any_list(js_translator *t, const js_call_site *site)
{
    weft_builder *b = t->b;
    js_call_site direct = forwarded(t, site);
    js_choice choice = js_open_choice(t, WEFT_I64);
    weft_block other = js_plain_block(t, false);
    js_join_term(t, &choice, js_call_with_list(t, &direct, site->arguments[1], other));
    weft_begin(b, other);
    return js_close_term_choice(t, &choice, js_call_unknown(t, site));
}

static js_term call_by_apply(js_translator *t, const js_call_site *site, weft_guard guard)
{
    js_call_site direct = forwarded(t, site);
    js_term list = argument_of(t, site, 1);
    if (js_is_undefined(list.constant) || js_is_null(list.constant))
        return js_call_known(t, &direct, guard);
    if (!js_recall(t, JS_FACT_ELEMENTS, list, 0) ||
        list.made->element_count > JS_MAX_FORWARDED_ARGUMENTS)
        return apply_to_any_list(t, site);
    direct.arguments = list.made->elements;
    direct.count = list.made->element_count;
    return js_call_known(t, &direct, guard);
}

static js_term call_bound(js_translator *t, const js_call_site *site, const js_bound *bound,
                          weft_guard guard)
{
    uint32_t leading = js_values_of(bound->values)->cell.length;
    if (leading + site->count > JS_MAX_FORWARDED_ARGUMENTS)
        return js_call_unknown(t, site);
    js_term *arguments = arena_array(&t->memory, js_term, leading + site->count);
    for (uint32_t i = 0; i < leading + site->count; i++)
        arguments[i] =
            i < leading ? js_constant_term(t, bound->values[i]) : site->arguments[i - leading];
    js_call_site direct = {site->at,
                           js_constant_term(t, js_object_value(bound->target)),
                           js_constant_term(t, bound->this_value),
                           NO_TERM,
                           arguments,
                           leading + site->count};
    return js_call_known(t, &direct, guard);
}

/* NO_TERM, with the block still open, if it is none of those that are looked through. */
static js_term call_forwarder(js_translator *t, const js_call_site *site, js_object *callee,
                              weft_guard guard)
{
    enum { MAX_FORWARDINGS = 8 };
    js_term result = NO_TERM;
    if (t->forwardings++ < MAX_FORWARDINGS) {
        if (callee == t->vm->intrinsics[JS_FUNCTION_CALL])
            result = call_by_call(t, site, guard);
        else if (callee == t->vm->intrinsics[JS_FUNCTION_APPLY])
            result = call_by_apply(t, site, guard);
        else if (js_kind_of(callee) == JS_KIND_BOUND)
            result = call_bound(t, site, (const js_bound *)callee, guard);
    }
    t->forwardings--;
    return result;
}

js_term js_call_known(js_translator *t, const js_call_site *site, weft_guard guard)
{
    js_object *callee = js_known_object(site->callee);
    if (site->callee.made && site->callee.made->code)
        return js_call_code(t, site, site->callee.made->code, guard);
    if (callee && js_kind_of(callee) == JS_KIND_CLOSURE)
        return js_call_code(t, site, ((js_closure *)callee)->code, guard);
    if (!callee)
        return js_call_unknown(t, site);
    js_term result = constructs(site) ? NO_TERM : call_forwarder(t, site, callee, guard);
    if (result.boxed.id || !t->is_open)
        return result;
    if (callee == t->vm->intrinsics[JS_GENERATOR_NEXT] && !constructs(site) &&
        js_may_guess(site->at))
        result = js_call_generator_next(t, site->at, site->receiver, argument_of(t, site, 0));
    else
        result = js_build_intrinsic(t, site, callee);
    return result.boxed.id || !t->is_open ? result : js_call_unknown(t, site);
}
