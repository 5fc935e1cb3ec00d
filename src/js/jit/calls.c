/* Calls, inlining and returns.
 *
 * A site that has had one callee, or closures of one code, is guarded by that. A small callee is
 * then built into its caller; any other is entered through its code's `entry`. */

#include "js/jit/translator.h"

enum {
    /* In bytes of bytecode. */
    TINY_SIZE = 160,
    MAX_INLINED_SIZE = 900,
    INLINING_BUDGET = 1800,
    TINY_INLINING_BUDGET = 3600,
    MAX_DEPTH = 5,
    MAX_BOUND_ARGUMENTS = 8,
};

static bool constructs(const js_call_site *site)
{
    return site->new_target.boxed.id;
}

/* The register at which the callee's frame starts. An accessor's lies behind its caller's. */
static uint32_t callee_base(const js_translator *t, const js_call_site *site)
{
    return js_is_call(site->at) ? (uint32_t)site->at->operands[1] : t->now->code->frame_size;
}

/* What `new` gives, when its callee has returned this. */
static js_term constructed(js_translator *t, js_term returned, js_term receiver)
{
    weft_builder *b = t->b;
    if (js_is_undefined(returned.constant))
        return receiver;
    weft_value is_object = js_has_tag(b, returned.boxed, JS_TAG_OBJECT);
    return js_term_as(t, AS_OBJECT, SELECT(is_object, returned.boxed, receiver.boxed));
}

static void store_arguments(js_translator *t, const js_call_site *site)
{
    for (uint32_t i = 0; i < site->count; i++)
        js_store_register(t, callee_base(t, site) + JS_REGISTER_ARGUMENTS + i, site->arguments[i]);
}

static weft_value fill_frame(js_translator *t, const js_call_site *site)
{
    weft_builder *b = t->b;
    uint32_t base = callee_base(t, site);
    int32_t start = js_register_offset(t, base);
    uint64_t flags = JS_FRAME_RETURNS_TO_C | (constructs(site) ? JS_FRAME_CONSTRUCTS : 0);
    store_arguments(t, site);
    js_store_register(t, base + JS_REGISTER_CALLEE, site->callee);
    js_store_register(t, base + JS_REGISTER_THIS, site->receiver);
    if (constructs(site))
        js_store_register(t, base + JS_REGISTER_NEW_TARGET, site->new_target);
    STORE(t->frame, start + FIELD(js_frame, caller), js_frame_address(t, t->now->base), OF_FRAMES);
    STORE(t->frame, start + FIELD(js_frame, argument_count), I64(flags << 32 | site->count),
          OF_FRAMES);
    js_describe_frames(t);
    js_prepare_to_throw(t);
    t->calls++;
    return js_frame_address(t, t->now->base + base);
}

/* `code` is that of the callee, if it is a closure; `otherwise` is reached if it is not. */
static js_term call_through_entry(js_translator *t, const js_call_site *site, weft_value frame,
                                  weft_value code, weft_block otherwise)
{
    weft_builder *b = t->b;
    const js_jit *jit = t->vm->jit;
    weft_block done = weft_block_new(b, (const weft_type[]){WEFT_I64}, 1);
    weft_value result;
    if (code.id) {
        weft_value entry = LOAD(WEFT_I64, code, FIELD(js_code, entry), OF_THE_ENGINE);
        js_split_to(t, BINARY(NE, entry, I64(0)), otherwise);
        weft_call_indirect(b, jit->on_words[1], entry, weft_context(b), &frame, &result);
        weft_jump(b, done, &result);
        weft_begin(b, otherwise);
    }
    weft_call_c(b, jit->on_words[2], C_FUNCTION(js_finish_call), VALUES(weft_context(b), frame),
                &result);
    weft_jump(b, done, &result);
    weft_begin(b, done);
    js_note_effect(t);
    t->is_assumption_checked = false;
    js_term returned = js_boxed_term(weft_block_parameter(b, done, 0));
    return constructs(site) ? constructed(t, returned, site->receiver) : returned;
}

static weft_value code_in(weft_builder *b, weft_value closure)
{
    return LOAD(WEFT_I64, closure, FIELD(js_closure, code), UNCHANGING);
}

