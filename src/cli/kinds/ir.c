/* IR text: checked, optimized, compiled, run or fuzzed. */

#include "cli/engine.h"
#include "cli/kind.h"
#include "cli/report.h"
#include "cli/values.h"
#include "cli/variants.h"
#include "cli/words.h"
#include "tools/ir_text.h"
#include "tools/ir_variants/language.h"

enum { CONTEXT_SIZE = 4096 };

static ir_source source_of(const input_file *input)
{
    return (ir_source){(const char *)input->bytes, input->size};
}

static const ir_export *find_export(const command_line *line, const ir_exports *exports)
{
    suggestion nearest = {.typed = option_text(line, OPTION_INVOKE, "main")};
    for (uint32_t i = 0; i < exports->count; i++) {
        if (strcmp(exports->items[i].name, nearest.typed) == 0)
            return &exports->items[i];
        suggestion_offer(&nearest, exports->items[i].name);
    }
    if (nearest.best)
        usage_error(line, "the file has no function '%s'; did you mean '%s'?", nearest.typed,
                    nearest.best);
    usage_error(line, "the file has no function '%s'; name one with --invoke", nearest.typed);
}

static weft_error *invoke(const command_line *line, const ir_exports *exports, weft_thread *thread)
{
    const ir_export *entry = find_export(line, exports);
    const weft_datum *arguments =
        values_parse(line, entry->name, entry->parameters, entry->parameter_count);
    weft_datum *results = arena_zeroed(line->memory, weft_datum, entry->result_count);
    uint8_t *context = arena_zeroed(line->memory, uint8_t, CONTEXT_SIZE);
    weft_error *error = weft_run(thread, entry->function, context, arguments, results);
    for (uint32_t i = 0; i < entry->result_count && !error; i++)
        value_print(entry->results[i], results[i]);
    return error;
}

static weft_error *compile_all(const command_line *line, const ir_exports *exports)
{
    weft_function **functions = arena_array(line->memory, weft_function *, exports->count);
    for (uint32_t i = 0; i < exports->count; i++)
        functions[i] = exports->items[i].function;
    return weft_compile(functions, exports->count);
}

static void interrupt(void *thread)
{
    weft_thread_interrupt(thread);
}

static weft_error *use_engine(const command_line *line, const input_file *input, bool will_run)
{
    weft_engine *engine;
    weft_error *error = engine_open(line, input, &engine);
    if (error)
        return error;
    weft_thread *thread = weft_thread_new();
    if (!thread)
        arena_exhausted(line->memory);

    ir_exports exports = {0};
    error = ir_load(line->memory, source_of(input), engine, will_run, &exports);
    if (!error) {
        timeout_start(line, interrupt, thread);
        error =
            timeout_stop(will_run ? invoke(line, &exports, thread) : compile_all(line, &exports));
        error = engine_conclude(line, input, engine, error);
    }
    weft_thread_free(thread);
    weft_engine_free(engine);
    return error;
}

static weft_error *run(const command_line *line, const input_file *input)
{
    return use_engine(line, input, true);
}

static weft_error *compile(const command_line *line, const input_file *input)
{
    return use_engine(line, input, false);
}

static weft_error *check(const command_line *line, const input_file *input)
{
    return ir_check(line->memory, source_of(input));
}

static weft_error *optimize(const command_line *line, const input_file *input)
{
    const word_vector *passes = &line->values[OPTION_PASS];
    for (uint32_t i = 0; i < passes->count; i++)
        if (!ir_has_step(passes->items[i]))
            engine_require_pass(line, passes->items[i]);
    text_buffer result = {0};
    weft_engine *engine;
    weft_error *error = weft_engine_new(&engine);
    if (!error)
        error = ir_optimize(line->memory, source_of(input), engine, passes->items, passes->count,
                            &result);
    weft_engine_free(engine);
    if (error)
        return error;
    return file_write(line->memory, option_required(line, OPTION_OUTPUT), result.items,
                      result.count);
}

static weft_error *vary(const command_line *line, const input_file *input)
{
    weft_error *error = check(line, input);
    if (error)
        return error;
    return variants_perform(line, &(variant_source){.input = input,
                                                    .language = &ir_fuzz_language,
                                                    .original = {input->bytes, input->size},
                                                    .extension = "weft"});
}

const file_kind ir_kind = {
    .name = "IR text",
    .extension = "weft",
    .is_text = true,
    .positions = POSITION_LINE,
    .jobs = {[JOB_RUN] = run,
             [JOB_COMPILE] = compile,
             [JOB_CHECK] = check,
             [JOB_OPT] = optimize,
             [JOB_VARY] = vary},
};
