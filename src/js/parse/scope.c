/* Declarations, and what the references of a function come to.
 *
 * References are only listed as they are read, since a declaration may follow. At the function's
 * end each is resolved; those that are not become its free names, which the function around it
 * then refers to in turn. */

#include "js/parse/parser.h"

enum { MANY_ASSIGNMENTS = 2 };

js_scope *js_open_scope(js_parser *parser, js_scope_kind kind)
{
    js_scope *scope = arena_zeroed(parser->function.tree->memory, js_scope, 1);
    scope->kind = kind;
    scope->parent = parser->function.scope;
    return parser->function.scope = scope;
}

void js_close_scope(js_parser *parser)
{
    parser->function.scope = parser->function.scope->parent;
}

js_variable *js_scope_find(const js_tree *tree, const js_scope *scope, js_key name)
{
    uint32_t place = scope->variables ? number_map_get(&scope->places, name.bits) : NO_INDEX;
    return place == NO_INDEX ? NULL : tree->variables.items[place];
}

js_variable *js_add_variable(js_tree *tree, js_scope *scope, js_key name, js_binding_kind kind)
{
    js_variable *variable = arena_allocate(tree->memory, sizeof *variable);
    *variable = (js_variable){.name = name, .kind = kind, .parameter = NO_INDEX};
    variable->assignments = kind != JS_BINDING_VAR;
    *number_map_at(tree->memory, &scope->places, name.bits) = tree->variables.count;
    vector_push(tree->memory, &tree->variables, variable);
    *(scope->variables ? &scope->last_variable->next : &scope->variables) = variable;
    return scope->last_variable = variable;
}

static _Noreturn void refuse_redeclaration(js_parser *parser, const js_node *name)
{
    js_syntax_error(&parser->lexer, name->position, "'%s' is already declared",
                    js_name_text(parser, name->name));
}

static js_variable *add_var(js_tree *tree, js_scope *scope, js_key name)
{
    js_variable *variable = js_add_variable(tree, scope, name, JS_BINDING_VAR);
    js_code_kind kind = tree->code->kind;
    variable->lives_outside = scope != tree->var_scope || kind == JS_CODE_SCRIPT ||
                              (kind == JS_CODE_EVAL && !js_code_is_strict(tree->code));
    return variable;
}

/* Each block on the way notes the name, so that a later `let` there is refused. */
static js_variable *declare_var(js_parser *parser, const js_node *name)
{
    js_tree *tree = parser->function.tree;
    for (js_scope *scope = parser->function.scope;; scope = scope->parent) {
        js_variable *variable = js_scope_find(tree, scope, name->name);
        if (!variable)
            variable = add_var(tree, scope, name->name);
        else if (js_is_lexical(variable->kind))
            refuse_redeclaration(parser, name);
        if (scope == tree->var_scope)
            return variable;
    }
}

static js_variable *declare_parameter(js_parser *parser, const js_node *name)
{
    js_tree *tree = parser->function.tree;
    js_variable *variable = js_scope_find(tree, tree->parameter_scope, name->name);
    if (!variable)
        variable = js_add_variable(tree, tree->parameter_scope, name->name, JS_BINDING_VAR);
    variable->is_parameter = true;
    variable->assignments++;
    return variable;
}

static js_variable *declare_lexical(js_parser *parser, const js_node *name, js_binding_kind kind)
{
    js_tree *tree = parser->function.tree;
    js_scope *scope = parser->function.scope;
    js_variable *variable = js_scope_find(tree, scope, name->name);
    if (variable && kind == JS_BINDING_BLOCK_FUNCTION && variable->may_be_repeated) {
        variable->assignments++;
        return variable;
    }
    bool follows_parameters =
        scope->kind == SCOPE_BODY || (scope->parent && scope->parent->kind == SCOPE_CATCH);
    if (variable || (follows_parameters && js_scope_find(tree, scope->parent, name->name)))
        refuse_redeclaration(parser, name);
    variable = js_add_variable(tree, scope, name->name, kind);
    variable->lives_outside = scope == tree->var_scope && tree->code->kind == JS_CODE_SCRIPT;
    return variable;
}

js_variable *js_declare(js_parser *parser, js_node *name, js_binding_kind kind)
{
    js_check_binding_name(parser, name);
    if (kind == JS_BINDING_VAR)
        return declare_var(parser, name);
    if (kind == JS_BINDING_LATE_PARAMETER)
        return declare_parameter(parser, name);
    if (kind >= JS_BINDING_LET && js_keyword_of(name->value) == TOKEN_LET &&
        parser->function.scope->kind != SCOPE_CATCH)
        js_syntax_error(&parser->lexer, name->position, "'let' cannot name a lexical declaration");
    return declare_lexical(parser, name, kind);
}

