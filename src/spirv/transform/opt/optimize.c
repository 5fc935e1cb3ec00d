#include "spirv/transform/opt/optimize.h"

#include "spirv/transform/opt/passes.h"
#include "weft/spirv.h"

/* One pass makes work for another, but seldom for long. The limit keeps the time linear. */
enum { MOST_ROUNDS = 8 };

static const struct pass {
    const char *name;
    bool (*run)(spirv_optimizer *optimizer);
    bool repeats;
} passes[] = {
    {"unreachable-blocks", NULL, false}, /* tidying, which comes before and after every pass */
    {"dead-branches", spirv_fold_branches, true}, {"merge-blocks", spirv_merge_blocks, true},
    {"thread", spirv_thread_jumps, true},         {"layout", spirv_lay_out, false},
};

typedef struct pass_list {
    const char *const *names;
    uint32_t count;
} pass_list;

const char *weft_spirv_pass_name(uint32_t index)
{
    return index < COUNT_OF(passes) ? passes[index].name : NULL;
}

static const struct pass *find_pass(const char *name)
{
    for (uint32_t i = 0; i < COUNT_OF(passes); i++)
        if (strcmp(passes[i].name, name) == 0)
            return &passes[i];
    return NULL;
}

static bool run_pass(spirv_optimizer *optimizer, const struct pass *pass)
{
    if (!pass->run || !pass->run(optimizer))
        return false;
    spirv_forget_structure(optimizer->editor);
    spirv_tidy(optimizer);
    return true;
}

static bool run_each(spirv_optimizer *optimizer, bool repeats)
{
    bool has_changed = false;
    for (uint32_t i = 0; i < COUNT_OF(passes); i++)
        if (passes[i].repeats == repeats)
            has_changed |= run_pass(optimizer, &passes[i]);
    return has_changed;
}

static void optimize_function(spirv_optimizer *optimizer, const pass_list *chosen)
{
    spirv_tidy(optimizer);
    for (uint32_t i = 0; i < chosen->count; i++)
        run_pass(optimizer, find_pass(chosen->names[i]));
    if (chosen->count > 0)
        return;
    for (uint32_t round = 0; round < MOST_ROUNDS && run_each(optimizer, true); round++)
        continue;
    run_each(optimizer, false);
}

static weft_error *optimize_module(spirv_editor *editor, void *chosen)
{
    spirv_module *module = editor->module;
    spirv_optimizer optimizer = {
        .editor = editor,
        .module = module,
        .decorated = spirv_decorated_ids(module->memory, module),
        .replacements = arena_zeroed(module->memory, spirv_id, module->definitions.count),
    };
    for (uint32_t i = 0; i < module->functions.count; i++) {
        optimizer.function = module->functions.items[i];
        if (optimizer.function->first)
            optimize_function(&optimizer, chosen);
    }
    spirv_drop_orphans(module);
    return NULL;
}

weft_error *spirv_optimize(spirv_module *module, const char *const *names, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!find_pass(names[i]))
            return weft_error_new(WEFT_UNSUPPORTED, "no pass for SPIR-V is called '%s'", names[i]);
    return spirv_with_editor(module, optimize_module, &(pass_list){names, count});
}
