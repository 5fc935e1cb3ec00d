/* Reads one instruction: its name, and what follows that up to any operands. */
#include "wasm/text/read/assembler.h"

void wat_list_opcodes(wat_assembler *a)
{
    /* Where two rows share a name, the first is found, and the second comes right after it. */
    for (uint32_t i = OPCODE_COUNT; i-- > 0;) {
        const char *name = wasm_opcodes[i].name;
        if (name)
            *string_map_at(a->memory, &a->opcodes, name, strlen(name)) = i;
    }
}

const wasm_opcode *wat_read_opcode(wat_assembler *a)
{
    static const char *const misplaced[] = {"type", "param", "result", "local",
                                            "then", "do",    "import", "export"};
    wat_token token = a->lexer->token;
    uint32_t row = string_map_get(&a->opcodes, token.text, token.length);
    if (row != NO_INDEX) {
        wat_advance(a->lexer);
        return &wasm_opcodes[row];
    }
    bool is_keyword = token.length > 0 && token.text[0] >= 'a' && token.text[0] <= 'z';
    for (uint32_t i = 0; i < COUNT_OF(misplaced); i++)
        is_keyword &= !wat_spells(token, misplaced[i]);
    if (!is_keyword)
        wat_unexpected(a->lexer, "an instruction");
    wat_fail(a->lexer, token, "unknown operator %.*s", WAT_SHOWN(token));
}

static void emit_opcode(wat_fragment *to, const wasm_opcode *opcode)
{
    opcode_encoding encoding = wasm_encoding_of(opcode);
    if (encoding.prefix) {
        emit_byte(to, encoding.prefix);
        wat_emit_unsigned(to, encoding.number);
    } else {
        emit_byte(to, encoding.number);
    }
}

/* ---- Indices ---- */

static wat_lexer one_further(const wat_lexer *lexer)
{
    wat_lexer ahead = *lexer;
    wat_advance(&ahead);
    return ahead;
}

static void read_indices(wat_assembler *a, wat_fragment *to, wat_index_list list)
{
    uint32_t indices[2] = {0};
    if (wat_may_be_left_out(list.spaces[0])) {
        bool is_given = wat_at_index(a->lexer);
        for (uint32_t i = 0; i < list.count && is_given; i++)
            indices[i] = wat_read_index(a, list.spaces[i]);
    } else if (list.count == 2 && wat_may_be_left_out(list.spaces[1])) {
        wat_lexer second = one_further(a->lexer);
        if (wat_at_index(&second))
            indices[1] = wat_read_index(a, list.spaces[1]);
        indices[0] = wat_read_index(a, list.spaces[0]);
    } else {
        for (uint32_t i = 0; i < list.count; i++)
            indices[i] = list.spaces[i] == SPACE_FIELD ? wat_read_field_index(a, indices[0])
                                                       : wat_read_index(a, list.spaces[i]);
    }
    for (uint32_t i = 0; i < list.count; i++)
        wat_emit_unsigned(to, indices[i]);
}

static void read_indirect_call(wat_assembler *a, wat_fragment *to)
{
    uint32_t table = wat_at_index(a->lexer) ? wat_read_index(a, SPACE_TABLE) : 0;
    wat_emit_unsigned(to, wat_read_type_use(a, NULL));
    wat_emit_unsigned(to, table);
}

/* ---- Branches ---- */

static void read_labels(wat_assembler *a, wat_fragment *to)
{
    wat_fragment *labels = cleared(&a->type_list);
    wat_emit_unsigned(labels, wat_read_index(a, SPACE_LABEL));
    for (; wat_at_index(a->lexer); labels->item_count++)
        wat_emit_unsigned(labels, wat_read_index(a, SPACE_LABEL));
    wat_emit_vector(to, labels);
}

static bool read_catch_clause(wat_assembler *a, wat_fragment *to)
{
    for (catch_kind kind = CATCH_TAG; kind <= CATCH_ALL_REF; kind++) {
        if (!wat_accept(a->lexer, WAT_OPEN, wat_catch_keywords[kind]))
            continue;
        emit_byte(to, kind);
        if (kind <= CATCH_TAG_REF)
            wat_emit_unsigned(to, wat_read_index(a, SPACE_TAG));
        wat_emit_unsigned(to, wat_read_index(a, SPACE_LABEL));
        wat_close(a->lexer);
        return true;
    }
    return false;
}

static void read_try_table(wat_assembler *a, wat_fragment *to)
{
    wat_read_block_type(a, to);
    wat_fragment *clauses = cleared(&a->type_list);
    while (read_catch_clause(a, clauses))
        clauses->item_count++;
    wat_emit_vector(to, clauses);
}

static void read_cast_branch(wat_assembler *a, wat_fragment *to)
{
    uint32_t label = wat_read_index(a, SPACE_LABEL);
    wat_value_type from = wat_read_reference_type(a);
    wat_value_type into = wat_read_reference_type(a);
    emit_byte(to, (from.code == WAT_REF_NULL ? CAST_FROM_NULLABLE : 0U) |
                      (into.code == WAT_REF_NULL ? CAST_TO_NULLABLE : 0U));
    wat_emit_unsigned(to, label);
    wat_emit_signed(to, from.heap);
    wat_emit_signed(to, into.heap);
}

/* ---- Constants ---- */

