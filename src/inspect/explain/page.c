/* The page as a whole: which code it shows, its index, and the summary of the run. */
#include "inspect/explain/page.h"

#include "base/heap.h"
#include "inspect/explain/drawing.h"

enum { MOST_SECTIONS = 24, MOST_FAILURES = 50 };

static const char style[] = {
#include "explain-style.h"
};

typedef struct choice {
    const recorded_code *codes[MOST_SECTIONS];
    const char *anchors[MOST_SECTIONS];
    const char *pictures[MOST_SECTIONS];
    uint32_t count;
} choice;

/* Time counts most. Among code that no sample met, that which the compiler found hot comes first,
 * and larger before smaller. */
static double interest(const recorded_code *code)
{
    return code->sample_count + 0.5 * code->is_optimized + 0.25 * code->size / (code->size + 1.0);
}

static choice choose(const page *p)
{
    heap queue = {0};
    for (uint32_t i = 0; i < p->run->codes.count; i++) {
        const recorded_code *code = &p->run->codes.items[i];
        if (p->run->only || code->is_optimized || !code->is_replaced ||
            time_share(p, code->sample_count) >= 1)
            heap_push(p->out.memory, &queue, interest(code), i);
    }
    choice shown = {0};
    for (; queue.count > 0 && shown.count < MOST_SECTIONS; shown.count++) {
        shown.codes[shown.count] = &p->run->codes.items[heap_pop(&queue).index];
        shown.anchors[shown.count] = text_format(p->out.memory, "f%u", shown.count);
    }
    return shown;
}

static weft_error *draw(arena *memory, choice *shown)
{
    text_buffer script = {0};
    for (uint32_t i = 0; i < shown->count; i++)
        describe_graph(memory, &script, shown->codes[i], shown->anchors[i]);
    return shown->count ? draw_graphs(memory, &script, shown->count, shown->pictures) : NULL;
}

void put_place(page *p, uint32_t position)
{
    source_place place = source_locate(p->out.memory, p->source, position);
    put(p, "<span class=place>%s</span>", place.where);
    if (*place.excerpt)
        put(p, " <code>%s</code>", escaped(p, plain_name(p->out.memory, place.excerpt)));
}

static void put_head(page *p, const char *title)
{
    put(p,
        "<!doctype html>\n<html lang=en>\n<head>\n<meta charset=utf-8>\n"
        "<meta http-equiv=Content-Security-Policy"
        " content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n"
        "<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
        "<link rel=icon href=\"data:,\">\n<title>%s – weft explain</title>\n<style>\n%.*s",
        title, (int)sizeof style, style);
    for (uint32_t level = 0; level < HEAT_LEVELS; level++)
        put(p, ".heat%u { background: %s }\n", level, heat_colours[level]);
    put(p, "</style>\n</head>\n<body>\n");
}

/* Methods often share a name, as a function's versions do. */
static bool has_namesake(const choice *shown, const recorded_code *code)
{
    for (uint32_t i = 0; i < shown->count; i++)
        if (shown->codes[i] != code && strcmp(shown->codes[i]->name, code->name) == 0)
            return true;
    return false;
}

static void put_index(page *p, const choice *shown)
{
    put(p, "<nav>\n<a class=home href=\"#run\">weft explain</a>\n");
    for (uint32_t i = 0; i < shown->count; i++) {
        const recorded_code *code = shown->codes[i];
        double share = time_share(p, code->sample_count);
        put(p, "<a href=\"#%s\" style=\"--share: %.0f%%\"><span>%s", shown->anchors[i], share,
            escaped(p, code->name));
        if (code->positions.count > 0 && has_namesake(shown, code))
            put(p, code->version > 1 ? " <small>%s v%u</small>" : " <small>%s</small>",
                source_locate(p->out.memory, p->source, code->positions.items[0]).where,
                code->version);
        put(p, "</span><small>%s</small>", code->tier);
        put(p, code->sample_count ? "<b>%.1f%%</b></a>\n" : "<b></b></a>\n", share);
    }
    put(p, "</nav>\n");
}

static void put_failures(page *p)
{
    const recording *run = p->run;
    put(p, "<h3>Failed guards and deoptimizations</h3>\n");
    if (run->failures.count == 0) {
        put(p, "<p class=none>None.</p>\n");
        return;
    }
    heap queue = {0};
    for (uint32_t i = 0; i < run->failures.count; i++)
        heap_push(p->out.memory, &queue,
                  (double)(run->failures.items[i].guards + run->failures.items[i].checks), i);
    put(p, "<div class=scroll><table>\n<tr><th class=count>failed guards<th "
           "class=count>deoptimizations"
           "<th>function<th>place\n");
    for (uint32_t row = 0; queue.count > 0 && row < MOST_FAILURES; row++) {
        const recorded_failure *failure = &run->failures.items[heap_pop(&queue).index];
        put(p, "<tr><td class=count>%ju<td class=count>%ju<td>%s<td>", (uintmax_t)failure->guards,
            (uintmax_t)failure->checks, escaped(p, failure->function));
        put_place(p, failure->position);
        put(p, "\n");
    }
    put(p, "</table></div>\n");
    if (queue.count > 0)
        put(p, "<p class=none>And %u places with fewer.</p>\n", queue.count);
}

static void put_summary(page *p, const char *title, const char *outcome, uint32_t shown_count)
{
    const recording *run = p->run;
    uint32_t in_code = 0;
    for (uint32_t i = 0; i < run->codes.count; i++)
        in_code += run->codes.items[i].sample_count;
    put(p, "<section id=run>\n<h1>%s</h1>\n<p>", title);
    if (outcome)
        put(p, "Ended with <b>%s</b>. ", escaped(p, outcome));
    if (run->codes.count == 0)
        put(p, "%s was compiled.", run->only ? "No function of that name" : "Nothing");
    else
        put(p,
            "This page shows %u of %u compilations, the hottest first. Of %u samples of processor "
            "time, %u fell in compiled code; the rest went to compiling, recording and the host.",
            shown_count, run->codes.count, run->sample_count, in_code);
    put(p, "</p>\n<dl>\n");
    for (uint32_t i = 0; i < STATISTIC_COUNT; i++)
        put(p, "<div><dt>%s<dd>%.*f</div>\n", weft_statistic_name(i),
            i == STATISTIC_COMPILE_NANOSECONDS ? 3 : 0, run->statistics[i]);
    put(p, "</dl>\n");
    put_failures(p);
    put(p, "</section>\n");
}

weft_error *explain_write(arena *memory, const recording *run, explain_subject *subject,
                          text_buffer *text)
{
    page p = {{memory, {0}}, run, &subject->source};
    choice shown = choose(&p);
    weft_error *shortfall = draw(memory, &shown);
    if (!shortfall && p.run->is_out_of_memory)
        shortfall = weft_error_new(WEFT_OUT_OF_MEMORY, "there was no memory to record some code");

    const char *title = escaped(&p, plain_name(memory, subject->title));
    put_head(&p, title);
    put_index(&p, &shown);
    put(&p, "<main>\n");
    if (shortfall)
        put(&p, "<p class=warning>%s</p>\n", escaped(&p, weft_error_message(shortfall)));
    put_summary(&p, title, subject->outcome, shown.count);
    for (uint32_t i = 0; i < shown.count; i++)
        put_section(&p, shown.codes[i], shown.anchors[i], shown.pictures[i]);
    put(&p, "</main>\n</body>\n</html>\n");
    *text = p.out.text;
    return shortfall;
}
