/* A debugger gets plain rules for each function. An unwinder within the process cannot: libgcc
 * keeps what is registered in lists, so that ten thousand functions would slow every exception of
 * the host, and take quadratic time to remove. It gets one entry for the whole range of code
 * instead. The rules there are DWARF expressions, which look the address up in the runtime's own
 * tables. So compiling a function registers nothing, and nothing is looked up until someone
 * unwinds.
 *
 * Those rules restore only the frame pointer. No foreign handler lies in a compiled frame, and the
 * entry from C has saved the other registers. */
#include "codegen/unwinding.h"

#include "codegen/convention.h"

enum { WORD = 8, RETURN_DEPTH = WORD };

enum {
    CFA_ADVANCE_4 = 0x04,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_DEFINE = 0x0c,
    CFA_SET_OFFSET = 0x0e,
    CFA_DEFINE_BY_EXPRESSION = 0x0f,
    CFA_VALUE_EXPRESSION = 0x16,
    CFA_SAVED_AT = 0x80,
};

enum {
    OP_LOAD = 0x06,
    OP_CONSTANT = 0x0e,
    OP_DUPLICATE = 0x12,
    OP_DROP = 0x13,
    OP_OVER = 0x14,
    OP_PICK = 0x15,
    OP_SWAP = 0x16,
    OP_ROTATE = 0x17,
    OP_AND = 0x1a,
    OP_MINUS = 0x1c,
    OP_PLUS = 0x22,
    OP_SHIFT_LEFT = 0x24,
    OP_SHIFT_RIGHT = 0x25,
    OP_BRANCH = 0x28,
    OP_EQUAL = 0x29,
    OP_GREATER = 0x2b,
    OP_SKIP = 0x2f,
    OP_LITERAL = 0x30,
    OP_REGISTER = 0x70,
    OP_LOAD_SIZE = 0x94,
};

/* ---- Bytes ---- */

typedef struct writer {
    uint8_t *bytes; /* NULL to measure */
    size_t size;
} writer;

static void put(writer *w, uint64_t number, size_t size)
{
    if (w->bytes)
        memcpy(w->bytes + w->size, &number, size);
    w->size += size;
}

static void put_each(writer *w, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put(w, bytes[i], 1);
}

#define PUT(w, ...) \
    put_each(w, (const uint8_t[]){__VA_ARGS__}, sizeof(const uint8_t[]){__VA_ARGS__})

static void put_leb128(writer *w, uint32_t number)
{
    for (; number >= 0x80; number >>= 7)
        put(w, number | 0x80, 1);
    put(w, number, 1);
}

static void fill_in(const writer *w, size_t place, uint64_t number, size_t size)
{
    put(&(writer){w->bytes, place}, number, size);
}

/* ---- Entries ---- */

/* An entry starts with its length, and is padded with no-ops. */
static void close_entry(writer *w, size_t start)
{
    put(w, 0, -w->size % WORD);
    fill_in(w, start, w->size - start - sizeof(uint32_t), sizeof(uint32_t));
}

/* Writes the common entry, and opens the one for a range of code. Returns where that starts. */
static size_t open_entries(writer *w, uintptr_t start, size_t size)
{
    enum { VERSION = 1, NO_AUGMENTATION = 0, CODE_UNIT = 1, DATA_UNIT = -WORD & 0x7f };
    put(w, 0, 2 * sizeof(uint32_t));
    PUT(w, VERSION, NO_AUGMENTATION, CODE_UNIT, DATA_UNIT, target_dwarf.return_address);
    PUT(w, CFA_DEFINE, target_dwarf.stack_pointer, 0);
    close_entry(w, 0);

    size_t entry = w->size;
    put(w, 0, sizeof(uint32_t));
    put(w, w->size, sizeof(uint32_t)); /* the way back to the common entry */
    put(w, start, WORD);
    put(w, size, WORD);
    return entry;
}

/* ---- One function ---- */

frame_table describe_frames(const weft_function *declaration, const machine_code *code)
{
    frame_table table = {
        .row_count = code->frame_rows.count,
        .return_depth = stack_arguments_size(declaration->signature) + RETURN_DEPTH,
    };
    if (code->saved >> target_dwarf.frame_pointer & 1)
        table.frame_pointer_depth =
            table.return_depth + target_saved_depth(code->saved, target_dwarf.frame_pointer);
    return table;
}

static void put_place(writer *w, uint8_t dwarf_number, bool is_saved, uint32_t depth)
{
    if (is_saved) {
        PUT(w, CFA_SAVED_AT | dwarf_number);
        put_leb128(w, depth / WORD);
    } else {
        PUT(w, CFA_SAME_VALUE, dwarf_number);
    }
}

