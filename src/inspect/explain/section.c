/* The part of the page about one piece of code. */
#include "inspect/explain/drawing.h"
#include "inspect/explain/outline.h"
#include "inspect/explain/page.h"
#include "inspect/guard_name.h"

/* Past these sizes a part is folded, or cut unless its function was asked for by name. */
enum { MOST_OPEN_CHIPS = 120, MOST_CHIPS = 1500, MOST_OPEN_LINES = 120, MOST_LINES = 2500 };
enum { MOST_CALLS = 300, DEEPEST_INDENT = 12 };

typedef struct section {
    page *page;
    const recorded_code *code;
    const char *anchor;
    float hottest;
} section;

static uint32_t shown_of(const page *p, uint32_t count, uint32_t most)
{
    return p->run->only ? count : MIN(count, most);
}

static void put_omission(page *p, uint32_t count, const char *things)
{
    if (count > 0)
        put(p, "<p class=none>%u more %s are left out; <code>--function</code> shows them.</p>\n",
            count, things);
}

static void put_graph(const section *s, const char *picture)
{
    page *p = s->page;
    put(p, "<h3>Control flow</h3>\n<p class=legend><span class=heat0>cold</span>");
    for (uint32_t level = 1; level < HEAT_LEVELS; level++)
        put(p, "<span class=heat%u>%s</span>", level,
            level + 1 == HEAT_LEVELS ? "hottest" : "&nbsp;");
    put(p, " × is runs for each entry, estimated from %s.",
        s->code->is_counted ? "counted branches" : "the code alone");
    if (is_abridged(s->code))
        put(p,
            " Of %u blocks, the cold ones are left out. A box with +3 goes straight on through 3 "
            "more. At most %d boxes are drawn, the hottest first: dashed ones lead to others.",
            s->code->block_count, MOST_BOXES);
    put(p, "</p>\n");
    if (picture)
        put(p, "<div class=graph>%s</div>\n", picture);
}

/* ---- Inlining and deoptimization ---- */

static uint64_t failed_guards(const recording *run, const char *caller, uint32_t position)
{
    for (uint32_t i = 0; i < run->failures.count; i++) {
        const recorded_failure *failure = &run->failures.items[i];
        if (failure->position == position && strcmp(failure->function, caller) == 0)
            return failure->guards;
    }
    return 0;
}

static void put_call(page *p, const recorded_call *call, const char *caller, uint32_t depth)
{
    put(p, "<tr%s><td style=\"padding-left: %uem\">%s",
        call->frame != NO_INDEX ? "" : " class=none", MIN(depth, DEEPEST_INDENT),
        escaped(p, call->callee));
    if (call->guard == WEFT_GUARD_NONE)
        put(p, "<td><td>");
    else
        put(p, "<td>%s<td class=count>%ju", guard_name(call->guard),
            (uintmax_t)failed_guards(p->run, caller, call->site.offset));
    put(p, "<td>%s: %s<td>", call->frame != NO_INDEX ? "inlined" : "called", call->reason);
    put_place(p, call->site.offset);
    put(p, "\n");
}

typedef struct call_tree {
    bool has_refusals;
    uint32_t room; /* for more rows */
} call_tree;

/* Inlining is only a few levels deep, so this may recurse. */
static void put_calls_from(const section *s, call_tree *tree, uint32_t frame, const char *caller,
                           uint32_t depth)
{
    for (uint32_t i = 0; i < s->code->calls.count && tree->room > 0; i++) {
        const recorded_call *call = &s->code->calls.items[i];
        if (call->site.frame != frame || (call->frame == NO_INDEX && !tree->has_refusals))
            continue;
        tree->room--;
        put_call(s->page, call, caller, depth);
        if (call->frame != NO_INDEX)
            put_calls_from(s, tree, call->frame, call->callee, depth + 1);
    }
}

static void put_tree(const section *s, uint32_t count, bool has_refusals)
{
    page *p = s->page;
    call_tree tree = {has_refusals, shown_of(p, count, MOST_CALLS)};
    put(p, "<div class=scroll><table>\n<tr><th>callee<th>guard<th "
           "class=count>failed<th>decision<th>place\n");
    put_calls_from(s, &tree, 0, s->code->name, 0);
    put(p, "</table></div>\n");
    put_omission(p, count - shown_of(p, count, MOST_CALLS), "calls");
}

static void put_inlining(const section *s)
{
    page *p = s->page;
    uint32_t count = s->code->calls.count;
    uint32_t inlined = 0;
    for (uint32_t i = 0; i < count; i++)
        inlined += s->code->calls.items[i].frame != NO_INDEX;
    put(p, "<h3>Inlining</h3>\n");
    if (inlined > 0)
        put_tree(s, inlined, false);
    else
        put(p, "<p class=none>Nothing was inlined.</p>\n");
    if (inlined == count)
        return;
    put(p, "<details><summary>with the calls that were not inlined <small>%u</small></summary>\n",
        count - inlined);
    put_tree(s, count, true);
    put(p, "</details>\n");
}

static bool holds_function(const recorded_code *code, const char *name)
{
    for (uint32_t i = 0; i < code->calls.count; i++)
        if (code->calls.items[i].frame != NO_INDEX &&
            strcmp(code->calls.items[i].callee, name) == 0)
            return true;
    return strcmp(code->name, name) == 0;
}

static bool holds_position(const recorded_code *code, uint32_t position)
{
    for (uint32_t i = 0; i < code->positions.count; i++)
        if (code->positions.items[i] == position)
            return true;
    return false;
}

