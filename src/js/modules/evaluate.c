/* Evaluating a graph of modules, in the standard's steps and under its names.
 *
 * A depth-first search runs each module after those that it imports, and finds the cycles by
 * Tarjan's method. A module that awaits, or imports one that is still waiting, is finished later by
 * the reactions at the end of this file. */

#include "js/modules/modules.h"
#include "js/objects/coroutine.h"

#include <stdlib.h>

static bool awaits(const js_module *module)
{
    return module->code->cell.flags & JS_CODE_ASYNC;
}

static void execute(js_vm *vm, void *context)
{
    js_resume_coroutine(vm, ((js_module *)context)->coroutine, JS_RESUME_NEXT, JS_UNDEFINED);
}

static void record_failure(js_vm *vm, js_module *module, js_value error, js_place place)
{
    module->status = JS_MODULE_EVALUATED;
    module->has_failed = true;
    module->async_order = 0;
    js_store(vm, &module->error, error);
    JS_STORE(vm, module->error_place, place);
}

static void rethrow_failure(js_vm *vm, const js_module *module)
{
    if (!module->has_failed)
        return;
    vm->exception = module->error;
    vm->throw_place = module->error_place;
    js_rethrow(vm);
}

/* ---- Modules that finish later --------------------------------------------------------------- */

static void execute_async(js_vm *vm, js_module *module);

static void settle_evaluation(js_vm *vm, const js_module *module)
{
    if (!module->promise)
        return;
    js_capability own = {js_object_value(module->promise), JS_UNDEFINED, JS_UNDEFINED};
    js_settle_capability(vm, &own, module->has_failed ? JS_REJECTED : JS_FULFILLED, module->error);
}

static void mark_rejected(js_vm *vm, js_module *module, js_value error, js_place place)
{
    js_poll(vm);
    if (module->status == JS_MODULE_EVALUATED)
        return;
    record_failure(vm, module, error, place);
    settle_evaluation(vm, module);
    for (uint32_t i = 0; i < module->async_parents.count; i++)
        mark_rejected(vm, js_as_cell(module->async_parents.items[i]), error, place);
}

static void mark_fulfilled(js_vm *vm, js_module *module)
{
    module->status = JS_MODULE_EVALUATED;
    module->async_order = 0;
    settle_evaluation(vm, module);
}

static void gather_available_ancestors(js_vm *vm, const js_module *module, js_list *ready)
{
    js_poll(vm);
    for (uint32_t i = 0; i < module->async_parents.count; i++) {
        js_module *parent = js_as_cell(module->async_parents.items[i]);
        if (parent->has_failed || parent->cycle_root->has_failed ||
            --parent->pending_dependencies > 0)
            continue;
        js_list_push(vm, ready, js_module_value(parent));
        if (!awaits(parent))
            gather_available_ancestors(vm, parent, ready);
    }
}

static int by_async_order(const void *a, const void *b)
{
    uint64_t first = ((const js_module *)js_as_cell(*(const js_value *)a))->async_order;
    uint64_t second = ((const js_module *)js_as_cell(*(const js_value *)b))->async_order;
    return (first > second) - (first < second);
}

static js_value finish_async(js_vm *vm, const js_arguments *arguments)
{
    js_module *module = js_as_cell(arguments->callee->data);
    if (arguments->variant == JS_REJECTED)
        mark_rejected(vm, module, js_argument(arguments, 0), vm->throw_place);
    if (module->status == JS_MODULE_EVALUATED)
        return JS_UNDEFINED;
    mark_fulfilled(vm, module);
    js_list ready = {0};
    gather_available_ancestors(vm, module, &ready);
    if (ready.count) {
        qsort(ready.items, ready.count, sizeof *ready.items, by_async_order);
        js_note_stores(vm, ready.items, ready.count);
    }
    for (uint32_t i = 0; i < ready.count; i++) {
        js_module *next = js_as_cell(ready.items[i]);
        if (next->status == JS_MODULE_EVALUATED)
            continue;
        if (awaits(next))
            execute_async(vm, next);
        else if (js_try(vm, execute, next))
            mark_fulfilled(vm, next);
        else
            mark_rejected(vm, next, vm->exception, vm->throw_place);
    }
    return JS_UNDEFINED;
}