js_term js_call_unknown(js_translator *t, const js_call_site *site)
{
    weft_builder *b = t->b;
    const js_object *known = js_known_object(site->callee);
    if (known && js_kind_of(known) != JS_KIND_CLOSURE)
        return call_through_entry(t, site, fill_frame(t, site), NO_VALUE, (weft_block){0});
    weft_value frame = fill_frame(t, site);
    weft_block other = js_split(t, js_has_tag(b, site->callee.boxed, JS_TAG_OBJECT), false);
    js_split_to(t, BINARY(EQ, js_kind_in(t, site->callee.boxed), I32(JS_KIND_CLOSURE)), other);
    weft_value code = code_in(b, site->callee.boxed);
    js_split_to(
        t, BINARY(EQ, LOAD(WEFT_I32, code, FIELD(js_code, realm), UNCHANGING), I32(t->vm->realm)),
        other);
    return call_through_entry(t, site, frame, code, other);
}

/* ---- Inlining -------------------------------------------------------------------------------- */

static bool is_worth_inlining(const js_translator *t, const js_call_site *site, const js_code *code)
{
    if (!code->instructions || code->realm != t->vm->realm || js_body_of(code)->handler_count ||
        code->cell.flags & JS_CODE_CONTAINS_EVAL)
        return false;
    uint32_t size = js_body_of(code)->size;
    uint32_t end = t->now->base + callee_base(t, site) +
                   MAX(code->frame_size, JS_REGISTER_ARGUMENTS + site->count);
    for (const js_activation *f = t->now; f; f = f->caller)
        if (f->code == code && (f != t->now || f->caller))
            return false;
    return size <= MAX_INLINED_SIZE && end <= t->frame_limit && t->now->depth < MAX_DEPTH &&
           t->inlined_size + size <= (size <= TINY_SIZE ? TINY_INLINING_BUDGET : INLINING_BUDGET) &&
           t->vm->jit->inlines;
}

static const js_unit *unit_to_inline(const js_translator *t, const js_call_site *site,
                                     js_code *code)
{
    return is_worth_inlining(t, site, code) ? js_unit_of(t->vm, code, JS_INLINED) : NULL;
}

static void enter_inlined(js_translator *t, const js_call_site *site, js_code *code)
{
    weft_builder *b = t->b;
    js_activation *caller = t->now;
    weft_state caller_state = js_state_during_call(t);
    uint32_t base = caller->base + callee_base(t, site);
    js_activation *f = js_open_activation(t, code);
    f->caller_state = caller_state;
    f->depth = caller->depth + 1;
    f->base = base;
    f->argument_count = site->count;
    f->callee = site->callee;
    f->receiver = site->receiver;
    f->arguments = site->arguments;
    f->new_target = site->new_target;
    const js_closure *known = (const js_closure *)js_known_object(site->callee);
    f->scope = known ? js_constant_term(t, known->scope)
                     : js_boxed_term(LOAD(WEFT_I64, site->callee.boxed, FIELD(js_closure, scope),
                                          UNCHANGING));
    js_write(t, JS_REGISTER_THIS, site->receiver);
    for (uint32_t i = 0; i < code->parameter_count; i++)
        js_write(t, JS_REGISTER_ARGUMENTS + i,
                 i < site->count ? site->arguments[i] : js_constant_term(t, JS_UNDEFINED));
    for (uint32_t i = 0; f->facts.all_arguments_end && i < site->count; i++)
        js_store_register(t, JS_REGISTER_ARGUMENTS + i, site->arguments[i]);
}

static js_term build_inlined(js_translator *t, const js_call_site *site, const js_unit *callee,
                             weft_guard guard)
{
    weft_builder *b = t->b;
    js_activation *caller = t->now;
    weft_state state = js_state(t);
    uint32_t effects = t->effects;
    t->inlined_size += js_body_of(callee->code)->size;
    js_cell_address(t, callee->code);
    js_prepare_to_throw(t);
    enter_inlined(t, site, callee->code);
    const js_activation *f = t->now;
    weft_inline_begin(b, callee->function, guard);
    js_translate_body(t, 0);
    weft_inline_end(b);
    t->now = caller;
    t->is_open = f->result.boxed.id || f->exit.id;
    if (!f->exit.id)
        return f->result;
    weft_begin(b, f->exit);
    t->state = t->effects == effects ? state : NO_STATE;
    t->is_assumption_checked = false;
    return js_boxed_term(weft_block_parameter(b, f->exit, 0));
}

