/* Draws loops with weft_guard_loop, in which a test of a tag is all that makes a load safe. Where
 * the tag is bad, the address is that of the page behind the universe. The loop may set the tag
 * once it has passed the test, so that the test looks as if it changed. */
#include "generator.h"
#include "reference/interpret.h"
#include "weft/policy.h"

enum { GOOD_TAG = 5, TURNS = 3, UNWRITTEN_CLASS = 20 };

typedef enum protection {
    CHECK,
    TRAP_IF,
    BRANCH,
    EITHER_OF_TWO,
    CHECK_IN_EACH_ARM,
    KINDS
} protection;

static weft_state empty_state(generator *g)
{
    return weft_frame_state(g->b, (weft_state){0}, 0, NULL, 0);
}

/* Under stress a check that holds may fail, and these programs cannot resume. */
static void add_check(generator *g, weft_value holds, bool is_trap)
{
    if (is_trap || weft_engine_is_stressed(g->program->engine))
        weft_trap_if(g->b, with_constant(g, WEFT_OP_EQ, WEFT_I32, holds, 0), TRAP_OF_FAILED_CHECK);
    else
        weft_check(g->b, holds, empty_state(g));
}

/* Goes on only if the tag is good. Otherwise it traps, or goes to `skipped`. */
static void draw_protection(generator *g, weft_value tag, weft_block skipped)
{
    weft_value is_good = with_constant(g, WEFT_OP_EQ, WEFT_I32, tag, GOOD_TAG);
    protection kind = (protection)below(g, KINDS);
    if (kind == CHECK || kind == TRAP_IF) {
        add_check(g, is_good, kind == TRAP_IF);
        return;
    }
    weft_block safe = weft_block_new(g->b, NULL, 0);
    weft_block arms[] = {weft_block_new(g->b, NULL, 0), weft_block_new(g->b, NULL, 0)};
    if (kind == CHECK_IN_EACH_ARM) {
        weft_branch(g->b, draw_condition(g), arms[0], arms[1]);
        for (uint32_t i = 0; i < COUNT_OF(arms); i++) {
            weft_begin(g->b, arms[i]);
            add_check(g, is_good, i);
            weft_jump(g->b, safe, NULL);
        }
    } else if (kind == EITHER_OF_TWO) {
        weft_branch(g->b, is_good, safe, arms[0]);
        weft_begin(g->b, arms[0]);
        weft_branch(g->b, with_constant(g, WEFT_OP_GT_U, WEFT_I32, tag, GOOD_TAG), safe, skipped);
    } else {
        weft_branch(g->b, is_good, safe, skipped);
    }
    weft_begin(g->b, safe);
}

void draw_guarded_loop(generator *g)
{
    weft_builder *b = g->b;
    weft_value is_bad = one_in(g, 2) ? draw_condition(g) : draw_rare_condition(g);
    weft_value forbidden = weft_symbol(b, "end", (uintptr_t)(g->program->universe + 1));
    weft_value allowed =
        with_constant(g, WEFT_OP_ADD, WEFT_I64, weft_context(b), offsetof(world, constants));
    weft_value address = weft_ternary(b, WEFT_OP_SELECT, forbidden, allowed, is_bad);
    weft_variable tag = weft_variable_new(b, WEFT_I32);
    weft_variable turn = weft_variable_new(b, WEFT_I32);
    weft_set(b, tag,
             weft_ternary(b, WEFT_OP_SELECT, weft_i32(b, 0), weft_i32(b, GOOD_TAG), is_bad));
    weft_set(b, turn, weft_i32(b, 0));
    weft_block header = weft_block_new(b, NULL, 0);
    weft_block latch = weft_block_new(b, NULL, 0);
    weft_block done = weft_block_new(b, NULL, 0);
    weft_guard_loop(b, empty_state(g));
    weft_jump(b, header, NULL);

    uint32_t outer_count = g->scope.count;
    weft_begin(b, header);
    draw_protection(g, weft_get(b, tag), one_in(g, 2) ? latch : done);
    if (!one_in(g, 4))
        weft_set(b, tag, weft_i32(b, GOOD_TAG));
    observe(g, WEFT_I64, weft_load(b, WEFT_OP_LOAD, WEFT_I64, address, 0, UNWRITTEN_CLASS));
    weft_jump(b, latch, NULL);

    weft_begin(b, latch);
    weft_value next = with_constant(g, WEFT_OP_ADD, WEFT_I32, weft_get(b, turn), 1);
    weft_set(b, turn, next);
    weft_branch(b, with_constant(g, WEFT_OP_LT_S, WEFT_I32, next, TURNS), header, done);
    weft_begin(b, done);
    g->scope.count = outer_count;
}
