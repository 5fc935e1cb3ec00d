/* Parses the outline of a file: functions, declarations, blocks and variables. */
#include "tools/ir_reader/reader.h"

text_function *mention_function(reader *r, token name)
{
    const char *written = global_name(&r->input, name);
    uint32_t *index = string_map_at(r->memory, &r->function_indices, written, strlen(written));
    if (*index == NO_INDEX) {
        text_function *added = arena_zeroed(r->memory, text_function, 1);
        added->declaration = (weft_function){.name = written,
                                             .flags = WEFT_FUNCTION_THREAD_SAFE,
                                             .build = replay_text_function,
                                             .data = added};
        added->callee = &added->declaration;
        added->place = name.place;
        *index = r->mentioned.count;
        vector_push(r->memory, &r->mentioned, added);
    }
    return r->mentioned.items[*index];
}

uint32_t mention_label(reader *r, token name)
{
    draft *body = r->current;
    uint32_t *index = string_map_at(r->memory, &body->label_indices, name.text, name.length);
    if (*index == NO_INDEX) {
        *index = body->labels.count;
        vector_push(r->memory, &body->labels, (label){name, NO_BLOCK, NO_INDEX});
    }
    return *index;
}

/* ---- Blocks ---- */

static void begin_block(reader *r, text_place place)
{
    function *fn = r->current->fn;
    vector_push(r->memory, &fn->blocks,
                (block){.parameters = {fn->pool.count, 0}, .first_edge = fn->edges.count});
    vector_push(r->memory, &r->current->block_places, place);
}

/* After the opening parenthesis. Gives the types too. */
static byte_vector parse_parameters(reader *r)
{
    function *fn = r->current->fn;
    byte_vector types = {0};
    while (!accept_token(&r->input, ")")) {
        if (types.count > 0 && !accept_token(&r->input, ","))
            fail_expecting(&r->input, "',' or ')'");
        token name = expect_kind(&r->input, TOKEN_VALUE, "a parameter, such as '%x: i32'");
        expect_token(&r->input, ":");
        instruction parameter = {.op = WEFT_OP_PARAMETER, .type = expect_type(&r->input)};
        parameter.block = fn->blocks.count - 1;
        parameter.immediate = vector_last(&fn->blocks).parameters.count++;
        value_id value = add_instruction(r, parameter, name.place);
        define_named_value(r, name, value);
        vector_push(r->memory, &fn->pool, value);
        vector_push(r->memory, &types, parameter.type);
    }
    return types;
}

/* A label that opens the function, and has no parameters, names its entry block. */
static void parse_label(reader *r, token name)
{
    draft *body = r->current;
    function *fn = body->fn;
    bool has_parameters = accept_token(&r->input, "(");
    if (has_parameters || body->labels.count > 0 || block_at(fn, ENTRY_BLOCK)->end != NO_VALUE)
        begin_block(r, name.place);
    uint32_t index = mention_label(r, name);
    label *defined = &body->labels.items[index];
    if (defined->block != NO_BLOCK)
        fail_at(&r->input, name.place, "block %.*s is already defined", TOKEN_SHOWN(name));
    defined->block = fn->blocks.count - 1;

    if (has_parameters)
        parse_parameters(r);
    expect_token(&r->input, ":");
    if (defined->block != ENTRY_BLOCK)
        vector_last(&fn->blocks).is_cold = accept_token(&r->input, "cold");
}

static void parse_variable(reader *r)
{
    function *fn = r->current->fn;
    token name = expect_kind(&r->input, TOKEN_VARIABLE, "a variable, such as '$x'");
    uint32_t *index = string_map_at(r->memory, &r->current->variables, name.text, name.length);
    if (*index != NO_INDEX)
        fail_at(&r->input, name.place, "%.*s is already declared", TOKEN_SHOWN(name));
    *index = fn->variable_types.count;
    expect_token(&r->input, ":");
    uint8_t type = expect_type(&r->input);
    vector_push(r->memory, &fn->variable_types, type);
}

static void parse_results(reader *r)
{
    do {
        token name = expect_kind(&r->input, TOKEN_VALUE, "the name of a result");
        uint8_t type = accept_token(&r->input, ":") ? expect_type(&r->input) : TYPE_NONE;
        vector_push(r->memory, &r->result_names, name);
        vector_push(r->memory, &r->result_types, type);
    } while (accept_token(&r->input, ","));
    expect_token(&r->input, "=");
}

