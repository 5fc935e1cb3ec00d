/* Inlines calls, as inline_plan.c decides.
 *
 * A direct call gives way to its callee's body. An indirect one becomes a chain of guards, here for
 * a call whose profile has seen the targets @a and @b:
 *
 *                                         if %t == @a:       the body of @a; jump join(its result)
 *     %r = call_indirect %t(%x)   ==>     else if %t == @b:  the body of @b; jump join(its result)
 *                                         else, cold:        count %t; jump join(call_indirect %t)
 *                                       join(%r):
 *
 * The cold block handles every case, so a wrong guess costs only time, and its counts let the
 * runtime guess again. Where the front end knows the classes that lead to a target, its guard tests
 * those, and stands before the code that looks %t up.
 *
 * The whole tree of bodies is planned before any is grafted, so that the
 * budget goes to the most frequent calls at any depth, and not to those that happen to come first.
 */
#include "opt/graft.h"
#include "opt/inline_plan.h"
#include "opt/sentinels.h"
#include "opt/surgery.h"

#define RAREST_FAILURE 0.001F

typedef struct inliner {
    speculation *feedback;
    weft_builder *b;
} inliner;

/* A call that has been cut out. */
typedef struct removed_call {
    instruction call;
    value_span operands;
    graft_site site;
    float remaining; /* its share that the guards so far leave */
} removed_call;

static void expand(const inliner *in, const inline_node *node, graft_offsets offsets,
                   block_id handler);

/* NOLINTNEXTLINE(misc-no-recursion): the plan is only a few levels deep */
static void add_body(const inliner *in, const removed_call *removed, const inline_link *link,
                     weft_guard guard)
{
    graft_site site = removed->site;
    site.frame.function = link->callee.target;
    site.frame.guard = (uint8_t)guard;
    site.frame.verdict = (uint8_t)link->outcome;
    const value_id *arguments = removed->operands.items + call_prefix(removed->call.op);
    graft_offsets offsets = graft(in->b, link->inlined->body->source.fn, arguments, &site);
    expand(in, link->inlined, offsets, site.handler);
}

static void add_original_call(weft_builder *b, const removed_call *removed)
{
    build_call_to(b, removed->call.op, *call_symbol(b->fn, &removed->call), removed->operands,
                  removed->site.next, removed->site.handler);
}

static void add_direct_call(weft_builder *b, const removed_call *removed, weft_function *callee)
{
    uint32_t prefix = call_prefix(removed->call.op);
    value_span arguments = {removed->operands.items + prefix, removed->operands.count - prefix};
    build_call_to(b, WEFT_OP_CALL, (symbol){.function = callee, .signature = callee->signature},
                  arguments, removed->site.next, removed->site.handler);
}

static void add_cold_call(const inliner *in, const removed_call *removed, value_id target)
{
    weft_builder *b = in->b;
    block_id ticked = add_cold_block(b);
    block_id calling = add_cold_block(b);
    block_at(b->fn, b->current)->is_cold = true;
    if (in->feedback->has_sentinels)
        build_sentinel(b);
    build_instruction(
        b, (instruction){WEFT_OP_COUNT_TARGET, .counts_failures = true, .operands = {target}});
    value_id is_due =
        build_instruction(b, (instruction){WEFT_OP_TICK, WEFT_I32, .counts_failures = true});
    build_branch(b, is_due, (edge){ticked, 0}, (edge){calling, 1});

    build_begin(b, ticked);
    build_hook_call(b, &in->feedback->on_failed_guess, NULL);
    build_jump(b, calling, NULL);
    build_begin(b, calling);
    add_original_call(b, removed);
}