bool js_build_return(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    js_activation *f = t->now;
    js_term value = at->opcode == OP_return_value ? READ(0) : js_constant_term(t, JS_UNDEFINED);
    if (f->new_target.boxed.id)
        value = constructed(t, value, f->receiver);
    t->is_open = false;
    if (!f->caller) {
        weft_return(b, &value.boxed);
    } else if (!f->exit.id && !f->pending.count) {
        f->result = value;
    } else {
        if (!f->exit.id)
            f->exit = weft_block_new(b, (const weft_type[]){WEFT_I64}, 1);
        weft_jump(b, f->exit, &value.boxed);
    }
    return true;
}

/* ---- Calls ----------------------------------------------------------------------------------- */

static js_term call_closure(js_translator *t, const js_call_site *site, js_code *code,
                            weft_guard guard)
{
    const js_unit *callee = unit_to_inline(t, site, code);
    if (callee)
        return build_inlined(t, site, callee, guard);
    if (code->realm != t->vm->realm)
        return js_call_unknown(t, site);
    weft_value frame = fill_frame(t, site);
    return call_through_entry(t, site, frame, js_cell_address(t, code), js_plain_block(t, false));
}

bool js_can_inline(const js_translator *t, const js_call_site *site)
{
    const js_object *callee = js_known_object(site->callee);
    return callee && js_kind_of(callee) == JS_KIND_CLOSURE &&
           unit_to_inline(t, site, ((const js_closure *)callee)->code);
}

js_term js_call_inline(js_translator *t, const js_call_site *site, weft_guard guard)
{
    return call_closure(t, site, ((js_closure *)js_known_object(site->callee))->code, guard);
}

/* `f.apply(x, arguments)`. Only a frame that is inlined may have more arguments than its site. */
static js_term apply_inline(js_translator *t, const js_call_site *site, weft_guard guard)
{
    const js_fresh_object *list = site->count == 2 ? js_freshness(t, site->arguments[1]) : NULL;
    if (!list || !list->elements)
        return NO_TERM;
    js_call_site direct = {site->at, site->receiver, site->arguments[0],
                           NO_TERM,  list->elements, list->element_count};
    return js_can_inline(t, &direct) ? js_call_inline(t, &direct, guard) : NO_TERM;
}

static js_term call_bound_inline(js_translator *t, const js_call_site *site, const js_bound *bound,
                                 weft_guard guard)
{
    uint32_t leading = js_values_of(bound->values)->cell.length;
    if (leading > MAX_BOUND_ARGUMENTS)
        return NO_TERM;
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
    return js_can_inline(t, &direct) ? js_call_inline(t, &direct, guard) : NO_TERM;
}

static js_term call_known(js_translator *t, const js_call_site *site, weft_guard guard)
{
    js_object *callee = js_known_object(site->callee);
    if (!callee)
        return js_call_unknown(t, site);
    if (js_kind_of(callee) == JS_KIND_CLOSURE)
        return call_closure(t, site, ((js_closure *)callee)->code, guard);
    if (callee == t->vm->intrinsics[JS_FUNCTION_CALL] && site->count > 0 && !constructs(site))
        return call_known(t,
                          &(js_call_site){site->at, site->receiver, site->arguments[0], NO_TERM,
                                          site->arguments + 1, site->count - 1},
                          guard);
    js_term result = NO_TERM;
    if (callee == t->vm->intrinsics[JS_FUNCTION_APPLY] && !constructs(site))
        result = apply_inline(t, site, guard);
    else if (js_kind_of(callee) == JS_KIND_BOUND && !constructs(site))
        result = call_bound_inline(t, site, (const js_bound *)callee, guard);
    else if (callee == t->vm->intrinsics[JS_GENERATOR_NEXT] && !constructs(site) &&
             js_may_guess(site->at))
        result = js_call_generator_next(t, site->at, site->receiver,
                                        site->count ? site->arguments[0]
                                                    : js_constant_term(t, JS_UNDEFINED));
    else if (!constructs(site) && js_may_guess(site->at))
        result = js_build_intrinsic(t, site, callee);
    return result.boxed.id || !t->is_open ? result : js_call_unknown(t, site);
}

