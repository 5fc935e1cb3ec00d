/* The public functions that read, check and write modules. */

#include "spirv/api.h"

#include "base/error.h"
#include "spirv/check/check.h"
#include "spirv/text/lexer.h"
#include "spirv/text/print.h"
#include "spirv/text/read.h"

#include <stdlib.h>

static weft_error *attempt(weft_spirv_module *handle, arena *scratch, spirv_job *job, void *context)
{
    jmp_buf exhausted;
    handle->memory.on_exhausted = scratch->on_exhausted = &exhausted;
    if (setjmp(exhausted))
        return error_out_of_memory();
    return job(handle, scratch, context);
}

weft_error *spirv_guarded(weft_spirv_module *handle, spirv_job *job, void *context)
{
    arena scratch = {0};
    jmp_buf *outer = handle->memory.on_exhausted;
    weft_float_mode former = weft_set_float_mode(WEFT_FLOATS_STANDARD);
    weft_error *error = attempt(handle, &scratch, job, context);
    weft_set_float_mode(former);
    handle->memory.on_exhausted = outer;
    arena_free(&scratch);
    return error;
}

weft_error *spirv_give(weft_spirv_output *output, const void *bytes, size_t size)
{
    uint8_t *copy = malloc(size + 1);
    if (!copy)
        return error_out_of_memory();
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = 0;
    *output = (weft_spirv_output){copy, size};
    return NULL;
}

bool weft_spirv_is_binary(const uint8_t *bytes, size_t size)
{
    return spirv_has_magic(bytes, size);
}

bool weft_spirv_is_text(const char *text, size_t size)
{
    spirv_lexer lexer = spirv_lexer_new(text, size);
    return spirv_token_is(lexer.token, "OpCapability");
}

/* ---- Reading ---- */

typedef struct request {
    const uint8_t *bytes;
    size_t size;
    const char *environment;
    uint32_t flags;
    weft_spirv_output *output;
} request;

static weft_error *perform(weft_spirv_module *handle, spirv_job *job, request *asked)
{
    uint32_t unknown =
        asked->flags & ~(uint32_t)(WEFT_SPIRV_PRESERVE_NUMERIC_IDS | WEFT_SPIRV_RAW_IDS);
    return unknown ? weft_error_new(WEFT_INVALID, "the flags 0x%x are unknown", unknown)
                   : spirv_guarded(handle, job, asked);
}

static weft_error *describe_text(const request *asked, spirv_source *source)
{
    *source = (spirv_source){.text = (const char *)asked->bytes,
                             .size = asked->size,
                             .keeps_numbers = asked->flags & WEFT_SPIRV_PRESERVE_NUMERIC_IDS};
    return spirv_environment_named(asked->environment, &source->environment);
}

static weft_error *load(weft_spirv_module *handle, arena *scratch, void *context)
{
    (void)scratch;
    const request *asked = context;
    return spirv_read_binary(&handle->memory, asked->bytes, asked->size, &handle->module);
}

static weft_error *parse(weft_spirv_module *handle, arena *scratch, void *context)
{
    spirv_source source;
    weft_error *error = describe_text(context, &source);
    return error ? error : spirv_read_text(&handle->memory, scratch, &source, &handle->module);
}

static weft_error *make_module(spirv_job *job, request asked, weft_spirv_module **module)
{
    *module = calloc(1, sizeof **module);
    weft_error *error = *module ? perform(*module, job, &asked) : error_out_of_memory();
    if (error) {
        weft_spirv_free(*module);
        *module = NULL;
    }
    return error;
}

weft_error *weft_spirv_load(const uint8_t *bytes, size_t size, weft_spirv_module **module)
{
    return make_module(load, (request){.bytes = bytes, .size = size}, module);
}

weft_error *weft_spirv_parse(const char *text, size_t size, const char *environment, uint32_t flags,
                             weft_spirv_module **module)
{
    request asked = {(const uint8_t *)text, size, environment, flags, NULL};
    return make_module(parse, asked, module);
}

void weft_spirv_free(weft_spirv_module *module)
{
    if (module)
        arena_free(&module->memory);
    free(module);
}

/* ---- Checking and writing ---- */

static weft_error *check(weft_spirv_module *handle, arena *scratch, void *context)
{
    const request *asked = context;
    const spirv_environment *environment;
    weft_error *error = spirv_environment_named(asked->environment, &environment);
    return error ? error : spirv_check(scratch, handle->module, environment);
}

weft_error *weft_spirv_set_features(weft_spirv_module *module, uint32_t features)
{
    uint32_t unknown = features & ~(2u * WEFT_SPIRV_ALLOW_VULKAN_32_BIT_BITWISE - 1);
    if (unknown)
        return weft_error_new(WEFT_INVALID, "the features 0x%x are unknown", unknown);
    module->module->features = features;
    return NULL;
}

weft_error *weft_spirv_check(weft_spirv_module *module, const char *environment)
{
    weft_error *error = spirv_guarded(module, check, &(request){.environment = environment});
    module->is_known_valid = !error;
    return error;
}

static weft_error *give_words(weft_spirv_output *output, spirv_words words)
{
    return spirv_give(output, words.items, words.count * sizeof *words.items);
}

static weft_error *save(weft_spirv_module *handle, arena *scratch, void *output)
{
    return give_words(output, spirv_write(scratch, handle->module));
}

weft_error *weft_spirv_save(weft_spirv_module *module, weft_spirv_output *binary)
{
    *binary = (weft_spirv_output){0};
    return spirv_guarded(module, save, binary);
}

/* ---- From one form to the other ---- */

static weft_error *assemble(weft_spirv_module *handle, arena *scratch, void *context)
{
    const request *asked = context;
    spirv_source source;
    spirv_words words;
    weft_error *error = describe_text(asked, &source);
    if (!error)
        error = spirv_assemble(&handle->memory, scratch, &source, &words);
    return error ? error : give_words(asked->output, words);
}

static weft_error *disassemble(weft_spirv_module *handle, arena *scratch, void *context)
{
    (void)handle;
    const request *asked = context;
    text_buffer text = {0};
    weft_error *error = spirv_disassemble(scratch, asked->bytes, asked->size,
                                          !(asked->flags & WEFT_SPIRV_RAW_IDS), &text);
    return error ? error : spirv_give(asked->output, text.items, text.count);
}

static weft_error *convert(spirv_job *job, request asked)
{
    *asked.output = (weft_spirv_output){0};
    weft_spirv_module handle = {0};
    weft_error *error = perform(&handle, job, &asked);
    arena_free(&handle.memory);
    return error;
}

weft_error *weft_spirv_assemble(const char *text, size_t size, const char *environment,
                                uint32_t flags, weft_spirv_output *binary)
{
    return convert(assemble, (request){(const uint8_t *)text, size, environment, flags, binary});
}

weft_error *weft_spirv_disassemble(const uint8_t *bytes, size_t size, uint32_t flags,
                                   weft_spirv_output *text)
{
    return convert(disassemble, (request){bytes, size, NULL, flags, text});
}
