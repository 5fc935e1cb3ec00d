/* Calls whose callee is not known: chains of guards, each in front of a call that is.
 *
 *     o.area()        if o's shape is Circle's:        the body of Circle's `area`
 *                     else:                            the body of Square's, for the only other
 * shape
 *
 *     f(x)            if f is `double`:                its body
 *                     else if f has the code of g:     the body of g, in the scope of f
 *                     else, cold:                      any call
 *
 * The first chain is of class tests, which also tell each body its receiver's shape. The second is
 * of method tests, by the call's profile. While that has seen nothing else, the last guard
 * deoptimizes instead of going on to a cold call. */

#include "js/jit/translator.h"

/* Of a target at a call that has had more than its profile holds. */
enum { LEAST_WEIGHT = 24 };

static void end_link(js_translator *t, js_choice *chain, js_term result, weft_block next)
{
    js_join_term(t, chain, result);
    weft_begin(t->b, next);
}

static js_call_site with_callee(js_call_site site, js_term callee)
{
    if (site.new_target.boxed.id == site.callee.boxed.id)
        site.new_target = callee;
    site.callee = callee;
    return site;
}

static bool is_worth_a_guard(const js_translator *t, const js_call_site *site,
                             const js_call_target *target)
{
    return !target->code || js_can_inline(t, site, target->code) ||
           js_would_inline_if_bold(t, site, target->code);
}

/* ---- Class tests ---- */

typedef struct class_link {
    js_call_target target;
    js_shapes shapes;
} class_link;

static uint32_t weight_of(const js_call_profile *profile, const js_object *function)
{
    for (uint32_t i = 0; i < profile->count; i++)
        if (profile->targets[i].function == function)
            return profile->targets[i].weight;
    return 0;
}

/* Gives a link for each method, the likeliest first. */
static uint32_t list_methods(const js_call_site *site, class_link links[JS_MAX_SHAPES])
{
    const js_method_table *table = site->callee.method;
    js_call_profile profile = js_read_call_profile(site->at);
    uint32_t count = 0;
    for (uint32_t i = 0; i < table->shapes.count; i++) {
        js_object *function = js_as_object(table->methods[i]);
        uint32_t at = 0;
        while (at < count && links[at].target.function != function)
            at++;
        if (at == count) {
            uint32_t weight = weight_of(&profile, function);
            for (count++; at > 0 && links[at - 1].target.weight < weight; at--)
                links[at] = links[at - 1];
            js_code *code =
                js_kind_of(function) == JS_KIND_CLOSURE ? ((js_closure *)function)->code : NULL;
            links[at] = (class_link){.target = {function, code, weight}};
        }
        js_shapes_add(&links[at].shapes, table->shapes.items[i]);
    }
    return count;
}

static js_term call_method(js_translator *t, const js_call_site *site, const class_link *link)
{
    const js_method_table *table = site->callee.method;
    if (js_recall(t, JS_FACT_SHAPES, table->receiver, 0) == table->known)
        js_learn(t, (js_fact){JS_FACT_SHAPES, table->receiver, .shapes = link->shapes});
    js_call_site known =
        with_callee(*site, js_constant_term(t, js_object_value(link->target.function)));
    return js_call_known(t, &known, WEFT_GUARD_CLASS);
}

static void set_position(js_translator *t, const js_instruction *at)
{
    weft_set_position(t->b, js_position_at(t->now->code, js_offset_of(t->now, at)));
}

static js_term call_by_class(js_translator *t, const js_call_site *site)
{
    const js_method_table *table = site->callee.method;
    class_link links[JS_MAX_SHAPES];
    uint32_t count = list_methods(site, links);
    js_choice chain = js_open_choice(t, WEFT_I64);
    for (uint32_t i = 0; i + 1 < count; i++) {
        weft_value holds = js_is_one_of(t, table->shape, &links[i].shapes);
        weft_block next = js_split(t, holds, false);
        end_link(t, &chain, call_method(t, site, &links[i]), next);
    }
    if (table->unchecked) {
        set_position(t, table->unchecked);
        js_check(t, js_is_one_of(t, table->shape, &links[count - 1].shapes));
        set_position(t, site->at);
    }
    return js_close_term_choice(t, &chain, call_method(t, site, &links[count - 1]));
}

