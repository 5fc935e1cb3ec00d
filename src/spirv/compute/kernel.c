/* The public functions that prepare and compile a compute shader. */
#include "spirv/compute/kernel.h"

#include "base/error.h"
#include "base/text.h"
#include "spirv/api.h"
#include "spirv/failure.h"
#include "weft/speculate.h"

#include <stdlib.h>

/* ---- The entry point ---- */

static const char *name_of(const spirv_instruction *entry_point)
{
    return spirv_string(entry_point, 2);
}

static const char *shown_name(const spirv_module *module, const spirv_instruction *entry_point)
{
    return spirv_excerpt(module, name_of(entry_point), strlen(name_of(entry_point)));
}

static bool is_compute(const spirv_instruction *entry_point)
{
    return entry_point->operands[0] == SpvExecutionModelGLCompute;
}

static weft_error *refuse_stage(const spirv_module *module, const spirv_instruction *entry_point)
{
    uint32_t model = entry_point->operands[0];
    spirv_failure failure;
    if (SPIRV_FAILED(&failure, module))
        return failure.error;
    spirv_fail_at(
        &failure, WEFT_UNSUPPORTED, entry_point->place,
        "the entry point '%s' is for the %s stage; weft runs only compute shaders, not %s",
        shown_name(module, entry_point), spirv_name_of(SPIRV_KIND_ExecutionModel, model),
        model == SpvExecutionModelKernel ? "OpenCL kernels" : "graphics stages");
}

static weft_error *refuse_name(arena *scratch, const spirv_module *module, const char *name)
{
    text_buffer known = {0};
    for_each_in_list (each, &module->sections[SPIRV_ENTRY_POINTS])
        text_print(scratch, &known, "%s'%s'", known.count ? ", " : "", shown_name(module, each));
    if (!known.count)
        return weft_error_new(WEFT_INVALID, "the module has no entry point");
    if (!name)
        return weft_error_new(WEFT_INVALID, "name one of the entry points: %s", known.items);
    return weft_error_new(WEFT_INVALID, "no entry point is named '%s'; the module has %s", name,
                          known.items);
}

typedef struct entry_search {
    const char *name;
    const spirv_instruction *found;
} entry_search;

static weft_error *find_entry_point(weft_spirv_module *handle, arena *scratch, void *context)
{
    entry_search *search = context;
    if (spirv_declares(handle->module, SpvCapabilitySpecConditionalINTEL))
        return weft_error_new(WEFT_UNSUPPORTED, "the module needs conditional entry points");
    const spirv_instruction *other_stage = NULL;
    uint32_t count = 0;
    for_each_in_list (each, &handle->module->sections[SPIRV_ENTRY_POINTS]) {
        if (search->name && strcmp(name_of(each), search->name) != 0)
            continue;
        if (!is_compute(each)) {
            other_stage = each;
            continue;
        }
        search->found = each;
        count++;
        if (search->name || strcmp(name_of(each), "main") == 0)
            return NULL;
    }
    if (count == 0 && other_stage)
        return refuse_stage(handle->module, other_stage);
    return count == 1 ? NULL : refuse_name(scratch, handle->module, search->name);
}

/* ---- Kernels ---- */

weft_error *weft_spirv_kernel_new(weft_engine *engine, weft_spirv_module *module, const char *entry,
                                  weft_spirv_kernel **kernel)
{
    *kernel = NULL;
    if (!engine)
        return weft_error_new(WEFT_INVALID, "a kernel needs an engine");
    entry_search search = {entry, NULL};
    weft_error *error = module->is_known_valid ? NULL : weft_spirv_check(module, NULL);
    if (!error)
        error = spirv_guarded(module, find_entry_point, &search);
    if (error)
        return error;

    weft_spirv_kernel *made = calloc(1, sizeof *made);
    if (!made)
        return error_out_of_memory();
    made->source = (shader_source){engine, module->module, .entry_point = search.found};
    made->memory_limit = UINT64_MAX;
    for (uint32_t i = 0; i < MOST_WORKERS; i++) {
        made->workers[i].thread = weft_thread_new();
        if (!made->workers[i].thread) {
            weft_spirv_kernel_free(made);
            return error_out_of_memory();
        }
    }
    *kernel = made;
    return NULL;
}

