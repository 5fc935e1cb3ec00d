#include "spirv/transform/fuzz/language.h"

#include "spirv/binary.h"
#include "spirv/transform/fuzz/steps.h"
#include "spirv/transform/fuzz/witness.h"
#include "weft/spirv.h"

#define STEP_ADDRESS(name) &spirv_step_##name,
static const transformation *const kinds[] = {SPIRV_STEPS(STEP_ADDRESS)};
static const fuzz_catalogue catalogue = {kinds, COUNT_OF(kinds), spirv_settle};

const char *weft_spirv_step_name(uint32_t index)
{
    return index < COUNT_OF(kinds) ? kinds[index]->name : NULL;
}

/* ---- On a module ---- */

/* Steps are drawn if there is a plan, and else read from `given`. */
typedef struct request {
    const fuzz_plan *plan;
    text_buffer *log;
    fuzz_file given;
    skip_listener listener;
} request;

static weft_error *take_steps(spirv_editor *editor, void *context)
{
    const request *asked = context;
    spirv_module *module = editor->module;
    fuzz_subject subject = {.editor = editor,
                            .module = module,
                            .first_fresh = module->bound,
                            .next_fresh = module->bound};
    spirv_find_built_ins(&subject);
    if (asked->plan)
        return fuzz_generate(module->memory, catalogue, &subject, asked->plan, asked->log);
    return fuzz_replay(module->memory, catalogue, &subject, (const char *)asked->given.bytes,
                       asked->given.size, asked->listener);
}

weft_error *spirv_generate(spirv_module *module, const fuzz_plan *plan, text_buffer *log)
{
    return spirv_with_editor(module, take_steps, &(request){.plan = plan, .log = log});
}

weft_error *spirv_replay(spirv_module *module, const char *log, size_t size, skip_listener listener)
{
    request asked = {.given = {(const uint8_t *)log, size}, .listener = listener};
    return spirv_with_editor(module, take_steps, &asked);
}

/* ---- On a file ---- */

fuzz_file spirv_file_of(arena *memory, const spirv_module *module)
{
    spirv_words words = spirv_write(memory, module);
    return (fuzz_file){(const uint8_t *)words.items, words.count * sizeof *words.items};
}

static weft_error *generate(arena *memory, fuzz_file original, const fuzz_plan *plan,
                            text_buffer *log, fuzz_file *variant)
{
    spirv_module *module;
    weft_error *error = spirv_read_binary(memory, original.bytes, original.size, &module);
    if (!error)
        error = spirv_generate(module, plan, log);
    if (!error)
        *variant = spirv_file_of(memory, module);
    return error;
}

static weft_error *replay(arena *memory, fuzz_file original, const char *log, size_t size,
                          skip_listener listener, fuzz_file *variant)
{
    spirv_module *module;
    weft_error *error = spirv_read_binary(memory, original.bytes, original.size, &module);
    if (!error)
        error = spirv_replay(module, log, size, listener);
    if (!error)
        *variant = spirv_file_of(memory, module);
    return error;
}

const fuzz_language spirv_fuzz_language = {generate, replay};
