/* Atomic accesses, which work alike on any memory, and waiting.
 *
 * The IR can load, store, add, swap, and compare and swap a word of 32 or 64 bits. All else is a
 * loop that compares and swaps the aligned word around the access, as on processors that have only
 * those: it puts the word's other bytes back as they were, and tries again if any has changed. */
#include "wasm/translate/memory.h"

enum { WORD_BYTES = 4 };

/* The bytes of an access, as a field of a word. */
typedef struct atomic_cell {
    weft_value address; /* of the word */
    weft_type type;
    bool is_narrow;
    weft_value shift;
    weft_value mask; /* of the field, before it is shifted */
} atomic_cell;

static weft_value low_bits(const translator *t, weft_value address, uint32_t size)
{
    weft_value low = weft_unary(t->builder, WEFT_OP_WRAP, address);
    return binary(t, WEFT_OP_AND, low, weft_constant(t->builder, WEFT_I32, size - 1));
}

/* A memory starts on a page, so the host's address is aligned if the guest's is. */
static atomic_cell cell_at(const translator *t, memory_argument argument, weft_value index,
                           uint32_t size)
{
    weft_builder *builder = t->builder;
    ir_place place = wasm_place_in_memory(t, argument.memory, index, argument.offset);
    atomic_cell cell = {address_of(t, place), .type = size > WORD_BYTES ? WEFT_I64 : WEFT_I32,
                        .is_narrow = size < WORD_BYTES};
    weft_trap_if(builder, low_bits(t, cell.address, size), WEFT_TRAP_UNALIGNED);
    if (cell.is_narrow) {
        cell.shift =
            binary(t, WEFT_OP_MUL, low_bits(t, cell.address, WORD_BYTES), weft_i32(builder, 8));
        cell.mask = weft_i32(builder, (1 << 8 * size) - 1);
        cell.address = binary(t, WEFT_OP_AND, cell.address, weft_i64(builder, -WORD_BYTES));
    }
    return cell;
}

static weft_value atomic(const translator *t, weft_op op, atomic_cell cell, weft_value a,
                         weft_value b)
{
    return weft_atomic(t->builder, op, cell.type, (weft_value[]){cell.address, a, b},
                       ACCESS_MEMORY);
}

static weft_value load_word(const translator *t, atomic_cell cell)
{
    return weft_atomic(t->builder, WEFT_OP_ATOMIC_LOAD, cell.type, &cell.address, ACCESS_MEMORY);
}

static weft_value field_of(const translator *t, atomic_cell cell, weft_value word)
{
    if (!cell.is_narrow)
        return word;
    return binary(t, WEFT_OP_AND, binary(t, WEFT_OP_SHR_U, word, cell.shift), cell.mask);
}

static weft_value with_field(const translator *t, atomic_cell cell, weft_value word,
                             weft_value field)
{
    if (!cell.is_narrow)
        return field;
    weft_value change = binary(t, WEFT_OP_XOR, field_of(t, cell, word), field);
    change = binary(t, WEFT_OP_SHL, binary(t, WEFT_OP_AND, change, cell.mask), cell.shift);
    return binary(t, WEFT_OP_XOR, word, change);
}

/* What `op` makes of the field. `expected` is that of a compare and swap. */
static weft_value updated(const translator *t, weft_op op, atomic_cell cell, weft_value old,
                          weft_value expected, weft_value operand)
{
    if (op == WEFT_OP_ATOMIC_STORE || op == WEFT_OP_ATOMIC_SWAP)
        return operand;
    if (op != WEFT_OP_ATOMIC_COMPARE_SWAP)
        return binary(t, op, old, operand);
    weft_value is_equal = binary(t, WEFT_OP_EQ, old, binary(t, WEFT_OP_AND, expected, cell.mask));
    return weft_ternary(t->builder, WEFT_OP_SELECT, operand, old, is_equal);
}

static weft_value update_in_loop(const translator *t, weft_op op, atomic_cell cell,
                                 weft_value expected, weft_value operand)
{
    weft_builder *builder = t->builder;
    weft_block again = weft_block_new(builder, NULL, 0);
    weft_block done = weft_block_new(builder, NULL, 0);
    weft_jump(builder, again, NULL);
    weft_begin(builder, again);
    weft_value word = load_word(t, cell);
    weft_value old = field_of(t, cell, word);
    weft_value next = with_field(t, cell, word, updated(t, op, cell, old, expected, operand));
    weft_value found = atomic(t, WEFT_OP_ATOMIC_COMPARE_SWAP, cell, word, next);
    weft_branch_likely(builder, binary(t, WEFT_OP_EQ, found, word), done, again, 0.99F);
    weft_begin(builder, done);
    return old;
}

