/* Variables: where each is kept, and how a name is found, read and written.
 *
 * One that no closure captures is a register. Whether such a `let` is initialized is plain from the
 * order of the text, except in a `switch`. */

#include "js/parse/emit.h"

static const js_scope *nearest_with_layout(const js_emitter *e)
{
    const js_scope *scope = e->scope;
    while (scope && !scope->layout)
        scope = scope->parent;
    return scope;
}

js_register js_scope_register(const js_emitter *e)
{
    const js_scope *scope = nearest_with_layout(e);
    return scope ? scope->register_ : JS_REGISTER_SCOPE;
}

js_layout *js_current_layout(const js_emitter *e)
{
    const js_scope *scope = nearest_with_layout(e);
    return scope ? scope->layout : e->tree->code->outer;
}

static bool needs_slot(const js_variable *variable)
{
    return variable->is_captured && !variable->lives_outside;
}

/* A var may start with the value of a parameter. */
static bool is_set_once(const js_emitter *e, const js_scope *scope, const js_variable *variable)
{
    return variable->assignments <= 1 &&
           !(scope->kind == SCOPE_BODY && js_scope_find(e->tree, scope->parent, variable->name));
}

/* Gives slots from `next` to the captured variables that start as holes, or to the others. */
static uint32_t assign_slots(const js_emitter *e, js_scope *scope, bool holes, uint32_t next)
{
    for (js_variable *each = scope->variables; each; each = each->next) {
        if (!needs_slot(each) || js_starts_as_hole(each->kind) != holes)
            continue;
        each->index = next++;
        js_layout_add(scope->layout, (js_layout_entry){each->name, each->index, (uint8_t)each->kind,
                                                       is_set_once(e, scope, each)});
    }
    return next;
}

static void allocate_slots(js_emitter *e, js_scope *scope, uint32_t count)
{
    js_register parent = js_scope_register(e);
    scope->layout = js_layout_new(e->vm, js_current_layout(e), count);
    if (scope->object)
        scope->layout->cell.flags = scope->kind == SCOPE_BLOCK
                                        ? JS_LAYOUT_IS_DYNAMIC
                                        : JS_LAYOUT_IS_DYNAMIC | JS_LAYOUT_TAKES_VARS;
    uint32_t first_plain = assign_slots(e, scope, true, 1);
    assign_slots(e, scope, false, first_plain);
    scope->register_ = js_reserve(e, 1);
    EMIT(e, new_scope, scope->register_, parent, count + 1, first_plain - 1);
}

static bool is_checked_at_run_time(const js_emitter *e, const js_scope *scope,
                                   const js_variable *variable)
{
    return js_starts_as_hole(variable->kind) &&
           (scope->kind == SCOPE_SWITCH || js_key_equals(variable->name, e->vm->names.this_));
}

static void allocate_registers(js_emitter *e, js_scope *scope)
{
    js_register first_var = e->top;
    for (js_variable *each = scope->variables; each; each = each->next) {
        if (each->is_captured || each->lives_outside)
            continue;
        if (each->parameter != NO_INDEX)
            each->index = JS_REGISTER_ARGUMENTS + each->parameter;
        else if (js_key_equals(each->name, e->vm->names.this_))
            each->index = JS_REGISTER_THIS;
        else if (is_checked_at_run_time(e, scope, each))
            each->index = js_emit_constant(e, JS_HOLE, ANY_REGISTER);
        else
            each->index = js_reserve(e, 1);
    }
    if (scope == e->tree->var_scope && e->top > first_var)
        EMIT(e, clear, first_var, e->top - first_var);
}

/* The scope may be NULL. */
js_scope_mark js_enter_scope(js_emitter *e, js_scope *scope)
{
    js_scope_mark mark = {e->scope, e->top, e->variable_top};
    if (!scope)
        return mark;
    uint32_t slot_count = 0;
    for (js_variable *each = scope->variables; each; each = each->next) {
        each->is_initialized = !js_starts_as_hole(each->kind);
        slot_count += needs_slot(each);
    }
    scope->layout = NULL;
    if (slot_count)
        allocate_slots(e, scope, slot_count);
    allocate_registers(e, scope);
    if (e->top > mark.top)
        e->variable_top = e->top;
    e->scope = scope;
    return mark;
}

void js_leave_scope(js_emitter *e, js_scope_mark mark)
{
    e->scope = mark.scope;
    e->top = mark.top;
    e->variable_top = mark.variable_top;
}

static js_binding local_binding(const js_emitter *e, const js_scope *scope, js_variable *variable)
{
    bool is_checked = is_checked_at_run_time(e, scope, variable);
    return (js_binding){.name = variable->name,
                        .storage = variable->is_captured ? IN_LOCAL_SCOPE : IN_REGISTER,
                        .kind = variable->kind,
                        .scope = scope->register_,
                        .index = variable->index,
                        .variable = variable,
                        .may_be_hole = is_checked,
                        .is_hole = !is_checked && !variable->is_initialized};
}

static js_binding outer_binding(const js_layout_entry *entry, uint32_t hops)
{
    return (js_binding){.name = entry->name,
                        .storage = IN_OUTER_SCOPE,
                        .kind = entry->kind,
                        .scope = hops,
                        .index = entry->slot,
                        .may_be_hole = js_starts_as_hole(entry->kind),
                        .is_set_once = entry->is_set_once};
}

typedef VECTOR(js_binding) binding_vector;

