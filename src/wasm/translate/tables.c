/* Table instructions. Reading is inline; writing, which builds entries, is left to C. */
#include "wasm/translate/translator.h"

static ir_place table_place(const translator *t, uint32_t index)
{
    return item_place(t, WEFT_WASM_TABLE, index, t->module->tables.items[index].slot);
}

static weft_value table_size(const translator *t, uint32_t index)
{
    const module_table *table = &t->module->tables.items[index];
    if (!table->may_grow)
        return weft_constant(t->builder, WEFT_I32, table->limits.minimum);
    return load_field(t, WEFT_I32, table_place(t, index), FIELD(weft_wasm_table, size),
                      ACCESS_SIZE);
}

/* No table has 2^32 - 1 elements, so that stands for any index or count that is larger. */
static weft_value narrow(const translator *t, weft_value operand)
{
    if (weft_type_of(t->builder, operand) == WEFT_I32)
        return operand;
    weft_value largest = weft_i64(t->builder, UINT32_MAX);
    weft_value fits = binary(t, WEFT_OP_LT_U, operand, largest);
    return weft_unary(t->builder, WEFT_OP_WRAP,
                      weft_ternary(t->builder, WEFT_OP_SELECT, operand, largest, fits));
}

static void push_size(translator *t, uint32_t table, weft_value size)
{
    bool is_64 = t->module->tables.items[table].limits.is_64;
    push(t, is_64 ? weft_unary(t->builder, WEFT_OP_EXTEND_S, size) : size);
}

ir_place wasm_checked_entry(const translator *t, uint32_t table, weft_value index,
                            weft_trap_code code)
{
    index = narrow(t, index);
    weft_trap_if(t->builder, binary(t, WEFT_OP_GE_U, index, table_size(t, table)), code);

    ir_place entries = context_place(t, t->module->tables.items[table].entries);
    if (!entries.offset)
        entries.base = load_field(t, WEFT_I64, table_place(t, table),
                                  FIELD(weft_wasm_table, entries), ACCESS_SIZE);
    weft_value shift = weft_constant(t->builder, WEFT_I32, lowest_bit(sizeof(wasm_entry)));
    weft_value distance = widen(t, binary(t, WEFT_OP_SHL, index, shift));
    return (ir_place){binary(t, WEFT_OP_ADD, entries.base, distance), entries.offset};
}

static weft_value read_table_address(translator *t)
{
    return address_of(t, table_place(t, read_u32(&t->reader)));
}

static void translate_get(translator *t, uint32_t table)
{
    value_type type = t->module->tables.items[table].type;
    ir_place entry = wasm_checked_entry(t, table, pop(t), WEFT_TRAP_TABLE_BOUNDS);
    push_typed(t, load_field(t, ir_type(type), entry, FIELD(wasm_entry, reference), ALIAS_ELEMENTS),
               type);
}

static void translate_grow(translator *t, uint32_t table)
{
    weft_value count = narrow(t, pop(t));
    weft_value reference = pop(t);
    push_size(
        t, table,
        call_helper(t, wasm_table_grow, address_of(t, table_place(t, table)), reference, count));
}

static void translate_write(translator *t, wasm_form form)
{
    weft_value count = form == FORM_TABLE_SET ? weft_i32(t->builder, 1) : narrow(t, pop(t));
    weft_value source = pop(t);
    weft_value target = narrow(t, pop(t));
    weft_value status;
    if (form == FORM_TABLE_INIT) {
        weft_value segment = weft_constant(t->builder, WEFT_I32, read_u32(&t->reader));
        weft_value table = read_table_address(t);
        weft_value instance = address_of(t, context_place(t, INSTANCE_OFFSET));
        status = call_helper(t, wasm_table_init, table, instance, segment, target, source, count);
    } else if (form == FORM_TABLE_COPY) {
        weft_value to = read_table_address(t);
        weft_value from = read_table_address(t);
        status = call_helper(t, wasm_table_copy, to, from, target, narrow(t, source), count);
    } else {
        weft_value table = read_table_address(t);
        status = call_helper(t, wasm_table_fill, table, target, source, count);
    }
    wasm_trap_on_failure(t, status, WEFT_TRAP_TABLE_BOUNDS);
}

void wasm_translate_table(translator *t, wasm_form form)
{
    if (form != FORM_TABLE_GET && form != FORM_TABLE_SIZE && form != FORM_TABLE_GROW) {
        translate_write(t, form);
        return;
    }
    uint32_t table = read_u32(&t->reader);
    if (form == FORM_TABLE_GET)
        translate_get(t, table);
    else if (form == FORM_TABLE_SIZE)
        push_size(t, table, table_size(t, table));
    else
        translate_grow(t, table);
}