void js_declare_function(js_parser *parser, js_node *declaration)
{
    js_tree *tree = parser->function.tree;
    js_scope *scope = declaration->scope = parser->function.scope;
    if (scope == tree->var_scope && tree->code->kind != JS_CODE_MODULE) {
        js_variable *variable = js_declare(parser, declaration->second, JS_BINDING_VAR);
        variable->is_function = true;
        variable->assignments++;
    } else {
        bool is_legacy =
            !parser->function.is_strict && js_code_is_plain_function(declaration->first->code);
        if (!is_legacy && js_scope_find(tree, scope, declaration->second->name))
            refuse_redeclaration(parser, declaration->second);
        js_declare(parser, declaration->second, JS_BINDING_BLOCK_FUNCTION)->may_be_repeated =
            is_legacy;
        if (is_legacy)
            vector_push(tree->memory, &tree->block_functions, declaration);
    }
    *(scope->functions ? &scope->last_function->third : &scope->functions) = declaration;
    scope->last_function = declaration;
}

uint32_t js_refer(js_parser *parser, js_key name, uint32_t flags)
{
    js_tree *tree = parser->function.tree;
    if (parser->function.loop_depth)
        flags |= REFERENCE_REPEATS;
    vector_push(tree->memory, &tree->references,
                (js_reference){name, parser->function.scope, flags});
    return tree->references.count - 1;
}

void js_refer_to_free_names(js_parser *parser, const js_code *inner)
{
    js_tree *tree = parser->function.tree;
    tree->code->cell.flags |= inner->cell.flags & JS_CODE_CONTAINS_EVAL;
    uint32_t count = inner->free_names ? js_values_of(inner->free_names)->cell.length : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (js_is_string(inner->free_names[i]))
            js_refer(parser, (js_key){inner->free_names[i].bits}, REFERENCE_CAPTURES);
        else
            vector_last(&tree->references).flags |= REFERENCE_ASSIGNS;
    }
}

/* Annex B: a function in a block is a var too, unless that would be an error. */
static void hoist_block_function(js_tree *tree, js_node *declaration)
{
    js_key name = declaration->second->name;
    for (const js_scope *scope = declaration->scope->parent; scope; scope = scope->parent) {
        const js_variable *other = js_scope_find(tree, scope, name);
        if (other && (js_is_lexical(other->kind) || other->is_parameter))
            return;
    }
    js_variable *variable = js_scope_find(tree, tree->var_scope, name);
    if (!variable) {
        variable = add_var(tree, tree->var_scope, name);
        variable->is_block_function = true;
    }
    variable->assignments = MANY_ASSIGNMENTS;
    declaration->sets_var = true;
}

static bool has_own_this(const js_code *code)
{
    return code->kind == JS_CODE_EVAL ? !code->outer : code->kind != JS_CODE_ARROW;
}

static bool has_arguments(const js_code *code)
{
    return code->kind >= JS_CODE_FUNCTION && code->kind != JS_CODE_ARROW &&
           !(code->cell.flags & JS_CODE_FORBIDS_ARGUMENTS);
}

/* Declares what a function has without saying so, if the name is such. */
static js_variable *declare_implicit(js_vm *vm, js_tree *tree, js_key name)
{
    js_code *code = tree->code;
    js_binding_kind kind = JS_BINDING_VAR;
    if (js_key_equals(name, vm->names.import_meta))
        return NULL;
    if (js_name_is_special(vm, name)) {
        if (!has_own_this(code))
            return NULL;
        if (js_key_equals(name, vm->names.this_) && code->kind == JS_CODE_DERIVED_CONSTRUCTOR)
            kind = JS_BINDING_LATE_PARAMETER;
        if (js_key_equals(name, vm->names.home))
            code->cell.flags |= JS_CODE_NEEDS_HOME;
    } else if (!js_key_equals(name, vm->names.arguments) || !has_arguments(code)) {
        if (!(code->cell.flags & JS_CODE_BINDS_OWN_NAME) ||
            code->name != js_as_string((js_value){name.bits}))
            return NULL;
        kind = JS_BINDING_OWN_NAME;
    } else if (!tree->has_plain_parameters) {
        kind = JS_BINDING_LATE_PARAMETER;
    }
    js_variable *variable = js_add_variable(tree, tree->parameter_scope, name, kind);
    variable->is_implicit = true;
    variable->assignments = 1;
    return variable;
}

static void require_implicit(js_vm *vm, js_tree *tree, js_key name)
{
    if (!js_scope_find(tree, tree->parameter_scope, name))
        declare_implicit(vm, tree, name);
}

/* `var arguments` declares nothing new. */
static void adopt_declared_arguments(js_vm *vm, js_tree *tree)
{
    js_variable *variable = js_scope_find(tree, tree->var_scope, vm->names.arguments);
    if (!variable || !has_arguments(tree->code) || variable->kind != JS_BINDING_VAR ||
        variable->is_parameter || variable->is_function)
        return;
    variable->is_implicit = tree->var_scope == tree->parameter_scope;
    variable->assignments++;
    tree->shares_arguments = true;
    require_implicit(vm, tree, vm->names.arguments);
}

