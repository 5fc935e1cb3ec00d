/* A valid module that is being transformed, and the edits that passes and steps share. */
#pragma once

#include "base/bitset.h"
#include "base/map.h"
#include "spirv/transform/structure.h"
#include "weft/error.h"

typedef struct spirv_editor {
    spirv_module *module;
    bool is_structured;   /* a shader, not a kernel */
    bool has_collectives; /* see collective.h */
    number_map marked;    /* see spirv_is_marked */
    arena scratch;        /* whoever uses it resets it first */

    const spirv_function *analyzed; /* whose `structure` this is, or NULL */
    spirv_structure structure;
    arena analysis;
} spirv_editor;

typedef weft_error *spirv_edit(spirv_editor *editor, void *context);

/* Does the work, unless the module has strays. Frees the editor's arenas even if memory runs out.
 */
weft_error *spirv_with_editor(spirv_module *module, spirv_edit *work, void *context);

/* Kept until another function is asked for, or spirv_forget_structure is called. */
const spirv_structure *spirv_structure_of(spirv_editor *editor, const spirv_function *function);

static inline void spirv_forget_structure(spirv_editor *editor)
{
    editor->analyzed = NULL;
}

/* The first phi after this label or phi, or NULL. Debug instructions may stand between them. */
spirv_instruction *spirv_next_phi(const spirv_instruction *previous);

/* Declares `phi`. The body must leave it in its block. */
#define for_each_phi(phi, block)                                            \
    for (spirv_instruction *phi = spirv_next_phi((block)->body.first); phi; \
         phi = spirv_next_phi(phi))

/* The merge instruction or else the terminator: new code at a block's end goes before it. */
static inline spirv_instruction *spirv_exit(const spirv_block *block)
{
    return spirv_merge(block) ? spirv_merge(block) : spirv_terminator(block);
}

void spirv_add_operand(spirv_module *module, spirv_instruction *instruction, uint32_t operand);

void spirv_add_incoming(spirv_module *module, spirv_instruction *phi, spirv_id value,
                        spirv_id parent);

/* Tells the phis of the block's successors that it has taken the place of the parent `former`. */
void spirv_succeed(spirv_editor *editor, const spirv_block *block, spirv_id former);

/* Makes the terminator an OpBranch, and drops an OpSelectionMerge before it. Leaves phis alone. */
void spirv_branch_only_to(spirv_module *module, spirv_block *block, spirv_id target);

/* The ids that a decoration applies to, directly or through a group. */
bitset spirv_decorated_ids(arena *memory, const spirv_module *module);

/* Whether the decoration only says how its instruction computes, so that a module is valid without
 * it, and the users of the result need not know of it. */
bool spirv_is_hint(const spirv_instruction *note);

/* Whether the id, or a member of it, has a decoration that is no hint: NonUniform or Offset, say.
 */
static inline bool spirv_is_marked(const spirv_editor *editor, spirv_id id)
{
    return number_map_get(&editor->marked, id) != NO_INDEX;
}

/* To be called for each decoration that an edit adds. */
void spirv_note_marks(spirv_editor *editor, const spirv_instruction *note);

/* Removes the names and decorations of ids that are gone. */
void spirv_drop_orphans(spirv_module *module);