static void execute_async(js_vm *vm, js_module *module)
{
    js_promise *promise = js_as_promise(js_as_items(module->coroutine)[JS_COROUTINE_OWNER]);
    js_promise_then_in_c(vm, promise, finish_async, js_module_value(module), NULL);
    execute(vm, module);
}

/* ---- The search ------------------------------------------------------------------------------ */

typedef struct evaluation {
    js_module *root;
    js_list stack;
    uint32_t next_index;
} evaluation;

static void note_dependency(js_vm *vm, js_module *module, js_module *required)
{
    if (required->status == JS_MODULE_EVALUATING) {
        module->dfs_ancestor_index = MIN(module->dfs_ancestor_index, required->dfs_ancestor_index);
    } else {
        required = required->cycle_root;
        rethrow_failure(vm, required);
    }
    if (required->async_order) {
        module->pending_dependencies++;
        js_list_push(vm, &required->async_parents, js_module_value(module));
    }
}

static void close_cycle(js_vm *vm, evaluation *state, js_module *root)
{
    for (js_module *member = NULL; member != root;) {
        member = js_as_cell(state->stack.items[--state->stack.count]);
        member->status = member->async_order ? JS_MODULE_EVALUATING_ASYNC : JS_MODULE_EVALUATED;
        JS_STORE(vm, member->cycle_root, root);
    }
}

static void visit(js_vm *vm, evaluation *state, js_module *module)
{
    js_poll(vm);
    rethrow_failure(vm, module);
    if (module->status != JS_MODULE_LINKED)
        return;
    js_list_push(vm, &state->stack, js_module_value(module));
    module->status = JS_MODULE_EVALUATING;
    module->dfs_index = module->dfs_ancestor_index = state->next_index++;
    JS_STORE(vm, module->cycle_root, module);
    for (uint32_t i = 0; i < js_request_count(module); i++) {
        js_module *required = js_as_cell(js_request_at(module, i)->module);
        visit(vm, state, required);
        note_dependency(vm, module, required);
    }
    if (module->pending_dependencies > 0 || awaits(module))
        module->async_order = ++vm->module_visits;
    if (module->pending_dependencies == 0 && awaits(module))
        execute_async(vm, module);
    else if (module->pending_dependencies == 0)
        execute(vm, module);
    if (module->dfs_ancestor_index == module->dfs_index)
        close_cycle(vm, state, module);
}

static void visit_root(js_vm *vm, void *context)
{
    evaluation *state = context;
    if (vm->module_evaluations++)
        js_throw_type_error(vm, "a module cannot be evaluated while another is being evaluated");
    visit(vm, state, state->root);
}

/* Modules that a termination has cut short stay failed, with undefined for their error. */
js_promise *js_evaluate_module(js_vm *vm, js_module *module)
{
    if (module->status >= JS_MODULE_EVALUATING_ASYNC && !module->has_failed)
        module = module->cycle_root;
    if (module->promise)
        return (js_promise *)module->promise;
    js_promise *promise = js_promise_new(vm, NULL);
    JS_STORE(vm, module->promise, &promise->instance.object);
    evaluation state = {.root = module};
    bool succeeded = js_protect(vm, visit_root, &state);
    vm->module_evaluations--;
    for (uint32_t i = 0; i < state.stack.count; i++)
        record_failure(vm, js_as_cell(state.stack.items[i]), vm->exception, vm->throw_place);
    if (vm->termination) {
        module->promise = NULL;
        js_rethrow(vm);
    }
    if (!succeeded)
        js_reject_promise(vm, promise, vm->exception);
    else if (!module->async_order)
        settle_evaluation(vm, module);
    return promise;
}
