/* `print`, and a `console` that prints what node's does. */

#include "cli/kinds/js.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>

enum { GROUP_INDENT = 2, USUAL_DEPTH = 2, SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE };

typedef struct piece {
    const char *text;
    size_t size;
} piece;

typedef struct call {
    weft_js *js;
    script_console *console;
    const weft_js_value *arguments;
    uint32_t count;
} call;

typedef struct method {
    weft_error *(*perform)(const call *c);
    script_console *console;
} method;

/* A counter or a stopwatch. */
typedef struct labelled {
    piece label;
    weft_js_value kept; /* the label, so that it counts against the limit on memory */
    double number;      /* the count, or the time of the start */
    char text[];
} labelled;

struct script_console {
    size_t indent;
    void *counters; /* trees of tsearch */
    void *stopwatches;
    weft_js_value capture_stack; /* kept from before a script could replace it */
    method methods[];
};

static weft_error *out_of_memory(void)
{
    return weft_error_new(WEFT_OUT_OF_MEMORY, "out of memory");
}

/* ---- Writing ---- */

static void write_indented(FILE *stream, size_t indent, piece rest)
{
    for (const char *end; indent && (end = memchr(rest.text, '\n', rest.size));) {
        size_t size = (size_t)(end + 1 - rest.text);
        fwrite(rest.text, 1, size, stream);
        fprintf(stream, "%*s", (int)indent, "");
        rest = (piece){end + 1, rest.size - size};
    }
    fwrite(rest.text, 1, rest.size, stream);
}

static weft_error *write_line(FILE *stream, size_t indent, const char *separator,
                              const piece *pieces, uint32_t count)
{
    if (stream == stderr)
        fflush(stdout);
    if (indent)
        fprintf(stream, "%*s", (int)indent, "");
    for (uint32_t i = 0; i < count; i++) {
        fputs(i ? separator : "", stream);
        write_indented(stream, indent, pieces[i]);
    }
    if (fputc('\n', stream) == EOF || ferror(stream))
        return weft_error_new(WEFT_SYSTEM, "cannot write the output: %s", strerror(errno));
    return NULL;
}

static piece piece_of(const char *text)
{
    return (piece){text, strlen(text)};
}

static weft_error *text_of(const call *c, weft_js_value value, piece *text)
{
    return weft_js_to_text(c->js, value, &text->text, &text->size);
}

/* Converting may throw or print, so all of it comes before any writing. */
static weft_error *print(const call *c)
{
    piece *pieces = calloc(c->count + 1, sizeof *pieces);
    if (!pieces)
        return out_of_memory();
    weft_error *error = NULL;
    for (uint32_t i = 0; i < c->count && !error; i++)
        error = text_of(c, c->arguments[i], &pieces[i]);
    if (!error)
        error = write_line(stdout, 0, " ", pieces, c->count);
    free(pieces);
    return error;
}

static weft_error *show_text(const call *c, FILE *stream, const char *prefix, weft_js_value text)
{
    piece pieces[2] = {piece_of(prefix)};
    weft_error *error = text_of(c, text, &pieces[1]);
    return error ? error : write_line(stream, c->console->indent, "", pieces, COUNT_OF(pieces));
}

/* Formats `first` and the arguments after the first. */
static weft_error *format_from(const call *c, weft_js_value first, weft_js_value *line)
{
    uint32_t count = MAX(c->count, 1);
    weft_js_value *values = calloc(count, sizeof *values);
    if (!values)
        return out_of_memory();
    for (uint32_t i = 0; i < count; i++)
        values[i] = i ? c->arguments[i] : first;
    weft_error *error = weft_js_format(c->js, values, count, line);
    free(values);
    return error;
}

static weft_js_value argument(const call *c, uint32_t index)
{
    return index < c->count ? c->arguments[index] : weft_js_undefined();
}

/* ---- Messages ---- */

static weft_error *show(const call *c, FILE *stream)
{
    weft_js_value line;
    weft_error *error = weft_js_format(c->js, c->arguments, c->count, &line);
    return error ? error : show_text(c, stream, "", line);
}

static weft_error *console_log(const call *c)
{
    return show(c, stdout);
}

static weft_error *console_error(const call *c)
{
    return show(c, stderr);
}

static weft_error *console_assert(const call *c)
{
    if (weft_js_to_boolean(argument(c, 0)))
        return NULL;
    if (c->count < 2)
        return write_line(stderr, c->console->indent, "", (piece[]){piece_of("Assertion failed")},
                          1);
    piece message;
    weft_js_value line;
    weft_error *error = text_of(c, c->arguments[1], &message);
    if (!error)
        error = weft_js_string(c->js, message.text, message.size, &line);
    if (!error)
        error =
            format_from(&(call){c->js, c->console, c->arguments + 1, c->count - 1}, line, &line);
    return error ? error : show_text(c, stderr, "Assertion failed: ", line);
}

