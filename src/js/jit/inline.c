/* Building a callee into its caller.
 *
 * A function is translated in one walk, so the budget goes to calls in the order in which they are
 * met. What keeps it for those that matter is that each rank of call may fill it only so far: a
 * call that has run now and then stops early, and one that has run in every turn goes on.
 *
 * Most code is never hot enough to pay for much inlining, so a unit starts out frugal. It counts
 * the calls that it makes and that a bold unit would not, and after many it is compiled again as
 * one. */

#include "js/jit/translator.h"

/* Sizes are in bytes of bytecode. The budget counts only what has been built. */
typedef struct rank {
    uint32_t least_calls;
    uint32_t largest;
    uint32_t budget;
    uint32_t deepest;
} rank;

enum { RANK_COUNT = 3 };
static const rank frugal_ranks[RANK_COUNT] = {
    {0, 64, 6000, 10}, {8, 200, 2400, 8}, {256, 900, 1400, 5}};
static const rank bold_ranks[RANK_COUNT] = {
    {0, 200, 12000, 10}, {2, 900, 4000, 7}, {64, 1400, 7000, 7}};

static bool has_room(const js_translator *t, const js_call_site *site, uint32_t size,
                     const rank ranks[RANK_COUNT])
{
    bool is_counted = js_is_call(site->at) && !js_is_eager(t->vm);
    uint32_t calls = is_counted ? js_call_count(site->at) : UINT32_MAX;
    for (const rank *each = ranks; each < ranks + RANK_COUNT; each++)
        if (calls >= each->least_calls && size <= each->largest &&
            t->inlined_size + size <= each->budget && t->now->depth < each->deepest)
            return true;
    return false;
}

/* A function may go into itself once. Closures of one code count as different functions if both are
 * known, as the constructors are that a library's `createClass` makes. */
static bool is_recursive(const js_translator *t, js_term callee, const js_code *code)
{
    for (const js_activation *f = t->now; f; f = f->caller) {
        bool is_other = callee.constant.bits && f->callee.constant.bits &&
                        !js_identical(callee.constant, f->callee.constant);
        if (f->code == code && !is_other && (f != t->now || f->caller))
            return true;
    }
    return false;
}

static bool fits(const js_translator *t, const js_call_site *site, js_code *code,
                 const rank ranks[RANK_COUNT])
{
    if (!t->vm->jit->inlines || !code->instructions || code->realm != t->vm->realm ||
        js_code_is_coroutine(code) || code->cell.flags & JS_CODE_CONTAINS_EVAL)
        return false;
    uint32_t end = t->now->base + js_callee_base(t, site) +
                   MAX(code->frame_size, JS_REGISTER_ARGUMENTS + site->count);
    return end <= t->frame_limit && has_room(t, site, js_body_of(code)->size, ranks) &&
           !is_recursive(t, site->callee, code);
}

bool js_can_inline(const js_translator *t, const js_call_site *site, js_code *code)
{
    return fits(t, site, code, t->unit->is_bold ? bold_ranks : frugal_ranks) &&
           js_unit_of(t->vm, code, JS_INLINED);
}

bool js_would_inline_if_bold(const js_translator *t, const js_call_site *site, js_code *code)
{
    return !t->unit->is_bold && fits(t, site, code, bold_ranks);
}

static js_term scope_of(js_translator *t, js_term callee)
{
    weft_builder *b = t->b;
    const js_closure *known = (const js_closure *)js_known_object(callee);
    if (known)
        return js_constant_term(t, known->scope);
    if (callee.made)
        return callee.made->outer;
    return js_boxed_term(
        LOAD(WEFT_I64, js_address_of(callee), FIELD(js_closure, scope), UNCHANGING));
}

static js_activation *enter(js_translator *t, const js_call_site *site, js_code *code)
{
    js_activation *caller = t->now;
    weft_state caller_state = js_state_during_call(t);
    uint32_t base = caller->base + js_callee_base(t, site);
    js_activation *f = js_open_activation(t, code);
    f->caller_state = caller_state;
    f->outer_catcher = js_catcher_of(t, caller);
    f->depth = caller->depth + 1;
    f->base = base;
    f->argument_count = site->count;
    f->callee = site->callee;
    f->receiver = site->receiver;
    f->arguments = site->arguments;
    f->new_target = site->new_target;
    f->scope = scope_of(t, site->callee);
    js_write(t, JS_REGISTER_THIS, site->receiver);
    for (uint32_t i = 0; i < code->parameter_count; i++)
        js_write(t, JS_REGISTER_ARGUMENTS + i,
                 i < site->count ? site->arguments[i] : js_constant_term(t, JS_UNDEFINED));
    return f;
}

