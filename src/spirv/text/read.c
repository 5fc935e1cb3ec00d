/* The assembler. The grammar says what each word of an instruction must be; lines mean nothing, so
 * an instruction's optional operands end where an opcode or `%id =` follows. */

#include "spirv/text/read.h"

#include "base/map.h"
#include "spirv/text/lexer.h"
#include "spirv/text/numbers.h"

#include <stdio.h>

enum { ASSEMBLER_GENERATOR = 7 << 16 }; /* as spirv-as signs its output */

/* What is known of an id from the instructions so far. */
typedef struct symbol {
    spirv_id id;
    spirv_number_type number; /* that it is, if a type, or else that it has */
    uint32_t type_opcode;     /* of that type */
    bool is_type;
    bool is_value;
    bool is_non_semantic;
    uint32_t set; /* the kind of the instruction set that it imports, or NO_INDEX */
} symbol;

typedef struct assembler {
    spirv_failure *failure;
    spirv_module *module;
    arena *scratch;
    spirv_lexer lexer;
    bool keeps_numbers;
    spirv_words words;
    index_vector lines; /* by instruction */
    text_buffer word;   /* a token, with a terminator */

    VECTOR(symbol) symbols;
    string_map by_name;
    number_map by_number; /* the ids that the text gives as numbers, if those are kept */
    spirv_id next_id;
    uint32_t bound;

    /* Of the instruction being read. */
    const spirv_entry *entry;
    spirv_pattern pattern;
    uint32_t subject; /* the symbol of its type or, if a switch, of its selector */
    uint32_t last;    /* the symbol of its last id */
} assembler;

/* As in `%a=OpTypeVoid` or `%a =OpTypeVoid`. */
static bool has_joined_equals(spirv_token token)
{
    return (spirv_token_starts(token, '%') || spirv_token_starts(token, '=')) && token.length > 1 &&
           memchr(token.start, '=', token.length);
}

static _Noreturn void refuse(const assembler *state, spirv_token token, const char *expected)
{
    const char *in = state->entry ? " in " : "";
    const char *opcode = state->entry ? spirv_names + state->entry->name : "";
    if (token.length == 0)
        spirv_fail_at(state->failure, WEFT_INVALID, vector_last(&state->lines),
                      "expected %s%s%s, but the text ends", expected, in, opcode);
    const char *shown = spirv_excerpt(state->module, token.start, token.length);
    if (has_joined_equals(token))
        spirv_fail_at(state->failure, WEFT_INVALID, token.line,
                      "'=' needs a blank on each side in '%s'", shown);
    spirv_fail_at(state->failure, WEFT_INVALID, token.line, "expected %s%s%s, not '%s'", expected,
                  in, opcode, shown);
}

static void emit(assembler *state, uint32_t word)
{
    vector_push(state->module->memory, &state->words, word);
}

/* Reads all of the token after its first `skip` characters. */
static bool parse_number(assembler *state, spirv_token token, uint32_t skip, spirv_number_type type,
                         uint64_t *bits)
{
    state->word.count = 0;
    text_append(state->scratch, &state->word, token.start + skip, token.length - skip);
    return strlen(state->word.items) == state->word.count &&
           spirv_parse_number(state->word.items, type, bits);
}

/* ---- Ids ---- */

static bool is_kept_number(assembler *state, spirv_token token, uint64_t *number)
{
    return state->keeps_numbers && spirv_token_starts(token, '%') &&
           parse_number(state, token, 1, SPIRV_WORD_TYPE, number);
}

static uint32_t add_symbol(assembler *state, spirv_token token, spirv_id id)
{
    if (id >= SPIRV_MOST_BOUND)
        spirv_fail_at(state->failure, WEFT_LIMIT, token.line,
                      "the id %u is too large: the limit of the id bound is %u", id,
                      SPIRV_MOST_BOUND);
    state->bound = MAX(state->bound, id + 1);
    vector_push(state->scratch, &state->symbols, (symbol){.id = id, .set = NO_INDEX});
    return state->symbols.count - 1;
}

static void reserve_numbers(assembler *state)
{
    for (spirv_lexer lexer = state->lexer; lexer.token.length; spirv_lexer_take(&lexer)) {
        uint64_t number;
        if (!is_kept_number(state, lexer.token, &number))
            continue;
        uint32_t *known = number_map_at(state->scratch, &state->by_number, number);
        if (*known == NO_INDEX)
            *known = add_symbol(state, lexer.token, (spirv_id)number);
    }
}