wat_shape wat_read_shape(wat_lexer *lexer)
{
    static const wat_shape shapes[] = {
        {"i8x16", 8, wat_parse_integer},  {"i16x8", 16, wat_parse_integer},
        {"i32x4", 32, wat_parse_integer}, {"i64x2", 64, wat_parse_integer},
        {"f32x4", 32, wat_parse_float},   {"f64x2", 64, wat_parse_float},
    };
    for (uint32_t i = 0; i < COUNT_OF(shapes); i++) {
        if (wat_accept(lexer, WAT_WORD, shapes[i].keyword))
            return shapes[i];
    }
    wat_unexpected(lexer, "a shape, such as i32x4");
}

static void read_fixed_numbers(wat_lexer *lexer, wat_fragment *to, wat_number_parser *parse,
                               uint32_t width, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint64_t bits = wat_read_number(lexer, parse, width, 0);
        emit_bytes(to, &bits, width / 8);
    }
}

static void read_vector(wat_lexer *lexer, wat_fragment *to)
{
    wat_shape shape = wat_read_shape(lexer);
    read_fixed_numbers(lexer, to, shape.parse, shape.lane_bits, 8 * VECTOR_BYTES / shape.lane_bits);
}

static void read_integer(wat_lexer *lexer, wat_fragment *to, uint32_t width)
{
    uint64_t bits = wat_read_number(lexer, wat_parse_integer, width, 0);
    wat_emit_signed(to, width == 32 ? (int32_t)bits : (int64_t)bits);
}

/* ---- Accesses ---- */

static bool at_setting(const wat_lexer *lexer, const char *prefix)
{
    return lexer->token.kind == WAT_WORD && lexer->token.length >= strlen(prefix) &&
           memcmp(lexer->token.text, prefix, strlen(prefix)) == 0;
}

static uint64_t read_setting(wat_lexer *lexer, const char *prefix, uint64_t fallback)
{
    if (!at_setting(lexer, prefix))
        return fallback;
    return wat_read_number(lexer, wat_parse_unsigned, 64, (uint32_t)strlen(prefix));
}

/* Where a lane must follow, a lone number is that lane. */
static bool names_memory(const wat_lexer *lexer, bool has_lane)
{
    if (!has_lane || !wat_at_unsigned(lexer))
        return wat_at_index(lexer);
    wat_lexer ahead = one_further(lexer);
    return wat_at_unsigned(&ahead) || at_setting(&ahead, "offset=") || at_setting(&ahead, "align=");
}

static void read_access(wat_assembler *a, wat_fragment *to, uint32_t size, bool has_lane)
{
    wat_lexer *lexer = a->lexer;
    uint32_t memory = names_memory(lexer, has_lane) ? wat_read_index(a, SPACE_MEMORY) : 0;
    uint64_t offset = read_setting(lexer, "offset=", 0);
    wat_token at = lexer->token;
    uint64_t alignment = read_setting(lexer, "align=", size);
    if (!is_power_of_two(alignment))
        wat_fail(lexer, at, "alignment must be a power of two");

    emit_byte(to, lowest_bit(alignment) | (memory ? ACCESS_NAMES_MEMORY : 0));
    if (memory)
        wat_emit_unsigned(to, memory);
    wat_emit_unsigned(to, offset);
    read_fixed_numbers(lexer, to, wat_parse_unsigned, 8, has_lane);
}

/* ---- Instructions ---- */

void wat_read_immediates(wat_assembler *a, wat_fragment *to, const wasm_opcode *opcode)
{
    wat_lexer *lexer = a->lexer;
    if (opcode->form == FORM_SELECT && wat_is(lexer, WAT_OPEN, "result"))
        opcode++;
    wasm_immediates immediates = wasm_immediates_of(opcode);
    wat_value_type cast = {0};
    if (immediates == IMMEDIATES_CAST)
        cast = wat_read_reference_type(a);
    emit_opcode(to, opcode + (cast.code == WAT_REF_NULL));

    switch (immediates) {
    case IMMEDIATES_BLOCK_TYPE:
        wat_read_block_type(a, to);
        break;
    case IMMEDIATES_TRY_TABLE:
        read_try_table(a, to);
        break;
    case IMMEDIATES_LABELS:
        read_labels(a, to);
        break;
    case IMMEDIATES_VALUE_TYPES:
        wat_emit_vector(to, wat_read_type_lists(a, "result", NULL));
        break;
    case IMMEDIATES_HEAP_TYPE:
        wat_emit_signed(to, wat_read_heap_type(a));
        break;
    case IMMEDIATES_CAST:
        wat_emit_signed(to, cast.heap);
        break;
    case IMMEDIATES_CAST_BRANCH:
        read_cast_branch(a, to);
        break;
    case IMMEDIATES_TYPE_TABLE:
        read_indirect_call(a, to);
        break;
    case IMMEDIATES_INTEGER:
        read_integer(lexer, to, opcode->size * 8U);
        break;
    case IMMEDIATES_FLOAT:
        read_fixed_numbers(lexer, to, wat_parse_float, opcode->size * 8U, 1);
        break;
    case IMMEDIATES_VECTOR:
        read_vector(lexer, to);
        break;
    case IMMEDIATES_SHUFFLE:
    case IMMEDIATES_LANE:
        read_fixed_numbers(lexer, to, wat_parse_unsigned, 8,
                           immediates == IMMEDIATES_LANE ? 1 : VECTOR_BYTES);
        break;
    case IMMEDIATES_ACCESS:
    case IMMEDIATES_ACCESS_LANE:
        read_access(a, to, opcode->size, immediates == IMMEDIATES_ACCESS_LANE);
        break;
    case IMMEDIATES_ZERO_BYTE:
        emit_byte(to, 0);
        break;
    default:
        read_indices(a, to, wat_index_list_of(immediates));
    }
}