void kernel_forget_code(weft_spirv_kernel *kernel)
{
    if (kernel->function)
        weft_function_free(kernel->function);
    kernel->function = NULL;
    kernel->has_interface = false;
    arena_free(&kernel->compiled);
}

void weft_spirv_kernel_free(weft_spirv_kernel *kernel)
{
    if (!kernel)
        return;
    kernel_forget_code(kernel);
    for (uint32_t i = 0; i < MOST_WORKERS; i++)
        weft_thread_free(kernel->workers[i].thread);
    arena_free(&kernel->memory);
    free(kernel);
}

static weft_type scalar_type(const spirv_instruction *type)
{
    if (type && type->opcode == SpvOpTypeFloat)
        return type->operands[0] == 64 ? WEFT_F64 : WEFT_F32;
    return type && type->opcode == SpvOpTypeInt && type->operands[0] == 64 ? WEFT_I64 : WEFT_I32;
}

weft_type weft_spirv_kernel_constant_type(const weft_spirv_kernel *kernel, uint32_t id)
{
    const spirv_module *module = kernel->source.module;
    for_each_in_list (note, &module->sections[SPIRV_ANNOTATIONS]) {
        if (note->opcode == SpvOpDecorate && note->operands[1] == SpvDecorationSpecId &&
            note->operands[2] == id)
            return scalar_type(spirv_type_of(module, note->operands[0]));
    }
    return 0;
}

weft_error *weft_spirv_kernel_specialize(weft_spirv_kernel *kernel, uint32_t id, weft_datum value)
{
    RETURN_IF_EXHAUSTED(kernel);
    kernel_forget_code(kernel);
    weft_type type = weft_spirv_kernel_constant_type(kernel, id);
    uint64_t bits =
        type == WEFT_I64 || type == WEFT_F64 ? (uint64_t)value.i64 : (uint32_t)value.i32;
    shader_source *source = &kernel->source;
    uint32_t *index = number_map_at(&kernel->memory, &source->specialized, id);
    if (*index == NO_INDEX) {
        vector_push(&kernel->memory, &source->specializations, bits);
        *index = source->specializations.count - 1;
    }
    source->specializations.items[*index] = bits;
    return NULL;
}

void weft_spirv_kernel_set_reproducible(weft_spirv_kernel *kernel, bool is_reproducible)
{
    if (kernel->source.is_reproducible != is_reproducible)
        kernel_forget_code(kernel);
    kernel->source.is_reproducible = is_reproducible;
}

void weft_spirv_kernel_set_lanes(weft_spirv_kernel *kernel, weft_spirv_lanes lanes)
{
    if (kernel->source.lanes != lanes)
        kernel_forget_code(kernel);
    kernel->source.lanes = lanes;
}

void weft_spirv_kernel_set_memory_limit(weft_spirv_kernel *kernel, uint64_t bytes)
{
    kernel->memory_limit = bytes;
}

/* ---- Compiling ---- */

/* The engine may build the function again while it runs, and gets the same interface. */
static void build(weft_builder *builder, void *data)
{
    weft_spirv_kernel *kernel = data;
    if (kernel->has_interface) {
        arena scratch = {0};
        shader_compile(&scratch, builder, &kernel->source, &(shader_interface){0});
        arena_free(&scratch);
    } else {
        shader_compile(&kernel->compiled, builder, &kernel->source, &kernel->interface);
        kernel->has_interface = true;
    }
}

weft_error *weft_spirv_kernel_compile(weft_spirv_kernel *kernel)
{
    if (kernel->function)
        return NULL;
    weft_engine *engine = kernel->source.engine;
    kernel->function = weft_function_new(
        engine, name_of(kernel->source.entry_point), weft_signature_new(engine, NULL, 0, NULL, 0),
        WEFT_FUNCTION_THREAD_SAFE | WEFT_FUNCTION_TRUSTED | WEFT_FUNCTION_STANDARD_FLOATS |
            WEFT_FUNCTION_NEVER_FAULTS,
        build, kernel);
    if (!kernel->function)
        return error_out_of_memory();
    weft_function_set_hot(kernel->function);
    weft_error *error = weft_compile(&kernel->function, 1);
    if (error)
        kernel_forget_code(kernel);
    return error;
}