static void put_registers(writer *w, const machine_code *code, uint32_t return_depth,
                          uint32_t flags)
{
    if (flags & FRAME_UNKNOWN) {
        PUT(w, CFA_UNDEFINED, target_dwarf.return_address);
        return;
    }
    put_place(w, target_dwarf.return_address,
              flags & FRAME_SAVED || !target_dwarf.has_link_register, return_depth);
    for_each_bit (physical, code->saved)
        put_place(w, target_dwarf.numbers[physical], flags & FRAME_SAVED,
                  return_depth + target_saved_depth(code->saved, (uint32_t)physical));
}

size_t write_function_unwinding(uint8_t *section, const weft_function *declaration,
                                const machine_code *code, uintptr_t start)
{
    writer w = {section, 0};
    size_t entry = open_entries(&w, start, code->bytes.count);
    uint32_t return_depth = describe_frames(declaration, code).return_depth;
    frame_row last = {0};
    for (uint32_t i = 0; i < code->frame_rows.count; i++) {
        frame_row row = code->frame_rows.items[i];
        PUT(&w, CFA_ADVANCE_4);
        put(&w, row.offset - last.offset, sizeof(uint32_t));
        PUT(&w, CFA_SET_OFFSET);
        put_leb128(&w, row.state & ~(uint32_t)FRAME_FLAGS);
        if (i == 0 || (row.state ^ last.state) & FRAME_FLAGS)
            put_registers(&w, code, return_depth, row.state);
        last = row;
    }
    close_entry(&w, entry);
    return w.size;
}

/* ---- Expressions ----
 *
 * The comments show the top of DWARF's stack after each line. */

static void put_constant(writer *w, uint64_t number)
{
    PUT(w, OP_CONSTANT);
    put(w, number, WORD);
}

static void put_register(writer *w, uint8_t dwarf_number)
{
    PUT(w, OP_REGISTER + dwarf_number, 0);
}

static void put_field(writer *w, size_t offset, uint8_t size)
{
    put_constant(w, offset);
    PUT(w, OP_PLUS, OP_LOAD_SIZE, size);
}

#define PUT_FIELD(w, type, field) put_field(w, offsetof(type, field), sizeof((type){0}.field))

static void jump_back(writer *w, uint8_t jump, size_t goal)
{
    PUT(w, jump);
    put(w, goal - (w->size + sizeof(uint16_t)), sizeof(uint16_t));
}

/* Returns what `land` takes. */
static size_t jump_ahead(writer *w, uint8_t jump)
{
    PUT(w, jump, 0, 0);
    return w->size;
}

static void land(const writer *w, size_t jump)
{
    fill_in(w, jump - sizeof(uint16_t), w->size - jump, sizeof(uint16_t));
}

/* The register of the return address holds the frame's own address, since its callee has been
 * unwound. */
static void find_table(writer *w, const code_index *index)
{
    static const frame_row lost = {0, WORD | FRAME_UNKNOWN};
    static const frame_table of_stubs = {.rows = &lost, .row_count = 1};
    uint8_t shift = (uint8_t)(OP_LITERAL + lowest_bit(CODE_ALIGNMENT));
    put_register(w, target_dwarf.return_address);
    put_constant(w, index->start);
    PUT(w, OP_MINUS, shift, OP_SHIFT_RIGHT); /* place */
    size_t again = w->size;
    PUT(w, OP_DUPLICATE);
    put_field(w, (uintptr_t)index->steps, 1);    /* place, step */
    PUT(w, OP_SWAP, OP_OVER, OP_MINUS, OP_SWAP); /* earlier place, step */
    jump_back(w, OP_BRANCH, again);
    PUT(w, shift, OP_SHIFT_LEFT);
    put_field(w, index->start - WORD, WORD); /* owner */

    PUT(w, OP_DUPLICATE);
    size_t is_owned = jump_ahead(w, OP_BRANCH);
    PUT(w, OP_DROP);
    put_constant(w, (uintptr_t)&of_stubs - index->table_offset);
    land(w, is_owned);
    put_constant(w, index->table_offset);
    PUT(w, OP_PLUS); /* table */
}

