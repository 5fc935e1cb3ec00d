/* Passes on what stands outside functions. Capabilities, extensions and execution modes stay, as do
 * decorations that are more than hints: a driver may need one that no rule asks for. */
#include "spirv/operands.h"
#include "spirv/transform/shrink/passes.h"

/* ---- Notes ---- */

static void remove_note(void *context, spirv_instruction *note)
{
    spirv_reducer *reducer = context;
    const spirv_list *sections = reducer->module->sections;
    bool is_needless =
        spirv_is_line(note) || spirv_is_hint(note) || note->opcode == SpvOpDecorateString ||
        note->opcode == SpvOpMemberDecorateString || note->list == &sections[SPIRV_NAMES] ||
        note->list == &sections[SPIRV_PROCESSES] ||
        (note->list == &sections[SPIRV_SOURCES] && !note->result) ||
        (note->opcode == SpvOpEntryPoint && note->previous);
    if (is_needless && spirv_cuts_next(reducer))
        spirv_remove(reducer, note, 0);
}

/* Names, lines, sources and hints, and entry points after the first. */
void spirv_remove_notes(spirv_reducer *reducer)
{
    spirv_visit(reducer->module, remove_note, reducer);
}

/* ---- What no function needs ---- */

typedef struct marking {
    spirv_module *module;
    bitset is_needed;
    index_vector unvisited;
} marking;

static void mark(marking *m, spirv_id id)
{
    if (id && bitset_insert(m->is_needed, id))
        vector_push(m->module->memory, &m->unvisited, id);
}

static void mark_operands(marking *m, const spirv_instruction *user)
{
    mark(m, user->type);
    for_each_id (id, m->module, user)
        mark(m, *id);
}

static void mark_root(void *context, spirv_instruction *user)
{
    marking *m = context;
    if (user->list->function || user->opcode == SpvOpExecutionModeId)
        mark_operands(m, user);
}

/* Whatever uses such a type, constant, variable, string or import is needless too, and goes with
 * it.
 */
void spirv_remove_globals(spirv_reducer *reducer)
{
    static const spirv_section sections[] = {SPIRV_IMPORTS, SPIRV_SOURCES, SPIRV_ANNOTATIONS,
                                             SPIRV_GLOBALS};
    spirv_module *module = reducer->module;
    marking m = {.module = module, .is_needed = bitset_new(module->memory, module->bound)};
    spirv_visit(module, mark_root, &m);
    while (m.unvisited.count > 0)
        mark_operands(&m, spirv_definition(module, vector_pop(&m.unvisited)));
    for (uint32_t i = 0; i < COUNT_OF(sections); i++)
        for_each_in_list (global, &module->sections[sections[i]])
            if (global->result && !bitset_has(m.is_needed, global->result) &&
                spirv_cuts_next(reducer))
                spirv_remove(reducer, global, 0);
}

/* ---- Constants ---- */

typedef struct pinning {
    const spirv_module *module;
    bitset is_pinned; /* by id: whether some use needs this very value */
} pinning;

static void pin_operands(void *context, spirv_instruction *user)
{
    pinning *p = context;
    if (user->opcode == SpvOpName || spirv_is_hint(user))
        return;
    for_each_id (id, p->module, user)
        if (!bitset_has(p->is_pinned, *id) && !spirv_definition(p->module, *id)->list->function &&
            !(user->list->block &&
              spirv_takes_any_value(p->module, user, (uint32_t)(id - user->operands))))
            bitset_add(p->is_pinned, *id);
}

static bool is_constant(const spirv_instruction *global)
{
    return spirv_makes_constant(global) || global->opcode == SpvOpUndef;
}

/* Keeps one constant of each type, if possible one that has to stay anyway. If that one is made of
 * others, it becomes a null. */
void spirv_merge_constants(spirv_reducer *reducer)
{
    spirv_module *module = reducer->module;
    const spirv_list *globals = &module->sections[SPIRV_GLOBALS];
    pinning p = {module, bitset_new(module->memory, module->bound)};
    spirv_visit(module, pin_operands, &p);
    spirv_id *keepers = arena_zeroed(module->memory, spirv_id, module->bound); /* by type */
    for_each_in_list (global, globals)
        if (is_constant(global) &&
            (!keepers[global->type] || bitset_has(p.is_pinned, global->result)))
            keepers[global->type] = global->result;
    for_each_in_list (global, globals) {
        if (!is_constant(global) || bitset_has(p.is_pinned, global->result))
            continue;
        spirv_id keeper = keepers[global->type];
        if (keeper != global->result && spirv_cuts_next(reducer))
            spirv_remove(reducer, global, keeper);
        else if (keeper == global->result && global->count > 1 &&
                 spirv_has_null(reducer->editor, global->type) && spirv_cuts_next(reducer))
            spirv_remove(reducer, global, 0);
    }
}
