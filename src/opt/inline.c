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
 * runtime guess again. The whole tree of bodies is planned before any is grafted, so that the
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

/* `target` is what the call's counter has counted, or NO_VALUE if it has none. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void add_chain(const inliner *in, const removed_call *removed, inline_chain chain,
                      value_id target)
{
    weft_builder *b = in->b;
    if (!target)
        target = build_inlinable_target(b, removed->operands.items[0], removed->operands.items[1]);
    float remaining = 1;
    for (uint32_t l = 0; l < chain.count; l++) {
        const inline_link *link = &chain.links[l];
        if (!link->inlined)
            continue;
        float failing = MAX(1 - link->callee.share / remaining, RAREST_FAILURE);
        remaining *= failing;
        block_id source = b->current;
        block_id passed = build_block(b, NULL, 0);
        block_id failed = build_block(b, NULL, 0);
        value_id expected = build_function_address(b, link->callee.target);
        build_branch(b, build_binary(b, WEFT_OP_EQ, target, expected), (edge){passed, 1 - failing},
                     (edge){failed, failing});
        mark_guard(b->fn, source, failed);

        build_begin(b, passed);
        add_body(in, removed, link, WEFT_GUARD_METHOD);
        b->position = removed->site.frame.call_site;
        build_begin(b, failed);
    }
    add_cold_call(in, removed, target);
}

/* Notes the links that stay calls, and returns whether any does not. */
static bool inlines_any(const inliner *in, inline_chain chain, value_id call)
{
    const function *fn = in->b->fn;
    const instruction *ins = instruction_at(fn, call);
    uint8_t guard = ins->op == WEFT_OP_CALL ? ins->guard : WEFT_GUARD_METHOD;
    bool is_any = false;
    for (uint32_t l = 0; l < chain.count; l++) {
        const inline_link *link = &chain.links[l];
        is_any |= link->inlined != NULL;
        if (!link->inlined && in->feedback->reports)
            vector_push(fn->memory, &in->feedback->refusals,
                        (inlined_frame){link->callee.target, fn->positions.items[call], guard,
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
        bool is_inlined = inlines_any(in, node->chains[i], call);
        if (!is_inlined && (handler == NO_BLOCK || own_handler != NO_BLOCK))
            continue;

        removed_call removed = {*instruction_at(fn, call),
                                copy_of_operands(fn, instruction_at(fn, call)),
                                {.frame = {.call_site = fn->positions.items[call]},
                                 .handler = own_handler == NO_BLOCK ? handler : own_handler,
                                 .state = state_at(fn, call)}};
        removed.site.next = cut_out_call(b, id, call);
        if (!is_inlined)
            add_original_call(b, &removed);
        else if (removed.call.op == WEFT_OP_CALL_INDIRECT)
            add_chain(in, &removed, node->chains[i], target);
        else
            add_body(in, &removed, node->chains[i].links, removed.call.guard);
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