static js_term call_by_profile(js_translator *t, js_call_site *site)
{
    weft_builder *b = t->b;
    js_value seen = *js_constant_operand(site->at, 3);
    if (site->callee.constant.bits)
        return call_known(t, site,
                          t->is_assumption_checked ? WEFT_GUARD_PATCH_POINT : WEFT_GUARD_NONE);
    if (site->at->feedback & (JS_SAW_MANY_CALLEES | JS_GUESS_FAILED) || !js_is_callable(seen))
        return js_call_unknown(t, site);
    if (!(site->at->feedback & JS_SAW_MANY_CLOSURES)) {
        js_term callee = js_constant_term(t, seen);
        js_check(t, BINARY(EQ, site->callee.boxed, callee.boxed));
        if (site->new_target.boxed.id && site->at->operands[4] == site->at->operands[5])
            site->new_target = callee;
        site->callee = callee;
        return call_known(t, site, WEFT_GUARD_METHOD);
    }
    js_code *code = ((js_closure *)js_as_object(seen))->code;
    weft_value closure = js_apply(t, NEED_OBJECT, site->callee);
    js_check(t, BINARY(EQ, js_kind_in(t, closure), I32(JS_KIND_CLOSURE)));
    js_check(t, BINARY(EQ, code_in(b, closure), js_cell_address(t, code)));
    return call_closure(t, site, code, WEFT_GUARD_CLASS);
}

bool js_build_call(js_translator *t, js_instruction *at)
{
    js_call_site site = {.at = at, .callee = READ(4), .count = OPERAND_AT(2)};
    js_term *arguments = arena_array(&t->memory, js_term, site.count);
    for (uint32_t i = 0; i < site.count; i++)
        arguments[i] = js_read(t, OPERAND_AT(1) + JS_REGISTER_ARGUMENTS + i);
    site.arguments = arguments;
    if (at->opcode == OP_construct) {
        site.receiver = js_read(t, OPERAND_AT(1) + JS_REGISTER_THIS);
        site.new_target = READ(5);
    } else {
        site.receiver = at->opcode == OP_call ? READ(5) : js_constant_term(t, JS_UNDEFINED);
    }
    js_term result = call_by_profile(t, &site);
    if (t->is_open)
        WRITE(0, result);
    return true;
}

static bool build_coerce_this(js_translator *t, js_instruction *at)
{
    js_term given = READ(0);
    if (given.fresh || js_known_object(given))
        return true;
    if (js_is_undefined(given.constant)) {
        WRITE(0, js_constant_term(t, js_object_value(t->vm->intrinsics[JS_GLOBAL_OBJECT])));
    } else if (at->feedback & JS_GUESS_FAILED || (at->feedback & JS_SAW_OTHER && !t->now->caller)) {
        return false;
    } else {
        if (at->feedback & JS_SAW_OTHER)
            js_publish_frames(t);
        WRITE(0, js_term_as(
                     t, AS_OBJECT,
                     js_apply(t, at->feedback & JS_SAW_OTHER ? TO_OBJECT : NEED_OBJECT, given)));
    }
    return true;
}

/* An inlined function has no frame whose flags could be asked. */
bool js_build_frame_query(js_translator *t, js_instruction *at)
{
    const js_activation *f = t->now;
    if (at->opcode == OP_coerce_this)
        return build_coerce_this(t, at);
    bool is_new = f->new_target.boxed.id;
    if (at->opcode == OP_load_new_target && f->caller)
        WRITE(0, is_new ? f->new_target : js_constant_term(t, JS_UNDEFINED));
    return f->caller && (is_new || at->opcode == OP_load_new_target);
}
