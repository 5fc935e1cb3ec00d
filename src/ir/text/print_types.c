/* Prints the tables of a type system. Its callbacks are C, of which the text says only that they
 * exist. */
#include "ir/text/printer.h"
#include "ir/text/spelling.h"
#include "ir/types.h"

void print_representation(printer *p, const weft_type_system *types, uint32_t index)
{
    const weft_representation *named = &types->representations[index];
    if (index == WEFT_BOXED)
        put(p, "boxed");
    else
        print_name(p, &p->representations, (uintptr_t)named, named->name);
}

void print_dynamic_operation(printer *p, const weft_type_system *types, uint32_t index)
{
    const weft_dynamic_operation *named = &types->operations[index];
    print_name(p, &p->operations, (uintptr_t)named, named->name);
}

static void declare_representation(printer *p, const weft_type_system *types, uint32_t index)
{
    const weft_representation *each = &types->representations[index];
    put(p, "    representation ");
    print_representation(p, types, index);
    put(p, ": %s%s", type_name(each->type), each->unbox ? ", unboxes" : "");
    if (each->wider != WEFT_BOXED) {
        put(p, ", widens_to ");
        print_representation(p, types, each->wider);
    }
    put(p, "\n");
}

static void declare_policy(printer *p, const weft_type_system *types, const weft_policy *policy)
{
    if (has_name(&p->policies, (uintptr_t)policy))
        return;
    put(p, "    policy ");
    print_name(p, &p->policies, (uintptr_t)policy, policy->name);
    put(p, " -> ");
    print_representation(p, types, policy->target);
    for (uint32_t i = 0; i < types->representation_count; i++) {
        if (policy->rules[i].treatment != WEFT_DEOPTIMIZE) {
            put(p, ", %s ", SPELLED(treatment_spellings, policy->rules[i].treatment));
            print_representation(p, types, i);
        }
    }
    put(p, "\n");
}

static void declare_operation(printer *p, const weft_function *typed, uint32_t index)
{
    const weft_type_system *types = typed->types;
    const weft_dynamic_operation *each = &types->operations[index];
    put(p, "    operation ");
    print_dynamic_operation(p, types, index);
    for (uint32_t i = 0; policy_of(typed, index, i); i++) {
        put(p, "%s", i ? ", " : "(");
        print_name(p, &p->policies, (uintptr_t)policy_of(typed, index, i), NULL);
    }
    put(p, ") -> %s%s\n", type_name(each->result), each->lower ? ", lowers" : "");
}

void print_type_system(printer *p, const weft_function *typed)
{
    const weft_type_system *types = typed->types;
    put(p, "types %s{\n", has_pairs(typed) ? "has_pairs " : "");
    for (uint32_t i = WEFT_BOXED + 1; i < types->representation_count; i++)
        declare_representation(p, types, i);
    for (uint32_t i = 0; i < types->operation_count; i++)
        for (uint32_t k = 0; policy_of(typed, i, k); k++)
            declare_policy(p, types, policy_of(typed, i, k));
    for (uint32_t i = 0; i < types->operation_count; i++)
        declare_operation(p, typed, i);
    put(p, "}\n\n");
}