/* Leaves the builder where the guard has failed. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_link(const inliner *in, removed_call *removed, const inline_link *link,
                     value_id holds)
{
    weft_builder *b = in->b;
    float failing = MAX(1 - link->callee.share / removed->remaining, RAREST_FAILURE);
    removed->remaining *= failing;
    block_id source = b->current;
    block_id passed = build_block(b, NULL, 0);
    block_id failed = build_block(b, NULL, 0);
    build_branch(b, holds, (edge){passed, 1 - failing}, (edge){failed, failing});
    mark_guard(b->fn, source, failed);

    build_begin(b, passed);
    if (link->inlined)
        add_body(in, removed, link, link->class_count ? WEFT_GUARD_CLASS : WEFT_GUARD_METHOD);
    else if (link->class_count)
        add_direct_call(b, removed, link->callee.target);
    else
        add_original_call(b, removed);
    b->position = removed->site.frame.call_site;
    build_begin(b, failed);
}

static value_id has_class(weft_builder *b, value_id word, weft_class expected)
{
    uint8_t type = type_of(b->fn, word);
    value_id other = expected.access ? build_load(b, type, build_context(b), (int32_t)expected.word,
                                                  expected.access)
                                     : build_constant(b, type, (uint64_t)expected.word);
    return build_binary(b, WEFT_OP_EQ, word, other);
}

/* Puts these links in front of the lookup, which is in the block `id`. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_class_tests(const inliner *in, removed_call *removed, inline_chain chain,
                            block_id id, value_id lookup)
{
    weft_builder *b = in->b;
    value_id word = instruction_at(b->fn, lookup)->operands[0];
    block_id looking = cut_after(b, id, lookup);
    block_id tests = build_block(b, NULL, 0);
    replace_with_jump(b, id, tests, (pool_list){0});
    build_begin(b, tests);
    for (const inline_link *link = chain.links; link < chain.links + chain.count; link++) {
        if (!link->has_guard || link->class_count == 0)
            continue;
        value_id holds = has_class(b, word, link->classes[0]);
        for (uint32_t i = 1; i < link->class_count; i++)
            holds = build_binary(b, WEFT_OP_OR, holds, has_class(b, word, link->classes[i]));
        add_link(in, removed, link, holds);
    }
    build_jump(b, looking, NULL);
}

/* Fills the block `rest`, which follows the lookup. `target` is what the call's counter has
 * counted, or NO_VALUE if it has none. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_method_tests(const inliner *in, removed_call *removed, inline_chain chain,
                             block_id rest, value_id target)
{
    weft_builder *b = in->b;
    build_begin(b, rest);
    if (!target)
        target = build_inlinable_target(b, removed->operands.items[0], removed->operands.items[1]);
    for (const inline_link *link = chain.links; link < chain.links + chain.count; link++) {
        if (!link->has_guard || link->class_count > 0)
            continue;
        value_id expected = build_function_address(b, link->callee.target);
        add_link(in, removed, link, build_binary(b, WEFT_OP_EQ, target, expected));
    }
    add_cold_call(in, removed, target);
}

/* Notes the links that stay calls, and returns whether the call is to change. */
static bool replaces_call(const inliner *in, inline_chain chain, value_id call)
{
    const function *fn = in->b->fn;
    const instruction *ins = instruction_at(fn, call);
    uint8_t guard = ins->op == WEFT_OP_CALL ? ins->guard : WEFT_GUARD_METHOD;
    bool is_any = false;
    for (uint32_t l = 0; l < chain.count; l++) {
        const inline_link *link = &chain.links[l];
        is_any |= link->has_guard;
        if (!link->inlined && in->feedback->reports)
            vector_push(fn->memory, &in->feedback->refusals,
                        (inlined_frame){link->callee.target, fn->positions.items[call],
                                        link->class_count ? (uint8_t)WEFT_GUARD_CLASS : guard,
                                        (uint8_t)link->outcome});
    }
    return is_any;
}

static value_id state_at(const function *fn, value_id call)
{
    const instruction *before = instruction_at(fn, call - 1);
    return before->op == WEFT_OP_CALL_STATE ? before->operands[0] : NO_VALUE;
}

/* Calls are taken last to first, so that cutting a block moves none that is still to come. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void expand(const inliner *in, const inline_node *node, graft_offsets offsets,
                   block_id handler)
{
    weft_builder *b = in->b;
    function *fn = b->fn;
    for (uint32_t i = node->body->calls.count; i-- > 0;) {
        const call_site *site = &node->body->calls.items[i];
        value_id call = offsets.values + site->call;
        block_id id = offsets.blocks + site->block;
        value_id target = NO_VALUE;
        if (site->counter) {
            target = instruction_at(fn, offsets.values + site->counter)->operands[0];
            erase(fn, offsets.values + site->counter);
        }
        block_id own_handler = handler_of(fn, id, call);
        bool is_replaced = replaces_call(in, node->chains[i], call);
        if (!is_replaced && (handler == NO_BLOCK || own_handler != NO_BLOCK))
            continue;

        removed_call removed = {*instruction_at(fn, call),
                                copy_of_operands(fn, instruction_at(fn, call)),
                                {.frame = {.call_site = fn->positions.items[call]},
                                 .handler = own_handler == NO_BLOCK ? handler : own_handler,
                                 .state = state_at(fn, call)},
                                .remaining = 1};
        removed.site.next = cut_out_call(b, id, call);
        if (!is_replaced) {
            add_original_call(b, &removed);
        } else if (removed.call.op != WEFT_OP_CALL_INDIRECT) {
            add_body(in, &removed, node->chains[i].links, removed.call.guard);
        } else {
            block_id rest = build_block(b, NULL, 0);
            build_jump(b, rest, NULL);
            if (site->lookup)
                add_class_tests(in, &removed, node->chains[i], id, offsets.values + site->lookup);
            add_method_tests(in, &removed, node->chains[i], rest, target);
        }
    }
}

void inline_calls(speculation *feedback, function *fn)
{
    inliner in = {.feedback = feedback};
    const inline_node *plan = plan_inlining(in.feedback, fn);
    if (!plan)
        return;
    const struct analysis *facts = fn->facts;
    uint32_t block_count = fn->blocks.count;
    in.b = builder_resume(fn);
    expand(&in, plan, (graft_offsets){0}, NO_BLOCK);
    if (fn->blocks.count == block_count) /* whatever is inlined adds a block */
        fn->facts = facts;
}