static uint32_t add_named_symbol(assembler *state, spirv_token token)
{
    for (uint32_t i = 1; i < token.length; i++) {
        if (!spirv_is_name_character(token.start[i]))
            refuse(state, token, "an id of letters, digits and underscores");
    }
    while (number_map_get(&state->by_number, state->next_id) != NO_INDEX)
        state->next_id++;

    spirv_module *module = state->module;
    while (module->spellings.count < state->next_id)
        vector_push(module->memory, &module->spellings, NULL);
    const char *spelling = arena_string(module->memory, token.start + 1, token.length - 1);
    vector_push(module->memory, &module->spellings, spelling);
    return add_symbol(state, token, state->next_id++);
}

static void emit_id(assembler *state, spirv_token token)
{
    if (!spirv_token_starts(token, '%') || token.length < 2)
        refuse(state, token, "an id");
    uint64_t number;
    if (is_kept_number(state, token, &number)) {
        state->last = number_map_get(&state->by_number, number);
    } else {
        uint32_t *known = string_map_at(state->scratch, &state->by_name, token.start, token.length);
        if (*known == NO_INDEX)
            *known = add_named_symbol(state, token);
        state->last = *known;
    }
    emit(state, state->symbols.items[state->last].id);
}

/* ---- Literals ---- */

static void emit_number(assembler *state, spirv_token token, spirv_number_type type)
{
    uint64_t bits;
    if (!parse_number(state, token, 0, type, &bits)) {
        text_buffer expected = {0};
        text_print(state->scratch, &expected, "%s of %u bits",
                   type.fraction_bits ? "a float"
                   : type.is_signed   ? "a signed integer"
                                      : "an unsigned integer",
                   type.width);
        refuse(state, token, expected.items);
    }
    emit(state, (uint32_t)bits);
    if (type.width > 32)
        emit(state, (uint32_t)(bits >> 32));
}

static void emit_typed_number(assembler *state, spirv_token token)
{
    bool is_switch = state->entry->value == SpvOpSwitch;
    symbol subject =
        state->subject == NO_INDEX ? (symbol){0} : state->symbols.items[state->subject];
    if (is_switch && (subject.is_type || subject.type_opcode != SpvOpTypeInt))
        spirv_fail_at(state->failure, WEFT_INVALID, token.line,
                      "OpSwitch has a selector that is not an integer defined earlier");
    bool is_number = subject.type_opcode == SpvOpTypeInt || subject.type_opcode == SpvOpTypeFloat;
    if (!is_switch && (!subject.is_type || !is_number))
        spirv_fail_at(state->failure, WEFT_INVALID, token.line,
                      "%s has a type that is not an integer or float type defined earlier",
                      spirv_names + state->entry->name);
    if (!subject.number.width)
        spirv_fail_at(state->failure, WEFT_INVALID, token.line, "%s has a literal whose type is %s",
                      spirv_names + state->entry->name,
                      subject.type_opcode == SpvOpTypeInt ? "not from 1 to 64 bits wide"
                                                          : "a float of an unknown format");
    emit_number(state, token, subject.number);
}

static void emit_string(assembler *state, spirv_token token)
{
    if (!spirv_token_starts(token, '"') || memchr(token.start, 0, token.length))
        refuse(state, token, "a string in quotes");
    text_buffer *string = &state->word;
    string->count = 0;
    uint32_t at = 1;
    for (; at < token.length && token.start[at] != '"'; at++) {
        at += token.start[at] == '\\' && at + 1 < token.length;
        vector_push(state->scratch, string, token.start[at]);
    }
    if (at != token.length - 1)
        refuse(state, token, "a string that ends in a quote");
    do
        vector_push(state->scratch, string, '\0');
    while (string->count % sizeof(uint32_t));
    vector_append(state->module->memory, &state->words, string->items,
                  string->count / sizeof(uint32_t));
}

/* `!N` is the word N, whatever the grammar expects. */
static bool is_raw(spirv_token token)
{
    return spirv_token_starts(token, '!');
}

/* After a raw word the grammar is no guide, and each operand is told by its looks. */
static void emit_by_looks(assembler *state, spirv_token token)
{
    uint64_t bits;
    if (spirv_token_starts(token, '%'))
        emit_id(state, token);
    else if (spirv_token_starts(token, '"'))
        emit_string(state, token);
    else if (parse_number(state, token, is_raw(token), SPIRV_WORD_TYPE, &bits))
        emit(state, (uint32_t)bits);
    else if (is_raw(token))
        refuse(state, token, "an unsigned integer of 32 bits after '!'");
    else if (memchr(token.start, '.', token.length))
        emit_number(state, token, SPIRV_FLOAT_TYPE);
    else
        emit_number(state, token, (spirv_number_type){32, 0, true});
}