js_term js_call_inline(js_translator *t, const js_call_site *site, js_code *code, weft_guard guard)
{
    weft_builder *b = t->b;
    js_activation *caller = t->now;
    js_state(t);
    js_cell_address(t, code);
    js_prepare_to_throw(t);
    js_activation *f = enter(t, site, code);
    weft_inline_begin(b, js_unit_of(t->vm, code, JS_INLINED)->function, guard);
    js_translate_body(t, 0);
    weft_inline_end(b);
    t->now = caller;
    js_set_handler(t);
    t->is_open = f->has_returned || f->exit.id;
    if (!f->exit.id)
        return f->result;
    weft_begin(b, f->exit);
    js_meet(t, &f->returns);
    return f->result.boxed.id ? f->result : js_boxed_term(weft_block_parameter(b, f->exit, 0));
}

bool js_build_return(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    js_activation *f = t->now;
    js_term value = at->opcode == OP_return_value ? READ(0) : js_constant_term(t, JS_UNDEFINED);
    if (f->new_target.boxed.id)
        value = js_constructed(t, value, f->receiver);
    t->is_open = false;
    if (!f->caller) {
        weft_return(b, &value.boxed);
        return true;
    }
    bool is_first = !f->exit.id;
    f->result = is_first || f->result.boxed.id == value.boxed.id ? value : NO_TERM;
    f->has_returned = is_first && !f->pending_count && !f->pending_catchers.count;
    if (f->has_returned)
        return true;
    if (is_first)
        f->exit = weft_block_new(b, (const weft_type[]){WEFT_I64}, 1);
    js_note_way(t, &f->returns, t->state);
    weft_jump(b, f->exit, &value.boxed);
    return true;
}

/* ---- What a function asks of its own frame ---- */

static bool build_coerce_this(js_translator *t, js_instruction *at)
{
    js_term given = js_refined(t, READ(0));
    if (given.as == AS_OBJECT)
        return true;
    if (js_is_undefined(given.constant)) {
        WRITE(0, js_constant_term(t, js_object_value(t->vm->intrinsics[JS_GLOBAL_OBJECT])));
    } else if (at->feedback & JS_GUESS_FAILED || (at->feedback & JS_SAW_OTHER && !t->now->caller)) {
        return false;
    } else if (at->feedback & JS_SAW_OTHER) {
        js_publish_frames(t);
        WRITE(0, js_term_as(t, AS_OBJECT, js_apply(t, TO_OBJECT, given)));
    } else {
        js_object_of(t, given);
    }
    return true;
}

/* An inlined function has no frame whose flags could be asked. */
bool js_build_frame_query(js_translator *t, js_instruction *at)
{
    weft_builder *b = t->b;
    const js_activation *f = t->now;
    if (at->opcode == OP_coerce_this)
        return build_coerce_this(t, at);
    bool is_new = f->new_target.boxed.id;
    if (f->caller) {
        if (at->opcode == OP_load_new_target)
            WRITE(0, is_new ? f->new_target : js_constant_term(t, JS_UNDEFINED));
        return is_new || at->opcode == OP_load_new_target;
    }
    weft_value flags = LOAD(WEFT_I32, t->frame, FIELD(js_frame, flags), OF_FRAMES);
    weft_value constructs = BINARY(AND, flags, I32(JS_FRAME_CONSTRUCTS));
    if (at->opcode == OP_load_new_target) {
        weft_value target = LOAD(WEFT_I64, t->frame, FIELD(js_frame, new_target), OF_FRAMES);
        WRITE(0, js_boxed_term(SELECT(constructs, target, I64(JS_UNDEFINED.bits))));
    } else if (js_may_guess(at)) {
        js_check(t, constructs);
    }
    return at->opcode == OP_load_new_target || js_may_guess(at);
}
