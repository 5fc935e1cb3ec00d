/* JavaScript: a script, with the few globals by which it sees the outside. */

#include "weft/js.h"

#include "cli/engine.h"
#include "cli/kind.h"
#include "cli/kinds/js.h"
#include "cli/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* ---- Globals ---- */

static weft_error *now(weft_js *js, void *origin, weft_js_value this_value,
                       const weft_js_value *arguments, uint32_t count, weft_js_value *result)
{
    (void)js, (void)this_value, (void)arguments, (void)count;
    *result = weft_js_number(milliseconds_now() - *(const double *)origin);
    return NULL;
}

static weft_error *define_performance(weft_js *js, double *origin)
{
    weft_js_value object;
    weft_error *error = weft_js_object(js, &object);
    if (!error)
        error = weft_js_define_function(js, object, "now", 0, now, origin);
    return error ? error : weft_js_set(js, weft_js_global(js), "performance", object);
}

static weft_error *define_arguments(weft_js *js, const command_line *line)
{
    weft_js_value *words = arena_zeroed(line->memory, weft_js_value, line->operand_count);
    weft_error *error = NULL;
    for (uint32_t i = 0; i < line->operand_count && !error; i++)
        error = weft_js_string(js, line->operands[i], strlen(line->operands[i]), &words[i]);
    weft_js_value array;
    if (!error)
        error = weft_js_array(js, words, line->operand_count, &array);
    return error ? error : weft_js_set(js, weft_js_global(js), "scriptArgs", array);
}

static weft_error *furnish(weft_js *js, const command_line *line, double *origin,
                           script_console **console)
{
    weft_error *error = weft_js_define_web_globals(js);
    if (!error)
        error = define_arguments(js, line);
    if (!error)
        error = define_console(js, console);
    return error ? error : define_performance(js, origin);
}

/* ---- Jobs ---- */

/* An error is reported here if it lies in another file than the main one. */
static weft_error *locate(weft_js *js, const input_file *input, weft_error *error)
{
    const char *script = error && *weft_error_place(error) ? weft_js_failed_script(js) : NULL;
    return script && strcmp(script, input->name) != 0 ? exit_with(report_error(script, error))
                                                      : error;
}

static weft_error *include(weft_js *js, const command_line *line, const char *path)
{
    input_file script;
    weft_error *error = file_read(line->memory, path, &script);
    if (error)
        return exit_with(report_error(script.name, error));
    return weft_js_evaluate(js, script.name, (const char *)script.bytes, script.size, NULL);
}

static bool is_module(const command_line *line, const input_file *input)
{
    const char *dot = strrchr(input->path, '.');
    const char *extension = option_text(line, OPTION_KIND, dot ? dot : "");
    return option_given(line, OPTION_MODULE) ||
           strcasecmp(extension + (extension[0] == '.'), "mjs") == 0;
}

static weft_error *run_to_the_end(weft_js *js, const command_line *line, const input_file *input,
                                  timer_queue *timers)
{
    const char *text = (const char *)input->bytes;
    const word_vector *includes = &line->values[OPTION_INCLUDE];
    weft_js_value finished = weft_js_undefined();
    weft_error *error = NULL;
    for (uint32_t i = 0; i < includes->count && !error; i++)
        error = include(js, line, includes->items[i]);
    if (!error)
        error = is_module(line, input)
                    ? weft_js_evaluate_module(js, input->name, text, input->size, &finished)
                    : weft_js_evaluate(js, input->name, text, input->size, NULL);
    if (!error)
        error = run_event_loop(js, timers);
    if (!error && weft_js_is_pending(finished))
        return weft_error_new(WEFT_EXCEPTION,
                              "the module still awaits a promise, which nothing is left to settle");
    return error ? error : weft_js_outcome(js, finished, NULL);
}

static void interrupt(void *js)
{
    weft_js_interrupt(js);
}

static weft_error *evaluate(weft_js *js, const command_line *line, const input_file *input,
                            timer_queue **timers, script_console **console)
{
    double origin = milliseconds_now();
    weft_error *error = furnish(js, line, &origin, console);
    if (!error)
        error = define_timers(js, timers);
    if (!error)
        error = set_file_loader(js, line, input);
    if (!error && option_given(line, OPTION_TEST262))
        error = define_test262(js);
    if (error)
        return error;
    weft_js_set_memory_limit(js, option_size(line, OPTION_MAX_MEMORY, SIZE_MAX));
    if (option_given(line, OPTION_STRESS_GC))
        weft_js_set_collecting_always(js, true);
    if (option_given(line, OPTION_CHECK_GC))
        weft_js_stress_collector(js, (weft_collection)option_choice(line, OPTION_CHECK_GC));
    timeout_start(line, interrupt, js);
    return locate(js, input, timeout_stop(run_to_the_end(js, line, input, *timers)));
}

static void print_heap_statistics(weft_heap_statistics heap)
{
    fflush(stdout);
    fprintf(stderr, "heap.minor: %" PRIu64 "\nheap.major: %" PRIu64 "\nheap.live: %zu\n",
            heap.minor_collections, heap.major_collections, heap.live_size);
    fprintf(stderr, "heap.seconds: %.6f\nheap.longest_pause: %.6f\n",
            (double)heap.nanoseconds / 1e9, (double)heap.longest_pause / 1e9);
}

static weft_error *run(const command_line *line, const input_file *input)
{
    weft_engine *engine;
    weft_error *error = engine_open(line, input, &engine);
    if (error)
        return error;
    weft_js *js;
    error = weft_js_new(engine, &js);
    timer_queue *timers = NULL;
    script_console *console = NULL;
    if (!error)
        error = evaluate(js, line, input, &timers, &console);
    script_console_free(console);
    timer_queue_free(timers);
    if (js && option_given(line, OPTION_STATS))
        print_heap_statistics(weft_js_measure_heap(js));
    error = engine_conclude(line, input, engine, error);
    weft_js_free(js);
    weft_engine_free(engine);
    return error;
}

static weft_error *check(const command_line *line, const input_file *input)
{
    weft_js *js;
    weft_error *error = weft_js_new(NULL, &js);
    if (!error)
        error = (is_module(line, input) ? weft_js_check_module : weft_js_check)(
            js, input->name, (const char *)input->bytes, input->size);
    weft_js_free(js);
    return error;
}

/* Machine code needs the types that a run shows, so compiling ahead can only check. */
static weft_error *compile(const command_line *line, const input_file *input)
{
    weft_engine *engine;
    weft_error *error = engine_open(line, input, &engine);
    if (error)
        return error;
    error = engine_conclude(line, input, engine, check(line, input));
    weft_engine_free(engine);
    return error;
}

static weft_error *disassemble(const command_line *line, const input_file *input)
{
    usage_error(
        line,
        "a script has no machine code until it runs; see it with 'weft explain -o OUT.html %s'",
        input->name);
}

const file_kind js_file_kind = {
    .name = "JavaScript",
    .extension = "js",
    .aliases = "mjs cjs",
    .is_text = true,
    .positions = POSITION_CHARACTER,
    .jobs =
        {[JOB_RUN] = run, [JOB_COMPILE] = compile, [JOB_CHECK] = check, [JOB_DIS] = disassemble},
};