static void parse_line(reader *r)
{
    r->result_names.count = r->result_types.count = 0;
    if (r->input.next.kind == TOKEN_VALUE) {
        parse_results(r);
        parse_instruction(r, expect_kind(&r->input, TOKEN_WORD, "an operation"));
        return;
    }
    token first = expect_kind(&r->input, TOKEN_WORD, "an instruction, a label or '}'");
    if (token_is(r->input.next, ":") || token_is(r->input.next, "("))
        parse_label(r, first);
    else if (token_is(first, "variable"))
        parse_variable(r);
    else
        parse_instruction(r, first);
}

/* ---- Functions ---- */

static byte_vector parse_types(reader *r)
{
    byte_vector types = {0};
    do {
        uint8_t type = expect_type(&r->input);
        vector_push(r->memory, &types, type);
    } while (accept_token(&r->input, ","));
    return types;
}

static void refuse_wide_vectors(reader *r, byte_vector types)
{
    for (uint32_t i = 0; i < types.count; i++)
        if (!is_datum_type(types.items[i]))
            fail_at(&r->input, r->input.next.place, "a signature takes a v256 as its two halves");
}

static void parse_results_and_flags(reader *r, weft_function *declaration, byte_vector parameters)
{
    byte_vector results = accept_token(&r->input, "->") ? parse_types(r) : (byte_vector){0};
    refuse_wide_vectors(r, parameters);
    refuse_wide_vectors(r, results);
    weft_signature signature = {parameters.count, results.count, parameters.items, results.items};
    declaration->signature = arena_copy(r->memory, &signature, sizeof signature);
    for (uint32_t flag; (flag = accept_spelling(r, flag_spellings, COUNT_OF(flag_spellings)));)
        declaration->flags |= flag;
}

/* Up to the opening parenthesis. */
static text_function *parse_function_name(reader *r)
{
    token name = expect_kind(&r->input, TOKEN_GLOBAL, "a name, such as '@f'");
    text_function *defined = mention_function(r, name);
    if (defined->declaration.signature)
        fail_at(&r->input, name.place, "%.*s is already defined, on line %u", TOKEN_SHOWN(name),
                defined->place.line);
    defined->place = name.place;
    vector_push(r->memory, &r->defined, defined);
    expect_token(&r->input, "(");
    return defined;
}

static void parse_declaration(reader *r)
{
    text_function *declared = parse_function_name(r);
    byte_vector parameters = token_is(r->input.next, ")") ? (byte_vector){0} : parse_types(r);
    expect_token(&r->input, ")");
    parse_results_and_flags(r, &declared->declaration, parameters);
}

static void parse_definition(reader *r)
{
    text_function *defined = parse_function_name(r);
    function *fn = arena_zeroed(r->memory, function, 1);
    fn->memory = r->memory;
    fn->declaration = &defined->declaration;
    vector_reserve(r->memory, &fn->pool, 1);
    vector_reserve(r->memory, &fn->edges, 1);
    vector_push(r->memory, &fn->inlined_frames, (inlined_frame){.function = fn->declaration});
    defined->body = fn;
    vector_push(r->memory, &r->drafts, (draft){.owner = defined, .fn = fn});
    r->current = &vector_last(&r->drafts);

    add_instruction(r, (instruction){.op = WEFT_OP_NOP}, defined->place); /* NO_VALUE */
    begin_block(r, defined->place);
    parse_results_and_flags(r, fn->declaration, parse_parameters(r));
    if (token_is(r->input.next, "has_types") && !r->types)
        fail_at(&r->input, r->input.next.place, "no types have been declared before this");
    fn->needs_specializing = accept_token(&r->input, "has_types");
    fn->declaration->types = fn->needs_specializing ? &r->types->base : NULL;
    fn->declaration->extended_types = fn->needs_specializing ? r->types : NULL;
    expect_token(&r->input, "{");
    expect_line_end(&r->input);
    while (!accept_token(&r->input, "}")) {
        parse_line(r);
        expect_line_end(&r->input);
    }
}

void parse_file(reader *r)
{
    for (uint32_t op = 0; op < OPERATION_LIMIT; op++)
        *string_map_at(r->memory, &r->operations, operations[op].name,
                       strlen(operations[op].name)) = op;

    while (r->input.next.kind != TOKEN_END_OF_FILE) {
        if (accept_token(&r->input, "function"))
            parse_definition(r);
        else if (accept_token(&r->input, "declare"))
            parse_declaration(r);
        else if (accept_token(&r->input, "types"))
            parse_type_system(r);
        else
            fail_expecting(&r->input, "'function', 'declare' or 'types'");
        expect_line_end(&r->input);
    }
}
