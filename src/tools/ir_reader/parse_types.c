/* Parses a file's type system: its representations, then its policies, then its operations. */
#include "tools/ir_reader/reader.h"

#include "ir/types.h"

typedef struct policy_table {
    string_map indices;
    VECTOR(const weft_policy *) items;
} policy_table;

static token expect_name(reader *r)
{
    return expect_kind(&r->input, TOKEN_GLOBAL, "a name, such as '@int32'");
}

static const char *define(reader *r, string_map *names, uint32_t index, uint32_t limit)
{
    token name = expect_name(r);
    const char *written = global_name(&r->input, name);
    uint32_t *known = string_map_at(r->memory, names, written, strlen(written));
    if (*known != NO_INDEX)
        fail_at(&r->input, name.place, "%.*s is already defined", TOKEN_SHOWN(name));
    if (index == limit)
        fail_at(&r->input, name.place, "there can be at most %u of these", limit);
    *known = index;
    return written;
}

static uint32_t look_up(reader *r, const string_map *names, token name, const char *kind)
{
    const char *written = global_name(&r->input, name);
    uint32_t index = string_map_get(names, written, strlen(written));
    if (index == NO_INDEX)
        fail_at(&r->input, name.place, "%.*s is no %s", TOKEN_SHOWN(name), kind);
    return index;
}

uint32_t parse_representation(reader *r)
{
    return accept_token(&r->input, "boxed")
               ? WEFT_BOXED
               : look_up(r, &r->representations, expect_name(r), "representation");
}

uint32_t parse_dynamic_operation(reader *r)
{
    return look_up(r, &r->dynamic_operations, expect_name(r), "operation of the file's types");
}

static void parse_representations(reader *r, weft_type_system *types)
{
    weft_representation *all =
        arena_zeroed(r->memory, weft_representation, WEFT_MAX_REPRESENTATIONS);
    token wider[WEFT_MAX_REPRESENTATIONS] = {0};
    uint32_t count = WEFT_BOXED + 1;
    for (; accept_token(&r->input, "representation"); count++) {
        const char *name = define(r, &r->representations, count, WEFT_MAX_REPRESENTATIONS);
        expect_token(&r->input, ":");
        all[count] = (weft_representation){name, expect_type(&r->input), .box = stand_in_conversion,
                                           .widen = stand_in_conversion};
        while (accept_token(&r->input, ",")) {
            if (accept_token(&r->input, "unboxes"))
                all[count].unbox = stand_in_unbox;
            else if (accept_token(&r->input, "widens_to"))
                wider[count] = expect_name(r);
            else
                fail_expecting(&r->input, "'unboxes' or 'widens_to'");
        }
        expect_line_end(&r->input);
    }
    for (uint32_t i = 0; i < count; i++)
        if (wider[i].text)
            all[i].wider = look_up(r, &r->representations, wider[i], "representation");
    types->representations = all;
    types->representation_count = count;
}

static void parse_policy(reader *r, policy_table *policies)
{
    weft_policy *policy = arena_zeroed(r->memory, weft_policy, 1);
    policy->name = define(r, &policies->indices, policies->items.count,
                          MOST_DYNAMIC_OPERANDS * WEFT_MAX_DYNAMIC_OPERATIONS);
    vector_push(r->memory, &policies->items, policy);
    expect_token(&r->input, "->");
    policy->target = parse_representation(r);
    while (accept_token(&r->input, ",")) {
        weft_treatment treatment =
            accept_spelling(r, treatment_spellings, COUNT_OF(treatment_spellings));
        if (treatment == WEFT_DEOPTIMIZE)
            fail_expecting(&r->input, "'keep', 'box', 'widen' or 'convert'");
        uint32_t from = parse_representation(r);
        policy->rules[from] =
            (weft_rule){treatment, from == WEFT_BOXED ? stand_in_unbox : stand_in_conversion};
    }
}

static weft_dynamic_operation parse_operation(reader *r, const policy_table *policies,
                                              uint32_t index, const weft_policy **third)
{
    weft_dynamic_operation made = {
        .name = define(r, &r->dynamic_operations, index, WEFT_MAX_DYNAMIC_OPERATIONS)};
    expect_token(&r->input, "(");
    uint32_t count = 0;
    do {
        uint32_t policy = look_up(r, &policies->indices, expect_name(r), "policy");
        *(count < COUNT_OF(made.policies) ? &made.policies[count] : third) =
            policies->items.items[policy];
    } while (++count < MOST_DYNAMIC_OPERANDS && accept_token(&r->input, ","));
    expect_token(&r->input, ")");
    expect_token(&r->input, "->");
    made.result = expect_type(&r->input);
    if (accept_token(&r->input, ",")) {
        expect_token(&r->input, "lowers");
        made.lower = stand_in_lowering;
    }
    return made;
}

void parse_type_system(reader *r)
{
    text_place place = r->input.next.place;
    if (r->types)
        fail_at(&r->input, place, "a file has at most one type system");
    r->types = arena_zeroed(r->memory, weft_extended_types, 1);
    weft_type_system *types = &r->types->base;
    r->types->has_pairs = accept_token(&r->input, "has_pairs");
    expect_token(&r->input, "{");
    expect_line_end(&r->input);
    parse_representations(r, types);

    policy_table policies = {0};
    for (; accept_token(&r->input, "policy"); expect_line_end(&r->input))
        parse_policy(r, &policies);
    weft_dynamic_operation *all =
        arena_array(r->memory, weft_dynamic_operation, WEFT_MAX_DYNAMIC_OPERATIONS);
    const weft_policy **thirds =
        arena_zeroed(r->memory, const weft_policy *, WEFT_MAX_DYNAMIC_OPERATIONS);
    types->operations = all;
    r->types->third_policies = thirds;
    for (; accept_token(&r->input, "operation"); expect_line_end(&r->input)) {
        weft_dynamic_operation made =
            parse_operation(r, &policies, types->operation_count, thirds + types->operation_count);
        all[types->operation_count++] = made;
    }
    expect_token(&r->input, "}");

    r->input.error = weft_function_set_extended_types(&(weft_function){0}, r->types, NULL);
    if (r->input.error) {
        weft_error_set_place(r->input.error, "%u:%u", place.line, place.column);
        longjmp(r->input.escape, 1);
    }
}