/* Of the options, only `depth` counts. Null is no limit. */
static weft_error *console_dir(const call *c)
{
    weft_js_value option = weft_js_undefined();
    weft_error *error = weft_js_type_of(argument(c, 1)) == WEFT_JS_OBJECT
                            ? weft_js_get(c->js, argument(c, 1), "depth", &option)
                            : NULL;
    double depth = weft_js_type_of(option) == WEFT_JS_NULL ? INT32_MAX : USUAL_DEPTH;
    if (!error && weft_js_type_of(option) == WEFT_JS_NUMBER)
        error = weft_js_to_number(c->js, option, &depth);
    weft_js_value text;
    if (!error)
        error = weft_js_inspect(c->js, argument(c, 0),
                                depth < INT32_MAX ? (uint32_t)MAX(depth, 0) : INT32_MAX, &text);
    return error ? error : show_text(c, stdout, "", text);
}

static weft_error *console_trace(const call *c)
{
    weft_js *js = c->js;
    weft_js_value trace;
    weft_js_value text;
    weft_error *error = weft_js_object(js, &trace);
    if (!error && !(error = weft_js_string(js, "Trace", strlen("Trace"), &text)))
        error = weft_js_set(js, trace, "name", text);
    if (!error && !(error = weft_js_format(js, c->arguments, c->count, &text)))
        error = weft_js_set(js, trace, "message", text);
    if (!error)
        error = weft_js_call(js, c->console->capture_stack, weft_js_undefined(), &trace, 1, NULL);
    if (!error)
        error = weft_js_get(js, trace, "stack", &text);
    return error ? error : show_text(c, stderr, "", text);
}

static weft_error *console_group(const call *c)
{
    weft_error *error = c->count ? show(c, stdout) : NULL;
    if (!error && c->console->indent < INT32_MAX - GROUP_INDENT)
        c->console->indent += GROUP_INDENT;
    return error;
}

static weft_error *console_group_end(const call *c)
{
    c->console->indent -= MIN(c->console->indent, GROUP_INDENT);
    return NULL;
}

/* ---- Counters and stopwatches ---- */

static int compare_labels(const void *first, const void *second)
{
    piece a = ((const labelled *)first)->label;
    piece b = ((const labelled *)second)->label;
    return a.size != b.size ? (a.size > b.size) - (a.size < b.size)
                            : memcmp(a.text, b.text, a.size);
}

/* Gives the call's label, and its entry in the tree or else NULL. */
static weft_error *find_label(const call *c, void *const *tree, piece *label, labelled **entry)
{
    *label = piece_of("default");
    bool is_given = weft_js_type_of(argument(c, 0)) != WEFT_JS_UNDEFINED;
    weft_error *error = is_given ? text_of(c, c->arguments[0], label) : NULL;
    void *node = error ? NULL : tfind(&(labelled){.label = *label}, tree, compare_labels);
    *entry = node ? *(labelled **)node : NULL;
    return error;
}

static weft_error *add_label(const call *c, void **tree, piece label, double number)
{
    weft_js_value kept;
    weft_error *error = weft_js_string(c->js, label.text, label.size, &kept);
    if (error || (error = weft_js_keep(c->js, kept)))
        return error;
    labelled *entry = malloc(sizeof *entry + label.size);
    if (!entry)
        return out_of_memory();
    *entry = (labelled){.label = {entry->text, label.size}, .kept = kept, .number = number};
    memcpy(entry->text, label.text, label.size);
    if (tsearch(entry, tree, compare_labels))
        return NULL;
    free(entry);
    return out_of_memory();
}

static void remove_label(const call *c, void **tree, labelled *entry)
{
    tdelete(entry, tree, compare_labels);
    weft_js_drop(c->js, entry->kept);
    free(entry);
}

static weft_error *warn_of_label(const char *before, piece label, const char *after)
{
    piece pieces[] = {piece_of("Warning: "), piece_of(before), label, piece_of(after)};
    return write_line(stderr, 0, "", pieces, COUNT_OF(pieces));
}

static weft_error *console_count(const call *c)
{
    piece label;
    labelled *counter;
    weft_error *error = find_label(c, &c->console->counters, &label, &counter);
    if (!error && !counter)
        error = add_label(c, &c->console->counters, label, 1);
    if (error)
        return error;
    char count[32];
    snprintf(count, sizeof count, "%.0f", counter ? ++counter->number : 1);
    return write_line(stdout, c->console->indent, ": ", (piece[]){label, piece_of(count)}, 2);
}

static weft_error *console_count_reset(const call *c)
{
    piece label;
    labelled *counter;
    weft_error *error = find_label(c, &c->console->counters, &label, &counter);
    if (!counter)
        return error ? error : warn_of_label("Count for '", label, "' does not exist");
    remove_label(c, &c->console->counters, counter);
    return NULL;
}