/* ---- Words of the grammar ---- */

static const spirv_entry *find_entry(assembler *state, uint32_t kind, spirv_token token)
{
    const spirv_entry *entry = spirv_entry_named(kind, token.start, token.length);
    if (entry)
        return entry;
    text_buffer expected = {0};
    text_print(state->scratch, &expected, "a known %s%s", spirv_kind_name(kind),
               spirv_kinds[kind].category == SPIRV_SET ? " instruction" : "");
    refuse(state, token, expected.items);
}

static void emit_enumerant(assembler *state, uint32_t kind, spirv_token token)
{
    const spirv_entry *entry = find_entry(state, kind, token);
    emit(state, entry->value);
    spirv_pattern_push(&state->pattern, entry);
}

static void emit_mask(assembler *state, uint32_t kind, spirv_token token)
{
    uint32_t mask = 0;
    for (const char *end = token.start + token.length, *bar = token.start; bar;) {
        bar = memchr(token.start, '|', (size_t)(end - token.start));
        token.length = (uint32_t)((bar ? bar : end) - token.start);
        if (token.length == 0)
            spirv_fail_at(state->failure, WEFT_INVALID, token.line, "a mask has a stray '|'");
        mask |= find_entry(state, kind, token)->value;
        token.start += token.length + (bar != NULL);
    }
    emit(state, mask);
    spirv_pattern_push_mask(&state->pattern, kind, mask);
}

static void emit_extended(assembler *state, spirv_token token)
{
    symbol import = state->symbols.items[state->last];
    if (import.is_non_semantic &&
        (import.set == NO_INDEX || !spirv_entry_named(import.set, token.start, token.length))) {
        emit_number(state, token, SPIRV_WORD_TYPE);
        return;
    }
    if (import.set == NO_INDEX)
        spirv_fail_at(state->failure, WEFT_INVALID, token.line,
                      "OpExtInst has a set that is not the result of an earlier OpExtInstImport");
    const spirv_entry *entry = find_entry(state, import.set, token);
    emit(state, entry->value);
    /* A non-semantic instruction takes any number of ids: later revisions of its set add some. */
    if (!import.is_non_semantic)
        spirv_pattern_start(&state->pattern, entry);
}

/* OpSpecConstantOp names its operation without the Op. */
static void emit_operation(assembler *state, spirv_token token)
{
    text_buffer *name = &state->word;
    name->count = 0;
    text_print(state->scratch, name, "Op%.*s", (int)token.length, token.start);
    const spirv_entry *entry = spirv_entry_named(SPIRV_KIND_Op, name->items, name->count);
    if (!entry || !spirv_is_constant_operation(entry->value))
        refuse(state, token, "an operation on constants, such as IAdd,");
    emit(state, entry->value);
    spirv_pattern_push(&state->pattern, entry);
}

static void emit_operand(assembler *state, uint32_t kind, spirv_token token)
{
    switch ((spirv_category)spirv_kinds[kind].category) {
    case SPIRV_ID:
        emit_id(state, token);
        if (state->subject == NO_INDEX)
            state->subject = state->last;
        break;
    case SPIRV_INTEGER:
        emit_number(state, token, SPIRV_WORD_TYPE);
        break;
    case SPIRV_FLOAT:
        emit_number(state, token, SPIRV_FLOAT_TYPE);
        break;
    case SPIRV_NUMBER:
        emit_typed_number(state, token);
        break;
    case SPIRV_STRING:
        emit_string(state, token);
        break;
    case SPIRV_ENUMERATION:
        emit_enumerant(state, kind, token);
        break;
    case SPIRV_MASK:
        emit_mask(state, kind, token);
        break;
    case SPIRV_EXTENDED:
        emit_extended(state, token);
        break;
    case SPIRV_OPCODE:
        emit_operation(state, token);
        break;
    case SPIRV_PAIR:
    case SPIRV_SET:
        UNREACHABLE();
    }
}

/* ---- Instructions ---- */

