/* WebAssembly modules: checked, compiled, or run under WASI. */

#include "cli/kinds/wasm.h"
#include "cli/command.h"
#include "cli/engine.h"
#include "cli/kind.h"
#include "cli/report.h"
#include "cli/values.h"
#include "cli/words.h"
#include "weft/speculate.h"

#include <stdlib.h>
#include <unistd.h>

/* Enough for a guest to notice EPIPE, flush its buffers once more and exit in its own way. */
enum { BROKEN_PIPE_LIMIT = 8 };

/* ---- What the guest may see ---- */

static weft_error *give_directory(const guest *program, const char *mapping, bool is_writable)
{
    const char *separator = strstr(mapping, "::");
    const char *host = mapping;
    if (separator)
        host = arena_string(program->line->memory, mapping, (size_t)(separator - mapping));
    const char *name = separator ? separator + 2 : mapping;
    if (!*host || !*name)
        usage_error(program->line, "a folder is given as HOST or HOST::GUEST, not '%s'", mapping);
    return weft_wasi_add_directory(program->wasi, host, name, is_writable);
}

static weft_error *give_variable(const guest *program, const char *assignment)
{
    size_t length = strcspn(assignment, "=");
    if (length == 0)
        usage_error(program->line, "--env takes NAME or NAME=VALUE, not '%s'", assignment);
    const char *name = arena_string(program->line->memory, assignment, length);
    const char *value = assignment[length] ? assignment + length + 1 : getenv(name);
    return value ? weft_wasi_set_variable(program->wasi, name, value) : NULL;
}

static weft_error *furnish(const guest *program)
{
    const command_line *line = program->line;
    weft_error *error = NULL;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && !error; stream++)
        error = weft_wasi_connect(program->wasi, (weft_wasi_stream)stream, stream);
    weft_wasi_set_broken_pipe_limit(program->wasi, BROKEN_PIPE_LIMIT);

    uint32_t argument_count = option_given(line, OPTION_INVOKE) ? 1 : line->operand_count;
    for (uint32_t i = 0; i < argument_count && !error; i++)
        error = weft_wasi_add_argument(program->wasi, line->operands[i]);
    for (uint32_t i = 0; i < line->values[OPTION_ENV].count && !error; i++)
        error = give_variable(program, line->values[OPTION_ENV].items[i]);
    for (uint32_t i = 0; i < line->values[OPTION_DIR].count && !error; i++)
        error = give_directory(program, line->values[OPTION_DIR].items[i], true);
    for (uint32_t i = 0; i < line->values[OPTION_DIR_RO].count && !error; i++)
        error = give_directory(program, line->values[OPTION_DIR_RO].items[i], false);
    return error;
}

/* ---- Running ---- */

/* NULL if there is none; then `nearest` has been offered the names of the others. */
static const weft_wasm_signature *find_export(const weft_wasm_module *module, suggestion *nearest)
{
    for (uint32_t i = 0; i < weft_wasm_export_count(module); i++) {
        const weft_wasm_export *each = weft_wasm_export_at(module, i);
        if (each->description.kind != WEFT_WASM_FUNCTION ||
            strlen(each->name.text) != each->name.length)
            continue;
        if (strcmp(each->name.text, nearest->typed) == 0)
            return &each->description.signature;
        suggestion_offer(nearest, each->name.text);
    }
    return NULL;
}

static weft_error *start(guest *program)
{
    weft_wasm_instance *instance = NULL;
    weft_error *error = guest_instantiate(program, &instance);
    if (error)
        return error;
    if (!weft_wasm_find_function(instance, "_start"))
        return weft_error_new(WEFT_INVALID, "the module exports no function _start; name another "
                                            "with --invoke");
    uint32_t status;
    error = weft_wasi_start(instance, &status);
    if (error || status == 0)
        return error;
    return weft_error_set_code(weft_error_new(WEFT_EXIT, "the program exited"), status);
}

static weft_type type_of(weft_wasm_type type)
{
    switch (type) {
    case WEFT_WASM_I32:
        return WEFT_I32;
    case WEFT_WASM_I64:
        return WEFT_I64;
    case WEFT_WASM_F32:
        return WEFT_F32;
    case WEFT_WASM_F64:
        return WEFT_F64;
    case WEFT_WASM_V128:
        return WEFT_V128;
    default:
        return WEFT_REF;
    }
}