static weft_error *console_time(const call *c)
{
    piece label;
    labelled *stopwatch;
    weft_error *error = find_label(c, &c->console->stopwatches, &label, &stopwatch);
    if (stopwatch)
        return warn_of_label("Label '", label, "' already exists for console.time()");
    return error ? error : add_label(c, &c->console->stopwatches, label, milliseconds_now());
}

static void format_duration(char *text, size_t size, double milliseconds)
{
    uint64_t whole = (uint64_t)(milliseconds + 0.5);
    unsigned minutes = (unsigned)(whole % HOUR / MINUTE);
    double seconds = (double)(whole % MINUTE) / SECOND;
    if (whole >= HOUR)
        snprintf(text, size, ": %" PRIu64 ":%02u:%06.3f (h:mm:ss.mmm)", whole / HOUR, minutes,
                 seconds);
    else if (whole >= MINUTE)
        snprintf(text, size, ": %u:%06.3f (m:ss.mmm)", minutes, seconds);
    else if (milliseconds >= SECOND)
        snprintf(text, size, ": %.3fs", seconds);
    else
        snprintf(text, size, ": %gms", (double)(uint64_t)(milliseconds * 1e3 + 0.5) / 1e3);
}

static weft_error *read_stopwatch(const call *c, bool stops)
{
    piece pieces[3] = {{0}};
    labelled *stopwatch;
    weft_error *error = find_label(c, &c->console->stopwatches, &pieces[0], &stopwatch);
    if (!stopwatch)
        return error ? error
                     : warn_of_label("No such label '", pieces[0],
                                     stops ? "' for console.timeEnd()" : "' for console.timeLog()");
    char duration[64];
    format_duration(duration, sizeof duration, milliseconds_now() - stopwatch->number);
    pieces[1] = piece_of(duration);
    if (stops) {
        remove_label(c, &c->console->stopwatches, stopwatch);
        return write_line(stdout, c->console->indent, "", pieces, 2);
    }
    /* After an empty format, each further argument follows a space. */
    weft_js_value rest;
    error = weft_js_string(c->js, "", 0, &rest);
    if (!error && !(error = format_from(c, rest, &rest)))
        error = text_of(c, rest, &pieces[2]);
    return error ? error : write_line(stdout, c->console->indent, "", pieces, 3);
}

static weft_error *console_time_log(const call *c)
{
    return read_stopwatch(c, false);
}

static weft_error *console_time_end(const call *c)
{
    return read_stopwatch(c, true);
}

/* ---- Defining ---- */

static weft_error *call_method(weft_js *js, void *data, weft_js_value this_value,
                               const weft_js_value *arguments, uint32_t count,
                               weft_js_value *result)
{
    (void)this_value, (void)result;
    const method *called = data;
    return called->perform(&(call){js, called->console, arguments, count});
}

static weft_error *keep_capture_stack(weft_js *js, weft_js_value *function)
{
    weft_error *error = weft_js_get(js, weft_js_global(js), "Error", function);
    if (!error)
        error = weft_js_get(js, *function, "captureStackTrace", function);
    return error ? error : weft_js_keep(js, *function);
}

weft_error *define_console(weft_js *js, script_console **console)
{
    static const struct {
        const char *name;
        weft_error *(*perform)(const call *c);
    } table[] = {
        {"print", print},
        {"log", console_log},
        {"info", console_log},
        {"debug", console_log},
        {"warn", console_error},
        {"error", console_error},
        {"assert", console_assert},
        {"dir", console_dir},
        {"trace", console_trace},
        {"group", console_group},
        {"groupCollapsed", console_group},
        {"groupEnd", console_group_end},
        {"count", console_count},
        {"countReset", console_count_reset},
        {"time", console_time},
        {"timeLog", console_time_log},
        {"timeEnd", console_time_end},
    };
    *console = calloc(1, sizeof **console + COUNT_OF(table) * sizeof(method));
    if (!*console)
        return out_of_memory();
    weft_js_value global = weft_js_global(js);
    weft_js_value object;
    weft_error *error = weft_js_object(js, &object);
    for (uint32_t i = 0; i < COUNT_OF(table) && !error; i++) {
        method *each = &(*console)->methods[i];
        *each = (method){table[i].perform, *console};
        error = weft_js_define_function(js, each->perform == print ? global : object, table[i].name,
                                        0, call_method, each);
    }
    if (!error)
        error = weft_js_set(js, global, "console", object);
    return error ? error : keep_capture_stack(js, &(*console)->capture_stack);
}

void script_console_free(script_console *console)
{
    if (console) {
        tdestroy(console->counters, free);
        tdestroy(console->stopwatches, free);
    }
    free(console);
}
