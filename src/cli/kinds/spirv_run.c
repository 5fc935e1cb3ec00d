/* Compute shaders: compiled, or run over buffers that come from files. */

#include "cli/engine.h"
#include "cli/kinds/spirv.h"
#include "cli/report.h"
#include "cli/values.h"

#include <strings.h>

enum { AXES = 3 };

typedef struct buffer_file {
    uint32_t set;
    uint32_t binding;
    const char *path;
    uint8_t *bytes;
    size_t size;
    uint32_t extent[AXES]; /* zeros unless it is an image */
} buffer_file;

typedef struct shader_job {
    const command_line *line;
    const input_file *input;
    uint32_t groups[AXES];
    buffer_file *buffers; /* one for each --buffer, and for each --save */
    buffer_file *saves;
    uint64_t memory_left;
    weft_spirv_kernel *kernel;
} shader_job;

/* ---- The command line ---- */

/* Reads a number that ends at `separator` or with the text, and moves past that. */
static bool take_number(const command_line *line, const char **text, char separator,
                        uint32_t *number)
{
    const char *end = strchrnul(*text, separator);
    uint64_t wide;
    bool is_good = parse_number(arena_string(line->memory, *text, (size_t)(end - *text)), &wide);
    *number = (uint32_t)wide;
    *text = *end ? end + 1 : end;
    return is_good && wide < UINT32_MAX && (!*end || end[1]);
}

/* Those that are left out are 1. */
static bool parse_counts(const command_line *line, const char *text, uint32_t counts[AXES])
{
    bool is_good = true;
    for (uint32_t axis = 0; axis < AXES; axis++) {
        counts[axis] = 1;
        if (axis == 0 || *text)
            is_good &= take_number(line, &text, ',', &counts[axis]);
    }
    return is_good && !*text;
}

static void parse_groups(shader_job *job)
{
    const char *given = option_text(job->line, OPTION_GROUPS, "1");
    if (!parse_counts(job->line, given, job->groups))
        usage_error(job->line, "--groups takes up to three counts, as in 8,8,1, not '%s'", given);
}

static buffer_file *find_buffer(buffer_file *files, uint32_t count, buffer_file wanted)
{
    for (uint32_t i = 0; i < count; i++) {
        if (files[i].set == wanted.set && files[i].binding == wanted.binding)
            return &files[i];
    }
    return NULL;
}

static buffer_file *parse_files(const command_line *line, option_id option)
{
    const word_vector *given = &line->values[option];
    buffer_file *files = arena_zeroed(line->memory, buffer_file, given->count);
    for (uint32_t i = 0; i < given->count; i++) {
        buffer_file *file = &files[i];
        file->path = given->items[i];
        if (!take_number(line, &file->path, ':', &file->set) ||
            !take_number(line, &file->path, '=', &file->binding) || !*file->path)
            usage_error(line, "--%s takes SET:BINDING=FILE, as in 0:1=data.bin, not '%s'",
                        option_specs[option].name, given->items[i]);
        if (option == OPTION_BUFFER && find_buffer(files, i, *file))
            usage_error(line, "--buffer %u:%u is given twice", file->set, file->binding);
    }
    return files;
}

static const buffer_file *saved_buffer(const shader_job *job, buffer_file save)
{
    const buffer_file *found =
        find_buffer(job->buffers, job->line->values[OPTION_BUFFER].count, save);
    if (!found)
        usage_error(job->line, "--save %u:%u needs a --buffer %u:%u, which gives its size",
                    save.set, save.binding, save.set, save.binding);
    return found;
}

static void parse_image(const shader_job *job, const char *given)
{
    const command_line *line = job->line;
    const char *rest = given;
    buffer_file image;
    if (!take_number(line, &rest, ':', &image.set) ||
        !take_number(line, &rest, '=', &image.binding) || !parse_counts(line, rest, image.extent) ||
        !image.extent[0] || !image.extent[1] || !image.extent[2])
        usage_error(line, "--image takes SET:BINDING=X[,Y,Z], as in 0:1=640,480, not '%s'", given);
    buffer_file *texels = find_buffer(job->buffers, line->values[OPTION_BUFFER].count, image);
    if (!texels)
        usage_error(line, "--image %u:%u needs a --buffer %u:%u, which gives its texels", image.set,
                    image.binding, image.set, image.binding);
    memcpy(texels->extent, image.extent, sizeof image.extent);
}

static weft_error *specialize(const shader_job *job, const char *given)
{
    const char *text = given;
    uint32_t id;
    if (!take_number(job->line, &text, '=', &id) || !*text)
        usage_error(job->line, "--spec takes ID=VALUE, as in 0=64, not '%s'", given);
    weft_type type = weft_spirv_kernel_constant_type(job->kernel, id);
    if (!type) {
        report_warning(job->input->name, "", "no specialization constant has the id %u", id);
        return NULL;
    }
    if (type == WEFT_I32 && (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0))
        text = strcasecmp(text, "true") == 0 ? "1" : "0";
    weft_datum value = {0};
    if (!parse_value(text, type, &value))
        usage_error(job->line, "the specialization constant %u cannot be '%s'", id, text);
    return weft_spirv_kernel_specialize(job->kernel, id, value);
}