/* ---- Method tests ---- */

/* Goes to `otherwise`, or without that deoptimizes. */
static void require(js_translator *t, weft_value holds, weft_block otherwise)
{
    if (otherwise.id)
        js_split_to(t, holds, otherwise);
    else
        js_check(t, holds);
}

static js_term call_target(js_translator *t, const js_call_site *site, const js_call_target *target,
                           weft_block otherwise)
{
    weft_builder *b = t->b;
    if (target->function) {
        js_term callee = js_constant_term(t, js_object_value(target->function));
        require(t, BINARY(EQ, site->callee.boxed, callee.boxed), otherwise);
        js_call_site known = with_callee(*site, callee);
        return js_call_known(t, &known, WEFT_GUARD_METHOD);
    }
    if (otherwise.id)
        js_split_to(t, js_apply(t, IS_OBJECT, site->callee), otherwise);
    js_term callee = site->callee;
    callee.unboxed = js_apply(t, otherwise.id ? FILTER_OBJECT : NEED_OBJECT, callee);
    callee.as = AS_OBJECT;
    require(t, BINARY(EQ, js_kind_in(t, callee.unboxed), I32(JS_KIND_CLOSURE)), otherwise);
    require(t, BINARY(EQ, js_code_in(b, callee.unboxed), js_cell_address(t, target->code)),
            otherwise);
    js_call_site known = with_callee(*site, callee);
    return js_call_code(t, &known, target->code, WEFT_GUARD_METHOD);
}

/* A guard in front of a call that stays one pays only if there is no other target. */
static js_call_profile choose_targets(const js_translator *t, const js_call_site *site)
{
    js_call_profile seen = js_read_call_profile(site->at);
    js_call_profile chosen = {.count = 0};
    for (uint32_t i = 0; i < seen.count; i++) {
        const js_call_target *target = &seen.targets[i];
        if (seen.is_complete ? seen.count == 1 || is_worth_a_guard(t, site, target)
                             : target->weight >= LEAST_WEIGHT && is_worth_a_guard(t, site, target))
            chosen.targets[chosen.count++] = *target;
    }
    chosen.is_complete = seen.is_complete && chosen.count == seen.count;
    return chosen;
}

static js_term call_by_profile(js_translator *t, const js_call_site *site)
{
    js_call_profile chosen = choose_targets(t, site);
    if (chosen.count == 0)
        return js_call_unknown(t, site);
    bool deoptimizes = chosen.is_complete && js_may_guess(site->at);
    if (deoptimizes && chosen.count == 1)
        return call_target(t, site, &chosen.targets[0], (weft_block){0});

    js_choice chain = js_open_choice(t, WEFT_I64);
    for (uint32_t i = 0; i < chosen.count - deoptimizes; i++) {
        weft_block next = js_plain_block(t, chosen.is_complete && i + 1 == chosen.count);
        end_link(t, &chain, call_target(t, site, &chosen.targets[i], next), next);
    }
    if (deoptimizes)
        return js_close_term_choice(
            t, &chain, call_target(t, site, &chosen.targets[chosen.count - 1], (weft_block){0}));
    if (chosen.is_complete)
        js_count_surprise(t);
    return js_close_term_choice(t, &chain, js_call_unknown(t, site));
}

js_term js_call_any(js_translator *t, const js_call_site *site)
{
    js_term callee = site->callee;
    if (callee.constant.bits || callee.made)
        return js_call_known(t, site,
                             t->is_assumption_checked ? WEFT_GUARD_PATCH_POINT : WEFT_GUARD_NONE);
    return callee.method ? call_by_class(t, site) : call_by_profile(t, site);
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
    js_term result = js_call_any(t, &site);
    if (t->is_open)
        WRITE(0, result);
    return true;
}