static weft_wasm_value *parse_arguments(const command_line *line, const char *name,
                                        const weft_wasm_signature *signature)
{
    uint32_t count = signature->parameter_count;
    weft_type *types = arena_array(line->memory, weft_type, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = type_of(signature->parameters[i]);
    const weft_datum *data = values_parse(line, name, types, count);

    weft_wasm_value *arguments = arena_array(line->memory, weft_wasm_value, count);
    for (uint32_t i = 0; i < count; i++) {
        arguments[i].type = signature->parameters[i];
        memcpy(arguments[i].v128, data[i].v128, sizeof data[i].v128);
    }
    return arguments;
}

/* Mistakes in the name or the arguments are found before any of the module runs. */
static weft_error *invoke(guest *program, const char *name)
{
    const command_line *line = program->line;
    suggestion nearest = {.typed = name};
    const weft_wasm_signature *signature = find_export(program->module, &nearest);
    if (!signature && nearest.best)
        usage_error(line, "the module exports no function '%s'; did you mean '%s'?", name,
                    nearest.best);
    if (!signature)
        usage_error(line, "the module exports no function '%s'", name);
    const weft_wasm_value *arguments = parse_arguments(line, name, signature);

    weft_wasm_instance *instance = NULL;
    weft_error *error = guest_instantiate(program, &instance);
    if (error || strcmp(name, "_initialize") == 0)
        return error;
    weft_wasm_value *results = arena_zeroed(line->memory, weft_wasm_value, signature->result_count);
    error = weft_wasm_call(weft_wasm_find_function(instance, name), arguments,
                           signature->parameter_count, results, signature->result_count);
    for (uint32_t i = 0; i < signature->result_count && !error; i++) {
        weft_datum result;
        memcpy(result.v128, results[i].v128, sizeof result.v128);
        value_print(type_of(results[i].type), result);
    }
    return error;
}

static weft_error *run_guest(guest *program)
{
    weft_error *error = weft_wasi_new(program->store, &program->wasi);
    if (!error)
        error = furnish(program);
    if (error)
        return error;
    const char *name = option_text(program->line, OPTION_INVOKE, NULL);
    return weft_wasi_end_threads(program->wasi, name ? invoke(program, name) : start(program));
}

static weft_error *compile_guest(guest *program)
{
    weft_error *error = NULL;
    for (uint32_t i = 0; i < program->file_count && !error; i++)
        error = guest_blame(&program->files[i], weft_wasm_module_compile(program->files[i].module));
    return error;
}

/* ---- Jobs ---- */

static void interrupt(void *store)
{
    weft_wasm_interrupt(store);
}

static weft_error *read_preloaded(const command_line *line, const char *given, module_file *file)
{
    size_t length = strcspn(given, "=");
    if (!given[length] || !given[length + 1])
        usage_error(line, "--preload takes NAME=FILE, not '%s'", given);
    file->name = arena_string(line->memory, given, length);
    return guest_blame(file, input_open(line, given + length + 1, &file->input));
}

static weft_error *read_files(guest *program, const input_file *input)
{
    const word_vector *preloads = &program->line->values[OPTION_PRELOAD];
    program->file_count = preloads->count + 1;
    program->files = arena_zeroed(program->line->memory, module_file, program->file_count);
    program->files[preloads->count].input = *input;
    weft_error *error = NULL;
    for (uint32_t i = 0; i < preloads->count && !error; i++)
        error = read_preloaded(program->line, preloads->items[i], &program->files[i]);
    return error;
}

static weft_error *load_file(const guest *program, module_file *file)
{
    const input_file *input = &file->input;
    file->cached = cache_open(program->line, program->engine, input);
    if (!file->cached)
        return weft_wasm_module_new(program->engine, input->bytes, input->size, &file->module);
    /* What `weft compile` leaves for runs in the `auto` tier must count, so that they adapt. */
    if (program->line->command == &compile_command &&
        option_choice(program->line, OPTION_TIER) == WEFT_TIER_AUTO)
        weft_engine_set_profiling(program->engine, true);
    return weft_wasm_module_restore(program->engine, input->bytes, input->size,
                                    file->cached->content, file->cached->size, &file->module);
}

static weft_error *load_files(guest *program)
{
    weft_error *error = NULL;
    for (uint32_t i = 0; i < program->file_count && !error; i++)
        error = guest_blame(&program->files[i], load_file(program, &program->files[i]));
    program->module = program->files[program->file_count - 1].module;
    return error;
}

static void unload_files(guest *program)
{
    for (uint32_t i = 0; i < program->file_count; i++) {
        module_file *file = &program->files[i];
        weft_wasm_module_free(file->module);
        cache_close(file->cached);
        file->module = NULL;
        file->cached = NULL;
    }
}

/* One thread must be able to end another in any module, but only those with a shared memory poll by
 * themselves. The setting selects the cached code, so the modules are loaded again under it. */
static weft_error *load(guest *program)
{
    weft_error *error = load_files(program);
    if (error || program->file_count == 1 || !guest_has_threads(program))
        return error;
    unload_files(program);
    weft_engine_set_interruptible(program->engine, true);
    return load_files(program);
}

static weft_error *save(void *module, weft_write_callback *write, void *data)
{
    return weft_wasm_module_save(module, write, data);
}

static weft_error *with_guest(const command_line *line, const input_file *input,
                              weft_error *(*work)(guest *program))
{
    guest program = {.line = line};
    weft_error *error = read_files(&program, input);
    if (!error)
        error = engine_open(line, input, &program.engine);
    if (error)
        return error;
    error = weft_wasm_store_new(program.engine, &program.store);
    if (!error) {
        if (option_given(line, OPTION_STRESS_GC))
            weft_wasm_set_heap_stress(program.store, WEFT_COLLECT_MINOR);
        timeout_start(line, interrupt, program.store);
        error = load(&program);
        if (!error)
            error = work(&program);
        error = timeout_stop(error);
    }
    if (program.module)
        error = engine_conclude(line, input, program.engine, error);
    const module_file *end = program.files + program.file_count;
    for (const module_file *file = program.files; file < end; file++)
        if (file->module && weft_wasm_module_has_new_code(file->module))
            cache_store(file->cached, save, file->module);

    weft_wasi_free(program.wasi);
    weft_wasm_store_free(program.store);
    unload_files(&program);
    weft_engine_free(program.engine);
    return error;
}

static weft_error *run(const command_line *line, const input_file *input)
{
    return with_guest(line, input, run_guest);
}

static weft_error *compile(const command_line *line, const input_file *input)
{
    return with_guest(line, input, compile_guest);
}

static weft_error *check(const command_line *line, const input_file *input)
{
    (void)line;
    return weft_wasm_validate(input->bytes, input->size);
}

static bool has_magic(const input_file *input)
{
    return input->size >= 4 && memcmp(input->bytes, "\0asm", 4) == 0;
}

const file_kind wasm_kind = {
    .name = "WebAssembly",
    .extension = "wasm",
    .has_magic = has_magic,
    .jobs = {[JOB_RUN] = run, [JOB_COMPILE] = compile, [JOB_CHECK] = check},
};
