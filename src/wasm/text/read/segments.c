/* Reads element and data segments, on their own or within a table or a memory. */
#include "wasm/text/read/assembler.h"

typedef struct segment {
    wat_token open;
    uint32_t flags;
    uint32_t target;      /* a table or a memory */
    wat_fragment *offset; /* empty unless it is active */
} segment;

/* An expression in a list of this keyword, or one folded instruction. */
static void read_wrapped_expression(wat_assembler *a, wat_fragment *to, const char *keyword)
{
    if (wat_accept(a->lexer, WAT_OPEN, keyword)) {
        wat_read_expression(a, to);
        wat_close(a->lexer);
    } else {
        wat_read_folded_expression(a, to);
    }
}

/* A bare number is the target as version 1.0 wrote it. */
static segment read_mode(wat_assembler *a, wat_token open, wat_space targets)
{
    wat_lexer *lexer = a->lexer;
    segment read = {.open = open, .offset = cleared(&a->body)};
    wat_read_binding(lexer);
    bool is_listed = wat_accept(lexer, WAT_OPEN, wat_spaces[targets].keyword);
    if (is_listed || wat_at_unsigned(lexer)) {
        read.flags = WAT_NAMES_TARGET;
        read.target = wat_read_index(a, targets);
    }
    if (is_listed)
        wat_close(lexer);

    if (read.flags || (lexer->token.kind == WAT_OPEN && !wat_at_reference_type(lexer)))
        read_wrapped_expression(a, read.offset, "offset");
    else if (targets == SPACE_TABLE && wat_accept(lexer, WAT_WORD, "declare"))
        read.flags = WAT_INACTIVE | WAT_NAMES_TARGET;
    else
        read.flags = WAT_INACTIVE;
    return read;
}

static segment open_inline(wat_assembler *a, const char *keyword, uint32_t target, bool is_wide)
{
    segment made = {a->lexer->token, target ? WAT_NAMES_TARGET : 0, target, cleared(&a->body)};
    wat_open(a->lexer, keyword);
    const uint8_t zero[] = {is_wide ? WAT_I64_CONST_OPCODE : WAT_I32_CONST_OPCODE, 0,
                            WAT_END_OPCODE};
    emit_bytes(made.offset, zero, sizeof zero);
    return made;
}

static wat_fragment *begin_segment(wat_assembler *a, wat_section section, segment head)
{
    wat_fragment *to = begin_item(&a->sections[section], head.open);
    emit_byte(to, head.flags);
    if ((head.flags & (WAT_INACTIVE | WAT_NAMES_TARGET)) == WAT_NAMES_TARGET)
        wat_emit_unsigned(to, head.target);
    wat_emit_fragment(to, head.offset);
    emit_place(to, head.open);
    return to;
}

/* ---- Elements ---- */

static bool is_funcref(wat_value_type type)
{
    return type.code == WAT_REF_NULL && (type.heap & 0x7f) == WAT_FUNCREF && type.heap < 0;
}

/* `type` matters only to a segment of expressions, in which an index then stands for ref.func. */
static uint32_t read_elements(wat_assembler *a, segment head, wat_value_type type, bool has_indices)
{
    bool has_expressions = head.flags & WAT_EXPRESSIONS;
    wat_fragment *elements = cleared(&a->list);
    while (!wat_at_close(a->lexer)) {
        begin_item(elements, a->lexer->token);
        if (!has_indices) {
            read_wrapped_expression(a, elements, "item");
            continue;
        }
        if (has_expressions)
            emit_byte(elements, WAT_REF_FUNC_OPCODE);
        wat_emit_unsigned(elements, wat_read_index(a, SPACE_FUNCTION));
        if (has_expressions)
            emit_byte(elements, WAT_END_OPCODE);
    }

    if (head.flags == WAT_EXPRESSIONS && !is_funcref(type))
        head.flags |= WAT_NAMES_TARGET;
    wat_fragment *to = begin_segment(a, WAT_ELEMENTS, head);
    if (head.flags & (WAT_INACTIVE | WAT_NAMES_TARGET))
        wat_emit_value_type(to, has_expressions ? type : (wat_value_type){0});
    wat_emit_vector(to, elements);
    return elements->item_count;
}

void wat_read_element_segment(wat_assembler *a, wat_token open)
{
    segment head = read_mode(a, open, SPACE_TABLE);
    bool may_omit_type = !(head.flags & WAT_INACTIVE);
    bool has_indices = wat_accept(a->lexer, WAT_WORD, "func") ||
                       (may_omit_type && !wat_at_reference_type(a->lexer));
    wat_value_type type = {0};
    if (!has_indices) {
        head.flags |= WAT_EXPRESSIONS;
        type = wat_read_reference_type(a);
    }
    read_elements(a, head, type, has_indices);
}

uint32_t wat_read_inline_elements(wat_assembler *a, uint32_t table, bool is_wide,
                                  wat_value_type type)
{
    segment head = open_inline(a, "elem", table, is_wide);
    bool has_indices = a->lexer->token.kind != WAT_OPEN;
    if (!has_indices || !is_funcref(type))
        head.flags |= WAT_EXPRESSIONS;
    uint32_t count = read_elements(a, head, type, has_indices);
    wat_close(a->lexer);
    return count;
}

/* ---- Data ---- */

static uint32_t read_data(wat_assembler *a, segment head)
{
    wat_fragment *bytes = cleared(&a->list);
    wat_read_strings(a->lexer, &bytes->bytes);
    wat_emit_sized(begin_segment(a, WAT_DATA, head), bytes);
    return bytes->bytes.count;
}

void wat_read_data_segment(wat_assembler *a, wat_token open)
{
    read_data(a, read_mode(a, open, SPACE_MEMORY));
}

uint32_t wat_read_inline_data(wat_assembler *a, uint32_t memory, bool is_wide)
{
    uint32_t size = read_data(a, open_inline(a, "data", memory, is_wide));
    wat_close(a->lexer);
    return size;
}