static void put_deoptimizations(const section *s)
{
    page *p = s->page;
    bool has_any = false;
    put(p, "<h3>Deoptimizations</h3>\n");
    for (uint32_t i = 0; i < p->run->failures.count; i++) {
        const recorded_failure *failure = &p->run->failures.items[i];
        if (failure->checks == 0 || !holds_function(s->code, failure->function) ||
            !holds_position(s->code, failure->position))
            continue;
        has_any = true;
        put(p, "<p>%ju× in %s at ", (uintmax_t)failure->checks, escaped(p, failure->function));
        put_place(p, failure->position);
        put(p, "</p>\n");
    }
    if (!has_any)
        put(p, "<p class=none>None.</p>\n");
}

/* ---- Layout ---- */

static void put_order(const section *s, const char *heading, const block_id *order)
{
    page *p = s->page;
    uint32_t count = s->code->placed.count;
    put(p, "<details%s><summary>%s</summary><p class=chips>",
        count <= MOST_OPEN_CHIPS ? " open" : "", heading);
    for (uint32_t i = 0; i < shown_of(p, count, MOST_CHIPS); i++) {
        const placed_block *each = &s->code->placed.items[order ? order[i] : i];
        if (!each->is_skipped)
            put(p, "<span class=heat%u>%s</span> ",
                heat_level(each->frequency, s->hottest, each->is_cold), each->name);
        else if (!order)
            put(p, "<s>%s</s> ", each->name);
    }
    put(p, "</p>\n");
    put_omission(p, count - shown_of(p, count, MOST_CHIPS), "blocks");
    put(p, "</details>\n");
}

static void put_layout(const section *s)
{
    put(s->page, "<h3>Block order</h3>\n");
    put_order(s,
              "before layout <small>b3.1 is on an edge from b3; jump threading removed those "
              "struck out</small>",
              NULL);
    put_order(s, "after layout", s->code->layout);
}

/* ---- Listings ---- */

static void put_stages(const section *s)
{
    page *p = s->page;
    put(p, "<h3>The IR after each pass</h3>\n");
    for (uint32_t i = 0; i < s->code->stages.count; i++) {
        const recorded_stage *stage = &s->code->stages.items[i];
        if (!stage->text) {
            put(p, "<p class=\"unchanged none\">%s <small>changed nothing</small></p>\n",
                stage->name);
            continue;
        }
        put(p, "<details><summary>%s <small>%u instructions in %u block%s</small></summary>\n",
            stage->name, stage->instruction_count, stage->block_count,
            stage->block_count == 1 ? "" : "s");
        put(p, "<pre>%s</pre>\n", escaped(p, stage->text));
        put_omission(p, stage->omitted_lines, "lines");
        put(p, "</details>\n");
    }
}

static void put_line(const section *s, uint32_t index)
{
    page *p = s->page;
    const listing_line *line = &s->code->lines.items[index];
    const char *comment = listing_comment(p->out.memory, &s->code->lines, index, p->source);
    if (line->label && line->label[0] == 'b')
        put(p, "<b id=\"%s%s\">%s:</b>\n", s->anchor, line->label, line->label);
    else if (line->label)
        put(p, "<b>%s:</b>\n", line->label);
    uint32_t samples = s->code->line_samples[index];
    if (samples > 0)
        put(p, "<mark>%5.1f%%</mark>", 100.0 * samples / s->code->sample_count);
    int padding = *comment ? MAX(LISTING_WIDTH - (int)strlen(line->text), 0) : 0;
    put(p, "%*x  %s%*s", samples ? 6 : 12, line->offset, escaped(p, line->text), padding, "");
    put(p, *comment ? " <i>%s</i>\n" : "\n", escaped(p, comment));
}

/* Layout puts hot code first, so a long listing keeps its start, and any later block that a sample
 * met. */
static void put_machine_code(const section *s)
{
    page *p = s->page;
    const listing *lines = &s->code->lines;
    put(p,
        "<h3>Machine code</h3>\n<details%s><summary>%u bytes <small>with each instruction's share "
        "of this code's time, and its place in the source</small></summary>\n<pre>",
        lines->count <= MOST_OPEN_LINES ? " open" : "", s->code->size);
    uint32_t omitted = 0;
    for (uint32_t first = 0, end = 0; first < lines->count; first = end) {
        bool is_shown = first < shown_of(p, lines->count, MOST_LINES);
        do
            is_shown |= s->code->line_samples[end++] > 0;
        while (end < lines->count && !lines->items[end].label && end - first < MOST_OPEN_LINES);
        for (uint32_t index = first; is_shown && index < end; index++)
            put_line(s, index);
        omitted += is_shown ? 0 : end - first;
    }
    put(p, "</pre>\n");
    put_omission(p, omitted, "lines");
    put(p, "</details>\n");
}

void put_section(page *p, const recorded_code *code, const char *anchor, const char *picture)
{
    const section s = {p, code, anchor, hottest_frequency(code)};
    put(p, "<section id=%s>\n<h2>%s</h2>\n<p>%s", anchor, escaped(p, code->name), code->tier);
    if (code->version > 1 || code->is_replaced)
        put(p, ", version %u%s", code->version, code->is_replaced ? " and not the last" : "");
    put(p, "; %.1f%% of the time</p>\n", time_share(p, code->sample_count));
    if (code->positions.count > 0) {
        put(p, "<p>It starts at ");
        put_place(p, code->positions.items[0]);
        put(p, "</p>\n");
    }
    put_graph(&s, picture);
    put_inlining(&s);
    put_deoptimizations(&s);
    put_layout(&s);
    put_stages(&s);
    put_machine_code(&s);
    put(p, "</section>\n");
}
