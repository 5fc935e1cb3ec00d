/* A pass aims to leave a valid module, but need not know every rule: each result is checked, and
 * one that is invalid never reaches the test. */
#include "spirv/transform/shrink/shrinker.h"

#include "spirv/api.h"
#include "spirv/binary.h"
#include "spirv/check/check.h"
#include "spirv/transform/fuzz/language.h"
#include "spirv/transform/shrink/passes.h"

/* Those that can take the most away come first. Loops go before the instructions that end them. */
static spirv_shrinking_pass *const passes[] = {
    spirv_remove_notes,   spirv_remove_functions,    spirv_skip_constructs,
    spirv_remove_code,    spirv_take_arms,           spirv_dissolve_constructs,
    spirv_remove_cases,   spirv_remove_dead_code,    spirv_join_blocks,
    spirv_forward_values, spirv_inline_only_calls,   spirv_remove_parameters,
    spirv_remove_results, spirv_replace_entry_point, spirv_remove_globals,
    spirv_remove_members, spirv_merge_constants,
};

/* ---- Size ---- */

/* Compared in this order: an instruction may give way to a constant, or a member to an index. */
enum { FUNCTIONS, WORDS_OF_CODE, MEMBERS, WORDS, MEASURE_COUNT };

typedef struct module_size {
    uint32_t measures[MEASURE_COUNT];
    uint32_t instructions;
} module_size;

static uint32_t word_at(fuzz_file file, size_t index)
{
    uint32_t word;
    memcpy(&word, file.bytes + index * sizeof word, sizeof word);
    return word;
}

static module_size size_of(fuzz_file file)
{
    module_size size = {.measures[WORDS] = (uint32_t)(file.size / sizeof(uint32_t))};
    for (uint32_t at = SPIRV_HEADER_WORDS, length; at < size.measures[WORDS]; at += length) {
        uint32_t opcode = word_at(file, at) & SPIRV_MOST_WORDS;
        length = word_at(file, at) >> 16;
        size.instructions++;
        size.measures[FUNCTIONS] += opcode == SpvOpFunction;
        size.measures[WORDS_OF_CODE] += size.measures[FUNCTIONS] > 0 ? length : 0;
        size.measures[MEMBERS] += opcode == SpvOpTypeStruct ? length : 0;
    }
    return size;
}

static bool is_smaller(module_size size, module_size other)
{
    for (uint32_t i = 0; i < MEASURE_COUNT; i++)
        if (size.measures[i] != other.measures[i])
            return size.measures[i] < other.measures[i];
    return false;
}

static uint32_t count_instructions(fuzz_file file)
{
    return size_of(file).instructions;
}

/* ---- Cuts ---- */

static bool succeeds(const arena *memory, weft_error *error)
{
    bool is_exhausted = error && weft_error_status(error) == WEFT_OUT_OF_MEMORY;
    bool has_succeeded = !error;
    weft_error_free(error);
    if (is_exhausted)
        arena_exhausted(memory);
    return has_succeeded;
}

static weft_error *run_pass(spirv_editor *editor, void *context)
{
    spirv_reducer *reducer = context;
    reducer->editor = editor;
    passes[reducer->cut.pass](reducer);
    spirv_finish_removals(reducer);
    spirv_drop_orphans(reducer->module);
    return NULL;
}

static bool edit(arena *memory, fuzz_file file, spirv_reducer *reducer)
{
    return succeeds(memory, spirv_read_binary(memory, file.bytes, file.size, &reducer->module)) &&
           succeeds(memory, spirv_with_editor(reducer->module, run_pass, reducer));
}

static uint32_t count_places(arena *memory, fuzz_file file, uint32_t pass)
{
    spirv_reducer reducer = {.cut.pass = pass};
    edit(memory, file, &reducer);
    return reducer.place_count;
}

/* The result is read again, since some rules are checked in reading. */
static bool make_cut(const fuzz_shrinker *base, arena *memory, fuzz_file file, fuzz_cut cut,
                     fuzz_file *smaller)
{
    const spirv_shrinker *shrinker = (const spirv_shrinker *)base;
    spirv_reducer reducer = {.cut = cut};
    if (!edit(memory, file, &reducer))
        return false;
    *smaller = spirv_file_of(memory, reducer.module);
    spirv_module *result;
    if (!is_smaller(size_of(*smaller), size_of(file)) ||
        !succeeds(memory, spirv_read_binary(memory, smaller->bytes, smaller->size, &result)))
        return false;
    result->features = shrinker->features;
    return succeeds(memory, spirv_check(memory, result, shrinker->environment));
}

static weft_error *choose_client(weft_spirv_module *handle, arena *scratch, void *context)
{
    spirv_shrinker *shrinker = context;
    for (uint32_t i = 0; weft_spirv_environment_name(i) && !shrinker->environment; i++) {
        const spirv_environment *client;
        if (succeeds(scratch, spirv_environment_named(weft_spirv_environment_name(i), &client)) &&
            client->api != SPIRV_UNIVERSAL &&
            succeeds(scratch, spirv_check(scratch, handle->module, client)))
            shrinker->environment = client;
    }
    return NULL;
}

weft_error *spirv_shrinker_of(weft_spirv_module *module, const char *environment,
                              spirv_shrinker *shrinker)
{
    *shrinker =
        (spirv_shrinker){.base = {COUNT_OF(passes), count_places, make_cut, count_instructions}};
    shrinker->features = module->module->features;
    weft_error *error = spirv_environment_named(environment, &shrinker->environment);
    return error ? error : spirv_guarded(module, choose_client, shrinker);
}
