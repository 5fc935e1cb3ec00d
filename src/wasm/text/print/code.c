/* Prints instructions. Those of a body are flat; a branch's label is its depth. */
#include "wasm/limits.h"
#include "wasm/text/numbers.h"
#include "wasm/text/print/printer.h"

#include <inttypes.h>

/* ---- Immediates ---- */

static void print_indices(wat_printer *p, wat_index_list list)
{
    wat_item items[2];
    bool are_optional_zero = true;
    for (uint32_t i = 0; i < list.count; i++) {
        items[i] = (wat_item){list.spaces[i], 0, read_u32(&p->reader)};
        if (items[i].space == SPACE_LOCAL)
            items[i].owner = p->function;
        if (items[i].space == SPACE_FIELD)
            items[i].owner = items[0].index;
        are_optional_zero &= !wat_may_be_left_out(items[i].space) || items[i].index == 0;
    }
    if (list.count == 2 && items[0].space != items[1].space && wat_may_be_left_out(items[1].space))
        SWAP(items[0], items[1]);
    for (uint32_t i = 0; i < list.count; i++) {
        if (!are_optional_zero || !wat_may_be_left_out(items[i].space))
            wat_print_use(p, items[i]);
    }
}

static void print_block_type(wat_printer *p)
{
    wasm_reader start = p->reader;
    int64_t type = read_signed(&p->reader, 33);
    if (type >= 0) {
        wat_print_type_use(p, (uint32_t)type, NO_INDEX);
    } else if (*start.next != WAT_EMPTY_BLOCK) {
        p->reader = start;
        wat_put(p, " (result");
        wat_print_value_type(p);
        wat_put(p, ")");
    }
}

static void print_try_table(wat_printer *p)
{
    print_block_type(p);
    for (uint32_t count = read_u32(&p->reader); count > 0; count--) {
        uint8_t kind = read_byte(&p->reader);
        if (kind > CATCH_ALL_REF)
            reader_invalid(&p->reader, "malformed catch clause 0x%02x", kind);
        wat_print(p, " (%s", wat_catch_keywords[kind]);
        if (kind <= CATCH_TAG_REF)
            wat_print_index(p, SPACE_TAG);
        wat_print_index(p, SPACE_LABEL);
        wat_put(p, ")");
    }
}

static void print_labels(wat_printer *p)
{
    for (uint64_t count = read_u32(&p->reader) + UINT64_C(1); count > 0; count--)
        wat_print_index(p, SPACE_LABEL);
}

static void print_value_types(wat_printer *p)
{
    wat_put(p, " (result");
    for (uint32_t count = read_u32(&p->reader); count > 0; count--)
        wat_print_value_type(p);
    wat_put(p, ")");
}

static void print_cast_branch(wat_printer *p)
{
    uint8_t flags = read_byte(&p->reader);
    if (flags > (CAST_FROM_NULLABLE | CAST_TO_NULLABLE))
        reader_invalid(&p->reader, "malformed cast flags 0x%02x", flags);
    wat_print_index(p, SPACE_LABEL);
    wat_print_reference_type(p, flags & CAST_FROM_NULLABLE);
    wat_print_reference_type(p, flags & CAST_TO_NULLABLE);
}

static void print_indirect_call(wat_printer *p)
{
    uint32_t type = read_u32(&p->reader);
    print_indices(p, wat_index_list_of(IMMEDIATES_TABLE));
    wat_print_type_use(p, type, NO_INDEX);
}

static void print_float(wat_printer *p, uint32_t size)
{
    uint64_t bits = read_fixed(&p->reader, size);
    if (!p->is_rehearsing)
        wat_print(p, " %s", wat_format_float(bits, 8 * size).text);
}

static void print_vector(wat_printer *p)
{
    wat_put(p, " i32x4");
    for (uint32_t i = 0; i < VECTOR_BYTES; i += sizeof(uint32_t))
        wat_print(p, " 0x%08" PRIx64, read_fixed(&p->reader, sizeof(uint32_t)));
}

static void print_lanes(wat_printer *p, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        wat_print(p, " %u", read_byte(&p->reader));
}

static void print_access(wat_printer *p, uint32_t size)
{
    memory_argument argument = read_memory_argument(&p->reader);
    if (argument.memory)
        wat_print_use(p, (wat_item){SPACE_MEMORY, 0, argument.memory});
    if (argument.offset)
        wat_print(p, " offset=%" PRIu64, argument.offset);
    uint64_t alignment = UINT64_C(1) << argument.alignment;
    if (alignment != size)
        wat_print(p, " align=%" PRIu64, alignment);
}