/* Eval code can name anything. */
static void prepare_for_eval(js_vm *vm, js_tree *tree)
{
    const js_code *code = tree->code;
    js_key names[] = {vm->names.this_, vm->names.arguments, vm->names.new_target, vm->names.home,
                      vm->names.active_function};
    for (uint32_t i = 0; i < COUNT_OF(names); i++)
        require_implicit(vm, tree, names[i]);
    if (code->cell.flags & JS_CODE_BINDS_OWN_NAME)
        require_implicit(vm, tree, (js_key){js_string_value(code->name).bits});
    if (tree->calls_eval && !js_code_is_strict(code) && code->kind >= JS_CODE_FUNCTION)
        for (js_scope *scope = tree->var_scope; scope; scope = scope->parent)
            scope->object = js_add_variable(tree, scope, vm->names.eval_variables, JS_BINDING_VAR);
    for (uint32_t i = 0; i < tree->variables.count; i++) {
        tree->variables.items[i]->is_captured = true;
        tree->variables.items[i]->assignments = MANY_ASSIGNMENTS;
    }
    tree->shares_arguments = true;
}

/* False if the name is free. */
static bool resolve(js_vm *vm, js_tree *tree, const js_reference *reference)
{
    js_variable *variable = NULL;
    for (const js_scope *scope = reference->scope; scope && !variable; scope = scope->parent) {
        variable = js_scope_find(tree, scope, reference->name);
        if (variable && variable->lives_outside)
            variable = NULL;
    }
    if (!variable && !(variable = declare_implicit(vm, tree, reference->name)))
        return false;
    uint32_t flags = reference->flags;
    variable->is_captured |= (flags & REFERENCE_CAPTURES) != 0;
    if (flags & REFERENCE_ASSIGNS)
        variable->assignments = flags & (REFERENCE_CAPTURES | REFERENCE_REPEATS)
                                    ? MANY_ASSIGNMENTS
                                    : variable->assignments + 1;
    if (js_key_equals(reference->name, vm->names.arguments) && !(flags & REFERENCE_ONLY_INSPECTS))
        tree->shares_arguments = true;
    return true;
}

/* Parameters are tied to `arguments` only where a script could tell. */
static void map_arguments(js_vm *vm, js_tree *tree)
{
    const js_variable *arguments = js_scope_find(tree, tree->parameter_scope, vm->names.arguments);
    if (!arguments || !arguments->is_implicit || !tree->has_plain_parameters ||
        js_code_is_strict(tree->code))
        return;
    for (js_variable *each = tree->parameter_scope->variables; each; each = each->next)
        tree->maps_arguments |=
            each->is_parameter && (tree->shares_arguments || each->assignments > 1);
    for (js_variable *each = tree->parameter_scope->variables; each; each = each->next) {
        if (tree->maps_arguments && each->is_parameter) {
            each->is_captured = true;
            each->assignments = MANY_ASSIGNMENTS;
        }
    }
}

static js_value *list_free_names(js_vm *vm, const js_reference *names, uint32_t count)
{
    uint32_t length = count;
    for (uint32_t i = 0; i < count; i++)
        length += names[i].flags & REFERENCE_ASSIGNS;
    js_value *items = js_allocate_values(vm, length);
    for (uint32_t i = 0, at = 0; i < count; i++) {
        items[at++] = (js_value){names[i].name.bits};
        if (names[i].flags & REFERENCE_ASSIGNS)
            items[at++] = JS_TRUE;
    }
    return items;
}

void js_resolve_references(js_parser *parser)
{
    js_vm *vm = parser->vm;
    js_tree *tree = parser->function.tree;
    for (uint32_t i = 0; i < tree->block_functions.count; i++)
        if (!has_arguments(tree->code) ||
            !js_node_is_named(tree->block_functions.items[i]->second, vm->names.arguments))
            hoist_block_function(tree, tree->block_functions.items[i]);
    adopt_declared_arguments(vm, tree);
    if (tree->code->kind == JS_CODE_DERIVED_CONSTRUCTOR)
        require_implicit(vm, tree, vm->names.this_);
    if (tree->code->cell.flags & JS_CODE_CONTAINS_EVAL)
        prepare_for_eval(vm, tree);

    js_reference *references = tree->references.items;
    number_map places = {0};
    uint32_t free_count = 0;
    for (uint32_t i = 0; i < tree->references.count; i++) {
        if (resolve(vm, tree, &references[i]))
            continue;
        uint32_t *place = number_map_at(tree->memory, &places, references[i].name.bits);
        if (*place == NO_INDEX)
            references[ *place = free_count++] = references[i];
        references[*place].flags |= references[i].flags;
    }
    map_arguments(vm, tree);
    if (free_count && !tree->code->free_names)
        JS_STORE(vm, tree->code->free_names, list_free_names(vm, references, free_count));
}