/* ---- Running ---- */

/* A failure is reported under the file's own name. */
static weft_error *read_buffer(shader_job *job, buffer_file *file)
{
    input_file contents;
    weft_error *error = file_read(job->line->memory, file->path, &contents);
    if (!error && contents.size > job->memory_left)
        error = weft_error_new(WEFT_LIMIT, "the buffers are larger than --max-memory");
    if (error)
        return exit_with(report_error(contents.name, error));
    job->memory_left -= contents.size;
    file->bytes = (uint8_t *)contents.bytes; /* a copy, which is ours alone */
    file->size = contents.size;
    return NULL;
}

static weft_error *bind_files(shader_job *job)
{
    weft_error *error = NULL;
    for (uint32_t i = 0; i < job->line->values[OPTION_BUFFER].count && !error; i++) {
        buffer_file *file = &job->buffers[i];
        error = read_buffer(job, file);
        if (!error)
            error = weft_spirv_kernel_bind(job->kernel, file->set, file->binding, file->bytes,
                                           file->size);
        if (!error && file->extent[0])
            error = weft_spirv_kernel_set_extent(job->kernel, file->set, file->binding,
                                                 file->extent[0], file->extent[1], file->extent[2]);
    }
    buffer_file push = {.path = option_text(job->line, OPTION_PUSH, NULL)};
    if (error || !push.path || (error = read_buffer(job, &push)) != NULL)
        return error;
    return weft_spirv_kernel_push(job->kernel, push.bytes, push.size);
}

static weft_error *dispatch(shader_job *job)
{
    weft_error *error = bind_files(job);
    if (error)
        return error;
    weft_spirv_kernel_set_memory_limit(job->kernel, job->memory_left);
    return weft_spirv_kernel_dispatch(job->kernel, job->groups[0], job->groups[1], job->groups[2]);
}

static weft_error *save_buffers(const shader_job *job)
{
    uint32_t count = job->line->values[OPTION_SAVE].count;
    output_file *outputs = arena_array(job->line->memory, output_file, count);
    for (uint32_t i = 0; i < count; i++) {
        const buffer_file *buffer = saved_buffer(job, job->saves[i]);
        outputs[i] = (output_file){job->saves[i].path, buffer->bytes, buffer->size};
    }
    return files_write(job->line->memory, outputs, count);
}

static void interrupt(void *kernel)
{
    weft_spirv_kernel_interrupt(kernel);
}

static weft_error *use_kernel(shader_job *job, bool runs)
{
    const command_line *line = job->line;
    weft_error *error = NULL;
    for (uint32_t i = 0; i < line->values[OPTION_SPEC].count && !error; i++)
        error = specialize(job, line->values[OPTION_SPEC].items[i]);
    if (error)
        return error;
    weft_spirv_kernel_set_lanes(job->kernel, (weft_spirv_lanes)option_choice(line, OPTION_LANES));
    weft_spirv_kernel_set_reproducible(job->kernel, option_given(line, OPTION_REPRODUCIBLE));

    timeout_start(line, interrupt, job->kernel);
    error = weft_spirv_kernel_compile(job->kernel);
    if (!error && runs)
        error = dispatch(job);
    error = timeout_stop(error);
    return error || !runs ? error : save_buffers(job);
}

static weft_error *perform(const command_line *line, const input_file *input, bool runs)
{
    if (line->operand_count > 1)
        usage_error(line, "a shader takes no arguments, and options stand before it: '%s'",
                    line->operands[1]);
    shader_job job = {line, input, .buffers = parse_files(line, OPTION_BUFFER),
                      .saves = parse_files(line, OPTION_SAVE),
                      .memory_left = option_size(line, OPTION_MAX_MEMORY, UINT64_MAX)};
    parse_groups(&job);
    for (uint32_t i = 0; i < line->values[OPTION_IMAGE].count; i++)
        parse_image(&job, line->values[OPTION_IMAGE].items[i]);
    for (uint32_t i = 0; i < line->values[OPTION_SAVE].count; i++)
        saved_buffer(&job, job.saves[i]);

    weft_engine *engine;
    weft_error *error = engine_open(line, input, &engine);
    if (error)
        return error;
    /* So that a trap can end the workgroups that wait for the one that failed. */
    weft_engine_set_interruptible(engine, true);
    weft_spirv_module *module;
    error = spirv_open(line, input, &module);
    if (!error)
        error = weft_spirv_kernel_new(engine, module, option_text(line, OPTION_ENTRY, NULL),
                                      &job.kernel);
    if (!error)
        error = engine_conclude(line, input, engine, use_kernel(&job, runs));
    weft_spirv_kernel_free(job.kernel);
    weft_spirv_free(module);
    weft_engine_free(engine);
    return error;
}

weft_error *spirv_run(const command_line *line, const input_file *input)
{
    return perform(line, input, true);
}

weft_error *spirv_compile(const command_line *line, const input_file *input)
{
    return perform(line, input, false);
}