static bool instruction_ends(const assembler *state)
{
    spirv_token token = state->lexer.token;
    return token.length == 0 ||
           (token.length > 2 && memcmp(token.start, "Op", 2) == 0 && token.start[2] >= 'A' &&
            token.start[2] <= 'Z') ||
           (token.start[0] == '%' && spirv_token_starts(state->lexer.ahead, '='));
}

static spirv_token take_operand(assembler *state, const char *kind)
{
    if (instruction_ends(state))
        spirv_fail_at(state->failure, WEFT_INVALID, vector_last(&state->lines),
                      "%s lacks an operand of the kind %s", spirv_names + state->entry->name, kind);
    return spirv_lexer_take(&state->lexer);
}

static void emit_rest_by_looks(assembler *state)
{
    while (!instruction_ends(state))
        emit_by_looks(state, spirv_lexer_take(&state->lexer));
}

static void emit_operands(assembler *state)
{
    spirv_pattern_start(&state->pattern, state->entry);
    for (spirv_form form; (form = spirv_pattern_peek(&state->pattern)).quantity != SPIRV_END;) {
        /* spirv-as lets a phi's last pair be short, and leaves that to the validator. */
        if ((form.quantity != SPIRV_ONE || state->entry->value == SpvOpPhi) &&
            instruction_ends(state))
            return;
        if (is_raw(state->lexer.token)) {
            emit_rest_by_looks(state);
            return;
        }
        uint32_t kind = spirv_pattern_take(&state->pattern);
        emit_operand(state, kind, take_operand(state, spirv_kind_name(kind)));
    }
    if (!instruction_ends(state) && !is_raw(state->lexer.token))
        refuse(state, state->lexer.token, "no more operands");
}

/* Remembers what later instructions need in order to be read. */
static void learn(assembler *state, symbol *result, uint32_t first_operand)
{
    const uint32_t *operands = state->words.items + first_operand;
    uint32_t count = state->words.count - first_operand;
    if (state->entry->has_type ? result->is_value
                               : result->is_type && state->entry->family == SPIRV_FAMILY_TYPE)
        spirv_fail_at(state->failure, WEFT_INVALID, vector_last(&state->lines),
                      "%s is defined more than once", spirv_id_name(state->module, result->id));
    if (state->entry->has_type) {
        result->is_value = true;
        if (state->subject != NO_INDEX) {
            result->number = state->symbols.items[state->subject].number;
            result->type_opcode = state->symbols.items[state->subject].type_opcode;
        }
    } else if (state->entry->value == SpvOpExtInstImport) {
        const char *name = arena_string(state->scratch, (const char *)operands, count * 4ul);
        result->set = spirv_set_named(name);
        result->is_non_semantic = spirv_set_is_non_semantic(name);
        if (result->set == NO_INDEX && !result->is_non_semantic)
            spirv_fail_at(state->failure, WEFT_INVALID, vector_last(&state->lines),
                          "the extended instruction set \"%s\" is unknown",
                          spirv_excerpt(state->module, name, strlen(name)));
    } else if (state->entry->family == SPIRV_FAMILY_TYPE) {
        result->is_type = true;
        result->type_opcode = state->entry->value;
        result->number = spirv_number_type_of(state->entry->value, operands, count);
    }
}

/* Reads `%result = OpName` or `OpName`, and gives the result, which may be empty. */
static spirv_token read_opening(assembler *state)
{
    spirv_token result = {0};
    if (spirv_token_starts(state->lexer.token, '%')) {
        result = spirv_lexer_take(&state->lexer);
        if (!spirv_token_is(state->lexer.token, "="))
            refuse(state, has_joined_equals(result) ? result : state->lexer.token,
                   "'=' after a result");
        spirv_lexer_take(&state->lexer);
    }
    spirv_token opcode = spirv_lexer_take(&state->lexer);
    state->entry = find_entry(state, SPIRV_KIND_Op, opcode);
    if (state->entry->has_result != (result.length > 0))
        spirv_fail_at(state->failure, WEFT_INVALID, opcode.line,
                      result.length ? "%s has no result" : "%s needs '%%result =' before it",
                      spirv_names + state->entry->name);
    return result;
}