/* Gives what the field held. */
static weft_value update(const translator *t, weft_op op, atomic_cell cell, weft_value expected,
                         weft_value operand)
{
    if (cell.is_narrow || op == WEFT_OP_AND || op == WEFT_OP_OR || op == WEFT_OP_XOR)
        return update_in_loop(t, op, cell, expected, operand);
    if (op == WEFT_OP_ATOMIC_COMPARE_SWAP)
        return atomic(t, op, cell, expected, operand);
    if (op == WEFT_OP_SUB)
        operand = binary(t, WEFT_OP_SUB, weft_constant(t->builder, cell.type, 0), operand);
    return atomic(t, op == WEFT_OP_ADD || op == WEFT_OP_SUB ? WEFT_OP_ATOMIC_ADD : op, cell,
                  operand, (weft_value){0});
}

/* An i64 for a cell of 32 bits or fewer is cut down. */
static weft_value pop_operand(translator *t, const wasm_opcode *opcode)
{
    bool is_cut = opcode->first == WEFT_WASM_I64 && opcode->size <= WORD_BYTES;
    return is_cut ? weft_unary(t->builder, WEFT_OP_WRAP, pop(t)) : pop(t);
}

static void translate_atomic_access(translator *t, const wasm_opcode *opcode,
                                    memory_argument argument)
{
    weft_value none = {0};
    weft_value operand = opcode->first ? pop_operand(t, opcode) : none;
    weft_value expected = opcode->form == FORM_ATOMIC_COMPARE_SWAP ? pop_operand(t, opcode) : none;
    atomic_cell cell = cell_at(t, argument, pop(t), opcode->size);
    weft_value old = opcode->first ? update(t, opcode->op, cell, expected, operand)
                                   : field_of(t, cell, load_word(t, cell));
    if (opcode->result)
        push(t, opcode->result == WEFT_WASM_I64 ? as_i64(t, old) : old);
}

/* Nobody can wait on a memory that is not shared, so there is nobody to notify either. */
static void translate_wait_or_notify(translator *t, const wasm_opcode *opcode,
                                     memory_argument argument)
{
    weft_builder *builder = t->builder;
    bool is_wait = opcode->form == FORM_ATOMIC_WAIT;
    weft_value timeout = is_wait ? pop(t) : (weft_value){0};
    weft_value operand = pop(t);
    atomic_cell cell = cell_at(t, argument, pop(t), opcode->size);
    load_word(t, cell); /* faults here, and not in C, if it is out of bounds */

    weft_value memory = address_of(t, memory_header(t, argument.memory));
    weft_value result = weft_i32(builder, 0);
    if (!limits_of(t, argument.memory).is_shared) {
        weft_trap_if(builder, weft_i32(builder, is_wait), WEFT_TRAP_UNSHARED_WAIT);
    } else if (is_wait) {
        weft_value instance = address_of(t, context_place(t, INSTANCE_OFFSET));
        weft_value size = weft_i32(builder, opcode->size);
        weft_value expected = as_i64(t, operand);
        result = call_helper(t, wasm_memory_wait, memory, instance, cell.address, size, expected,
                             timeout);
    } else {
        result = call_helper(t, wasm_memory_notify, memory, cell.address, operand);
    }
    push(t, result);
}

void wasm_translate_atomic(translator *t, const wasm_opcode *opcode)
{
    if (opcode->form == FORM_ATOMIC_FENCE) {
        read_byte(&t->reader);
        weft_atomic(t->builder, WEFT_OP_FENCE, WEFT_I32, NULL, ALIAS_MEMORY);
    } else if (opcode->form == FORM_ATOMIC_WAIT || opcode->form == FORM_ATOMIC_NOTIFY) {
        translate_wait_or_notify(t, opcode, read_memory_argument(&t->reader));
    } else {
        translate_atomic_access(t, opcode, read_memory_argument(&t->reader));
    }
}
