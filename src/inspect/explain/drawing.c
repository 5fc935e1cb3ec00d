#include "inspect/explain/drawing.h"

#include "inspect/explain/outline.h"
#include "os/files.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* In a graph of few blocks, each shows the start of its code. */
enum { MOST_DETAILED_BLOCKS = 14, MOST_LABEL_LINES = 9, LABEL_WIDTH = 44 };

/* The top level goes down to a third of the hottest frequency, the next to a fifth of that. */
enum { TOP_HEAT_SPAN = 3, HEAT_STEP = 5 };

/* A wide graph shrinks to fit the window, but no further than this. */
#define LEAST_SCALE 0.7

const char *const heat_colours[HEAT_LEVELS] = {"#d9e6f2", "#fffbea", "#ffefb8",
                                               "#ffd485", "#ffab66", "#f9805a"};

uint32_t heat_level(float frequency, float hottest, bool is_cold)
{
    if (is_cold)
        return 0;
    uint32_t level = HEAT_LEVELS - 1;
    for (; level > 1 && frequency * TOP_HEAT_SPAN < hottest; level--)
        frequency *= HEAT_STEP;
    return level;
}

float hottest_frequency(const recorded_code *code)
{
    float hottest = 0;
    for (block_id id = 0; id < code->blocks.count; id++)
        if (code->blocks.items[id].text)
            hottest = MAX(hottest, code->blocks.items[id].frequency);
    return hottest;
}

/* ---- The script ---- */

typedef struct sketch {
    arena *memory;
    text_buffer *script;
    const recorded_code *code;
    const char *prefix;
    const box *boxes;
    float hottest;
} sketch;

#define put(s, ...) text_print((s)->memory, (s)->script, __VA_ARGS__)

/* The IR's text is printable ASCII, whatever names it holds. */
static void put_label_line(const sketch *s, const char *line, size_t length)
{
    for (size_t i = strspn(line, " "); i < MIN(length, LABEL_WIDTH); i++) {
        if (strchr("\"\\&<>", line[i]))
            put(s, line[i] == '\\' ? "\\\\" : "&#%d;", line[i]);
        else
            put(s, "%c", line[i]);
    }
    put(s, "%s\\l", length > LABEL_WIDTH ? "…" : "");
}

static void put_instructions(const sketch *s, const char *text)
{
    uint32_t count = 0;
    for (const char *line = text, *end; (end = strchr(line, '\n')); line = end + 1) {
        if (*line != ' ')
            continue;
        if (++count < MOST_LABEL_LINES || !end[1])
            put_label_line(s, line, (size_t)(end - line));
        else if (count == MOST_LABEL_LINES)
            put(s, "⋮\\l");
    }
}

static void put_node(const sketch *s, block_id id)
{
    const recorded_block *node = &s->code->blocks.items[id];
    const box *run = &s->boxes[id];
    float unseen = 0;
    for (uint32_t i = 0; i < run->exits.count; i++)
        if (!s->boxes[run->exits.items[i].target].is_drawn)
            unseen += run->exits.items[i].probability;
    if (unseen >= RARE_EDGE)
        put(s, "b%u [style=\"filled,rounded,dashed\" color=black]\n", id);
    put(s, "b%u [href=\"#%sb%u\" tooltip=\"b%u\" fillcolor=\"%s\" label=\"b%u", id, s->prefix, id,
        id, heat_colours[heat_level(node->frequency, s->hottest, node->is_cold)], id);
    put(s, run->block_count > 1 ? " +%u  " : "  ", run->block_count - 1);
    put(s,
        node->frequency >= 10      ? "×%.0f"
        : node->frequency >= 0.001 ? "×%.2g"
                                   : "×0",
        node->frequency);
    if (s->code->block_count <= MOST_DETAILED_BLOCKS) {
        put(s, "\\l");
        put_instructions(s, node->text);
    }
    put(s, "\"]\n");
}