/* Leaves the table, and the state of the last row that does not start behind the address. */
static void find_state(writer *w, const code_index *index)
{
    find_table(w, index);
    PUT(w, OP_DUPLICATE);
    put_field(w, offsetof(frame_table, rows), WORD);
    PUT(w, OP_OVER);
    PUT_FIELD(w, frame_table, row_count); /* table, first, count */

    size_t again = w->size;
    PUT(w, OP_DUPLICATE, OP_LITERAL + 1, OP_EQUAL);
    size_t is_found = jump_ahead(w, OP_BRANCH);
    PUT(w, OP_DUPLICATE, OP_LITERAL + 1, OP_SHIFT_RIGHT); /* table, first, count, half */
    PUT(w, OP_SWAP, OP_OVER, OP_MINUS, OP_ROTATE);        /* table, rest, first, half */
    PUT(w, (uint8_t)(OP_LITERAL + lowest_bit(sizeof(frame_row))), OP_SHIFT_LEFT);
    PUT(w, OP_OVER, OP_PLUS, OP_DUPLICATE); /* table, rest, first, middle, middle */
    PUT_FIELD(w, frame_row, offset);
    PUT(w, OP_PICK, 4);
    PUT_FIELD(w, frame_table, start);
    PUT(w, OP_PLUS); /* table, rest, first, middle, its address */
    put_register(w, target_dwarf.return_address);
    PUT(w, OP_GREATER);
    size_t is_behind = jump_ahead(w, OP_BRANCH);
    PUT(w, OP_SWAP);
    land(w, is_behind);
    PUT(w, OP_DROP, OP_SWAP); /* table, first or middle, rest */
    jump_back(w, OP_SKIP, again);

    land(w, is_found);
    PUT(w, OP_DROP);
    PUT_FIELD(w, frame_row, state);
}

static void find_frame_address(writer *w, const code_index *index)
{
    find_state(w, index);
    put_constant(w, ~(uint64_t)FRAME_FLAGS);
    PUT(w, OP_AND);
    put_register(w, target_dwarf.stack_pointer);
    PUT(w, OP_PLUS);
}

/* This and the next start with the frame address. A return address of 0 ends the unwinding. */
static void find_return_address(writer *w, const code_index *index)
{
    find_state(w, index); /* frame, table, state */
    PUT(w, OP_DUPLICATE, OP_LITERAL + FRAME_UNKNOWN, OP_AND);
    size_t is_unknown = jump_ahead(w, OP_BRANCH);
    PUT(w, OP_LITERAL + FRAME_SAVED, OP_AND, OP_LITERAL + !target_dwarf.has_link_register, OP_PLUS);
    size_t is_in_frame = jump_ahead(w, OP_BRANCH);
    put_register(w, target_dwarf.return_address);
    size_t is_linked = jump_ahead(w, OP_SKIP);
    land(w, is_unknown);
    PUT(w, OP_LITERAL + 0);
    size_t is_last = jump_ahead(w, OP_SKIP);
    land(w, is_in_frame);
    PUT_FIELD(w, frame_table, return_depth);
    PUT(w, OP_MINUS, OP_LOAD);
    land(w, is_linked);
    land(w, is_last);
}

static void find_frame_pointer(writer *w, const code_index *index)
{
    find_state(w, index); /* frame, table, state */
    PUT(w, OP_LITERAL + FRAME_SAVED, OP_AND, OP_LITERAL + 0, OP_EQUAL);
    size_t is_unsaved = jump_ahead(w, OP_BRANCH);
    PUT_FIELD(w, frame_table, frame_pointer_depth);
    PUT(w, OP_DUPLICATE); /* frame, depth, depth */
    size_t is_in_frame = jump_ahead(w, OP_BRANCH);
    land(w, is_unsaved);
    put_register(w, target_dwarf.numbers[target_dwarf.frame_pointer]);
    size_t is_done = jump_ahead(w, OP_SKIP);
    land(w, is_in_frame);
    PUT(w, OP_MINUS, OP_LOAD);
    land(w, is_done);
}

static void put_expression(writer *w, void (*find)(writer *w, const code_index *index),
                           const code_index *index)
{
    writer measure = {0};
    find(&measure, index);
    put_leb128(w, (uint32_t)measure.size);
    find(w, index);
}

size_t write_range_unwinding(uint8_t *section, const code_index *index, size_t *description)
{
    writer w = {section, 0};
    *description = open_entries(&w, index->start, index->size);
    PUT(&w, CFA_DEFINE_BY_EXPRESSION);
    put_expression(&w, find_frame_address, index);
    PUT(&w, CFA_VALUE_EXPRESSION, target_dwarf.return_address);
    put_expression(&w, find_return_address, index);
    PUT(&w, CFA_VALUE_EXPRESSION, target_dwarf.numbers[target_dwarf.frame_pointer]);
    put_expression(&w, find_frame_pointer, index);
    close_entry(&w, *description);
    put(&w, 0, sizeof(uint32_t));
    return w.size;
}