/* Lists the objects on the way, too. A var of eval code hides a function's own name. */
static js_binding search(js_emitter *e, js_key name, binding_vector *objects)
{
    for (const js_scope *scope = e->scope; scope; scope = scope->parent) {
        js_variable *variable = js_scope_find(e->tree, scope, name);
        if (variable && variable->lives_outside)
            variable = NULL;
        if (scope->object && (!variable || variable->kind == JS_BINDING_OWN_NAME))
            vector_push(e->memory, objects, local_binding(e, scope, scope->object));
        if (variable)
            return local_binding(e, scope, variable);
    }
    uint32_t hops = 0;
    for (const js_layout *layout = e->tree->code->outer; layout; layout = layout->parent, hops++) {
        const js_layout_entry *entry = js_layout_find(layout, name);
        if (layout->cell.flags & JS_LAYOUT_IS_DYNAMIC &&
            (!entry || entry->kind == JS_BINDING_OWN_NAME)) {
            js_key object = layout->cell.flags & JS_LAYOUT_TAKES_VARS ? e->vm->names.eval_variables
                                                                      : e->vm->names.with_object;
            vector_push(e->memory, objects, outer_binding(js_layout_find(layout, object), hops));
        }
        if (entry)
            return outer_binding(entry, hops);
    }
    return (js_binding){.name = name, .storage = IN_GLOBAL};
}

js_binding js_resolve(js_emitter *e, js_key name)
{
    binding_vector objects = {0};
    js_binding binding = search(e, name, &objects);
    binding.is_dynamic = objects.count > 0 && !js_name_is_special(e->vm, name);
    return binding;
}

js_register js_find_holder(js_emitter *e, js_key name, js_register receiver)
{
    binding_vector objects = {0};
    search(e, name, &objects);
    js_register holder = js_reserve(e, 1);
    js_label found = js_label_new(e);
    if (receiver != ANY_REGISTER)
        js_emit_constant(e, JS_UNDEFINED, receiver);
    for (uint32_t i = 0; i < objects.count; i++) {
        js_label next = js_label_new(e);
        js_load_binding(e, &objects.items[i], holder);
        EMIT(e, jump_lacks, next, holder, js_key_constant(e, name));
        if (receiver != ANY_REGISTER &&
            js_key_equals(objects.items[i].name, e->vm->names.with_object))
            js_emit_move(e, receiver, holder);
        EMIT(e, jump, found);
        js_place_label(e, next);
    }
    js_emit_constant(e, JS_UNDEFINED, holder);
    js_place_label(e, found);
    return holder;
}

js_register js_load_binding(js_emitter *e, const js_binding *binding, js_register hint)
{
    bool is_import = binding->kind == JS_BINDING_IMPORT;
    js_register result = binding->index;
    if (binding->storage != IN_REGISTER)
        result =
            binding->may_be_hole || is_import ? js_scratch(e, hint) : js_result(e, e->top, hint);
    if (binding->is_hole) {
        js_emit_throw(e, JS_REFERENCE_ERROR, "too early to use", binding->name);
    } else if (binding->storage == IN_LOCAL_SCOPE) {
        EMIT(e, get_local, result, binding->scope, binding->index);
    } else if (binding->storage == IN_OUTER_SCOPE) {
        EMIT(e, get_outer, result, binding->scope, binding->index);
        if (binding->is_set_once)
            ((js_instruction *)&e->words.items[e->last_instruction])->feedback = JS_IS_SET_ONCE;
    } else if (binding->storage == IN_GLOBAL) {
        if (js_key_equals(binding->name, e->vm->names.undefined))
            return js_emit_constant(e, JS_UNDEFINED, result);
        EMIT(e, get_global, result, js_add_cache(e, binding->name), false);
    }
    if (is_import)
        EMIT(e, get_import, result, result);
    if (binding->may_be_hole || is_import)
        EMIT(e, check_initialized, result, js_key_constant(e, binding->name));
    return result;
}

js_register js_load_special(js_emitter *e, js_key name, js_register hint)
{
    js_binding binding = js_resolve(e, name);
    return js_load_binding(e, &binding, hint);
}

static void write_binding(js_emitter *e, const js_binding *binding, js_register value)
{
    if (binding->storage == IN_REGISTER)
        js_emit_move(e, binding->index, value);
    else if (binding->storage == IN_LOCAL_SCOPE)
        EMIT(e, set_local, binding->scope, binding->index, value);
    else if (binding->storage == IN_OUTER_SCOPE)
        EMIT(e, set_outer, binding->scope, binding->index, value);
    else
        EMIT(e, set_global, js_add_cache(e, binding->name), value);
}

void js_store_binding(js_emitter *e, const js_binding *binding, js_register value)
{
    js_register mark = e->top;
    if (binding->may_be_hole || binding->is_hole)
        js_load_binding(e, binding, ANY_REGISTER);
    e->top = mark;
    bool is_own_name = binding->kind == JS_BINDING_OWN_NAME;
    if (binding->kind == JS_BINDING_CONST || binding->kind == JS_BINDING_IMPORT ||
        (is_own_name && js_code_is_strict(e->tree->code)))
        js_emit_throw(e, JS_TYPE_ERROR, "cannot assign to the constant", binding->name);
    else if (!is_own_name)
        write_binding(e, binding, value);
}

void js_initialize_name(js_emitter *e, js_key name, js_register value)
{
    js_binding binding = js_resolve(e, name);
    if (binding.storage == IN_GLOBAL)
        EMIT(e, initialize_global, js_key_constant(e, name), value);
    else
        write_binding(e, &binding, value);
    if (binding.variable)
        binding.variable->is_initialized = true;
}