static void print_instruction(wat_printer *p, const wasm_opcode *opcode)
{
    wat_put(p, opcode->name);
    wasm_immediates immediates = wasm_immediates_of(opcode);
    switch (immediates) {
    case IMMEDIATES_BLOCK_TYPE:
        print_block_type(p);
        break;
    case IMMEDIATES_TRY_TABLE:
        print_try_table(p);
        break;
    case IMMEDIATES_LABELS:
        print_labels(p);
        break;
    case IMMEDIATES_VALUE_TYPES:
        print_value_types(p);
        break;
    case IMMEDIATES_HEAP_TYPE:
        wat_print_heap_type(p);
        break;
    case IMMEDIATES_CAST:
        wat_print_reference_type(p, opcode->form == FORM_REF_TEST_NULL ||
                                        opcode->form == FORM_REF_CAST_NULL);
        break;
    case IMMEDIATES_CAST_BRANCH:
        print_cast_branch(p);
        break;
    case IMMEDIATES_TYPE_TABLE:
        print_indirect_call(p);
        break;
    case IMMEDIATES_INTEGER:
        wat_print(p, " %" PRId64, read_signed(&p->reader, opcode->size * 8U));
        break;
    case IMMEDIATES_FLOAT:
        print_float(p, opcode->size);
        break;
    case IMMEDIATES_VECTOR:
        print_vector(p);
        break;
    case IMMEDIATES_SHUFFLE:
    case IMMEDIATES_LANE:
        print_lanes(p, immediates == IMMEDIATES_LANE ? 1 : VECTOR_BYTES);
        break;
    case IMMEDIATES_ACCESS:
    case IMMEDIATES_ACCESS_LANE:
        print_access(p, opcode->size);
        print_lanes(p, immediates == IMMEDIATES_ACCESS_LANE);
        break;
    case IMMEDIATES_ZERO_BYTE:
        if (read_byte(&p->reader) != 0)
            reader_invalid(&p->reader, "zero byte expected");
        break;
    default:
        print_indices(p, wat_index_list_of(immediates));
    }
}

/* ---- Expressions ---- */

/* Keeps, for each open block, the latest keyword that opened or parted it. */
static void follow_structure(wat_printer *p, const wasm_opcode *opcode)
{
    wasm_form form = opcode->form;
    if (wat_opens_block(form)) {
        vector_push(p->memory, &p->blocks, (uint8_t)form);
    } else if (wat_parts_block(form)) {
        if (!p->blocks.count || !wat_may_follow(vector_last(&p->blocks), form))
            reader_invalid(&p->reader, "%s fits no open block", opcode->name);
        vector_last(&p->blocks) = (uint8_t)form;
        p->blocks.count -= wat_ends_block(form);
    }
}

/* NULL at the expression's own end. */
static const wasm_opcode *next_instruction(wat_printer *p)
{
    const wasm_opcode *opcode = read_opcode(&p->reader);
    if (opcode->form == FORM_END && p->blocks.count == 0)
        return NULL;
    follow_structure(p, opcode);
    return opcode;
}

void wat_print_constant(wat_printer *p)
{
    for (const wasm_opcode *opcode; (opcode = next_instruction(p));) {
        bool is_folded = !wat_opens_block(opcode->form) && !wat_parts_block(opcode->form);
        wat_put(p, is_folded ? " (" : " ");
        print_instruction(p, opcode);
        wat_put(p, is_folded ? ")" : "");
    }
}

static void print_locals(wat_printer *p, uint32_t parameter_count)
{
    wat_item local = {SPACE_LOCAL, p->function, parameter_count};
    bool is_open = false;
    for (uint32_t runs = read_u32(&p->reader); runs > 0; runs--) {
        uint32_t count = read_u32(&p->reader);
        if (count > WASM_MAX_LOCALS - local.index)
            wasm_fail(&p->source, p->reader.next, WEFT_LIMIT, "too many locals: the limit is %d",
                      WASM_MAX_LOCALS);
        wasm_reader type = wat_skip_type(p);
        for (; count > 0; count--, local.index++) {
            if (local.index == parameter_count) {
                wat_new_line(p, 1);
                wat_put(p, " ");
            }
            p->reader = type;
            wat_print_local(p, "local", local, &is_open);
        }
    }
    wat_put(p, is_open ? ")" : "");
}

void wat_print_body(wat_printer *p, uint32_t function, uint32_t parameter_count)
{
    p->function = function;
    print_locals(p, parameter_count);
    for (const wasm_opcode *opcode; (opcode = next_instruction(p));) {
        wasm_form form = opcode->form;
        bool starts_part =
            wat_opens_block(form) || (wat_parts_block(form) && !wat_ends_block(form));
        wat_new_line(p, 2 + p->blocks.count - starts_part);
        print_instruction(p, opcode);
    }
    p->function = NO_INDEX;
}