static void read_instruction(assembler *state)
{
    spirv_token result = read_opening(state);
    uint32_t start = state->words.count;
    emit(state, 0);

    bool has_raw_type = state->entry->has_type && is_raw(state->lexer.token);
    if (has_raw_type)
        emit_by_looks(state, spirv_lexer_take(&state->lexer));
    else if (state->entry->has_type)
        emit_operand(state, SPIRV_KIND_IdResultType, take_operand(state, "IdResultType"));
    if (result.length)
        emit_id(state, result);
    uint32_t defined = state->last, first_operand = state->words.count;
    (has_raw_type ? emit_rest_by_looks : emit_operands)(state);

    uint32_t length = state->words.count - start;
    if (length > SPIRV_MOST_WORDS)
        spirv_fail_at(state->failure, WEFT_LIMIT, vector_last(&state->lines),
                      "%s has %u words, and the limit is %u", spirv_names + state->entry->name,
                      length, SPIRV_MOST_WORDS);
    state->words.items[start] = length << 16 | state->entry->value;
    if (result.length)
        learn(state, &state->symbols.items[defined], first_operand);
}

/* Raw words may make up any number of instructions, which all get this line. */
static void read_raw_instructions(assembler *state)
{
    uint32_t at = state->words.count, line = vector_pop(&state->lines);
    emit_rest_by_looks(state);
    for (; at < state->words.count; at += MAX(state->words.items[at] >> 16, 1))
        vector_push(state->scratch, &state->lines, line);
}

/* The version of the first comment before the instructions that opens as `; Version: 1.3` does, or
 * else the latest. */
static uint32_t stated_version(const char *text, const char *end)
{
    while ((text = memchr(text, ';', (size_t)(end - text))) != NULL) {
        char comment[64] = "", minor[3];
        for (size_t length = 0; text < end && *text != '\n' && *text != '\r'; text++) {
            if (length < sizeof comment - 1)
                comment[length++] = *text;
        }
        if (sscanf(comment, ";%*[ \t]Version:%*[ \t]1.%2[0-9]", minor) == 1 && !minor[1] &&
            minor[0] <= '6')
            return SPIRV_VERSION(1, minor[0] - '0');
    }
    return SPIRV_VERSION(1, 6);
}

static assembler assemble(spirv_failure *failure, spirv_module *module, arena *scratch,
                          const spirv_source *source)
{
    module->is_from_text = true;
    if (source->size > INT32_MAX)
        spirv_fail_at(failure, WEFT_LIMIT, 1, "the text is larger than 2 GiB");
    if (source->size == 0)
        spirv_fail_at(failure, WEFT_INVALID, 1, "the text is empty");
    if (spirv_has_magic((const uint8_t *)source->text, source->size))
        spirv_fail_at(failure, WEFT_INVALID, 1, "this is a binary module, not text");
    if (memchr(source->text, 0, MIN(source->size, 4)))
        spirv_fail_at(failure, WEFT_INVALID, 1,
                      "the text has zero bytes, as UTF-16 does; save it as UTF-8");
    assembler state = {failure,
                       module,
                       scratch,
                       spirv_lexer_new(source->text, source->size),
                       source->keeps_numbers,
                       .next_id = 1,
                       .bound = 1};
    uint32_t version = source->environment ? source->environment->version
                                           : stated_version(source->text, state.lexer.token.start);
    const uint32_t header[SPIRV_HEADER_WORDS] = {SPIRV_MAGIC, version, ASSEMBLER_GENERATOR};
    vector_append(module->memory, &state.words, header, SPIRV_HEADER_WORDS);
    if (state.keeps_numbers)
        reserve_numbers(&state);

    while (state.lexer.token.length) {
        vector_push(scratch, &state.lines, state.lexer.token.line);
        state.entry = NULL;
        state.subject = NO_INDEX;
        (is_raw(state.lexer.token) ? read_raw_instructions : read_instruction)(&state);
    }
    state.words.items[SPIRV_BOUND_WORD] = state.bound;
    return state;
}

weft_error *spirv_assemble(arena *memory, arena *scratch, const spirv_source *source,
                           spirv_words *words)
{
    spirv_module *module = spirv_module_new(memory);
    spirv_failure failure;
    if (SPIRV_FAILED(&failure, module))
        return failure.error;
    *words = assemble(&failure, module, scratch, source).words;
    return NULL;
}

weft_error *spirv_read_text(arena *memory, arena *scratch, const spirv_source *source,
                            spirv_module **module)
{
    *module = spirv_module_new(memory);
    spirv_failure failure;
    if (SPIRV_FAILED(&failure, *module))
        return failure.error;
    assembler state = assemble(&failure, *module, scratch, source);
    spirv_list flat = {0};
    spirv_decode(&failure, *module, state.words, &state.lines, &flat);
    spirv_arrange(&failure, *module, &flat);
    return NULL;
}