static void put_edges(const sketch *s, block_id id)
{
    const recorded_block *node = &s->code->blocks.items[id];
    const box *run = &s->boxes[id];
    for (uint32_t i = 0; i < run->exits.count; i++) {
        edge out = run->exits.items[i];
        if (!s->boxes[out.target].is_drawn)
            continue;
        uint32_t heat = heat_level(node->frequency * out.probability, s->hottest,
                                   node->is_cold || s->code->blocks.items[out.target].is_cold);
        put(s, "b%u -> b%u [weight=%u penwidth=%.1f style=%s", id, out.target, 1 + heat * heat,
            0.6 + 0.3 * heat, heat ? "solid" : "dashed");
        if (run->exits.count > 1)
            put(s, " label=\" %.0f%%\"", 100 * out.probability);
        put(s, "]\n");
    }
}

void describe_graph(arena *memory, text_buffer *script, const recorded_code *code,
                    const char *prefix)
{
    sketch s = {memory, script, code, prefix, outline_boxes(memory, code), hottest_frequency(code)};
    put(&s,
        "strict digraph \"\" {\n" /* of the exits from one box to another, the last counts */
        "graph [id=\"%s\" bgcolor=transparent nodesep=0.2 ranksep=0.2]\n"
        "node [shape=box style=\"filled,rounded\" color=\"#8a8f98\" fontname=monospace fontsize=9"
        " height=0.25 margin=\"0.14,0.05\"]\n"
        "edge [color=\"#59606b\" arrowsize=0.5 fontname=\"sans-serif\" fontsize=8]\n",
        prefix);
    for (block_id id = 0; id < code->blocks.count; id++)
        if (s.boxes[id].is_drawn)
            put_node(&s, id);
    for (block_id id = 0; id < code->blocks.count; id++)
        if (s.boxes[id].is_drawn)
            put_edges(&s, id);
    put(&s, "}\n");
}

/* ---- Running dot ---- */

static weft_error *run_dot(int input, int output)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t child;
    int cause = posix_spawnp(&child, "dot", &actions, NULL, (char *[]){"dot", "-q", "-Tsvg", NULL},
                             environ);
    posix_spawn_file_actions_destroy(&actions);
    if (cause)
        return weft_error_new(WEFT_SYSTEM, "cannot run Graphviz's dot: %s", strerror(cause));
    int status;
    pid_t ended;
    do
        ended = waitpid(child, &status, 0);
    while (ended < 0 && errno == EINTR);
    if (ended < 0 || status != 0)
        return weft_error_new(WEFT_SYSTEM, "Graphviz's dot failed");
    return NULL;
}

static weft_error *filter(arena *memory, const text_buffer *script, char **result)
{
    int input = os_memory_file("dot");
    int output = os_memory_file("svg");
    weft_error *error =
        output >= 0 && pwrite(input, script->items, script->count, 0) == script->count
            ? run_dot(input, output)
            : weft_error_new(WEFT_SYSTEM, "cannot make files for dot: %s", strerror(errno));
    size_t size = error ? 0 : (size_t)lseek(output, 0, SEEK_END);
    *result = arena_zeroed(memory, char, size + 1);
    (void)!pread(output, *result, size, 0);
    close(input);
    close(output);
    return error;
}

weft_error *draw_graphs(arena *memory, const text_buffer *script, uint32_t count,
                        const char **pictures)
{
    char *rest;
    weft_error *error = filter(memory, script, &rest);
    for (uint32_t i = 0; i < count && !error; i++) {
        char *start = strstr(rest, "<svg");
        char *namespaces = start ? strstr(start, " xmlns") : NULL;
        char *end = namespaces ? strstr(namespaces, "</svg>") : NULL;
        if (!end)
            return weft_error_new(WEFT_SYSTEM, "Graphviz's dot left a graph out");
        rest = end + strlen("</svg>");
        const char *body = strchr(namespaces, '>');
        const char *size = start + strlen("<svg");
        double width = strtod(size + strcspn(size, "0123456789"), NULL);
        pictures[i] =
            text_format(memory, "<svg style=\"min-width: %.0fpt\"%.*s%.*s", width * LEAST_SCALE,
                        (int)(namespaces - size), size, (int)(rest - body), body);
    }
    return error;
}
